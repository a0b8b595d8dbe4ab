package kernel

import (
	"math"
	"unsafe"
)

// The scans turn a table of images, stored feature by feature, into one key for
// each image. A key is a coarse score: the caller scores exactly only the few
// images whose keys are high.
const (
	// ScanTile divides the length of every slice of keys.
	ScanTile = 128
	// MaxKey is the largest key, and the largest cell that Overlap accepts.
	MaxKey = 1<<15 - 1
)

// Bin is one feature of a query to Overlap.
type Bin = struct {
	Column int // where the feature's cells start in the table
	Value  uint16
}

// Edge is one feature of a query to EdgeWeights.
type Edge = struct {
	Column         int
	Value, Inverse float64
}

// The portable scans handle four keys at once, as the quarters of a 64-bit word.
const (
	everyQuarter = 0x0001_0001_0001_0001       // times a key, puts it in all four
	spare        = (MaxKey + 1) * everyQuarter // the top bit of each quarter, which no key uses
)

// quarters views a tile as words of four keys.
func quarters(tile []uint16) *[ScanTile / 4]uint64 {
	return (*[ScanTile / 4]uint64)(unsafe.Pointer((*[ScanTile]uint16)(tile)))
}

// excess returns max(a-b, 0) in each quarter.
func excess(a, b uint64) uint64 {
	d := (a | spare) - b
	kept := d & spare
	return d & (kept - kept>>15)
}

// Overlap sets keys[i] to the sum over the query of min(table[Column+i], Value).
// No sum may pass MaxKey.
func Overlap(keys, table []uint16, query []Bin) {
	need(len(keys)%ScanTile == 0)
	for _, bin := range query {
		need(bin.Column >= 0 && bin.Column+len(keys) <= len(table))
	}
	if active == neon {
		overlapNEON(keys, table, query)
	} else {
		overlap(keys, table, query)
	}
}

// min(value, cell) is value less its excess over cell. A quarter may overflow on
// the way, but whole words wrap around consistently.
func overlapGo(keys, table []uint16, query []Bin) {
	var total uint64
	for _, bin := range query {
		total += uint64(bin.Value) * everyQuarter
	}
	for at := 0; at < len(keys); at += 16 {
		a, b, c, d := total, total, total, total
		for _, bin := range query {
			cells, value := (*[4]uint64)(unsafe.Pointer((*[16]uint16)(table[bin.Column+at:]))), uint64(bin.Value)*everyQuarter
			a, b, c, d = a-excess(value, cells[0]), b-excess(value, cells[1]), c-excess(value, cells[2]), d-excess(value, cells[3])
		}
		*(*[4]uint64)(unsafe.Pointer((*[16]uint16)(keys[at:]))) = [4]uint64{a, b, c, d}
	}
}

// Step returns the weight that follows w, for an image whose feature is cell:
// w * max(1 - |cell - Value| / Value, floor). A cell of 0 gives exactly 0.
func Step(e *Edge, w float64, cell float32, floor float64) float64 {
	factor := (e.Value - math.Abs(float64(cell)-e.Value)) * e.Inverse
	if floor == 0 {
		factor = max(factor, 0)
	}
	return float64(w * factor)
}

// EdgeWeights sets keys[i] to scale times the sum of the weights that Step gives
// along the query, from a weight of 1, cut to a whole number from 0 to MaxKey.
// A sum that is NaN gives 0. The floor is 0 or -Inf. It is quickest if
// neighbouring images have their zeros in the same features.
func EdgeWeights(keys []uint16, table []float32, query []Edge, floor, scale float64) {
	need(len(keys)%ScanTile == 0)
	for _, edge := range query {
		need(edge.Column >= 0 && edge.Column+len(keys) <= len(table))
	}
	edgeWeights(keys, table, query, floor, scale)
}

func edgeWeightsGo(keys []uint16, table []float32, query []Edge, floor, scale float64) {
	for i := range keys {
		weight, sum := 1.0, 0.0
		for u := 0; u < len(query) && weight != 0; u++ {
			weight = Step(&query[u], weight, table[query[u].Column+i], floor)
			sum += weight
		}
		keys[i] = 0
		if sum > 0 {
			keys[i] = uint16(min(sum*scale, MaxKey))
		}
	}
}

// Peaks sets most[i] to the largest of keys[i], keys[i+ScanTile] and so on.
func Peaks(most, keys []uint16) {
	need(len(keys)%ScanTile == 0 && len(most) >= ScanTile)
	peaks(most, keys)
}

func peaksGo(most, keys []uint16) {
	var maxima [ScanTile / 4]uint64
	for at := 0; at < len(keys); at += ScanTile {
		for i, word := range quarters(keys[at:]) {
			maxima[i] += excess(word, maxima[i])
		}
	}
	*quarters(most) = maxima
}

// AtLeast writes to found the rising positions of the keys that reach least, and
// returns how many there are.
func AtLeast(found []int32, keys []uint16, least uint16) int {
	need(len(keys)%ScanTile == 0 && len(found) >= len(keys) && least <= MaxKey)
	return above(found, keys, int16(least)-1)
}

func aboveGo(found []int32, keys []uint16, bar int16) int {
	n, least := 0, uint16(bar+1)
	for at := 0; at < len(keys); at += ScanTile {
		for i, word := range quarters(keys[at:]) {
			if ((word|spare)-uint64(least)*everyQuarter)&spare == 0 {
				continue
			}
			for j := at + 4*i; j < at+4*i+4; j++ {
				if keys[j] >= least {
					found[n] = int32(j)
					n++
				}
			}
		}
	}
	return n
}

// KthLargest returns the largest value that k of the keys reach, or 0. It finds
// one bit with each count, and no branch depends on a single key.
func KthLargest(keys []uint16, k int) int {
	value := uint64(0)
	for bit := uint64(MaxKey+1) / 2; bit > 0; bit /= 2 {
		reached, bar := 0, (value+bit)*everyQuarter
		for at := 0; at < len(keys); at += ScanTile {
			var counts uint64
			for _, word := range quarters(keys[at:]) {
				counts += ((word | spare) - bar) & spare >> 15
			}
			reached += int(counts * everyQuarter >> 48)
		}
		if reached >= k {
			value += bit
		}
	}
	return int(value)
}

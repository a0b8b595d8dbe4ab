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
type Bin struct {
	Column int // where the feature's cells start in the table
	Value  uint16
}

// Edge is one feature of a query to EdgeWeights.
type Edge struct {
	Column         int
	Value, Inverse float64
}

// spare has the bit above MaxKey in each quarter of a word.
const spare = 0x8000_8000_8000_8000

// quarters views a tile as words of four keys, which plain Go then handles at once.
func quarters(tile []uint16) *[ScanTile / 4]uint64 {
	return (*[ScanTile / 4]uint64)(unsafe.Pointer((*[ScanTile]uint16)(tile)))
}

// excess returns max(a-b, 0) in each quarter.
func excess(a, b uint64) uint64 {
	d := (a | spare) - b
	kept := d & spare
	return d & (kept - kept>>15)
}

func overlapGo(keys, table []uint16, query []Bin) {
	for at := 0; at < len(keys); at += ScanTile {
		var sum [ScanTile / 4]uint64
		for _, bin := range query {
			cells, value := quarters(table[bin.Column+at:]), uint64(bin.Value)*(spare>>15)
			for i := 0; i < len(sum); i += 2 {
				sum[i] += value - excess(value, cells[i])
				sum[i+1] += value - excess(value, cells[i+1])
			}
		}
		*quarters(keys[at:]) = sum
	}
}

// Step returns the weight that follows w, for an image whose feature is cell:
// w * max(1 - |cell - Value| / Value, floor). A cell of 0 gives exactly 0.
func (e *Edge) Step(w float64, cell float32, floor float64) float64 {
	factor := (e.Value - math.Abs(float64(cell)-e.Value)) * e.Inverse
	if floor == 0 {
		factor = max(factor, 0)
	}
	return float64(w * factor)
}

func edgeWeightsGo(keys []uint16, table []float32, query []Edge, floor, scale float64) {
	for at := 0; at < len(keys); at += ScanTile {
		var weight, sum [ScanTile]float64
		var live [ScanTile]uint8 // the images whose weight is not yet 0
		for i := range live {
			live[i], weight[i] = uint8(i), 1
		}
		n := ScanTile
		for _, edge := range query {
			cells, kept := (*[ScanTile]float32)(table[edge.Column+at:]), 0
			for _, i := range live[:n] {
				i %= ScanTile
				w := edge.Step(weight[i], cells[i], floor)
				weight[i], live[kept%ScanTile] = w, i
				sum[i] += w
				if math.Float64bits(w)<<1 != 0 {
					kept++
				}
			}
			n = kept
		}
		for i, g := range sum {
			keys[at+i] = 0
			if g > 0 {
				keys[at+i] = uint16(min(g*scale, MaxKey))
			}
		}
	}
}

func peaksGo(peaks, keys []uint16) {
	var most [ScanTile / 4]uint64
	for at := 0; at < len(keys); at += ScanTile {
		for i, word := range quarters(keys[at:]) {
			most[i] += excess(word, most[i])
		}
	}
	*quarters(peaks) = most
}

func atLeastGo(found []int32, keys []uint16, least uint16) int {
	n, bar := 0, uint64(least)*(spare>>15)
	for at := 0; at < len(keys); at += ScanTile {
		for i, word := range quarters(keys[at:]) {
			if ((word|spare)-bar)&spare == 0 {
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

// Overlap sets keys[i] to the sum over the query of min(table[Column+i], Value).
// No sum may pass MaxKey.
func Overlap(keys, table []uint16, query []Bin) { overlapGo(keys, table, query) }

// EdgeWeights sets keys[i] to scale times the sum of the weights that Step gives
// along the query, from a weight of 1, cut to a whole number from 0 to MaxKey.
// A sum that is NaN gives 0. The floor is 0 or -Inf.
func EdgeWeights(keys []uint16, table []float32, query []Edge, floor, scale float64) {
	edgeWeightsGo(keys, table, query, floor, scale)
}

// Peaks sets peaks[i] to the largest of keys[i], keys[i+ScanTile] and so on.
func Peaks(peaks, keys []uint16) { peaksGo(peaks, keys) }

// AtLeast writes to found, which is as long as keys, the rising positions of
// the keys that reach least, and returns how many there are.
func AtLeast(found []int32, keys []uint16, least uint16) int { return atLeastGo(found, keys, least) }

// KthLargest returns the largest value that k of the keys reach, or 0. It finds
// one bit with each count, and no branch depends on a single key.
func KthLargest(keys []uint16, k int) int {
	value := uint64(0)
	for bit := uint64(MaxKey+1) / 2; bit > 0; bit /= 2 {
		reached, bar := 0, (value+bit)*(spare>>15)
		for at := 0; at < len(keys); at += ScanTile {
			var counts uint64
			for _, word := range quarters(keys[at:]) {
				counts += ((word | spare) - bar) & spare >> 15
			}
			reached += int(counts * (spare >> 15) >> 48)
		}
		if reached >= k {
			value += bit
		}
	}
	return int(value)
}

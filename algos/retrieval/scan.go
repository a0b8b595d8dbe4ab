package retrieval

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// A search has two passes. A vector kernel gives each image a 15-bit key whose
// error is bounded. The few images whose keys leave them a chance are then
// scored in float64, so the result is that of scoring every image exactly.

// layout gives images their slots in a scan table, database by database.
type layout struct {
	start []int   // database d has the slots start[d]:start[d+1]
	image []int32 // in each slot; -1 in the padding
}

// span is a run of slots.
type span struct{ from, to int }

// newLayout keeps the order of the images within each database.
func newLayout(c *Corpus, images []int32) layout {
	const line = 32 // keys in a cache line; each database starts on one
	s := layout{start: make([]int, c.Databases+1)}
	for _, i := range images {
		s.start[c.Database[i]+1]++
	}
	for d := range c.Databases {
		s.start[d+1] = s.start[d] + (s.start[d+1]+line-1)/line*line
	}
	// A scan may run a tile past its end. Setting the bit of line makes the count of
	// lines odd, which keeps the columns of a table in different sets of the cache.
	s.image = slices.Repeat([]int32{-1}, (s.start[c.Databases]+kernel.ScanTile)|line)
	next := slices.Clone(s.start)
	for _, i := range images {
		s.image[next[c.Database[i]]] = i
		next[c.Database[i]]++
	}
	return s
}

// byZeros orders the rows by which of their first eight cells are 0. The product of
// Eq. 7-8 is 0 from the first feature that the query has and an image lacks. With
// like images side by side, the kernel can often stop early for all that it holds.
func byZeros(m *algos.Matrix) []int32 {
	var start [257]int
	kind, order := make([]uint8, m.Rows), make([]int32, m.Rows)
	for i := range kind {
		for _, v := range m.Row(i)[:min(8, m.Cols)] {
			kind[i] = kind[i]<<1 | uint8(min(math.Float32bits(v), 1))
		}
		start[int(kind[i])+1]++
	}
	for k := range 256 {
		start[k+1] += start[k]
	}
	for i, k := range kind {
		order[start[k]] = int32(i)
		start[k]++
	}
	return order
}

func wholeTiles(n int) int { return (n + kernel.ScanTile - 1) / kernel.ScanTile * kernel.ScanTile }

// scanner holds the buffers of one search at a time. A slice that it returns
// lasts until its next scan.
type scanner struct {
	ties        tieRanks
	spans       []span
	keys, peaks []uint16
	found       []int32  // the last shortlist,
	foundKeys   []uint16 // the keys of its images,
	kth         int      // and the kth largest of those
	bins        []kernel.Bin
	hits        []Hit

	// For walks and affinities. The masses, by image and by pattern, are 0 between searches.
	mass, patternMass []float64
	reached           []int
	entered, members  []int32
}

// scan has fill write the keys of the chosen databases, each call from the given
// slot on, and returns the shortlist for k.
func (s *scanner) scan(l *layout, within []bool, k, slack int, fill func(keys []uint16, slot int)) []int32 {
	s.spans = s.spans[:0]
	total := 0
	for d, chosen := range within {
		if !chosen {
			continue
		}
		if d == 0 || !within[d-1] {
			s.spans = append(s.spans, span{from: l.start[d]})
		}
		s.spans[len(s.spans)-1].to = l.start[d+1]
		total += l.start[d+1] - l.start[d]
	}
	keys := slices.Grow(s.keys[:0], total+kernel.ScanTile)[:total+kernel.ScanTile]
	s.keys, total = keys, 0
	for _, run := range s.spans {
		fill(keys[total:][:wholeTiles(run.to-run.from)], run.from)
		total += run.to - run.from
	}
	clear(keys[total:])
	return s.shortlist(keys[:wholeTiles(total)], k, slack, l, s.spans)
}

// shortlist returns the images whose keys are within slack of the kth largest, in
// slot order. The keys are those of the spans, end to end.
func (s *scanner) shortlist(keys []uint16, k, slack int, l *layout, spans []span) []int32 {
	found := slices.Grow(s.found[:0], len(keys))[:len(keys)]
	found = found[:kernel.AtLeast(found, keys, uint16(max(0, s.reachedBy(keys, k)-slack)))]
	listed := slices.Grow(s.foundKeys[:0], wholeTiles(len(found)))[:wholeTiles(len(found))]
	clear(listed)
	for u, at := range found {
		listed[u] = keys[at]
	}
	s.kth = kernel.KthLargest(listed, k)
	s.found, s.foundKeys = found[:0], listed[:0]
	before := 0
	for u, at := range found {
		for len(spans) > 0 && int(at) >= before+spans[0].to-spans[0].from {
			before, spans = before+spans[0].to-spans[0].from, spans[1:]
		}
		if len(spans) == 0 || int(listed[u]) < s.kth-slack {
			continue
		}
		if i := l.image[spans[0].from+int(at)-before]; i >= 0 {
			s.found, s.foundKeys = append(s.found, i), append(s.foundKeys, listed[u])
		}
	}
	return s.found
}

// reachedBy returns a value that at least k keys reach, or 0. It is the kth
// largest among the maxima of 2k or more disjoint sets of keys, which few more
// than k keys pass.
func (s *scanner) reachedBy(keys []uint16, k int) int {
	const tile = kernel.ScanTile
	tiles := len(keys) / tile
	parts := min(tiles, 2*k/tile+1)
	s.peaks = slices.Grow(s.peaks[:0], parts*tile)[:parts*tile]
	for p := range parts {
		kernel.Peaks(s.peaks[p*tile:], keys[p*tiles/parts*tile:(p+1)*tiles/parts*tile])
	}
	return kernel.KthLargest(s.peaks, k)
}

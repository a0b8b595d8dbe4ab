package retrieval

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// RankL1 ranks by the L1 distance between shares.
const RankL1 Ranker = "l1"

var l1Ranker = RankerInfo{
	Name: RankL1, UsesFeatures: true, NeedsShares: true,
	Score: "minus the L1 distance between the two images' features, each divided by its sum",
	build: func(m *MMM, _ SearchOptions) ranking { return oneByOne{m, newL1Search(m.ImageIndex).nearest} },
}

type l1Search struct {
	index  *ImageIndex
	shares *shareRows
	table  *l1Table
}

func newL1Search(x *ImageIndex) *l1Search {
	b := x.shares()
	return &l1Search{x, b, newL1Table(&b.layout, b.Matrix)}
}

func (r *l1Search) nearest(s *scanner, q query, k int) []Hit {
	q.features = sharesOf(q.features)
	return s.byL1(r.shares.Matrix, r.table.shortlist(s, q.features, q.within, k+1), q, k)
}

// neighbours returns the k nearest of the whole corpus to each image, in no useful order.
func (r *l1Search) neighbours(images []int, k int) [][]int32 {
	s := r.index.scratch.Get().(*scanner)
	defer r.index.scratch.Put(s)
	table, slots := r.table, r.shares.layout.start[r.index.Databases]
	whole, width := []span{{0, slots}}, wholeTiles(slots)
	near, store := make([][]int32, len(images)), make([]int32, len(images)*k)

	// Several queries meet each block of the table while it is in the first cache.
	const together, block = 8, 4 * kernel.ScanTile
	keys := make([]uint16, together*width)
	var bins [together][]kernel.Bin
	for first := 0; first < len(images); first += together {
		batch := images[first:min(first+together, len(images))]
		for j, q := range batch {
			bins[j] = table.bins(bins[j], r.shares.Row(q))
		}
		for at := 0; at < width; at += block {
			for j := range batch {
				kernel.Overlap(keys[j*width+at:j*width+min(at+block, width)], table.cells[at:], bins[j])
			}
		}
		for j, q := range batch {
			slack := len(bins[j]) + 1
			found := s.shortlist(keys[j*width:][:width], k+1, slack, table.layout, whole)
			// Only the images whose keys are close to the last one's need their distance.
			sure, doubtful := store[(first+j)*k:][:0:k], found[:0]
			for u, i := range found {
				if int(s.foundKeys[u]) <= s.kth+slack {
					doubtful = append(doubtful, i)
				} else if int(i) != q {
					sure = append(sure, i)
				}
			}
			for _, hit := range s.byL1(r.shares.Matrix, doubtful, query{image: q, features: r.shares.Row(q)}, k-len(sure)) {
				sure = append(sure, int32(hit.Image))
			}
			near[first+j] = sure
		}
	}
	return near
}

// byL1 returns the k of the images that are nearest to q. A score is minus the distance.
func (s *scanner) byL1(rows *algos.Matrix, images []int32, q query, k int) []Hit {
	hits := s.hits[:0]
	for _, i := range images {
		if int(i) != q.image {
			hits = append(hits, Hit{Image: int(i), Score: -l1Distance(q.features, rows.Row(int(i)))})
		}
	}
	s.hits = hits
	return s.ties.best(hits, k)
}

func l1Distance(a, b []float32) float64 {
	sum := 0.0
	for f, v := range b[:len(a)] {
		sum += math.Abs(float64(a[f]) - float64(v))
	}
	return sum
}

// l1Table holds rows in fixed point, column by column, each column measured from
// its lowest value. Since |a-b| = a + b - 2 min(a,b), the row nearest to a query
// has the largest overlap with it, less half its own sum. A last column supplies
// that second term, and a scan skips the columns in which the query is lowest.
type l1Table struct {
	layout *layout
	cells  []uint16
	lowest []float32
	scale  float64
}

func newL1Table(l *layout, rows *algos.Matrix) *l1Table {
	slots := len(l.image)
	t := &l1Table{layout: l, cells: make([]uint16, (rows.Cols+1)*slots), lowest: slices.Clone(rows.Row(0))}
	sums, heaviest := make([]float64, rows.Rows), math.Inf(-1)
	for i := range sums {
		sum := 0.0
		for f, v := range rows.Row(i) {
			sum += float64(v)
			if v < t.lowest[f] {
				t.lowest[f] = v
			}
		}
		sums[i], heaviest = sum, max(heaviest, sum)
	}
	extent := heaviest
	for _, v := range t.lowest {
		extent -= float64(v)
	}
	t.scale = (kernel.MaxKey - 1) / max(extent, 1)
	for slot, i := range l.image {
		if i >= 0 {
			for f, v := range rows.Row(int(i)) {
				t.cells[f*slots+slot] = uint16((float64(v) - float64(t.lowest[f])) * t.scale)
			}
			t.cells[rows.Cols*slots+slot] = uint16((heaviest - sums[i]) / 2 * t.scale)
		}
	}
	return t
}

// bins returns the query in the table's units. Each bin lowers a key by less than 1.
func (t *l1Table) bins(bins []kernel.Bin, query []float32) []kernel.Bin {
	bins, slots := bins[:0], len(t.layout.image)
	for f, v := range query {
		if above := float64(v) - float64(t.lowest[f]); above > 0 {
			bins = append(bins, kernel.Bin{Column: f * slots, Value: uint16(min(above*t.scale, kernel.MaxKey))})
		}
	}
	return append(bins, kernel.Bin{Column: len(query) * slots, Value: kernel.MaxKey})
}

// shortlist returns images of the databases, among them the k nearest to query.
func (t *l1Table) shortlist(s *scanner, query []float32, within []bool, k int) []int32 {
	s.bins = t.bins(s.bins, query)
	slack := len(s.bins) + 1
	return s.scan(t.layout, within, k, slack, func(keys []uint16, slot int) {
		kernel.Overlap(keys, t.cells[slot:], s.bins)
	})
}

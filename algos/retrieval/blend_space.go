package retrieval

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// blendSmoothing goes further than diffusion's. It was chosen on seeds from 1000 up.
var blendSmoothing = smoothing{steps: 8, own: 0.1}

// blendSpace is a diffused space, with the searches that a blend makes in it. Hits
// come best first, in a slice that the caller may keep.
type blendSpace struct {
	*diffusedSpace
	// open prepares a scope for the other searches.
	open func(in *scope)
	// plain returns the query's nearest neighbours among images that have not diffused.
	plain func(in *scope, k int) []Hit
	// plainDistance turns a score of plain into a distance.
	plainDistance func(score float64) float64
	// nearest returns the images nearest to a position, with their nearness.
	nearest func(in *scope, position []float32, k int) []Hit
	// nearness is minus a distance. Its unit is about the noise of one feature.
	nearness func(a, b []float32) float64
}

// scope is a query, with what its searches share.
type scope struct {
	scanner *scanner
	query   query
	probed  []int32 // the images that a search of vectors reads
	fetched uint32  // kept so that the compiler keeps the reads of fetch
}

// holdsShares reports whether the features are parts of a whole, as a histogram's
// are: none is negative, and all rows but empty ones have the same sum, within 1%.
func (x *ImageIndex) holdsShares() bool {
	if x.Signed() {
		return false
	}
	least, most := math.Inf(1), 0.0
	for i := 0; i < x.Features.Rows && most <= 1.01*least; i++ {
		if sum := sumOf(x.Features.Row(i)); sum > 0 {
			least, most = min(least, sum), max(most, sum)
		}
	}
	return most <= 1.01*least
}

// newShareSpace compares the logarithms of shares by their L1 distance.
func newShareSpace(m *MMM) *blendSpace {
	b := m.shares()
	d := logarithmSpace(b)
	unmoved := &algos.Matrix{Rows: b.Rows, Cols: b.Cols, Data: slices.Clone(d.positions.Data)}
	d.learn(m, &b.layout, blendSmoothing)
	d.whitenRows(unmoved)
	unit := math.Sqrt(float64(b.Cols))
	searchOf := func(rows *algos.Matrix) func(*scope, []float32, int) []Hit {
		table := newL1Table(&b.layout, rows)
		return func(in *scope, position []float32, k int) []Hit {
			s, q := in.scanner, query{image: in.query.image, features: position}
			hits := slices.Clone(s.byL1(rows, table.shortlist(s, position, in.query.within, k+1), q, k))
			for u := range hits {
				hits[u].Score /= unit
			}
			return hits
		}
	}
	amongUnmoved := searchOf(unmoved)
	return &blendSpace{
		diffusedSpace: d,
		open:          func(*scope) {},
		plain:         func(in *scope, k int) []Hit { return amongUnmoved(in, d.place(in.query), k) },
		plainDistance: math.Abs,
		nearest:       searchOf(d.positions),
		nearness:      func(a, b []float32) float64 { return -l1Distance(a, b) / unit },
	}
}

// newVectorSpace compares the directions of vectors by their Euclidean distance.
func newVectorSpace(m *MMM, cells *cellIndex) *blendSpace {
	d := &diffusedSpace{positions: algos.NewMatrix(m.Features.Rows, m.Features.Cols)}
	for i := range m.Features.Rows {
		addDirection(d.positions.Row(i), m.Features.Row(i))
	}
	d.learn(m, &layout{image: m.imagesOf(nil)}, blendSmoothing)
	byAngle, byPosition := newExactRanker(m.ImageIndex, cosine), newExactRanker(m.withFeatures(d.positions), euclidean)
	search := func(r *exactRanker, in *scope, vector []float32, k int) []Hit {
		if k >= len(in.probed) {
			in.probed = cells.probe(in.probed, in.query, k+1)
		}
		if cells.centres != nil {
			in.fetched = fetch(r.Features, in.probed)
		}
		return r.rankAmong([]query{{image: in.query.image, features: vector}}, in.probed, k)[0]
	}
	return &blendSpace{
		diffusedSpace: d,
		open:          func(in *scope) { in.probed = cells.probe(in.probed, in.query, 0) },
		plain:         func(in *scope, k int) []Hit { return search(byAngle, in, in.query.features, k) },
		plainDistance: func(cosine float64) float64 { return math.Sqrt(max(0, 2-2*cosine)) },
		nearest:       func(in *scope, position []float32, k int) []Hit { return search(byPosition, in, position, k) },
		nearness:      byPosition.score,
	}
}

// copiesAmong returns those of a query's plain neighbours that are far nearer than
// the last, with minus their distances.
func (d *blendSpace) copiesAmong(around []Hit) (copies []Hit) {
	limit := copyDistance * d.plainDistance(around[len(around)-1].Score)
	for _, hit := range around {
		if distance := d.plainDistance(hit.Score); distance < limit {
			copies = append(copies, Hit{Image: hit.Image, Score: -distance})
		}
	}
	return copies
}

// addDirection adds the vector, scaled so that its mean square is 1.
func addDirection(sum, vector []float32) {
	if square := squaredLength(vector); square >= leastSquare {
		kernel.AddScaled(sum, vector, float32(math.Sqrt(float64(len(vector))/square)))
	}
}

// pull moves a position a share of the way to the mean of some images.
func (d *diffusedSpace) pull(position []float32, towards []Hit, share float32) {
	kernel.AddScaled(position, slices.Clone(position), -share)
	for _, hit := range towards {
		kernel.AddScaled(position, d.positions.Row(hit.Image), share/float32(len(towards)))
	}
}

package retrieval

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// The rankers that compare vectors as they are, and use no log.
const (
	RankCosine Ranker = "cosine"
	RankL2     Ranker = "l2"
)

var cosineRanker = RankerInfo{
	Name: RankCosine, UsesFeatures: true,
	Score: "the cosine of the angle between the two vectors, from -1 to 1",
	build: func(m *MMM, _ SearchOptions) ranking { return newExactRanker(m.ImageIndex, cosine) },
}

var l2Ranker = RankerInfo{
	Name: RankL2, UsesFeatures: true,
	Score: "minus the Euclidean distance between the two vectors",
	build: func(m *MMM, _ SearchOptions) ranking { return newExactRanker(m.ImageIndex, euclidean) },
}

type measure int

const (
	cosine measure = iota
	euclidean
)

const (
	// A vector whose squared length is below this has no direction: its cosines are 0.
	leastSquare = 1e-60
	// Fewer queries than this are not worth rounding the images for.
	leastBatch = 4
	// The rounded queries of a batch fill at most this many bytes, to stay in the cache.
	batchBytes = 512 << 10
	// screenMargin, as a share of a value, is well above the error of a few steps in float32.
	screenMargin = 1e-6
)

// exactRanker finds nearest neighbours. Its result is that of scoring every image
// in float64, but it first screens a batch of queries with vectors rounded to 16
// bits, and scores only the pairs that the rounding error leaves a chance.
type exactRanker struct {
	*ImageIndex
	measure measure
	unit    float64 // the greatest squared length, in which the screen measures distances
}

func newExactRanker(x *ImageIndex, m measure) *exactRanker {
	return &exactRanker{x, m, max(slices.Max(x.squares), leastSquare)}
}

// score returns the cosine, or minus the Euclidean distance.
func (r *exactRanker) score(a, b []float32) float64 {
	ab, aa, bb := kernel.Moments(a, b)
	switch {
	case r.measure == euclidean:
		return -math.Sqrt(max(0, aa+bb-float64(2*ab)))
	case min(aa, bb) < leastSquare:
		return 0
	}
	return ab / math.Sqrt(aa*bb)
}

// rank answers together the queries that read the same databases.
func (r *exactRanker) rank(queries []query, top int) [][]Hit {
	hits := make([][]Hit, len(queries))
	done := make([]bool, len(queries))
	for first, leader := range queries {
		if done[first] {
			continue
		}
		var group []query
		var places []int
		for u := first; u < len(queries); u++ {
			if !done[u] && slices.Equal(queries[u].within, leader.within) {
				group, places, done[u] = append(group, queries[u]), append(places, u), true
			}
		}
		for u, found := range r.rankAmong(group, r.imagesOf(leader.within), top) {
			hits[places[u]] = found
		}
	}
	return hits
}

// rankAmong returns the best of the given images for each query.
func (r *exactRanker) rankAmong(queries []query, images []int32, top int) [][]Hit {
	hits := make([][]Hit, 0, len(queries))
	for batch := range slices.Chunk(queries, min(1024, kernel.Pad(1+batchBytes/2/(r.Features.Cols+1)))) {
		best := slices.Repeat([]topHits{{k: top, ties: r.TieRank}}, len(batch))
		// consider scores one pair, and returns the score that the query's next must reach.
		consider := func(u, image int) float64 {
			if image != batch[u].image {
				best[u].offer(Hit{Image: image, Score: r.score(batch[u].features, r.Features.Row(image))})
			}
			return best[u].bar()
		}
		if len(batch) >= leastBatch {
			r.screen(batch, images, consider)
		} else {
			for _, i := range images {
				for u := range batch {
					consider(u, int(i))
				}
			}
		}
		for u := range best {
			hits = append(hits, best[u].sorted())
		}
	}
	return hits
}

// screen calls consider for every pair of a query and an image that may reach the
// query's bar. With c an upper bound on the cosine of q and x, that is where
//
//	c >= bar                             for the cosine
//	2 c |q| |x| - |x|² >= |q|² - bar²    for the distance
func (r *exactRanker) screen(queries []query, images []int32, consider func(u, image int) (bar float64)) {
	const length, block = kernel.FixedLength, 24 // images at a time; a multiple of every tile's height
	depth := kernel.FixedDepth(r.Features.Cols)
	// Rounding moves each cell by at most a half, and so each vector by √depth / 2.
	slack := float32(length*math.Sqrt(float64(depth)) + float64(depth)/4 + screenMargin*length*length)

	rounded, panels := make([]int16, block*depth), kernel.NewFixedPanels(len(queries), depth)
	width, squares := panels.Width(), make([]float64, len(queries))
	weights, bars := make([]float32, width), slices.Repeat([]float32{float32(math.Inf(1))}, width)
	for u, q := range queries {
		squares[u] = squaredLength(q.features)
		roundDirection(rounded, q.features, squares[u])
		panels.Set(u, rounded)
		weights[u], bars[u] = 1.0/length, float32(math.Inf(-1))
		if r.measure == euclidean {
			weights[u] = float32(2 * math.Sqrt(squares[u]/r.unit) / length)
		}
	}

	rows, dots, found := make([]int32, block), make([]int32, block*width), make([]int32, width)
	for part := range slices.Chunk(images, block) {
		for p, i := range part {
			rows[p] = int32(p)
			roundDirection(rounded[p*depth:], r.Features.Row(int(i)), r.squares[i])
		}
		kernel.FixedProduct(dots, rounded, rows[:len(part)], panels)
		for p, i := range part {
			scale, bias := 1.0, 0.0
			if r.measure == euclidean {
				scale, bias = math.Sqrt(r.squares[i]/r.unit), -r.squares[i]/r.unit*(1-screenMargin)
			}
			n := kernel.Reaching(found, dots[p*width:][:width], weights, bars, slack, float32(scale/length), float32(bias))
			for _, u := range found[:n] {
				bar := consider(int(u), int(i))
				if r.measure == euclidean {
					bar = (squares[u]*(1-screenMargin) - bar*bar*(1+screenMargin)) / r.unit
				}
				bars[u] = float32(bar - kernel.Tiny)
			}
		}
	}
}

// roundDirection scales a vector to the length kernel.FixedLength and rounds it.
func roundDirection(dst []int16, vector []float32, squaredLength float64) {
	scale := 0.0
	if squaredLength >= leastSquare {
		scale = kernel.FixedLength / math.Sqrt(squaredLength)
	}
	kernel.Round(dst, vector, float32(scale))
}

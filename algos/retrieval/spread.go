package retrieval

import (
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// spreader is the ranking of the rankers that spread mass from the query over a
// graph of images, by repeating
//
//	mass = start + (what one step carries over from the last mass)
//
// Its matrices are sparse, and a table of mass has a column for each of
// kernel.Lanes queries, so a step takes time in proportion to the edges. Mass that
// reaches a database which the query does not search is lost. Images with equal
// mass, and those with none, go by popularity.
type spreader struct {
	*MMM
	popularity popularity
	images     []int32 // of each row of a table
	steps      int
	// A step goes from images to patterns, and then to images from both. The
	// columns of toImages are the images' rows and then the patterns.
	toPatterns, toImages kernel.Sparse
	// start returns the rows at which the mass of each query starts, as Image, and
	// how much, as Score.
	start func(queries []query) [][]Hit
}

func (r *spreader) rank(queries []query, top int) [][]Hit {
	const lanes = kernel.Lanes
	rows, patterns := len(r.images), len(r.Trace)
	every, starts := upTo(max(rows, patterns)), r.start(queries)
	mass, next := make([]float32, (rows+patterns)*lanes), make([]float32, (rows+patterns)*lanes)
	hits := make([][]Hit, 0, len(queries))
	for batch := range slices.Chunk(queries, lanes) {
		closed := r.closedLanes(batch)
		clear(mass)
		for step := 0; step <= r.steps && rows > 0; step++ {
			if step > 0 {
				table := kernel.Panels{Depth: rows + patterns, Data: mass}
				r.toPatterns.Product(mass[rows*lanes:], every[:patterns], table)
				r.toImages.Product(next, every[:rows], table)
				mass, next = next, mass
			}
			for row := 0; row < rows && closed != nil; row++ {
				for _, lane := range closed[r.Database[r.images[row]]] {
					mass[row*lanes+lane] = 0
				}
			}
			for lane := range batch {
				for _, seed := range starts[len(hits)+lane] {
					mass[seed.Image*lanes+lane] += float32(seed.Score)
				}
			}
		}
		hits = append(hits, r.heaviest(mass, batch, top)...)
	}
	return hits
}

// closedLanes lists for each database the queries that do not search it. It is
// nil if all search everything.
func (r *spreader) closedLanes(batch []query) (closed [][]int) {
	for lane, q := range batch {
		for d, open := range q.within {
			if !open {
				if closed == nil {
					closed = make([][]int, r.Databases)
				}
				closed[d] = append(closed[d], lane)
			}
		}
	}
	return closed
}

func (r *spreader) heaviest(mass []float32, batch []query, top int) [][]Hit {
	best := slices.Repeat([]topHits{{k: top, ties: r.TieRank}}, len(batch))
	var bars [kernel.Lanes]float32
	for row, i := range r.images {
		for lane, v := range mass[row*kernel.Lanes:][:len(batch)] {
			if v >= bars[lane] && v > 0 && int(i) != batch[lane].image {
				best[lane].offer(Hit{Image: int(i), Score: float64(v), tie: r.popularity.accesses[i]})
				bars[lane] = float32(best[lane].bar())
			}
		}
	}
	hits := make([][]Hit, len(batch))
	for lane, q := range batch {
		hits[lane] = r.fill(best[lane].sorted(), r.popularity.order, q, top)
	}
	return hits
}

package factors

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/parallel"
	"github.com/cbirlab/cbirlab/internal/sparse"
)

// patternWidth is the number of singular vectors that describe who rated what.
const patternWidth = 64

// A pattern describes who rated what, and ignores the ratings' values. It is the
// truncated singular value decomposition of the table that holds
// 1/(damping(user)·damping(item)) where there is a rating, and 0 elsewhere.
type pattern struct {
	items   matrix    // the right singular vectors
	users   matrix    // the table times items
	squares []float64 // of the singular values, in falling order
}

// damping keeps the busiest users and items from deciding every direction. The
// fourth root lies halfway between no damping and that of a normalised graph.
func damping(t *sparse.Table, row int) float32 {
	return float32(math.Sqrt(math.Sqrt(float64(1 + count(t, row)))))
}

func count(t *sparse.Table, row int) int { return t.Start[row+1] - t.Start[row] }

func randomBasis(items int, rng *rand.Rand) matrix {
	m := newMatrix(items, patternWidth)
	for p := range m.data {
		m.data[p] = rng.Float32() - 0.5
	}
	return m
}

// findPattern improves a guess at the items' vectors by some rounds of subspace
// iteration (Halko, Martinsson and Tropp 2011, Algorithm 4.4). It overwrites the guess.
func findPattern(byUser, byItem *sparse.Table, items matrix, rounds, workers int) pattern {
	ones, users := slices.Repeat([]float32{1}, len(byUser.Index)), newMatrix(byUser.Rows, patternWidth)
	storage := make([]float32, max(len(users.data), len(items.data)))
	// product sets out to the damped table of t, whose transpose is given, times m.
	product := func(out matrix, t, transposed *sparse.Table, m matrix) {
		m.scaleRows(workers, func(j int) float32 { return 1 / damping(transposed, j) })
		panels := m.panels(storage)
		parallel.For(workers, blocks(t.Rows, lanes), func(_, block int) {
			part := out.span(block*lanes, lanes)
			kernel.Sparse{Start: t.Start[block*lanes:], Index: t.Index, Value: ones}.Product(part.data, counting[:part.rows], panels)
		})
		out.scaleRows(workers, func(i int) float32 { return 1 / damping(t, i) })
	}
	for range rounds {
		product(users, byUser, byItem, items)
		users.orthonormalise(workers)
		product(items, byItem, byUser, users)
		items.orthonormalise(workers)
	}
	product(users, byUser, byItem, items.clone())
	squares, axes := eigen(users.cross(users, workers), patternWidth)
	users.multiply(axes, workers)
	items.multiply(axes, workers)
	return pattern{items, users, squares}
}

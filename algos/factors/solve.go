package factors

import (
	"math"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// A group holds the equations of lanes rows, one row in each lane, so that each
// step of solving them all is one vector instruction. Every field is a list of
// vectors: number p of the row in lane r is at p·lanes + r.
type group struct {
	width int       // unknowns in each row's equations
	sums  []float32 // as kernel.NormalEquations writes them
	// system is the posterior's precision matrix, of which the upper triangle
	// counts, and below it the precision times the mean.
	system []float32
	// mean is the posterior's mean. draw holds standard normal numbers before solve,
	// and a draw from the posterior after it.
	mean, draw []float32
	spare      []float32
}

func newGroup(width int) group {
	room := func(rows int) []float32 { return make([]float32, rows*width*lanes) }
	return group{width: width, sums: room(width + 2), system: room(width + 1), mean: room(1), draw: room(1), spare: room(1)}
}

// row returns row f of the sums or of the system.
func (g *group) row(field []float32, f int) []float32 {
	return field[f*g.width*lanes:][:g.width*lanes]
}

func vector(field []float32, p int) *[lanes]float32 { return (*[lanes]float32)(field[p*lanes:]) }

// leastPivot guards against rounding. The priors keep every true pivot above it.
const leastPivot = 1e-3

// solve sets mean and draw by Gaussian elimination, which factors the precision
// as L·D·Lᵀ. Then mean = L⁻ᵀ·D⁻¹·L⁻¹·b, and a draw adds L⁻ᵀ·D^(−1/2)·z to it.
// The lower triangle of the system is left holding −L.
func (g *group) solve() {
	b, column := g.row(g.system, g.width), g.spare
	for f := range g.width {
		var minusInverse [lanes]float32
		pivotRow, rhs, mean, draw := g.row(g.system, f), vector(b, f), vector(g.mean, f), vector(g.draw, f)
		for r, pivot := range vector(pivotRow, f) {
			if pivot < leastPivot {
				pivot = leastPivot
			}
			inverse := 1 / pivot
			minusInverse[r], mean[r] = -inverse, rhs[r]*inverse
			draw[r] = float32(rhs[r]*inverse) + float32(draw[r]*float32(math.Sqrt(float64(inverse))))
		}
		below := (f + 1) * lanes
		clear(column[below:])
		kernel.MulAdd(column[below:], pivotRow[below:], minusInverse[:])
		kernel.MulAdd(b[below:], column[below:], rhs[:])
		for h := f + 1; h < g.width; h++ {
			row, multiplier := g.row(g.system, h), *vector(column, h)
			kernel.MulAdd(row[h*lanes:], pivotRow[h*lanes:], column[h*lanes:])
			*vector(row, f) = multiplier
		}
	}
	for f := g.width - 1; f > 0; f-- {
		kernel.MulAdd(g.mean[:f*lanes], g.row(g.system, f), g.mean[f*lanes:])
		kernel.MulAdd(g.draw[:f*lanes], g.row(g.system, f), g.draw[f*lanes:])
	}
}

// squaredErrors returns each row's Σ(y − z·draw)², from its sums.
func (g *group) squaredErrors() [lanes]float32 {
	slope := g.spare // what multiplies 2·draw in the expanded square
	for p, cross := range g.row(g.sums, g.width) {
		slope[p] = -cross
	}
	var half [lanes]float32
	for f := range g.width {
		row, draw := g.row(g.sums, f), vector(g.draw, f)
		kernel.MulAdd(slope[(f+1)*lanes:], row[(f+1)*lanes:], draw[:])
		diagonal, own := vector(row, f), vector(slope, f)
		for r, x := range draw {
			half[r] += float32(x * (own[r] + float32(0.5*x*diagonal[r])))
		}
	}
	squares := *vector(g.row(g.sums, g.width+1), 0)
	for r := range squares {
		squares[r] += 2 * half[r]
	}
	return squares
}

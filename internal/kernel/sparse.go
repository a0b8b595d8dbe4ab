package kernel

import "math"

// Tiny is the product of two lengths below which a cosine is taken to be 0.
const Tiny = 1e-30

const holeBits = 1 << 31

// Hole returns the value that marks a missing cell in a panel. It is −0, which
// adds nothing to a product; a cell that holds zero must be +0.
func Hole() float32 { return math.Float32frombits(holeBits) }

// Sparse holds the cells of row i at Start[i]:Start[i+1] of Index and Value.
// Its methods trust that these ranges are valid and that every Index is below
// the panels' Depth. Each sets out[r·b.Width() + c] from row rows[r] and vector c.
type Sparse struct {
	Start []int
	Index []int32
	Value []float32
}

// Product gives dot products.
func (s Sparse) Product(out []float32, rows []int32, b Panels) {
	s.eachPanel(out, rows, b, func(out, panel []float32) {
		sparseProduct(out, b.Width(), s.Start, s.Index, s.Value, rows, panel)
	})
}

// PartialCosine gives 1 minus the cosine over the cells that both sides have.
func (s Sparse) PartialCosine(out []float32, rows []int32, b Panels) {
	s.eachPanel(out, rows, b, func(out, panel []float32) {
		partialCosine(out, b.Width(), s.Start, s.Index, s.Value, rows, panel)
	})
}

// PartialEuclidean gives the mean squared difference over the cells that both
// sides have, and worst if there are none.
func (s Sparse) PartialEuclidean(out []float32, rows []int32, b Panels, worst float32) {
	s.eachPanel(out, rows, b, func(out, panel []float32) {
		partialEuclidean(out, b.Width(), s.Start, s.Index, s.Value, rows, panel, worst)
	})
}

func (s Sparse) eachPanel(out []float32, rows []int32, b Panels, do func(out, panel []float32)) {
	width := b.Width()
	need(len(out) >= len(rows)*width && within(rows, len(s.Start)-1))
	for c := 0; c < width && len(rows) > 0; c += Lanes {
		do(out[c:], b.Data[c*b.Depth:])
	}
}

// turns holds two sums for each lane. They take a row's cells by turns, so that
// a vector unit need not wait for one addition before it starts the next.
type turns [2][Lanes]float32

func (t *turns) total(lane int) float32 { return t[0][lane] + t[1][lane] }

func lanesAt(panel []float32, j int32) *[Lanes]float32 {
	return (*[Lanes]float32)(panel[int(j)*Lanes:])
}

func sparseProductGo(out []float32, stride int, start []int, index []int32, value []float32, rows []int32, panel []float32) {
	for r, i := range rows {
		var dot turns
		for p, x := range value[start[i]:start[i+1]] {
			for c, y := range lanesAt(panel, index[start[i]+p]) {
				dot[p&1][c] = fma(x, y, dot[p&1][c])
			}
		}
		for c := range Lanes {
			out[r*stride+c] = dot.total(c)
		}
	}
}

func partialCosineGo(out []float32, stride int, start []int, index []int32, value []float32, rows []int32, panel []float32) {
	root := func(x float32) float32 { return float32(math.Sqrt(float64(x))) }
	for r, i := range rows {
		var xy, xx, yy turns
		for p, x := range value[start[i]:start[i+1]] {
			for c, y := range lanesAt(panel, index[start[i]+p]) {
				if math.Float32bits(y) != holeBits {
					xy[p&1][c] = fma(x, y, xy[p&1][c])
					yy[p&1][c] = fma(y, y, yy[p&1][c])
					xx[p&1][c] += float32(x * x)
				}
			}
		}
		for c := range Lanes {
			out[r*stride+c] = 1
			if norm := root(xx.total(c)) * root(yy.total(c)); norm >= Tiny {
				out[r*stride+c] = positive(1 - xy.total(c)/norm)
			}
		}
	}
}

func partialEuclideanGo(out []float32, stride int, start []int, index []int32, value []float32, rows []int32, panel []float32, worst float32) {
	for r, i := range rows {
		var squares, shared turns
		for p, x := range value[start[i]:start[i+1]] {
			for c, y := range lanesAt(panel, index[start[i]+p]) {
				if math.Float32bits(y) != holeBits {
					squares[p&1][c] = fma(x-y, x-y, squares[p&1][c])
					shared[p&1][c]++
				}
			}
		}
		for c := range Lanes {
			out[r*stride+c] = worst
			if n := shared.total(c); n > 0 {
				out[r*stride+c] = squares.total(c) / n
			}
		}
	}
}

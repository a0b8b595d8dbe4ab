package algos

import (
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// filledTable returns the table of x with its holes filled. It writes every cell
// out only where that is faster and takes little more memory than x does.
func filledTable(x *Sparse, f filling, o ClusterOptions, mem *scratch) *rowTable {
	cells, observed := x.Rows*x.Cols, len(x.Index)
	if dense := cells <= 4*observed || cells <= min(25*observed, 1<<20); !dense {
		return sparseFilledTable(x, f, o, mem)
	}
	m := &Matrix{x.Rows, x.Cols, mem.f32.take(cells)}
	for i := range x.Rows {
		f.row(m.Row(i), x, i)
	}
	return denseTable(m, rowSquares(m, mem), o, mem)
}

// filledRows hold each row as a mixture of a few shared vectors plus its
// differences from that mixture in the cells it has. Such rows are much alike,
// so the shared part of a product is kept in float64. A sum holds the total of
// the differences and then the total weight of each shared vector.
type filledRows struct {
	shared               *Matrix
	weights, differences *Sparse
	distance             Distance
	terms                []distanceTerms
}

func sparseFilledTable(x *Sparse, f filling, o ClusterOptions, mem *scratch) *rowTable {
	differences := *x
	differences.Value = mem.f32.take(len(x.Value))
	s := &filledRows{f.shared, f.mixtures(x.Rows), &differences, o.Distance, make([]distanceTerms, x.Rows)}
	m := f.shared.Rows
	products := mem.f64.take(m * m)
	for a := range m {
		for b := range a + 1 {
			products[a*m+b], _, _ = kernel.Moments(f.shared.Row(a), f.shared.Row(b))
			products[b*m+a] = products[a*m+b]
		}
	}
	spare := mem.f64.take(x.Cols)
	for i := range x.Rows {
		index, value := x.Row(i)
		parts, weights := s.weights.Row(i)
		square, mixed := 0.0, spare[:len(index)]
		clear(mixed)
		for p, a := range parts {
			w, vector := float64(weights[p]), f.shared.Row(int(a))
			for q, b := range parts {
				square += float64(w * float64(weights[q]) * products[int(a)*m+int(b)])
			}
			for q, j := range index {
				mixed[q] += w * float64(vector[j])
			}
		}
		_, diff := differences.Row(i)
		for q, fill := range mixed {
			diff[q] = float32(float64(value[q]) - fill)
			square += float64(float64(diff[q]) * (2*fill + float64(diff[q])))
		}
		s.terms[i] = o.Distance.terms(square, x.Cols)
	}
	return &rowTable{s, x.Rows, x.Cols, x.Cols + m, paddedIndex(x.Rows, mem), o.Distance}
}

// mixtures returns each row's weights on the shared vectors, without those that
// are too small to change a cell.
func (f filling) mixtures(rows int) *Sparse {
	s := &Sparse{Rows: rows, Cols: f.shared.Rows, Start: make([]int, rows+1)}
	put := func(c int, w float32) { s.Index, s.Value = append(s.Index, int32(c)), append(s.Value, w) }
	for i := range rows {
		switch {
		case f.weights != nil:
			for c, w := range f.weights.Row(i) {
				if max(w, -w) > 1e-9 {
					put(c, w)
				}
			}
		case f.labels != nil:
			put(f.labels[i], 1)
		default:
			put(0, 1)
		}
		s.Start[i+1] = len(s.Index)
	}
	return s
}

// addRow adds sign times row i to sum.
func (s *Sparse) addRow(sum []float64, i int, sign float32) {
	index, value := s.Row(i)
	for p, j := range index {
		sum[j] += float64(sign * value[p])
	}
}

func (s *filledRows) add(sum []float64, i int, sign float32) {
	s.differences.addRow(sum, i, sign)
	s.weights.addRow(sum[s.shared.Cols:], i, sign)
}

func (s *filledRows) mean(centre []float32, sum []float64, size int, spare []float64) {
	for j, total := range sum[:len(centre)] {
		spare[j] = total / float64(size)
	}
	for a, weight := range sum[len(centre):][:s.shared.Rows] {
		if weight != 0 {
			kernel.Add(spare, s.shared.Row(a), float32(weight/float64(size)))
		}
	}
	kernel.Scale(centre, spare, 1)
}

func (s *filledRows) row(centre []float32, i int, spare []float64) {
	clear(spare)
	s.differences.addRow(spare, i, 1)
	parts, weights := s.weights.Row(i)
	for p, a := range parts {
		kernel.Add(spare, s.shared.Row(int(a)), weights[p])
	}
	kernel.Scale(centre, spare, 1)
}

// sharedProducts holds the product of shared vector a with centre c as
// first[a] + rest[a·k + c]: float32 is enough for the small second part.
type sharedProducts struct {
	first []float64
	rest  []float32
}

func (s *filledRows) prepare(c *centres) {
	c.pack()
	c.setTerms(s.distance)
	first, rest := c.shared.first[:0], slices.Grow(c.shared.rest[:0], s.shared.Rows*c.Rows)
	for a := range s.shared.Rows {
		for i := range c.Rows {
			product, _, _ := kernel.Moments(s.shared.Row(a), c.Row(i))
			if i == 0 {
				first = append(first, product)
			}
			rest = append(rest, float32(product-first[a]))
		}
	}
	c.shared = sharedProducts{first, rest}
}

func (s *filledRows) distances(out []float32, c *centres, rows []int32, tile []float32) {
	k, dots := c.Rows, make([]float64, c.Rows)
	c.byTiles(out, rows, tile, func(rows []int32) {
		s.differences.cells().Product(tile, rows, c.panels)
		for r, i := range rows {
			clear(dots)
			parts, weights := s.weights.Row(int(i))
			first, row, dist := 0.0, s.terms[i], tile[r*kernel.Pad(k):][:k]
			for p, a := range parts {
				first += float64(float64(weights[p]) * c.shared.first[a])
				kernel.Add(dots, c.shared.rest[int(a)*k:][:k], weights[p])
			}
			for p, centre := range c.terms[:k] {
				dot := first + dots[p] + float64(dist[p])
				dist[p] = 0
				if d := row.bias + centre.bias - float64(row.scale*centre.scale*dot); d > 0 {
					dist[p] = float32(d)
				}
			}
		}
	})
}

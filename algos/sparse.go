package algos

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/sparse"
)

// Sparse is a table with holes. It stores the observed cells only: those of
// row i lie at Start[i]:Start[i+1] of Index and Value, in rising column order.
// A stored 0 is an observed value, not a hole.
type Sparse struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []float32
}

// Observed returns the cells of m that are not NaN.
func Observed(m *Matrix) *Sparse {
	s := &Sparse{Rows: m.Rows, Cols: m.Cols, Start: make([]int, m.Rows+1)}
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if !math.IsNaN(float64(v)) {
				s.Index = append(s.Index, int32(j))
				s.Value = append(s.Value, v)
			}
		}
		s.Start[i+1] = len(s.Index)
	}
	return s
}

// Row returns the columns and values observed in row i.
func (s *Sparse) Row(i int) (index []int32, value []float32) {
	return (*sparse.Table)(s).Row(i)
}

func (s *Sparse) validate() error                   { return (*sparse.Table)(s).Validate() }
func (s *Sparse) transposed() *Sparse               { return (*Sparse)((*sparse.Table)(s).Transposed()) }
func (s *Sparse) moments() (mean, variance float64) { return (*sparse.Table)(s).Moments() }

// PickRows returns a table of the given rows, in their given order.
func (s *Sparse) PickRows(rows []int) *Sparse {
	out := &Sparse{Rows: len(rows), Cols: s.Cols, Start: make([]int, len(rows)+1)}
	for p, i := range rows {
		out.Start[p+1] = out.Start[p] + s.Start[i+1] - s.Start[i]
	}
	out.Index, out.Value = slices.Grow(out.Index, out.Start[len(rows)]), slices.Grow(out.Value, out.Start[len(rows)])
	for _, i := range rows {
		index, value := s.Row(i)
		out.Index, out.Value = append(out.Index, index...), append(out.Value, value...)
	}
	return out
}

// minus returns s with part(i, j) taken from each observed cell.
func (s *Sparse) minus(part func(i, j int) float32) *Sparse {
	rest := *s
	rest.Value = make([]float32, len(s.Value))
	for i := range s.Rows {
		for p := s.Start[i]; p < s.Start[i+1]; p++ {
			rest.Value[p] = s.Value[p] - part(i, int(s.Index[p]))
		}
	}
	return &rest
}

// columns returns the given columns, which are in rising order.
func (s *Sparse) columns(keep []int) *Sparse {
	if len(keep) == s.Cols {
		return s
	}
	place := make([]int32, s.Cols) // from 1; 0 drops the column
	for p, j := range keep {
		place[j] = int32(p + 1)
	}
	out := &Sparse{Rows: s.Rows, Cols: len(keep), Start: make([]int, s.Rows+1)}
	for i := range s.Rows {
		index, value := s.Row(i)
		for p, j := range index {
			if place[j] > 0 {
				out.Index = append(out.Index, place[j]-1)
				out.Value = append(out.Value, value[p])
			}
		}
		out.Start[i+1] = len(out.Index)
	}
	return out
}

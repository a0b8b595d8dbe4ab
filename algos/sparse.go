package algos

import (
	"fmt"
	"math"
	"slices"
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
	from, to := s.Start[i], s.Start[i+1]
	return s.Index[from:to], s.Value[from:to]
}

// validate reports a table that breaks the rules above or has an unusable cell.
func (s *Sparse) validate() error {
	if s.Rows < 0 || len(s.Start) != s.Rows+1 || s.Start[0] != 0 || s.Start[s.Rows] != len(s.Index) || len(s.Value) != len(s.Index) || !slices.IsSorted(s.Start) {
		return fmt.Errorf("the offsets in Start do not divide %d columns and %d values into %d rows", len(s.Index), len(s.Value), s.Rows)
	}
	for i := range s.Rows {
		index, value := s.Row(i)
		last := -1
		for p, j := range index {
			if int(j) <= last || int(j) >= s.Cols {
				return fmt.Errorf("row %d has column %d; want rising columns from 0 to %d", i, j, s.Cols-1)
			}
			last = int(j)
			if !usableCell(value[p]) {
				return cellError(i, last, value[p])
			}
		}
	}
	return nil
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

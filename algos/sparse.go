package algos

import "math"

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

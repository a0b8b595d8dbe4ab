package retrieval

import "github.com/cbirlab/cbirlab/internal/kernel"

// sparseRows builds a kernel.Sparse row by row.
type sparseRows struct{ kernel.Sparse }

// newSparseRows returns no rows, with room for about so many cells.
func newSparseRows(cells int) *sparseRows {
	return &sparseRows{kernel.Sparse{Start: []int{0}, Index: make([]int32, 0, cells), Value: make([]float32, 0, cells)}}
}

func (s *sparseRows) add(column int, value float64) {
	s.Index, s.Value = append(s.Index, int32(column)), append(s.Value, float32(value))
}

func (s *sparseRows) endRow() { s.Start = append(s.Start, len(s.Index)) }

// upTo returns 0, 1, ..., n-1, which is how a product is asked for all its rows.
func upTo(n int) []int32 {
	list := make([]int32, n)
	for i := range list {
		list[i] = int32(i)
	}
	return list
}

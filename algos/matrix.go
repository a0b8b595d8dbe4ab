package algos

// Matrix is a complete table of numbers, stored row by row.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) *Matrix {
	return &Matrix{Rows: rows, Cols: cols, Data: make([]float32, rows*cols)}
}

// Row returns row i, which shares the matrix's storage.
func (m *Matrix) Row(i int) []float32 {
	return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// columns returns a copy of the given columns.
func (m *Matrix) columns(keep []int) *Matrix {
	out := NewMatrix(m.Rows, len(keep))
	for i := range m.Rows {
		from, to := m.Row(i), out.Row(i)
		for p, j := range keep {
			to[p] = from[j]
		}
	}
	return out
}

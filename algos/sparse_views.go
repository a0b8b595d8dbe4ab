package algos

import "slices"

// transposed returns s with its rows and columns exchanged.
func (s *Sparse) transposed() *Sparse {
	t := &Sparse{Rows: s.Cols, Cols: s.Rows, Start: make([]int, s.Cols+1), Index: make([]int32, len(s.Index)), Value: make([]float32, len(s.Value))}
	for _, j := range s.Index {
		t.Start[j+1]++
	}
	for j := range s.Cols {
		t.Start[j+1] += t.Start[j]
	}
	next := slices.Clone(t.Start)
	for i := range s.Rows {
		index, value := s.Row(i)
		for p, j := range index {
			t.Index[next[j]], t.Value[next[j]] = int32(i), value[p]
			next[j]++
		}
	}
	return t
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

// moments returns the mean and variance of the observed cells, or 0.5 and 0 if
// there are none.
func (s *Sparse) moments() (mean, variance float64) {
	if len(s.Value) == 0 {
		return 0.5, 0
	}
	for _, v := range s.Value {
		mean += float64(v)
	}
	mean /= float64(len(s.Value))
	for _, v := range s.Value {
		d := float64(v) - mean
		variance += float64(d * d)
	}
	return mean, variance / float64(len(s.Value))
}

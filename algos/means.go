package algos

import "fmt"

// ColumnMeans returns the mean of each column's observed cells. A column with
// none takes the mean of all observed cells, and 0.5 if the table has none.
func ColumnMeans(x *Sparse) []float32 {
	sum, count := make([]float64, x.Cols), make([]int, x.Cols)
	for p, j := range x.Index {
		sum[j] += float64(x.Value[p])
		count[j]++
	}
	overall := 0.5
	if len(x.Index) > 0 {
		overall = 0
		for _, s := range sum {
			overall += s
		}
		overall /= float64(len(x.Index))
	}
	means := make([]float32, x.Cols)
	for j := range means {
		means[j] = float32(overall)
		if count[j] > 0 {
			means[j] = float32(sum[j] / float64(count[j]))
		}
	}
	return means
}

// ClusterMeans returns, for each of k clusters, the mean of its members'
// observed cells in each column, or the column mean where they have none.
func ClusterMeans(x *Sparse, labels []int, k int) (*Matrix, error) {
	if len(labels) != x.Rows {
		return nil, fmt.Errorf("%d labels for %d rows", len(labels), x.Rows)
	}
	if k < 1 {
		return nil, fmt.Errorf("k is %d; want 1 or more", k)
	}
	sum, count := make([]float64, k*x.Cols), make([]int32, k*x.Cols)
	for i, c := range labels {
		if c < 0 || c >= k {
			return nil, fmt.Errorf("row %d has label %d; want 0 to %d", i, c, k-1)
		}
		index, value := x.Row(i)
		sum, count := sum[c*x.Cols:], count[c*x.Cols:]
		for p, j := range index {
			sum[j] += float64(value[p])
			count[j]++
		}
	}
	means, columns := NewMatrix(k, x.Cols), ColumnMeans(x)
	for c := range k {
		copy(means.Row(c), columns)
	}
	for p, n := range count {
		if n > 0 {
			means.Data[p] = float32(sum[p] / float64(n))
		}
	}
	return means, nil
}

// Interpolate returns x with each hole set to the mean of its row's cluster.
func Interpolate(x *Sparse, labels []int, k int) (*Matrix, error) {
	means, err := ClusterMeans(x, labels, k)
	if err != nil {
		return nil, err
	}
	return filling{shared: means, labels: labels}.complete(x), nil
}

// A filling says what stands in the holes of a table. Row i takes its missing
// cells from Σ weights[i][c]·shared[c] if weights is set, or else from
// shared[labels[i]] if labels is set, or else from shared[0].
type filling struct {
	shared  *Matrix
	labels  []int
	weights *Matrix
}

// complete returns x with its holes filled.
func (f filling) complete(x *Sparse) *Matrix {
	m := NewMatrix(x.Rows, x.Cols)
	for i := range x.Rows {
		f.row(m.Row(i), x, i)
	}
	return m
}

// row writes row i of x, with its holes filled, to dst.
func (f filling) row(dst []float32, x *Sparse, i int) {
	switch {
	case f.weights != nil:
		clear(dst)
		for c, w := range f.weights.Row(i) {
			for j, v := range f.shared.Row(c) {
				dst[j] += float32(w * v)
			}
		}
	case f.labels != nil:
		copy(dst, f.shared.Row(f.labels[i]))
	default:
		copy(dst, f.shared.Row(0))
	}
	index, value := x.Row(i)
	for p, j := range index {
		dst[j] = value[p]
	}
}

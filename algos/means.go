package algos

import (
	"cmp"
	"fmt"
	"slices"
)

// ColumnMeans returns the mean of each column's observed cells. A column with
// none takes the mean of all observed cells, and 0.5 if the table has none.
func ColumnMeans(x *Sparse) []float32 {
	columns := make([]cellSum, x.Cols)
	addCells(columns, x.Index, x.Value)
	return columnMeans(columns)
}

func columnMeans(columns []cellSum) []float32 {
	var all cellSum
	for _, s := range columns {
		all.total += s.total
		all.count += s.count
	}
	means, overall := make([]float32, len(columns)), all.meanOr(0.5)
	for j, s := range columns {
		means[j] = s.meanOr(overall)
	}
	return means
}

type cellSum struct{ total, count float64 }

func addCells(sums []cellSum, index []int32, value []float32) {
	for p, j := range index {
		sums[j].total += float64(value[p])
		sums[j].count++
	}
}

func (s cellSum) meanOr(fallback float32) float32 {
	if s.count == 0 {
		return fallback
	}
	return float32(s.total / s.count)
}

// ClusterMeans returns, for each of k clusters, the mean of its members'
// observed cells in each column, or the column mean where they have none.
func ClusterMeans(x *Sparse, labels []int, k int) (*Matrix, error) {
	if err := cmp.Or(x.validate(), checkCentroids(k, x.Cols), checkLabels(labels, x.Rows, k)); err != nil {
		return nil, err
	}
	return clusterMeans(x, labels, k), nil
}

func checkLabels(labels []int, rows, k int) error {
	if len(labels) != rows {
		return fmt.Errorf("%d labels for %d rows", len(labels), rows)
	}
	for i, c := range labels {
		if c < 0 || c >= k {
			return fmt.Errorf("row %d has label %d; want 0 to %d", i, c, k-1)
		}
	}
	return nil
}

func clusterMeans(x *Sparse, labels []int, k int) *Matrix {
	cells, columns := make([]cellSum, k*x.Cols), make([]cellSum, x.Cols)
	for i, c := range labels {
		index, value := x.Row(i)
		addCells(cells[c*x.Cols:], index, value)
	}
	for cluster := range slices.Chunk(cells, max(1, x.Cols)) {
		for j, s := range cluster {
			columns[j].total += s.total
			columns[j].count += s.count
		}
	}
	means, fallback := NewMatrix(k, x.Cols), columnMeans(columns)
	for c := range k {
		row := means.Row(c)
		for j, s := range cells[c*x.Cols:][:x.Cols] {
			row[j] = s.meanOr(fallback[j])
		}
	}
	return means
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

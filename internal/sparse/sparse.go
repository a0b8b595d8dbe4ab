// Package sparse holds what packages algos and factors both do to a table with
// holes. Their own types have the fields of [Table], and convert to it at no cost.
package sparse

import (
	"fmt"
	"math"
	"slices"
)

// Table holds the cells of row i at Start[i]:Start[i+1] of Index and Value, in
// rising column order.
type Table struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []float32
}

// Row returns the columns and values observed in row i.
func (t *Table) Row(i int) (index []int32, value []float32) {
	from, to := t.Start[i], t.Start[i+1]
	return t.Index[from:to], t.Value[from:to]
}

// MaxCell keeps a row's sum of squares within the range of float32.
const MaxCell = 1e12

// Usable reports whether v lies within ±MaxCell. It compares bits, which refuses
// NaN at no extra cost.
func Usable(v float32) bool { return math.Float32bits(v)<<1 <= math.Float32bits(MaxCell)<<1 }

// CellError describes a cell that is not [Usable].
func CellError(row, col int, v float32) error {
	return fmt.Errorf("row %d, column %d holds %v; want a number from %g to %g", row, col, v, -MaxCell, MaxCell)
}

// Validate reports a table that breaks the rules above or has an unusable cell.
func (t *Table) Validate() error {
	if t.Rows < 0 || len(t.Start) != t.Rows+1 || t.Start[0] != 0 || t.Start[t.Rows] != len(t.Index) || len(t.Value) != len(t.Index) || !slices.IsSorted(t.Start) {
		return fmt.Errorf("the offsets in Start do not divide %d columns and %d values into %d rows", len(t.Index), len(t.Value), t.Rows)
	}
	for i := range t.Rows {
		index, value := t.Row(i)
		last := -1
		for p, j := range index {
			if int(j) <= last || int(j) >= t.Cols {
				return fmt.Errorf("row %d has column %d; want rising columns from 0 to %d", i, j, t.Cols-1)
			}
			last = int(j)
			if !Usable(value[p]) {
				return CellError(i, last, value[p])
			}
		}
	}
	return nil
}

// Transposed returns t with its rows and columns exchanged.
func (t *Table) Transposed() *Table {
	out := &Table{Rows: t.Cols, Cols: t.Rows, Start: make([]int, t.Cols+1), Index: make([]int32, len(t.Index)), Value: make([]float32, len(t.Value))}
	for _, j := range t.Index {
		out.Start[j+1]++
	}
	for j := range t.Cols {
		out.Start[j+1] += out.Start[j]
	}
	next := slices.Clone(out.Start)
	for i := range t.Rows {
		index, value := t.Row(i)
		for p, j := range index {
			out.Index[next[j]], out.Value[next[j]] = int32(i), value[p]
			next[j]++
		}
	}
	return out
}

// Moments returns the mean and variance of the observed cells, or 0.5 and 0 if
// there are none.
func (t *Table) Moments() (mean, variance float64) {
	if len(t.Value) == 0 {
		return 0.5, 0
	}
	for _, v := range t.Value {
		mean += float64(v)
	}
	mean /= float64(len(t.Value))
	for _, v := range t.Value {
		d := float64(v) - mean
		variance += float64(d * d)
	}
	return mean, variance / float64(len(t.Value))
}

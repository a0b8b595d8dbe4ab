package ratings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// mostGenerated is the most users, and the most cells in a row, of a generator's ratings.
const mostGenerated = 20_000_000

// generated is an outside generator's answer: a complete table, or ratings. Their
// numbers of users and of cells may be left out.
type generated struct {
	Table [][]float32 `json:"table"`
	RequestCells
	Labels []int `json:"labels"`
	Images int   `json:"images"`
}

// AskData has an outside generator make the data. The split checks its values.
func AskData[S any](t *study.Trial, program study.Program, _ *S) (*Data, error) {
	var reply generated
	err := t.AskData(program, &reply)
	if err != nil {
		return nil, err
	}
	d := &Data{Labels: reply.Labels, Images: reply.Images}
	switch {
	case (len(reply.Table) == 0) == (len(reply.Values) == 0):
		err = errors.New(`it must have either "table", or "rows", "columns" and "values"`)
	case len(reply.Table) > 0:
		d.Complete, err = matrixOf("table", reply.Table, len(reply.Table), len(reply.Table[0]))
	default:
		d.Cells, err = reply.sparse(len(reply.Labels))
	}
	if err != nil {
		return nil, fmt.Errorf("bad answer: %w", err)
	}
	return d, nil
}

// sparse sorts the cells, which may come in any order, into rows.
func (r *RequestCells) sparse(labelled int) (*algos.Sparse, error) {
	if len(r.Rows) != len(r.Values) || len(r.Columns) != len(r.Values) {
		return nil, fmt.Errorf("it has %d rows, %d columns and %d values; want as many of each", len(r.Rows), len(r.Columns), len(r.Values))
	}
	lastRow, lastColumn := int(slices.Max(r.Rows)), int(slices.Max(r.Columns))
	users, cells := cmp.Or(r.Users, max(labelled, lastRow+1)), cmp.Or(r.Cells, lastColumn+1)
	switch {
	case max(users, cells) > mostGenerated:
		return nil, fmt.Errorf("it has %d users of %d cells; the limit is %d of each", users, cells, mostGenerated)
	case min(slices.Min(r.Rows), slices.Min(r.Columns)) < 0 || lastRow >= users || lastColumn >= cells:
		return nil, fmt.Errorf("its rows must lie from 0 to %d, and its columns from 0 to %d", users-1, cells-1)
	}
	order := make([]int32, len(r.Values))
	for p := range order {
		order[p] = int32(p)
	}
	compare := func(p, q int32) int {
		return cmp.Or(cmp.Compare(r.Rows[p], r.Rows[q]), cmp.Compare(r.Columns[p], r.Columns[q]))
	}
	slices.SortFunc(order, compare)
	x := &algos.Sparse{Rows: users, Cols: cells, Start: make([]int, users+1), Index: make([]int32, len(order)), Value: make([]float32, len(order))}
	for i, p := range order {
		if i > 0 && compare(order[i-1], p) == 0 {
			return nil, fmt.Errorf("it has the cell in row %d and column %d twice", r.Rows[p], r.Columns[p])
		}
		x.Index[i], x.Value[i] = r.Columns[p], r.Values[p]
		x.Start[r.Rows[p]+1]++
	}
	for user := range users {
		x.Start[user+1] += x.Start[user]
	}
	return x, nil
}

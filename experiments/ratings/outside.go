package ratings

import (
	"fmt"
	"math"
	"strconv"

	"github.com/cbirlab/cbirlab/algos"
)

// RequestCells is a table with holes as an outside program receives it: user
// Rows[p] has Values[p] in column Columns[p].
type RequestCells struct {
	Users   int       `json:"users"`
	Cells   int       `json:"cells"`
	Rows    []int32   `json:"rows"`
	Columns []int32   `json:"columns"`
	Values  []float32 `json:"values"`
}

// RequestCellsOf returns x in that form.
func RequestCellsOf(x *algos.Sparse) RequestCells {
	o := RequestCells{Users: x.Rows, Cells: x.Cols, Rows: make([]int32, len(x.Index)), Columns: x.Index, Values: x.Value}
	for user := range x.Rows {
		for p := x.Start[user]; p < x.Start[user+1]; p++ {
			o.Rows[p] = int32(user)
		}
	}
	return o
}

// AnswerNumber is a number in an outside program's answer. Anything else
// becomes NaN, so that the check can say where it is; in a plain float32, null
// would pass as 0.
type AnswerNumber float32

// largestAnswer is far beyond any sensible guess at a cell from 0 to 1, and
// keeps sums of squares finite.
const largestAnswer = 1e6

// UnmarshalJSON implements json.Unmarshaler.
func (n *AnswerNumber) UnmarshalJSON(text []byte) error {
	*n = AnswerNumber(math.NaN())
	if x, err := strconv.ParseFloat(string(text), 32); err == nil && math.Abs(x) <= largestAnswer {
		*n = AnswerNumber(x)
	}
	return nil
}

// AnswerMatrix checks the named table of an answer. It returns nil if there is none.
func AnswerMatrix(name string, table [][]AnswerNumber, rows, cols int) (*algos.Matrix, error) {
	if table == nil {
		return nil, nil
	}
	if len(table) != rows {
		return nil, fmt.Errorf("%q has %d rows; want %d", name, len(table), rows)
	}
	var data []float32
	for i, row := range table {
		if len(row) != cols {
			return nil, fmt.Errorf("%s[%d] has %d cells; want %d", name, i, len(row), cols)
		}
		for j, x := range row {
			if math.IsNaN(float64(x)) {
				return nil, fmt.Errorf("%s[%d][%d] is not a number within ±%.0f", name, i, j, largestAnswer)
			}
			data = append(data, float32(x))
		}
	}
	return &algos.Matrix{Rows: rows, Cols: cols, Data: data}, nil
}

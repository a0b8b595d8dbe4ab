package ratings

import (
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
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

// RowsOf returns the rows of m, which it shares. It keeps nil.
func RowsOf(m *algos.Matrix) (rows [][]float32) {
	for i := 0; m != nil && i < m.Rows; i++ {
		rows = append(rows, m.Row(i))
	}
	return rows
}

// Reply holds the fields of an outside method's answer that both studies know.
type Reply struct {
	Filled    [][]float32 `json:"filled"`    // users by cells
	Functions []string    `json:"functions"` // what it can be asked after the fit
}

// Predictions is a Reply that has been checked. Any of its parts may be nil.
type Predictions struct {
	Filled  *algos.Matrix
	Predict Predictor
	Rank    ranking.Scorer
}

// Check returns what the program offers for the table x.
func (r *Reply) Check(t *study.Trial, program study.Program, x *algos.Sparse) (p Predictions, err error) {
	for _, name := range r.Functions {
		switch name {
		case "predict":
			p.Predict = askLater[float32](t, program, name)
		case "rank":
			p.Rank = RankBy(askOrder(t, program, x.Cols), x.Cols)
		default:
			return p, fmt.Errorf("it has the unknown function %.40q; %s", name, suggest.Hint(name, []string{"predict", "rank"}))
		}
	}
	// The observed cells may be right even where every guess is on another scale.
	p.Filled, err = AnswerMatrix("filled", r.Filled, x.Rows, x.Cols, len(x.Value))
	return p, err
}

// askedCells is the most cells in one request for predictions. It bounds the
// temporary arrays of a function such as (p[rows] * q[columns]).sum(1).
const askedCells = 1 << 16

// askLater returns the predictor that calls one of the functions of the program's last fit.
func askLater[F float32 | float64](t *study.Trial, program study.Program, function string) func(rows, columns []int32, out []F) error {
	type request struct {
		Call    string  `json:"call"`
		Rows    []int32 `json:"rows"`
		Columns []int32 `json:"columns"`
	}
	return func(rows, columns []int32, out []F) error {
		for from := 0; from < len(rows); from += askedCells {
			to := min(from+askedCells, len(rows))
			var reply struct {
				Values []F `json:"values"`
			}
			if err := t.Ask(program, request{function, rows[from:to], columns[from:to]}, &reply); err != nil {
				return fmt.Errorf("in %s: %w", function, err)
			}
			if len(reply.Values) != to-from {
				return fmt.Errorf("bad answer: %s gave %d values for %d cells", function, len(reply.Values), to-from)
			}
			copy(out[from:to], reply.Values)
		}
		return nil
	}
}

// askOrder is askLater for rank, which RankBy asks for whole users.
func askOrder(t *study.Trial, program study.Program, items int) Predictor {
	ask := askLater[float64](t, program, "rank")
	var scores []float64
	return func(rows, columns []int32, out []float32) error {
		scores = slices.Grow(scores[:0], len(rows))[:len(rows)]
		if err := ask(rows, columns, scores); err != nil {
			return err
		}
		t.Untimed(func() {
			for from := 0; from < len(scores); from += items {
				keepOrder(out[from:], scores[from:from+items])
			}
		})
		return nil
	}
}

// keepOrder writes numbers that are in the same order as the scores, and keeps NaN.
// Rounding to 32 bits would tie timestamps, or probabilities near 0 or 1.
func keepOrder(out []float32, scores []float64) {
	exact := true
	for i, x := range scores {
		out[i] = float32(x)
		exact = exact && float64(out[i]) == x
	}
	if exact {
		return
	}
	sorted := slices.Sorted(slices.Values(scores))
	for i, x := range scores {
		if place, _ := slices.BinarySearch(sorted, x); !math.IsNaN(x) {
			out[i] = float32(place)
		}
	}
}

// largestAnswer is far beyond any sensible guess at a cell from 0 to 1, and
// keeps sums of squares finite.
const largestAnswer = 1e6

// AnswerMatrix checks the named table of an answer, of whose cells so many are
// known and the others are guesses. It returns nil if there is no table.
func AnswerMatrix(name string, table [][]float32, rows, cols, known int) (*algos.Matrix, error) {
	m, err := matrixOf(name, table, rows, cols)
	if m == nil {
		return nil, err
	}
	scale := ScaleCheck{count: len(m.Data) - known}
	if scale.count == 0 {
		scale.count = known
	}
	for at, x := range m.Data {
		if inRange(x) {
			continue
		}
		if !(math.Abs(float64(x)) <= largestAnswer) {
			return nil, fmt.Errorf("%s[%d][%d] is not a number within ±%.0f", name, at/cols, at%cols, largestAnswer)
		}
		scale.note(x)
	}
	return m, scale.Err(fmt.Sprintf("the guesses in %q", name))
}

func matrixOf(name string, table [][]float32, rows, cols int) (*algos.Matrix, error) {
	if table == nil {
		return nil, nil
	}
	if len(table) != rows {
		return nil, fmt.Errorf("%q has %d rows; want %d", name, len(table), rows)
	}
	for i, row := range table {
		if len(row) != cols {
			return nil, fmt.Errorf("%s[%d] has %d cells; want %d", name, i, len(row), cols)
		}
	}
	m := algos.NewMatrix(rows, cols)
	for i, row := range table {
		copy(m.Row(i), row)
	}
	return m, nil
}

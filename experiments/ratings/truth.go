package ratings

import (
	"slices"
	"sync"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// Truth is what scores an answer. No method sees it, except a reference.
type Truth struct {
	*Data
	// Observed holds the cells that the method saw.
	Observed *algos.Sparse
	// Hidden returns the true values of the cells that are scored: those held out,
	// or else all the holes. They are on the scale of Observed, so a rating beyond all
	// the training ratings lies outside [0, 1].
	Hidden  func() *algos.Sparse
	Ranking RankingOptions

	scale *dataset.Ratings // its Range is what 0 and 1 stand for; nil unless the data is read
}

// Unscale returns a cell of Hidden or Observed, or a prediction of one, on the
// file's own scale.
func (truth *Truth) Unscale(x float32) float64 {
	if truth.scale == nil {
		return float64(x)
	}
	return truth.scale.Unscale(x)
}

// Real reports whether the users come from a file, and so are the same in every repeat.
func (truth *Truth) Real() bool { return truth.File != nil }

// Predictor sets out[i] to its guess at the cell of user rows[i] in column
// columns[i]. It is called after the fit, with many cells at a time.
type Predictor func(rows, columns []int32, out []float32) error

// ByUser makes a Predictor of a function that predicts some cells of one user.
func ByUser(predict func(out []float32, user int, columns []int32)) Predictor {
	return func(rows, columns []int32, out []float32) error {
		for from, to := 0, 0; from < len(rows); from = to {
			user := rows[from]
			for to+4 <= len(rows) && *(*[4]int32)(rows[to:]) == [4]int32{user, user, user, user} { // runs are long
				to += 4
			}
			for to < len(rows) && rows[to] == user {
				to++
			}
			predict(out[from:to], int(user), columns[from:to])
		}
		return nil
	}
}

// FromTable makes a Predictor of a table that has every cell.
func FromTable(filled *algos.Matrix) Predictor {
	return func(rows, columns []int32, out []float32) error {
		for i, user := range rows {
			out[i] = filled.Data[int(user)*filled.Cols+int(columns[i])]
		}
		return nil
	}
}

// blockCells is about the number of cells in one call of a Predictor.
const blockCells = 1 << 17

// block holds the buffers of one such call.
type block struct {
	rows    []int32
	guesses []float32
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// Guesses calls visit for each user who has hidden cells, with the predictions,
// clamped to [0, 1], and the true values. Predicting counts as the method's time.
func (truth *Truth) Guesses(t *study.Trial, predict Predictor, visit func(user int, guesses, actual []float32)) error {
	hidden, b := truth.Hidden(), blocks.Get().(*block)
	defer blocks.Put(b)
	var scale ScaleCheck
	for from, to := 0, 0; hidden.Start[from] < len(hidden.Value); from = to {
		first := hidden.Start[from]
		for to < hidden.Rows && hidden.Start[to]-first < blockCells {
			to++
		}
		size := hidden.Start[to] - first
		b.rows, b.guesses = slices.Grow(b.rows[:0], size)[:size], slices.Grow(b.guesses[:0], size)[:size]
		for user := from; user < to; user++ {
			rows := b.rows[hidden.Start[user]-first : hidden.Start[user+1]-first]
			if len(rows) > 0 {
				rows[0] = int32(user)
			}
			for filled := 1; filled < len(rows); filled *= 2 { // copying is far quicker than a loop
				copy(rows[filled:], rows[:filled])
			}
		}
		if err := t.Timed(func() error { return predict(b.rows, hidden.Index[first:first+size], b.guesses) }); err != nil {
			return err
		}
		if err := scale.Clamp(b.guesses); err != nil {
			return err
		}
		for user := from; user < to; user++ {
			if _, actual := hidden.Row(user); len(actual) > 0 {
				visit(user, b.guesses[hidden.Start[user]-first:][:len(actual)], actual)
			}
		}
	}
	return scale.Err("the predictions")
}

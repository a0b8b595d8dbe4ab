package dataset

import (
	"math"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// extreme tracks the largest value, where it first stood, and the next largest.
type extreme struct {
	value, next float64
	line, col   int
}

func (e *extreme) note(x float64, line, col int) {
	if x <= e.next {
		return
	}
	if x > e.value {
		*e = extreme{x, e.value, line, col}
	} else if x < e.value {
		e.next = x
	}
}

// extremes holds both ends of a file's ratings; low tracks their negatives.
type extremes struct{ low, high extreme }

func newExtremes() extremes {
	none := extreme{value: math.Inf(-1), next: math.Inf(-1)}
	return extremes{none, none}
}

// scale returns the range of the ratings. An end that lies further from the
// other values than their whole range is likely a code such as 99 for "not
// rated", and is refused. Five stars or fewer need no such doubt.
func (e extremes) scale(r *delimited.Reader) ([2]float64, error) {
	low, high := 0-e.low.value, e.high.value
	if float32(low) == float32(high) {
		return [2]float64{}, r.ErrorAt(0, -1, "every rating is %g, which shows no scale; give one in data.range (--range)", low)
	}
	far := func(end extreme, x, from, to float64) error {
		if from == to || end.value-end.next <= to-from || low >= 0 && high <= 5 {
			return nil
		}
		return r.ErrorAt(end.line, end.col, `%g is far from the other ratings, which run from %g to %g; if it means "not rated", `+
			"list it in data.missing_values (--missing-values), and if it is a rating, give the scale in data.range (--range)", x, from, to)
	}
	err := far(e.high, high, low, e.high.next)
	if err == nil {
		err = far(e.low, low, -e.low.next, high)
	}
	return [2]float64{low, high}, err
}

package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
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

// usualCodes are the numbers that surveys and public data sets write for "not
// rated", "refused" and the like.
var usualCodes = []float64{-9999, -999, -99, -98, -97, -88, -77, -9, -8, -7, -3, -2, -1, 8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9999}

func isUsualCode(x float64) bool { return slices.Contains(usualCodes, x) }

// scale returns the range that the user gave, or else that of the ratings. It
// refuses an end that may be a code for "not rated".
func (f *ratingsFile) scale() ([2]float64, error) {
	e := f.ends
	low, high := 0-e.low.value, e.high.value
	switch {
	case f.opt.Range != [2]float64{}:
		return f.opt.Range, nil
	case f.pairs:
		return [2]float64{0, 1}, nil
	case float32(low) == float32(high):
		return [2]float64{}, f.ErrorAt(0, -1, "every rating is %g, which shows no scale; give one in data.range (--range)", low)
	case low >= 0 && high <= 5: // five stars or fewer leave no room for a code
		return [2]float64{low, high}, nil
	}
	doubt := func(end extreme, codes []float64, from, to float64) error {
		text := strings.ReplaceAll(strings.Trim(fmt.Sprint(codes), "[]"), " ", ",")
		return f.ErrorAt(end.line, end.col, `%s is far from the other ratings, which run from %.6g to %.6g; if it means "not rated", `+
			"list it in data.missing_values (--missing-values=%[1]s), and if it is a rating, give the scale in data.range (--range)", text, from, to)
	}
	// Several codes hide each other, so the usual ones are set aside together.
	codes, from, to := f.withoutCodes(low, high)
	many := f.cells.count >= manyRows
	fiveStars := many && to <= 5 && to-from >= 3
	above := slices.DeleteFunc(slices.Clone(codes), func(x float64) bool {
		return x <= to || !fiveStars && (x < 10 || x-to <= to-from) // 8 and 9 are codes only above five stars
	})
	// A scale with negative ratings reaches about as far below 0 as above, and has
	// some that are not usual codes.
	below := slices.DeleteFunc(codes, func(x float64) bool { return x > 0 })
	lopsided := len(below) > 0 && from >= 0 && high >= 4 && low != -high && (from > 0 || high > -2*low)
	var err error
	switch {
	case from < to && len(above) > 0:
		err = doubt(e.high, above, from, to)
	case lopsided && (many || below[len(below)-1]-low < float64(len(below))):
		err = doubt(e.low, below, min(from, high), high)
	case low < e.high.next && high-e.high.next > e.high.next-low:
		err = doubt(e.high, []float64{high}, low, e.high.next)
	case (low < 0 || high > 10) && -e.low.next < high && -e.low.next-low > high+e.low.next:
		err = doubt(e.low, []float64{low}, -e.low.next, high)
	}
	return [2]float64{low, high}, err
}

// withoutCodes returns the usual codes among the ratings, in order, and the range
// of the other ratings. It looks only if an end of the range is such a code.
func (f *ratingsFile) withoutCodes(low, high float64) (codes []float64, from, to float64) {
	if !isUsualCode(low) && !isUsualCode(high) {
		return nil, low, high
	}
	from, to = math.Inf(1), math.Inf(-1)
	note := func(x float64) {
		switch {
		case from <= x && x <= to && x >= 0: // most ratings are spared the search
		case !isUsualCode(x):
			from, to = min(from, x), max(to, x)
		case !slices.Contains(codes, x):
			codes = append(codes, x)
		}
	}
	note(low)
	note(high)
	for c := range f.cells.all {
		note(float64(c.value))
	}
	slices.Sort(codes)
	return codes, from, to
}

package sim

import (
	"math"
	"slices"
	"strconv"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// The columns of users' files, by the names that public data sets give them.
var (
	userColumn   = delimited.Column{"user", "uid", "customer", "reviewer", "rater"}
	itemColumn   = delimited.Column{"item", "iid", "movie", "product", "image", "joke", "book", "anime", "isbn", "asin"}
	ratingColumn = delimited.Column{"rating", "bookrating", "score", "star", "overall", "value"}
)

// layout settles the header, and returns the places of the user, the item and
// the rating; in a wide file, of the user alone.
func (f *ratingsFile) layout() (at []int, wide bool) {
	if at := f.Find(userColumn, itemColumn, ratingColumn); at != nil {
		return at, false
	}
	f.SkipTitles()
	first := f.Head[0].Cells
	isText := func(cell string) bool { return !f.isHole(cell) && !delimited.IsNumber(cell) }
	long := func(header bool) ([]int, bool) {
		return f.Columns(func([]string) bool { return header }, userColumn, itemColumn, ratingColumn), false
	}
	hasCorner := first[0] == "" || userColumn.In(first) >= 0
	if hasCorner || len(first) == 2 && isText(first[1]) || len(first) > 2 && isText(first[2]) || len(f.Head) > 1 && len(f.Head[1].Cells) == len(first)+1 {
		user := max(userColumn.In(first), 0)
		// Items would be neither named like this nor rated with text, and in a
		// wide file a user has one row.
		if itemColumn.In(first) >= 0 || len(first) <= 4 && ratingColumn.In(first) >= 0 ||
			len(first) == 3 && (!f.Unique(1, user) || f.allText(1, 1, isText)) ||
			len(first) == 4 && first[0] == "" && f.allText(1, 2, isText) {
			return long(true)
		}
		f.TakeHeader()
		return []int{max(f.Place(userColumn), 0)}, true
	}
	isExtra := func(cell string) bool { return cell == "" || isText(cell) || isTimestamp(cell) }
	extras := true
	for col := 3; col < len(first); col++ {
		extras = extras && !f.Any(0, col, func(cell string) bool { return !isExtra(cell) })
	}
	if extras || f.allText(0, 1, isText) {
		return long(false)
	}
	// Users' ids are told from ratings by being text, and the first row from a
	// header of numbered items by a hole or a repeated value.
	distinct := slices.Compact(slices.Sorted(slices.Values(first)))
	if !f.allText(0, 0, isText) || !f.Unique(0, 0) || len(distinct) == len(first) && !slices.ContainsFunc(first, f.isHole) {
		f.Line = f.Head[0].Line
		f.Fail(-1, `cannot tell what the %d columns hold; start the file with a header: user,item,rating and names for any others, or "user" and then the items' ids`, len(first))
	}
	return []int{0}, true
}

// allText reports whether a column of Head[from:] has text and no numbers.
func (f *ratingsFile) allText(from, col int, isText func(string) bool) bool {
	return f.Any(from, col, isText) && !f.Any(from, col, delimited.IsNumber)
}

// isTimestamp reports whether a number is too large for a rating: a date such as
// 19980401, or the seconds since 1970.
func isTimestamp(cell string) bool {
	x, err := strconv.ParseFloat(cell, 64)
	return err == nil && x >= 1e7
}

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

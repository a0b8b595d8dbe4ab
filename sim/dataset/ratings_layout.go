package dataset

import (
	"slices"
	"strconv"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// layout settles the header, and returns the places of the user, the item and
// the rating; in a wide file, of the user alone.
func (f *ratingsFile) layout() (at []int, wide bool) {
	if at := f.Find(userColumn, itemColumn, ratingColumn); at != nil {
		return at, false
	}
	if !f.Seek(userColumn) {
		f.SkipTitles()
	}
	f.Line = f.Head[0].Line
	header := f.hasHeader()
	if header && !f.headerIsLong() {
		f.TakeHeader()
		return []int{max(f.Place(userColumn), 0)}, true
	}
	if !header && !f.rowsAreLong() {
		// Users' ids are told from ratings by being text, and the first row from a
		// header of numbered items by a hole or a repeated value.
		first := f.Head[0].Cells
		distinct := slices.Compact(slices.Sorted(slices.Values(first)))
		if !f.AllText(0, 0) || !f.Unique(0, 0) || len(distinct) == len(first) && !slices.ContainsFunc(first, f.isHole) {
			f.Fail(-1, `cannot tell what the %d columns hold; start the file with a header: `+
				`user,item,rating and names for any others, or "user" and then the items' ids`, len(first))
		}
		return []int{0}, true
	}
	// pandas names its columns by number if it was given no names.
	if first := f.Head[0].Cells; slices.Equal(first[:min(len(first), 3)], []string{"0", "1", "2"}) && len(f.Head) > 1 && f.Head[1].Cells[0] != "0" {
		f.Fail(-1, "0,1,2 could be a header or a rating; start the file with the header user,item,rating")
	}
	return f.Columns(func([]string) bool { return header }, userColumn, itemColumn, ratingColumn), false
}

// hasHeader reports whether the first row has a name where data would have a
// user or a rating.
func (f *ratingsFile) hasHeader() bool {
	first := f.Head[0].Cells
	rating := first[min(2, len(first)-1)]
	return first[0] == "" || idColumn.In(first) == 0 || userColumn.In(first) >= 0 || f.HasRowNames() ||
		len(first) > 2 && !f.isHole(rating) && !delimited.IsNumber(rating) ||
		len(first) > 4 && delimited.IsText(first[0]) && f.Any(1, 0, delimited.IsNumber) && !f.Any(1, 0, delimited.IsText)
}

// headerIsLong tells a long file with unusual names from a wide one. A wide file
// has one row for each user, no text below its items, and hardly a few items
// named "movie" or "score".
func (f *ratingsFile) headerIsLong() bool {
	first := f.Head[0].Cells
	user, item := max(userColumn.In(first), 0), itemColumn.In(first)
	named := item >= 0 || ratingColumn.In(first) >= 0 || delimited.Time.In(first) >= 0 && !f.Unique(1, user)
	return item == 0 || named && (len(first) <= 4 || !f.Unique(1, user)) ||
		len(first) == 3 && (!f.Unique(1, user) || f.AllText(1, 1)) ||
		len(first) == 4 && first[0] == "" && f.AllText(1, 2)
}

// rowsAreLong reports whether rows with no header hold one rating each: their
// items are text, or what follows the third cell is no rating.
func (f *ratingsFile) rowsAreLong() bool {
	for col := 3; col < len(f.Head[0].Cells); col++ {
		if f.Any(0, col, func(cell string) bool { return delimited.IsNumber(cell) && !isTimestamp(cell) }) {
			return f.AllText(0, 1)
		}
	}
	return true
}

// isTimestamp reports whether a number is too large for a rating: a date such as
// 19980401, or the seconds since 1970.
func isTimestamp(cell string) bool {
	x, err := strconv.ParseFloat(cell, 64)
	return err == nil && x >= 1e7
}

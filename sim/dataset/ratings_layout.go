package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// A file of ratings is long, with a row for each rating, or wide, with a row for
// each user. docs/data.md states the rule that tells them apart.

// longLayout gives the places of a long file's columns. Rating is -1 in a file of
// pairs, and so is time in one without times.
type longLayout struct {
	user, item, rating, time int
	misfit                   string // why the file cannot be read this way, or ""
}

// wideLayout gives the places of a wide file's columns.
type wideLayout struct {
	id      int  // the rows' ids, or -1 to number them
	byItem  bool // the rows are items, and the columns users
	ratings []int
	remarks remarks
	misfit  string
}

// read tries both layouts on the first rows, and reads the file in the one that fits.
func (f *ratingsFile) read() {
	f.Header(f.isHeader, userColumn, itemColumn, ratingColumn)
	f.long, f.wide = f.asLong(), f.asWide()
	f.longFlags, f.wideFlags = f.advise()
	fitsLong := f.long.misfit == "" && f.opt.Layout != "wide"
	fitsWide := f.wide.misfit == "" && f.opt.Layout != "long"
	named := fitsLong && (f.hasNamed(itemColumn) || f.hasNamed(ratingColumn))
	switch {
	case f.Err() != nil:
	case fitsLong && (f.Names == nil || f.AllText(0, f.long.item) || named && !fitsWide):
		f.readLong(false)
	case fitsLong && fitsWide && f.hasFurtherNumbers(f.long):
		f.refuse("its other columns may hold ratings too", "its names also suit a long file")
	case fitsLong && (named || !fitsWide || !f.Unique(0, f.long.user)):
		f.readLong(true)
	case fitsWide:
		f.readWide()
	default:
		f.refuse("", "")
	}
}

// hasNamed reports whether the header or the user gives some column a role.
func (f *ratingsFile) hasNamed(role delimited.Column) bool { return f.Place(role) >= 0 }

// toldLong reports whether the user has asked for the long layout.
func (f *ratingsFile) toldLong() bool {
	return f.opt.Layout == "long" || f.Told(userColumn) && f.Told(itemColumn)
}

// isHeader reports whether a row with no known name has text above numbers. A long
// file's ids do not count, since one such as 034545104X may stand above numbers.
func (f *ratingsFile) isHeader(first []string) bool {
	if itemColumn.In(first) == 0 || rowsOfItems.In(first) == 0 {
		return true
	}
	cols := f.Places(ratingColumn)
	if cols == nil {
		cols = f.Others(-1)
		if len(cols) == 3 || len(cols) == 4 {
			cols = cols[2:]
		}
	}
	isValue := func(cell string) bool { return delimited.IsNumber(cell) || isTime(cell) }
	isWord := func(cell string) bool { return !isValue(cell) && !f.isHole(cell) }
	return !f.StartsWithID() && slices.ContainsFunc(cols, func(col int) bool {
		return col < len(first) && isWord(first[col]) && f.CountIf(1, col, isValue) > f.CountIf(1, col, isWord)
	})
}

func (f *ratingsFile) asLong() (l longLayout) {
	if f.opt.Layout != "long" && len(f.Places(ratingColumn)) > 1 {
		return longLayout{-1, -1, -1, -1, "several columns have the role rating"}
	}
	l.time = f.Place(timeColumn)
	if f.Names == nil && !f.Told(timeColumn) && !f.Told(ratingColumn) && holdsTimes(f.Reader, 3) {
		l.time = 3
	}
	roles := []delimited.Column{userColumn, itemColumn, ratingColumn}
	pairs := len(f.Others(l.time)) == 2 && !f.hasNamed(ratingColumn)
	if pairs {
		roles = roles[:2]
	}
	at := append(f.Assign(roles, l.time), -1)
	l.user, l.item, l.rating = at[0], at[1], at[2]

	// What is named is believed. A column that has its role by its place alone must suit it.
	guessesUser := !f.hasNamed(userColumn) && !f.toldLong()
	switch {
	case l.user < 0 || l.item < 0:
		l.misfit = "the names do not show which columns are the user and the item"
	case l.rating < 0 && !pairs && !f.Told(ratingColumn):
		l.misfit = "the names do not show which column is the rating (rating=none reads pairs)"
	case f.Matrix:
	case guessesUser && f.namesItems(l.user):
		l.misfit = f.Label(l.user) + " seems to name items, not users"
	case guessesUser && l.item < l.user && f.Unique(0, l.item) && !f.hasNamed(ratingColumn):
		l.misfit = "no item has two rows, and no column is named for the user"
	case l.rating >= 0 && !f.hasNamed(ratingColumn) && f.holdsOtherData(l.rating):
		l.misfit = fmt.Sprintf("%s does not seem to hold ratings (rating=%s takes it anyway)", f.Label(l.rating), f.Spell(l.rating))
	case f.Names == nil && !f.Told(userColumn) && f.numbersItsColumns():
		l.misfit = "0,1,2 could be a header or a rating (user=1,item=2,rating=3 takes it for a rating)"
	case f.Names == nil && !f.toldLong() && f.hasFurtherNumbers(l) && !f.AllText(0, l.item):
		l.misfit = "no header says what its further numbers are"
	}
	return l
}

// hasFurtherNumbers reports whether a column with no role has numbers that are not times.
func (f *ratingsFile) hasFurtherNumbers(l longLayout) bool {
	return slices.ContainsFunc(f.Others(l.user, l.item, l.rating, l.time), func(col int) bool {
		return f.Any(0, col, delimited.IsNumber) && !holdsTimes(f.Reader, col)
	})
}

// numbersItsColumns reports whether the first row may be the header that pandas
// writes for columns without names.
func (f *ratingsFile) numbersItsColumns() bool {
	first := f.Head[0].Cells
	return slices.Equal(first[:min(len(first), 3)], []string{"0", "1", "2"}) && len(f.Head) > 1 && f.Head[1].Cells[0] != "0"
}

// manyRows are enough for a gap in the ratings, or a lack of repeats, to mean something.
const manyRows = 20

// checkLong fails if a header left the layout in doubt, and the rows, now that they
// have all been read, are not those of a long file.
func (f *ratingsFile) checkLong(rows int, needsRepeat bool) {
	if rows == 0 || f.Names == nil || f.toldLong() {
		return
	}
	users, items := len(f.users.names), len(f.items.names)
	namedItem := f.hasNamed(itemColumn)
	switch {
	case rows == users && needsRepeat:
		f.refuse("no user has two rows", "its names also suit a long file")
	case namedItem || rows < manyRows:
	case rows == items:
		f.refuse("no item has two rows", "its names also suit a long file")
	case rows > users*items:
		f.refuse("it has more rows than there are pairs of a user and an item", "its ids repeat")
	}
}

func (f *ratingsFile) asWide() wideLayout {
	w, role := wideLayout{byItem: f.Told(itemColumn)}, userColumn
	if w.byItem {
		role = itemColumn
	}
	w.id = f.Place(role)
	guessesID := w.id < 0 && !f.Told(role)
	if guessesID {
		w.id = firstIDs(f.Reader)
	}
	var odd []int
	if f.Told(ratingColumn) {
		w.ratings = f.Places(ratingColumn)
	} else {
		w.ratings, w.remarks = withoutRemarks(f.Reader, f.Others(w.id), f.isHole)
		w.ratings, odd = f.siftRatings(w.ratings)
	}
	switch {
	case f.Matrix || f.Told(timeColumn) || w.byItem && f.Told(userColumn):
		w.misfit, w.ratings = "each row names a user and an item", nil
	case guessesID && f.namesItems(w.id):
		w.misfit, w.byItem = f.Label(w.id)+" seems to name items, not users (user= reads a row for each user)", true
	case odd != nil:
		w.misfit = f.Label(odd[0]) + " does not seem to hold ratings"
	case len(w.ratings) == 0 || len(w.ratings) == 1 && f.opt.Layout != "wide":
		w.misfit = "it has fewer than two columns of ratings"
	case guessesID && f.Names == nil && !f.plainlyHasNoHeader():
		w.misfit = "its first column could be ids or ratings (user=none numbers the rows), and its first row ratings or items (naming a column makes it a header)"
	case guessesID && f.startsWithRatings(w.id):
		w.misfit = f.Label(w.id) + " seems to hold ratings, not ids"
		w.id, w.ratings = -1, append([]int{w.id}, w.ratings...)
	}
	return w
}

// plainlyHasNoHeader reports whether a grid's first column is ids, being text, and
// its first row is ratings, having a hole or a value twice.
func (f *ratingsFile) plainlyHasNoHeader() bool {
	first := f.Head[0].Cells
	distinct := slices.Compact(slices.Sorted(slices.Values(first)))
	return f.AllText(0, 0) && (len(distinct) < len(first) || slices.ContainsFunc(first, f.isHole))
}

// startsWithRatings reports whether the column that would hold a wide file's ids has
// small numbers that are not ids: some are holes or fractions, or many repeat.
func (f *ratingsFile) startsWithRatings(col int) bool {
	x := f.Numbers(col)
	if f.Any(0, col, delimited.IsText) || slices.ContainsFunc(x, func(x float64) bool { return x > 100 }) {
		return false
	}
	return slices.ContainsFunc(x, func(x float64) bool { return x != math.Floor(x) }) || len(x) >= manyRows && !f.Unique(0, col)
}

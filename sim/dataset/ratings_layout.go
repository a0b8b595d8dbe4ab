package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// A file of ratings is long, with a row for each rating, or wide, with a row for
// each user. Both readings are tried on the first rows, and the file is read only
// if one of them fits.

// longLayout gives the places of a long file's columns. Rating is -1 in a file of
// pairs, and so is time in one without times.
type longLayout struct {
	user, item, rating, time int
	// certain says that the header or the user leaves no doubt of the layout.
	certain      bool
	otherNumbers bool   // some further column holds numbers that are not times
	misfit       string // why the file cannot be read this way, or ""
	flags        string // that would have it read this way
}

// wideLayout gives the places of a wide file's columns.
type wideLayout struct {
	id      int  // the rows' ids, or -1 to number them
	byItem  bool // the rows are items, and the columns users
	ratings []int
	remarks remarks
	// certain says that the file is wide even if an id has two rows.
	certain bool
	misfit  string
	flags   string
}

// chooseLayout returns the layout that fits, and nil for the other. It fails if
// neither does. A layout that is not certain must still be borne out by the rest of
// the file.
func (f *ratingsFile) chooseLayout() (*longLayout, *wideLayout) {
	f.Header(f.isHeader, userColumn, itemColumn, ratingColumn)
	long, wide := f.asLong(), f.asWide()
	f.refuse = func(doubt string) { f.refuseLayouts(long, wide, doubt) }
	// A long file has some user twice, and a wide file none.
	twice := wide.id >= 0 && !f.Unique(0, wide.id)
	// Flags are spelt out only for a reading that the rows support, since they would
	// be obeyed.
	if twice && wide.misfit != "" && f.Names != nil && f.opt.Layout != "wide" {
		wide.flags = ""
	} else if !twice && wide.flags != "" && f.Names != nil && f.Place(itemColumn) <= 0 {
		long.flags = "--layout long --columns user=COLUMN,item=COLUMN,rating=COLUMN"
	}
	wide.certain = f.opt.Layout == "wide" || long.misfit != "" && f.mergesRepeats() && wide.remarks == nil && userColumn.In(f.Names) >= 0
	fitsLong, fitsWide := long.misfit == "" && f.opt.Layout != "wide", wide.misfit == "" && f.opt.Layout != "long"
	switch {
	case f.Err() != nil:
	case fitsLong && (long.certain || !fitsWide || twice && !long.otherNumbers):
		return long, nil
	case fitsWide:
		return nil, wide
	default:
		f.refuse("")
	}
	return nil, nil
}

// refuseLayouts says what speaks against each layout, and how to ask for it. Doubt
// is said of a long layout that fits.
func (f *ratingsFile) refuseLayouts(long *longLayout, wide *wideLayout, doubt string) {
	var advice []string
	add := func(layout, misfit, flags string) {
		advice = append(advice, "It is not plainly "+layout+": "+misfit+".")
		if flags != "" {
			advice = append(advice, "  To read it that way, name its columns, as in "+flags)
		}
	}
	if f.opt.Layout != "wide" {
		add("long, with a row for each rating", cmp.Or(long.misfit, doubt), long.flags)
	}
	if f.opt.Layout != "long" {
		add("wide, with a row for each user", wide.misfit, wide.flags)
	}
	f.Refuse("cannot tell what the columns hold", append(advice, "In a config, the keys are data.layout and data.columns.")...)
}

// isHeader reports whether a row with no known name has text where data would
// have a number.
func (f *ratingsFile) isHeader(first []string) bool {
	overNumbers := func(col int) bool {
		return delimited.IsText(first[col]) && f.Any(1, col, delimited.IsNumber) && !f.Any(1, col, delimited.IsText)
	}
	rating := 2
	if f.Told(ratingColumn) {
		rating = append(f.Places(ratingColumn), len(first))[0]
	}
	switch {
	case itemColumn.In(first) == 0 || rowsOfItems.In(first) == 0:
		return true
	case f.StartsWithID():
		return false
	case rating >= len(first) || f.Err() != nil:
		return overNumbers(0) || len(first) > 1 && overNumbers(1)
	}
	return !f.isHole(first[rating]) && !delimited.IsNumber(first[rating]) && !isTime(first[rating]) || len(first) > 4 && overNumbers(0)
}

func (f *ratingsFile) asLong() *longLayout {
	if f.opt.Layout != "long" && len(f.Places(ratingColumn)) > 1 {
		return &longLayout{misfit: "several columns have the role rating"}
	}
	time := f.Place(timeColumn)
	if f.Names == nil && !f.Told(timeColumn) && !f.Told(ratingColumn) && holdsTimes(f.Reader, 3) {
		time = 3
	}
	roles := []delimited.Column{userColumn, itemColumn, ratingColumn}
	at := f.Assign(roles, time)
	// Pairs are told from a file whose ratings have an unknown name by having no
	// other column.
	if pair := f.Assign(roles[:2], time); at[2] < 0 && !f.Told(ratingColumn) && len(f.Others(pair[0], pair[1], time)) == 0 {
		at, roles = append(pair, -1), roles[:2]
	}
	l := &longLayout{user: at[0], item: at[1], rating: at[2], time: time}
	if len(f.Others(l.rating, time)) >= 2 {
		l.flags = "--layout long " + f.Example(roles, at, time)
	}
	told := f.opt.Layout == "long" || f.Told(userColumn) && f.Told(itemColumn)
	l.otherNumbers = slices.ContainsFunc(f.Others(l.user, l.item, l.rating, time), func(col int) bool {
		return f.Any(0, col, delimited.IsNumber) && !holdsTimes(f.Reader, col)
	})
	switch {
	case l.user < 0 || l.item < 0:
		l.misfit = "the names do not show which columns are the user and the item"
	case !told && l.item == 0 && f.Place(userColumn) < 0 && f.Unique(0, l.item) && !f.AllText(0, l.user):
		l.misfit = "no item has two rows, and no column is named for the user"
	case l.rating < 0 && len(roles) == 3 && !f.Told(ratingColumn):
		l.misfit = "the names do not show which column is the rating (rating=none reads pairs)"
	case l.rating >= 0 && f.Place(ratingColumn) < 0 && !f.Matrix &&
		(f.namesOtherData(l.rating) || holdsTimes(f.Reader, l.rating) || f.Names != nil && f.AllText(0, l.rating)):
		l.misfit = f.Label(l.rating) + " does not seem to hold ratings (rating=none reads pairs, and rating=" + f.Spell(l.rating) + " takes it anyway)"
		l.flags = "--layout long " + f.Example(roles[:2], at) + ",rating=none"
		if holdsTimes(f.Reader, l.rating) {
			l.flags += ",time=" + f.Spell(l.rating)
		}
	case f.Names == nil && !told && l.otherNumbers && !f.AllText(0, l.item):
		l.misfit = "no header says what its further numbers are"
	case f.Names == nil && !f.Told(userColumn) && f.numbersItsColumns():
		l.misfit, l.flags = "0,1,2 could be a header or a rating", `--columns 'user="0",item="1",rating="2"' for a header, or user=1,item=2,rating=3 for none`
	}
	namedItem := f.Place(itemColumn) >= 0
	l.certain = told || f.Names == nil || l.item >= 0 && f.AllText(0, l.item) ||
		!l.otherNumbers && (namedItem || f.Place(ratingColumn) >= 0) || namedItem && namesID(f.Names[l.item])
	return l
}

// numbersItsColumns reports whether the first row may be the header that pandas
// writes for columns without names.
func (f *ratingsFile) numbersItsColumns() bool {
	first := f.Head[0].Cells
	return slices.Equal(first[:min(len(first), 3)], []string{"0", "1", "2"}) && len(f.Head) > 1 && f.Head[1].Cells[0] != "0"
}

func (f *ratingsFile) asWide() *wideLayout {
	w, role := &wideLayout{byItem: f.Told(itemColumn)}, userColumn
	if w.byItem {
		role = itemColumn
	}
	w.id = f.Place(role)
	named := w.id >= 0 || f.Told(role)
	if !named {
		w.id = firstIDs(f.Reader)
	}
	w.ratings = f.Places(ratingColumn)
	ratings := w.ratings
	if !f.Told(ratingColumn) {
		w.ratings, w.remarks = withoutRemarks(f.Reader, f.Others(w.id), f.isHole)
		ratings = f.plainRatings(w.ratings)
	}
	id := "none"
	if w.id >= 0 {
		id = f.Spell(w.id)
	}
	flags := func(role, id string) string {
		if len(ratings) < 2 {
			return ""
		}
		return fmt.Sprintf("--layout wide --columns %s=%s,rating=%s", role, id, f.Spell(ratings...))
	}
	w.flags = flags(role[0], id)
	titles := max(itemColumn.In(f.Names), rowsOfItems.In(f.Names))
	switch {
	case f.Matrix || f.Told(timeColumn) || w.byItem && f.Told(userColumn):
		w.misfit = "each row names a user and an item"
	case !named && titles >= 0 && (titles == w.id || slices.Contains(w.remarks, titles)):
		w.misfit = f.Label(titles) + " seems to name items, not users (item= reads a row for each item, and user= one for each user)"
		w.flags = flags("item", f.Spell(titles))
	case len(ratings) < len(w.ratings):
		odd := slices.IndexFunc(w.ratings, func(col int) bool { _, plain := slices.BinarySearch(ratings, col); return !plain })
		w.misfit = f.Label(w.ratings[odd]) + " does not seem to hold ratings"
	case len(w.ratings) < 2 && (len(w.ratings) == 0 || f.opt.Layout != "wide"):
		w.misfit = "it has fewer than two columns of ratings"
	case f.Names == nil && !named && !f.plainlyHasNoHeader():
		w.misfit = "its first column could be ids or ratings (user=none numbers the rows), and its first row ratings or items (naming a column makes it a header)"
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

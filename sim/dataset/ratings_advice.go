package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// advise returns the flags that would have the file read in each layout. It spells
// them out only for a layout that the first rows support, since they will be obeyed.
func (f *ratingsFile) advise() (longFlags, wideFlags string) {
	w := f.wide
	repeats := w.id >= 0 && !f.Unique(0, w.id)
	if len(w.ratings) >= 2 && (!repeats || w.misfit == "" || f.Names == nil || f.opt.Layout == "wide") {
		role := "user"
		if w.byItem {
			role = "item"
		}
		wideFlags = fmt.Sprintf("--layout wide --columns %s=%s,rating=%s", role, f.Spell(w.id), f.Spell(w.ratings...))
	}
	switch {
	case f.long.misfit == "":
		longFlags = f.spellLong(f.long.user, f.long.item, f.long.rating)
	case f.Names == nil && f.numbersItsColumns():
		longFlags = `--layout long --columns 'user="0",item="1",rating="2"'`
	case wideFlags == "" || repeats || f.Names == nil:
		longFlags = f.guessLongFlags()
	}
	return cmp.Or(longFlags, "--layout long --columns user=COLUMN,item=COLUMN,rating=COLUMN"), wideFlags
}

// guessLongFlags gives each role that has no name the next column that could have it.
// It returns "" if there is none for the user or the item.
func (f *ratingsFile) guessLongFlags() string {
	if len(f.Places(ratingColumn)) > 1 {
		return ""
	}
	user, item, rating := f.Place(userColumn), f.Place(itemColumn), f.Place(ratingColumn)
	next := func(after int, suits func(col int) bool) int {
		free := f.Others(user, item, rating, f.long.time)
		if i := slices.IndexFunc(free, func(col int) bool { return col > after && suits(col) }); i >= 0 {
			return free[i]
		}
		return -1
	}
	isIDs := func(col int) bool { return !countsRows(f.Reader, col) && !f.Any(0, col, isDate) }
	if user < 0 {
		user = next(-1, func(col int) bool { return isIDs(col) && !f.namesItems(col) })
	}
	if item < 0 {
		item = next(user, isIDs)
	}
	if item < 0 {
		item = next(-1, isIDs)
	}
	if rating < 0 && !f.Told(ratingColumn) {
		rating = next(max(user, item), func(col int) bool { return f.Any(0, col, delimited.IsNumber) && !f.holdsOtherData(col) })
	}
	if user < 0 || item < 0 {
		return ""
	}
	return f.spellLong(user, item, rating)
}

func (f *ratingsFile) spellLong(user, item, rating int) string {
	return fmt.Sprintf("--layout long --columns user=%s,item=%s,rating=%s", f.Spell(user), f.Spell(item), f.Spell(rating))
}

// refuse says what speaks against each layout, and how to ask for it. A doubt is
// said of a layout that fits the first rows.
func (f *ratingsFile) refuse(longDoubt, wideDoubt string) {
	var advice []string
	add := func(layout, cause, flags string) {
		advice = append(advice, "It is not plainly "+layout+": "+cause+".")
		if flags != "" {
			advice = append(advice, "  To read it that way, name its columns, as in "+flags)
		}
	}
	if f.opt.Layout != "wide" {
		add("long, with a row for each rating", cmp.Or(f.long.misfit, longDoubt), f.longFlags)
	}
	if f.opt.Layout != "long" {
		add("wide, with a row for each user", cmp.Or(f.wide.misfit, wideDoubt), f.wideFlags)
	}
	f.Refuse("cannot tell what the columns hold", append(advice, "In a config, the keys are data.layout and data.columns.")...)
}

package dataset

import (
	"fmt"
	"strings"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// placeColumns finds the header and the columns of a trace.
func (f *traceFile) placeColumns(ids *traceIDs) {
	// With no known name, the first row is a header only if it has text above numbers.
	f.Header(func(first []string) bool {
		last := min(len(first)-1, 2)
		return last > 0 && !f.StartsWithID() && ids.place(first[1]) < 0 && delimited.IsText(first[last]) && f.Any(1, last, delimited.IsNumber) && !f.Any(1, last, delimited.IsText)
	}, queryColumn, imageColumn)
	f.freq, f.relevance, f.time = f.Place(freqColumn), f.Place(relevanceColumn), f.Place(timeColumn)
	columns := []delimited.Column{queryColumn, imageColumn}
	// Unless the first two are named, a third column is the frequency or the time.
	if (f.Place(queryColumn) < 0 || f.Place(imageColumn) < 0) && max(f.freq, f.relevance, f.time) < 0 && !f.Told(freqColumn) {
		if third := f.Others(-1); len(third) > 2 && holdsTimes(f.Reader, third[2]) {
			f.time = third[2]
		} else if len(third) > 2 && f.Any(0, third[2], delimited.IsNumber) {
			f.freq = third[2]
		}
	}
	at := f.Require(columns, f.freq, f.relevance, f.time)
	f.query, f.image = at[0], at[1]
	used := []int{f.query, f.image, f.freq, f.relevance, f.time}
	for _, col := range f.Others(used...) {
		if f.relevance < 0 && !f.Told(relevanceColumn) && f.mayJudge(col) {
			f.Refuse(f.Label(col)+" may say which images were marked",
				fmt.Sprintf("If it does, give --trace-columns relevance=%s, and if not, relevance=none (data.trace_columns).", f.Spell(col)))
		}
	}
	f.NoteUnused(used...)
}

// mayJudge reports whether a column has a "no" in it, and either holds only yes and
// no or is named like a judgement.
func (f *traceFile) mayJudge(col int) bool {
	no := func(cell string) bool {
		yes, ok := yesOrNo(cell)
		return ok && !yes
	}
	other := func(cell string) bool {
		_, ok := yesOrNo(cell)
		return !ok && !delimited.IsHole(cell)
	}
	return f.Any(0, col, no) && (!f.Any(0, col, other) || f.Names != nil && isNamed(f.Names[col], ratingColumn, conceptColumn))
}

// yesOrNo reads a judgement that is a word, 0, 1 or -1.
func yesOrNo(cell string) (yes, ok bool) {
	switch strings.ToLower(cell) {
	case "1", "1.0", "true", "yes", "y":
		return true, true
	case "0", "0.0", "-1", "false", "no", "n":
		return false, true
	}
	return false, false
}

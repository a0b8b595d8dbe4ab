// Package dataset reads and writes users' tables: ratings, memberships, image
// tables and query logs.
package dataset

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// DuplicateRules are the values of RatingsOptions.Duplicates.
var DuplicateRules = []string{"error", "first", "last", "mean"}

// RatingsOptions settles what a ratings file leaves open. The zero value suits
// most files.
type RatingsOptions struct {
	// Range is the lowest and highest rating of the scale. Two zeros stand for
	// the lowest and highest in the file.
	Range [2]float64
	// MissingValues lists cells that mean "not rated", beside empty ones and NA.
	// A number matches by value, so "99" also matches 99.0.
	MissingValues []string
	// Duplicates says what becomes of a rating given twice: one of
	// DuplicateRules. The default is "error".
	Duplicates string
}

// Ratings is a table of users by items. Ids are in natural order (u2 before
// u10), so the form and order of a file do not show in it.
type Ratings struct {
	Users, Items []string
	// Range is the user's own scale: the ratings that became 0 and 1.
	Range [2]float64
	// Cells holds the ratings, scaled to [0, 1].
	Cells *algos.Sparse
	// Summary says in one line what was read.
	Summary string
}

// Unscale returns a value of Cells, or a prediction of one, on the user's own
// scale. It is rounded to the six digits of the range that a float32 holds, so
// a rating comes back as it was written.
func (t *Ratings) Unscale(x float32) float64 {
	low, width := t.Range[0], t.Range[1]-t.Range[0]
	rating := low + float64(width*float64(x))
	places := 6 - int(math.Ceil(math.Log10(max(math.Abs(low), math.Abs(t.Range[1])))))
	if places < 0 {
		return math.Round(rating)
	}
	return math.Round(rating*math.Pow10(places))/math.Pow10(places) + 0 // never -0
}

// ReadRatings reads a file of ratings: long, with the columns user, item and
// rating, or wide, with a row for each user and a column for each item.
func ReadRatings(path string, opt RatingsOptions) (*Ratings, error) {
	if opt.Duplicates != "" && !slices.Contains(DuplicateRules, opt.Duplicates) {
		return nil, fmt.Errorf("data.duplicates (--duplicates) is %q; %s", opt.Duplicates, suggest.Hint(opt.Duplicates, DuplicateRules))
	}
	if low, high := float32(opt.Range[0]), float32(opt.Range[1]); opt.Range != [2]float64{} && !(low < high && high-low <= math.MaxFloat32) {
		return nil, fmt.Errorf("data.range (--range) is %g to %g; it must run from the lowest rating to a higher one", opt.Range[0], opt.Range[1])
	}
	return delimited.Read(path, func(r *delimited.Reader) (*Ratings, error) {
		f := &ratingsFile{Reader: r, opt: opt, ends: newExtremes()}
		for _, text := range opt.MissingValues {
			if x, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64); err == nil {
				f.missing = append(f.missing, x)
			}
		}
		var at []int
		if at, f.wide = f.layout(); f.wide {
			f.readWide(at[0])
		} else {
			f.readLong(at[0], at[1], at[2])
		}
		if r.Err() != nil {
			return nil, r.Err()
		}
		return f.table()
	})
}

// ratingsFile is a file of ratings being read.
type ratingsFile struct {
	*delimited.Reader
	opt     RatingsOptions
	missing []float64 // the numbers among opt.MissingValues

	wide         bool
	users, items idSet
	cells        entries
	ends         extremes
}

func (f *ratingsFile) readLong(user, item, rating int) {
	if f.Names == nil || f.Err() != nil {
		f.Note("long")
	} else {
		f.Note("columns %.40q, %.40q, %.40q", f.Names[user], f.Names[item], f.Names[rating])
	}
	for f.Next() {
		f.add(f.users.read(f.Reader, user), f.items.read(f.Reader, item), rating)
	}
}

// footers are what a spreadsheet calls a row that sums up the others.
var footers = []string{"total", "totals", "grandtotal", "sum", "mean", "average"}

func (f *ratingsFile) readWide(user int) {
	f.Note("wide")
	names := f.Names
	if names == nil {
		names = append([]string{""}, NumberedIDs("", len(f.Head[0].Cells)-1)...)
	}
	var cols []int
	for col, name := range names {
		if col != user && (name != "" || col > user) {
			cols = append(cols, col)
		}
	}
	cols, remarks := withoutRemarks(f.Reader, cols, f.isHole)
	if len(cols) < 2 {
		f.Fail(-1, `expected the columns user,item,rating, or "user" and then two or more items`)
	}
	for item, col := range cols {
		if names[col] == "" {
			f.Fail(col, "the column has no item's id above it")
		} else if first := int(f.items.add(names[col])); first != item {
			f.Fail(col, "column %d has the same item", cols[first]+1)
		}
	}
	var row int32
	for f.Next() {
		row = f.users.read(f.Reader, user)
		remarks.check(f.Reader)
		for item, col := range cols {
			if f.Cell(col) != "" {
				f.add(row, int32(item), col)
			}
		}
	}
	if row > 0 && slices.Contains(footers, delimited.Fold(f.users.names[row])) {
		f.Fail(user, "the last row, %q, seems to sum up the others; remove it, or move it up if it is a user", f.users.names[row])
	}
}

// isHole reports whether a cell's text means "not rated".
func (f *ratingsFile) isHole(cell string) bool {
	return delimited.IsHole(cell) || slices.ContainsFunc(f.opt.MissingValues, func(text string) bool { return strings.EqualFold(text, cell) })
}

// add records the rating in a column of the current row, unless it is a hole.
func (f *ratingsFile) add(user, item int32, col int) {
	x, ok := f.Number(col)
	switch {
	case !ok:
		if cell := f.Cell(col); !f.isHole(cell) {
			f.Fail(col, `%.40q is not a number; if it means "not rated", list it in data.missing_values (--missing-values)`, cell)
		}
	case slices.Contains(f.missing, x):
	case f.opt.Range != [2]float64{} && (x < f.opt.Range[0] || x > f.opt.Range[1]):
		f.Fail(col, `%g is outside data.range (--range), %g to %g; if it means "not rated", list it in data.missing_values (--missing-values)`,
			x, f.opt.Range[0], f.opt.Range[1])
	default:
		f.ends.low.note(-x, f.Line, col)
		f.ends.high.note(x, f.Line, col)
		f.cells.add(f.Reader, user, item, float32(x))
	}
}

// table sorts and scales what was read.
func (f *ratingsFile) table() (*Ratings, error) {
	if f.cells.count == 0 {
		return nil, f.ErrorAt(0, -1, "found no ratings")
	}
	t := &Ratings{Range: f.opt.Range}
	var userRank, itemRank []int32
	t.Users, userRank = f.users.sorted()
	t.Items, itemRank = f.items.sorted()
	for c := range f.cells.all {
		c.row, c.col = userRank[c.row], itemRank[c.col]
	}
	var twice *repeat
	if t.Cells, twice = f.cells.sparse(len(t.Users), len(t.Items), f.opt.Duplicates); twice != nil {
		hint := ""
		if f.wide {
			hint = "; if the file has one rating a row, name its columns user,item,rating"
		}
		return nil, f.ErrorAt(twice.second, -1, "user %.40q already rated item %.40q on line %d; set data.duplicates (--duplicates) to first, last or mean%s",
			t.Users[twice.row], t.Items[twice.col], twice.first, hint)
	}
	if t.Range == [2]float64{} {
		var err error
		if t.Range, err = f.ends.scale(f.Reader); err != nil {
			return nil, err
		}
	}
	low, high := float64(float32(t.Range[0])), float64(float32(t.Range[1]))
	for i, x := range t.Cells.Value {
		t.Cells.Value[i] = float32((float64(x) - low) / (high - low))
	}
	if merged := f.cells.count - len(t.Cells.Value); merged > 0 {
		f.Note("%s merged (%s)", delimited.Count(merged, "repeat"), f.opt.Duplicates)
	}
	t.Summary = f.Describe("%s, %s, %s from %g to %g, %s", delimited.Count(len(t.Users), "user"), delimited.Count(len(t.Items), "item"),
		delimited.Count(len(t.Cells.Value), "rating"), t.Range[0], t.Range[1], shareMissing(t.Cells))
	return t, nil
}

// shareMissing words the share of holes, with the digits that tell it from 100%.
func shareMissing(s *algos.Sparse) string {
	observed := 100 * float64(len(s.Value)) / (float64(s.Rows) * float64(s.Cols))
	return fmt.Sprintf("%.*f%% missing", max(1, -int(math.Floor(math.Log10(observed)))), 100-observed)
}

// Write writes the ratings in long form, on the user's own scale.
func (t *Ratings) Write(w io.Writer) error {
	out := delimited.NewWriter(w)
	out.Header("user", "item", "rating")
	for i, user := range t.Users {
		index, value := t.Cells.Row(i)
		for k, item := range index {
			out.Text(user)
			out.Text(t.Items[item])
			if t.Range == [2]float64{0, 1} {
				out.Float32(value[k])
			} else {
				out.Float(t.Unscale(value[k]))
			}
			out.End()
		}
	}
	return out.Flush()
}

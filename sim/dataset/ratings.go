// Package dataset reads and writes users' tables: ratings, memberships, image
// tables and query logs.
package dataset

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// The values of RatingsOptions.Duplicates and RatingsOptions.Layout.
var (
	DuplicateRules = []string{"error", "first", "last", "mean"}
	Layouts        = []string{"auto", "long", "wide"}
)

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
	// Layout is one of Layouts. The default, "auto", takes the only one that fits.
	Layout string
	// Columns and Encoding are as in Format. The roles are user, item, rating and
	// time. A wide file has rating for several columns, and user or item for the
	// ids of its rows.
	Columns, Encoding string

	// Test is the path of a second file in the same form, which holds the ratings
	// to test on.
	Test string
	// Times asks for the time of each rating, which the file must then have.
	Times bool
}

// Ratings is a table of users by items. Ids are in natural order (u2 before
// u10), so the form and order of a file do not show in it.
type Ratings struct {
	Users, Items []string
	// Range is the user's own scale: the ratings that became 0 and 1.
	Range [2]float64
	// Cells holds the ratings, scaled to [0, 1].
	Cells *algos.Sparse
	// Implicit says that the file held pairs with no ratings. Each cell is then 1.
	Implicit bool
	// Times is nil unless it was asked for. It has a time for each of Cells.Value:
	// the file's number, or the seconds from 1970 to its date.
	Times []float64
	// Test is nil unless a test file was given. It has the shape and the scale of
	// Cells, and none of its cells. Its values may lie outside [0, 1], since they do
	// not count towards Range.
	Test *algos.Sparse
	// Summary says what was read, in one line for each file.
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

func (opt RatingsOptions) check() error {
	low, high := float32(opt.Range[0]), float32(opt.Range[1])
	switch {
	case opt.Duplicates != "" && !slices.Contains(DuplicateRules, opt.Duplicates):
		return fmt.Errorf("data.duplicates (--duplicates) is %q; %s", opt.Duplicates, suggest.Hint(opt.Duplicates, DuplicateRules))
	case opt.Layout != "" && !slices.Contains(Layouts, opt.Layout):
		return fmt.Errorf("data.layout (--layout) is %q; %s", opt.Layout, suggest.Hint(opt.Layout, Layouts))
	case opt.Range != [2]float64{} && !(low < high && high-low <= math.MaxFloat32):
		return fmt.Errorf("data.range (--range) is %g to %g; it must run from the lowest rating to a higher one", opt.Range[0], opt.Range[1])
	}
	return nil
}

// ReadRatings reads a file of ratings: long, with the columns user, item and
// rating, or wide, with a row for each user and a column for each item.
func ReadRatings(path string, opt RatingsOptions) (*Ratings, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	var users, items idSet
	train, err := readRatingsFile(path, opt, &users, &items)
	if err != nil {
		return nil, err
	}
	trainUsers, trainItems := len(users.names), len(items.names)
	var test *ratingsFile
	if opt.Test != "" {
		testOptions := opt
		// A test file may have one row for each user, and so cannot show its own layout.
		testOptions.Times, testOptions.Layout = false, train.layout
		test, err = readRatingsFile(opt.Test, testOptions, &users, &items)
		if err != nil {
			return nil, err
		}
	}

	t := &Ratings{Implicit: train.pairs}
	var userRank, itemRank []int32
	t.Users, userRank = users.sorted()
	t.Items, itemRank = items.sorted()
	t.Cells, err = train.table(t, userRank, itemRank)
	if err != nil {
		return nil, err
	}
	t.Range, err = train.scale()
	if err != nil {
		return nil, err
	}
	if opt.Times {
		t.Times = train.timesOf(t.Cells)
	}
	t.Scale(t.Cells)
	ratings := delimited.Count(len(t.Cells.Value), "rating")
	if !t.Implicit {
		ratings += fmt.Sprintf(" from %g to %g", t.Range[0], t.Range[1])
	}
	t.Summary = train.Describe("%s, %s, %s, %s", delimited.Count(trainUsers, "user"), delimited.Count(trainItems, "item"),
		ratings, shareMissing(len(t.Cells.Value), trainUsers, trainItems))
	if test == nil {
		return t, nil
	}

	t.Test, err = test.table(t, userRank, itemRank)
	if err != nil {
		return nil, err
	}
	if err := t.checkTest(train, test); err != nil {
		return nil, err
	}
	t.Scale(t.Test)
	t.Summary += "\n" + test.Describe("%s to test on, with %s and %s that training lacks", delimited.Count(len(t.Test.Value), "rating"),
		delimited.Count(len(t.Users)-trainUsers, "user"), delimited.Count(len(t.Items)-trainItems, "item"))
	return t, nil
}

// Scale brings ratings from Range to [0, 1].
func (t *Ratings) Scale(cells *algos.Sparse) {
	low, high := float64(float32(t.Range[0])), float64(float32(t.Range[1]))
	for i, x := range cells.Value {
		cells.Value[i] = float32((float64(x) - low) / (high - low))
	}
}

// checkTest refuses a test file that repeats a training rating, or is of another kind.
func (t *Ratings) checkTest(train, test *ratingsFile) error {
	if train.pairs != test.pairs {
		return test.ErrorAt(0, -1, "one of the training file and the test file has ratings, and the other only pairs")
	}
	for line, c := range test.cells.lines {
		if _, found := find(t.Cells, c.row, c.col); found {
			return test.ErrorAt(line, -1, "user %.40q also rates item %.40q on %s of the training file; the two files must not overlap",
				t.Users[c.row], t.Items[c.col], train.Where(train.cells.locate(c.row, c.col).first))
		}
	}
	// A code for "not rated" shows against the training ratings too.
	for _, x := range t.Range {
		test.ends.low.note(-x, 0, -1)
		test.ends.high.note(x, 0, -1)
	}
	_, err := test.scale()
	return err
}

// shareMissing words the share of holes, with the digits that tell it from 100%.
func shareMissing(cells, rows, cols int) string {
	observed := 100 * float64(cells) / (float64(rows) * float64(cols))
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

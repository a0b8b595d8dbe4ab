package dataset

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// The limits on one file, which docs/limits.md states.
const (
	maxIDs     = 20_000_000  // distinct users, items, images or queries
	maxEntries = 250_000_000 // ratings, memberships, features or rows of a trace
)

// checkLimit fails if the file has more of something than is allowed.
func checkLimit(r *delimited.Reader, n, limit int, noun string) {
	if n > limit {
		failLimit(r, limit, noun)
	}
}

// failLimit stands apart so that checkLimit is inlined.
func failLimit(r *delimited.Reader, limit int, noun string) {
	r.Fail(-1, "more than the limit of %s", delimited.Count(limit, noun))
}

// The columns of users' files, by the names that public data sets give them.
var (
	idColumn         = delimited.Column{"id", "name"}
	userColumn       = delimited.Column{"user", "uid", "customer", "reviewer", "rater"}
	itemColumn       = delimited.Column{"item", "iid", "movie", "product", "image", "joke", "book", "anime", "isbn", "asin"}
	ratingColumn     = delimited.Column{"rating", "bookrating", "score", "star", "overall", "value"}
	imageColumn      = delimited.Column{"image", "photo", "picture", "img", "file", "item"}
	classColumn      = delimited.Column{"class", "propertyclass", "property"}
	valueColumn      = delimited.Column{"value", "membership", "degree", "grade", "rating", "score"}
	termColumn       = delimited.Column{"term", "word"}
	evaluatorColumn  = delimited.Column{"evaluator", "trustee"}
	confidenceColumn = delimited.Column{"confidence", "trust", "value"}
	databaseColumn   = delimited.Column{"database", "db"}
	conceptColumn    = delimited.Column{"concept", "label", "category", "class"}
	queryColumn      = delimited.Column{"query", "qid", "session"}
	freqColumn       = delimited.Column{"freq", "frequency", "count"}
)

// namedColumns returns the header's columns but those taken and those of row
// names. It fails if two have one name.
func namedColumns(r *delimited.Reader, taken ...int) []int {
	var cols []int
	seen := map[string]int{}
	for col, name := range r.Names {
		if slices.Contains(taken, col) || name == "" && col < slices.Max(taken) {
			continue
		}
		if other, ok := seen[strings.ToLower(name)]; ok {
			r.Fail(col, "column %d has the same name", other+1)
		} else if name == "" {
			r.Fail(col, "the column has no name")
		}
		seen[strings.ToLower(name)], cols = col, append(cols, col)
	}
	return cols
}

// imageRows reads a column in which each image must stand once.
type imageRows struct {
	ids   []string // as they are spelt, since they may name files
	lines []int
}

// read adds the image of the current row, which has so many values.
func (m *imageRows) read(r *delimited.Reader, col, values int) {
	m.ids, m.lines = append(m.ids, strings.Clone(r.ID(col))), append(m.lines, r.Line)
	checkLimit(r, len(m.ids), maxIDs, "image")
	checkLimit(r, len(m.ids)*values, maxEntries, "value")
}

// check returns an error if there are no images, or if one stands twice. Sorted
// hashes clear a million ids several times faster than a map does.
func (m *imageRows) check(r *delimited.Reader, col int) error {
	if r.Err() != nil || len(m.ids) == 0 {
		return r.ErrorAt(0, -1, "found no images")
	}
	seed, hashes := maphash.MakeSeed(), make([]uint64, len(m.ids))
	for i, id := range m.ids {
		hashes[i] = maphash.String(seed, composed(id))
	}
	if slices.Sort(hashes); len(slices.Compact(hashes)) == len(m.ids) {
		return nil
	}
	lines := map[string]int{}
	for i, id := range m.ids {
		if line, ok := lines[composed(id)]; ok {
			return r.ErrorAt(m.lines[i], col, "image %.80q is also on line %d; give each image one row and an id of its own", id, line)
		}
		lines[composed(id)] = m.lines[i]
	}
	return nil
}

// remarks are columns of text, such as names or comments, among the columns of
// numbers in a table with a header.
type remarks []int

// withoutRemarks takes the remarks out of cols, and notes that it did.
func withoutRemarks(r *delimited.Reader, cols []int, isHole func(string) bool) (numbers []int, text remarks) {
	// A cell such as "4 stars" is a number gone wrong, and must not be skipped.
	isWords := func(cell string) bool { return !isHole(cell) && strings.IndexFunc(cell, unicode.IsLetter) == 0 }
	var names []string
	for _, col := range cols {
		if r.Names != nil && r.Any(0, col, isWords) && r.AllText(0, col) {
			text, names = append(text, col), append(names, r.Names[col])
		} else {
			numbers = append(numbers, col)
		}
	}
	if text != nil {
		r.Note("skipped the text under %.80q", strings.Join(names, ", "))
	}
	return numbers, text
}

// check fails if the current row has a number among the remarks.
func (m remarks) check(r *delimited.Reader) {
	for _, col := range m {
		if col < len(r.Cells) && delimited.IsNumber(r.Cells[col]) {
			r.Fail(col, "the column has a number here and text above; keep to one, or remove the column")
		}
	}
}

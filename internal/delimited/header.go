package delimited

import (
	"slices"
	"strings"
	"unicode"
)

// maxTitles is how many rows may stand above a header.
const maxTitles = 50

// Column is a column that a format knows: its name, then other names for it,
// all in the form that Fold gives.
type Column []string

// Fold reduces a header to its letters and digits, in lower case, without a
// unit in brackets.
func Fold(name string) string {
	if unit := strings.IndexAny(name, "(["); unit > 0 {
		name = name[:unit]
	}
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}

// In returns the cell that names the column, or -1. An earlier name is
// preferred, and any may end in "id", "name" or "s", as userId does.
func (c Column) In(cells []string) int {
	best, bestRank := -1, 0
	for at, cell := range cells {
		cell = Fold(cell)
		for i, name := range c {
			ending, ok := strings.CutPrefix(cell, name)
			if j := slices.Index(endings, ending); ok && j >= 0 && (best < 0 || i*len(endings)+j < bestRank) {
				best, bestRank = at, i*len(endings)+j
			}
		}
	}
	return best
}

var endings = []string{"", "id", "ids", "name", "s"}

// Find looks among the first rows for a header that names all the columns. If
// there is one, it is taken, and Find returns their places.
func (r *Reader) Find(columns ...Column) []int {
	for i, row := range r.Head[:min(len(r.Head), maxTitles+1)] {
		if r.isTitle(row) || slices.ContainsFunc(columns, func(c Column) bool { return c.In(row.Cells) < 0 }) {
			continue
		}
		// What looks like data above it shows that this row is data too.
		if i > 0 && slices.ContainsFunc(r.Head[:i], r.isData) {
			return nil
		}
		r.titles, r.Head = r.titles+i, r.Head[i:]
		r.TakeHeader()
		at := make([]int, len(columns))
		for j, c := range columns {
			at[j] = r.Place(c)
		}
		return at
	}
	return nil
}

// Place returns the place of a column in the header, or -1. It fails if the
// header has that name twice.
func (r *Reader) Place(c Column) int {
	at := c.In(r.Names)
	for j := at + 1; at >= 0 && j < len(r.Names); j++ {
		if strings.EqualFold(r.Names[j], r.Names[at]) {
			r.Fail(j, "column %d has the same name", at+1)
		}
	}
	return at
}

func (r *Reader) isTitle(row Row) bool {
	return filled(row.Cells) < 2 && row.Cells[0] != ""
}

func (r *Reader) isData(row Row) bool {
	return filled(row.Cells) >= r.width && slices.ContainsFunc(row.Cells, IsNumber)
}

// SkipTitles drops the leading rows that are no part of the table: those with
// one cell, and those of text alone that are narrower than a header can be.
func (r *Reader) SkipTitles() {
	for len(r.Head) > 1 {
		row := r.Head[0]
		narrow := len(row.Cells) < r.width-1 || strings.HasPrefix(row.Cells[0], "# ") && len(row.Cells) != r.width
		if !r.isTitle(row) && (!narrow || slices.ContainsFunc(row.Cells, IsNumber)) {
			return
		}
		r.titles, r.Head = r.titles+1, r.Head[1:]
	}
}

// TakeHeader makes the next row the header. A column of row names, as R and
// pandas write it, gets the name "".
func (r *Reader) TakeHeader() {
	r.Row, r.Head = r.Head[0], r.Head[1:]
	r.Names = r.Cells
	// R's write.table leaves out the corner cell. Rows are as wide if a separator
	// ends each, or a decimal comma splits each, but then no unique names lead.
	if len(r.Head) > 0 && r.width == len(r.Names)+1 && r.hasRowNames() {
		r.Names = slices.Insert(r.Names, 0, "")
	}
	for i, name := range r.Names {
		if r.Names[i] = strings.TrimSpace(name); strings.HasPrefix(name, "Unnamed: ") || name == "...1" {
			r.Names[i] = ""
		}
	}
	for len(r.Names) > 1 && r.Names[len(r.Names)-1] == "" {
		r.Names = r.Names[:len(r.Names)-1]
	}
	r.width = len(r.Names)
}

func (r *Reader) hasRowNames() bool {
	return r.Unique(0, 0) && slices.ContainsFunc(r.Head, func(row Row) bool { return row.Cells[len(row.Cells)-1] != "" })
}

// Unique reports whether a column has no value twice in Head[from:].
func (r *Reader) Unique(from, col int) bool {
	seen := map[string]bool{}
	return !r.Any(from, col, func(cell string) bool {
		before := seen[cell]
		seen[cell] = true
		return before
	})
}

// Any reports whether test holds for some cell of a column in Head[from:].
func (r *Reader) Any(from, col int, test func(cell string) bool) bool {
	return slices.ContainsFunc(r.Head[from:], func(row Row) bool { return col < len(row.Cells) && test(row.Cells[col]) })
}

// Columns settles the header of a table with the given columns, and returns
// their places. Without a header they come first, in that order. A header with
// other names will do if it has just the columns needed; isHeader tells such a
// row from data.
func (r *Reader) Columns(isHeader func(cells []string) bool, columns ...Column) []int {
	at := r.Find(columns...)
	if at != nil {
		return at
	}
	r.SkipTitles()
	first := r.Head[0]
	names, known := make([]string, len(columns)), 0
	for i, c := range columns {
		names[i] = c[0]
		at = append(at, i)
		if c.In(first.Cells) >= 0 {
			known++
		}
	}
	r.Line = first.Line
	want := strings.Join(names, ",")
	if len(first.Cells) < len(columns) {
		r.Fail(-1, "found %d columns; expected %s", len(first.Cells), want)
		return at
	}
	if 2*known < len(columns) && !isHeader(first.Cells) {
		return at
	}
	r.TakeHeader()
	var open, free []int
	for i, c := range columns {
		if at[i] = r.Place(c); at[i] < 0 {
			open = append(open, i)
		}
	}
	for col, name := range r.Names {
		if name != "" && !slices.Contains(at, col) {
			free = append(free, col)
		}
	}
	if len(open) > 0 && len(free) != len(open) {
		r.Fail(-1, "cannot tell which column of %.200q is %q; name the columns %s", strings.Join(r.Names, ","), names[open[0]], want)
		return at
	}
	for i, column := range open {
		at[column] = free[i]
	}
	return at
}

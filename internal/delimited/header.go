package delimited

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxTitles is how many rows may stand above a header.
const maxTitles = 50

// Column is a column that a format knows: its name, then other names for it,
// all in the form that Fold gives.
type Column []string

// Time is a column that many logs have, and that no format uses.
var Time = Column{"timestamp", "time", "date", "datetime"}

// unit matches the end of "Rating (1-5)", and not that of "photo (2)".
var unit = regexp.MustCompile(`[(\[]\d*[^\d)\]].*$`)

// Fold reduces a header to its letters and digits, in lower case, without a
// unit in brackets.
func Fold(name string) string {
	if strings.HasSuffix(name, ")") || strings.HasSuffix(name, "]") {
		name = unit.ReplaceAllString(name, "")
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
		if cell == "" || isDigit(cell[0]) {
			continue
		}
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

// Seek looks among the first rows for a header that names all the columns. If
// there is one, it drops the titles above it.
func (r *Reader) Seek(columns ...Column) bool {
	for i, row := range r.Head[:min(len(r.Head), maxTitles+1)] {
		// A title may hold one such name by chance: "User:,Ann".
		short := len(columns) == 1 && i+1 < len(r.Head) && filled(row.Cells) < filled(r.Head[i+1].Cells)-1
		if !short && !r.isTitle(row) && !slices.ContainsFunc(columns, func(c Column) bool { return c.In(row.Cells) < 0 }) {
			r.titles, r.Head = r.titles+i, r.Head[i:]
			return true
		}
		if r.isData(row) {
			break
		}
	}
	return false
}

// Find takes the header that Seek finds, and returns the columns' places. It
// returns nil if there is none.
func (r *Reader) Find(columns ...Column) []int {
	if !r.Seek(columns...) {
		return nil
	}
	r.TakeHeader()
	at := make([]int, len(columns))
	for i, c := range columns {
		at[i] = r.Place(c)
	}
	return at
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
	rowNames := r.HasRowNames()
	r.Row, r.Head = r.Head[0], r.Head[1:]
	if r.Names = r.Cells; rowNames {
		r.Names = slices.Insert(r.Names, 0, "")
	} else if r.Names[0] == "#" && len(r.Names) == r.width+1 {
		r.Names = r.Names[1:] // as numpy.savetxt starts a header
	}
	for i, name := range r.Names {
		if r.Names[i] = strings.TrimSpace(name); strings.HasPrefix(name, "Unnamed: ") || i == 0 && (name == "...1" || name == "index") {
			r.Names[i] = ""
		}
	}
	for len(r.Names) > 1 && r.Names[len(r.Names)-1] == "" {
		r.Names = r.Names[:len(r.Names)-1]
	}
	r.width = len(r.Names)
}

// HasRowNames reports whether the next row is a header without its corner cell,
// as R's write.table saves one. Rows are as wide if a decimal comma splits each,
// so between commas it takes R's quotes as well.
func (r *Reader) HasRowNames() bool {
	n := len(r.Head[0].Cells)
	return (r.rows.separator != "," || r.quotesFirst) && r.Unique(1, 0) &&
		r.Any(1, n, func(cell string) bool { return cell != "" }) &&
		!slices.ContainsFunc(r.Head[1:], func(row Row) bool { return len(row.Cells) != n+1 })
}

// AllText reports whether a column of Head[from:] has text and no numbers.
func (r *Reader) AllText(from, col int) bool {
	return r.Any(from, col, IsText) && !r.Any(from, col, IsNumber)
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

// startsWithID reports whether one of the first two cells of the next row is a
// number or comes again below. The row is then data, even if some cell is wrong.
func (r *Reader) startsWithID() bool {
	for col, id := range r.Head[0].Cells[:2] {
		if IsNumber(id) || id != "" && r.Any(1, col, func(cell string) bool { return cell == id }) {
			return true
		}
	}
	return false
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
	if 2*known < len(columns) && (!isHeader(first.Cells) || r.startsWithID()) {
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
		if name != "" && !slices.Contains(at, col) && Time.In([]string{name}) < 0 {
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

package delimited

import (
	"math"
	"slices"
	"strings"
)

// maxTitles is how many rows may stand above a header.
const maxTitles = 50

// Header finds the header of a table with the given columns, drops the titles
// above it, and takes it. Names stays nil if there is none. A row is the header
// if it holds the names that the user gave, or names that the columns are known
// by. Failing that, isHeader judges the first row.
func (r *Reader) Header(isHeader func(first []string) bool, columns ...Column) {
	if !r.headerKnown && r.seekHeader(isHeader, columns) {
		r.TakeHeader()
	}
	r.headerKnown = true
	if r.Names == nil && len(r.Head) > 0 {
		r.Line = r.Head[0].Line
	}
}

func (r *Reader) seekHeader(isHeader func(first []string) bool, columns []Column) bool {
	if names := r.told.names(); len(names) > 0 {
		if !r.seek(func(cells []string) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return named(cells, name) < 0 })
		}) {
			r.skipTitles() // Place will say which name is missing
		}
		return true
	}
	known := func(cells []string) (n int) {
		for _, c := range columns {
			if c.In(cells) >= 0 {
				n++
			}
		}
		return n
	}
	// A title may hold one name by chance, as "User:,Ann" does, but is then narrow.
	if r.seek(func(cells []string) bool { return known(cells) == len(columns) && len(columns) > 1 }) ||
		r.seek(func(cells []string) bool { return columns[0].In(cells) >= 0 && filled(cells) >= r.width-1 }) {
		return true
	}
	r.skipTitles()
	first := r.Head[0].Cells
	return first[0] == "" || ID.In(first) == 0 || r.hasRowNames() || 2*known(first) >= len(columns) || isHeader(first)
}

// seek looks above the data for a row that matches, and drops the rows before it.
func (r *Reader) seek(matches func(cells []string) bool) bool {
	for i, row := range r.Head[:min(len(r.Head), maxTitles+1)] {
		if !r.isTitle(row) && matches(row.Cells) {
			r.titles, r.Head = r.titles+i, r.Head[i:]
			return true
		}
		if filled(row.Cells) >= r.width && slices.ContainsFunc(row.Cells, IsNumber) {
			break
		}
	}
	return false
}

func (r *Reader) isTitle(row Row) bool {
	return r.width > 1 && filled(row.Cells) < 2 && row.Cells[0] != ""
}

// skipTitles drops the leading rows that are no part of the table: those with
// one cell, and those of text alone that are narrower than a header can be.
func (r *Reader) skipTitles() {
	for len(r.Head) > 1 {
		row := r.Head[0]
		narrow := len(row.Cells) < r.width-1 || strings.HasPrefix(row.Cells[0], "# ") && len(row.Cells) != r.width
		if !r.isTitle(row) && (!narrow || slices.ContainsFunc(row.Cells, IsNumber)) {
			return
		}
		r.titles, r.Head = r.titles+1, r.Head[1:]
	}
}

// StartsWithID reports whether the next row starts as data does: with a number,
// or with text that comes again below. It is then data even if some cell is
// wrong. A row of many cells may still name its items by number.
func (r *Reader) StartsWithID() bool {
	first := r.Head[0].Cells
	for col, id := range first[:min(len(first), 2)] {
		if IsNumber(id) {
			return col == 0 || len(first) <= 4
		}
		if id != "" && r.Any(1, col, func(cell string) bool { return cell == id }) {
			return true
		}
	}
	return false
}

// TakeHeader makes the next row the header, unless the file's format has named
// the columns. A column of row names, as R and pandas write it, gets the name "".
func (r *Reader) TakeHeader() {
	if r.headerKnown {
		return
	}
	rowNames := r.hasRowNames()
	r.Row, r.Head = r.Head[0], r.Head[1:]
	r.Names, r.headerKnown = r.Cells, true
	if rowNames {
		r.Names = slices.Insert(r.Names, 0, "")
	} else if r.Names[0] == "#" && len(r.Names) == r.width+1 {
		r.Names = r.Names[1:] // as numpy.savetxt starts a header
	}
	r.cleanNames()
}

func (r *Reader) cleanNames() {
	for i, name := range r.Names {
		r.Names[i] = strings.TrimSpace(name)
		if strings.HasPrefix(name, "Unnamed: ") || strings.HasPrefix(name, "__index_level_") || i == 0 && (name == "...1" || name == "index") {
			r.Names[i] = ""
		}
	}
	for len(r.Names) > 1 && r.Names[len(r.Names)-1] == "" {
		r.Names = r.Names[:len(r.Names)-1]
	}
	r.width = len(r.Names)
}

// hasRowNames reports whether the next row is a header without its corner cell,
// as R's write.table saves one. Rows are as wide if a decimal comma splits each,
// so between commas it takes R's quotes as well.
func (r *Reader) hasRowNames() bool {
	n := len(r.Head[0].Cells)
	return (r.separator != "," || r.quotesFirst) && r.Unique(1, 0) &&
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

// CountIf returns how many cells of a column in Head[from:] pass a test.
func (r *Reader) CountIf(from, col int, test func(cell string) bool) (n int) {
	for _, row := range r.Head[from:] {
		if col < len(row.Cells) && test(row.Cells[col]) {
			n++
		}
	}
	return n
}

// Numbers returns the cell of a column in each row of Head, with NaN for one
// that is no number.
func (r *Reader) Numbers(col int) []float64 {
	numbers := make([]float64, len(r.Head))
	for i, row := range r.Head {
		numbers[i] = math.NaN()
		if col < len(row.Cells) {
			if x, ok := r.marks.parse(row.Cells[col]); ok {
				numbers[i] = x
			}
		}
	}
	return numbers
}

package delimited

import (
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
		hasAll := func(cells []string) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return named(cells, name) < 0 })
		}
		if !r.seek(hasAll) {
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
		// These are what pandas and R's readr call a column of row names.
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

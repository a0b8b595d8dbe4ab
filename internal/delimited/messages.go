package delimited

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Note adds to what Describe says.
func (r *Reader) Note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// ErrorAt returns an error that names the file, the line unless it is 0, and
// the column unless it is negative.
func (r *Reader) ErrorAt(line, col int, format string, args ...any) error {
	place := r.name
	if line > 0 {
		place += ", " + r.Where(line)
	}
	if col >= 0 {
		place += ", " + r.Label(col)
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

// Where names a line in a message: "line 3" of text, or "row 3" of other formats.
func (r *Reader) Where(line int) string { return fmt.Sprint(r.unit, " ", line) }

// Describe returns one line that names the file, says what was found in it, and
// adds what the reader inferred.
func (r *Reader) Describe(format string, args ...any) string {
	notes := append([]string{fmt.Sprintf(format, args...)}, r.notes...)
	if r.Names == nil && !r.Matrix {
		notes = append(notes, "no header")
	}
	if r.titles > 0 {
		notes = append(notes, "skipped "+Count(r.titles, "title row"))
	}
	return r.name + ": " + strings.Join(notes, "; ")
}

// Count returns text such as "1 user" or "12,000 users".
func Count(n int, noun string) string {
	digits := []byte(fmt.Sprint(n))
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = slices.Insert(digits, i, ',')
	}
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "y"):
		noun = noun[:len(noun)-1] + "ies"
	default:
		noun += "s"
	}
	return string(digits) + " " + noun
}

// NoteUnused says in the description which columns were not read.
func (r *Reader) NoteUnused(taken ...int) {
	var unused []string
	for _, col := range r.Others(taken...) {
		unused = append(unused, r.Label(col))
	}
	if unused != nil {
		r.Note("not used: %s", abridged(unused, 6))
	}
}

// Label names a column in a message.
func (r *Reader) Label(col int) string {
	if col < len(r.Names) && r.Names[col] != "" {
		return fmt.Sprintf("column %d (%.40q)", col+1, r.Names[col])
	}
	return fmt.Sprintf("column %d", col+1)
}

func abridged(parts []string, most int) string {
	if len(parts) > most {
		parts = append(parts[:most-1:most-1], "...", parts[len(parts)-1])
	}
	return strings.Join(parts, ", ")
}

// Refuse stops the reading of a table whose columns are in doubt. It shows them,
// and then each line of advice.
func (r *Reader) Refuse(cause string, advice ...string) {
	if r.width == 1 && r.separator != "" {
		r.Fail(-1, "found one column; separate the cells by commas, tabs, semicolons, spaces or ::")
	}
	cells, lead := r.Names, "Its columns are"
	if cells == nil {
		lead = "It has no header, and its first row is"
		if len(r.Head) > 0 {
			cells = r.Head[0].Cells
		}
	}
	var listed []string
	for col, cell := range cells {
		listed = append(listed, fmt.Sprintf("%d: %.40q", col+1, cell))
	}
	r.Fail(-1, "%s", strings.Join(append([]string{cause, lead + " " + abridged(listed, 12) + "."}, advice...), "\n  "))
}

// Example returns a flag that gives each column its place. Those with none take
// the remaining columns in order, so the user must check it.
func (r *Reader) Example(columns []Column, at []int, taken ...int) string {
	free := r.Others(slices.Concat(at, taken)...)
	var parts []string
	for i, c := range columns {
		col := at[i]
		if col < 0 && len(free) > 0 {
			col, free = free[0], free[1:]
		}
		parts = append(parts, c[0]+"="+r.Spell(col))
	}
	return r.opt.Flag + " " + strings.Join(parts, ",")
}

// plainName matches a name that needs no quotes in a shell or in Options.Columns.
var plainName = regexp.MustCompile(`^[A-Za-z_][\w:-]{0,39}$`)

// Spell returns columns, in rising order, as Options.Columns takes them. -1 is none.
func (r *Reader) Spell(cols ...int) string {
	one := func(col int) string {
		if col < 0 {
			return none
		}
		if col < len(r.Names) && plainName.MatchString(r.Names[col]) && r.Names[col] != none && named(r.Names, r.Names[col]) == col {
			return r.Names[col]
		}
		return strconv.Itoa(col + 1)
	}
	var spans []string
	for from := 0; from < len(cols); {
		to := from
		for to+1 < len(cols) && cols[to+1] == cols[to]+1 {
			to++
		}
		span := one(cols[from])
		if to > from {
			span += ".." + one(cols[to])
		}
		spans, from = append(spans, span), to+1
	}
	return cmp.Or(strings.Join(spans, "+"), none)
}

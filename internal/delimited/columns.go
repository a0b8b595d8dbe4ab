package delimited

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Column is a column that a kind of table knows. The first name is its role, and
// the others are what public data sets call it. All are in the form that Fold
// gives.
type Column []string

// ID is a column of ids that does not say what they are ids of.
var ID = Column{"id", "name"}

// suffix matches what may follow a name: a unit, as in "Rating (1-5)" and not in
// "photo (2)", or a type, as in RecBole's "user_id:token".
var suffix = regexp.MustCompile(`[(\[]\d*[^\d)\]].*[)\]]$|:(token|float)(_seq)?$`)

// Fold reduces a header to its letters and digits, in lower case, without a
// unit or a type.
func Fold(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, WithoutSuffix(name))
}

// WithoutSuffix returns a header without its unit or type.
func WithoutSuffix(name string) string {
	if !strings.ContainsAny(name, ")]:") {
		return name
	}
	return strings.TrimSpace(suffix.ReplaceAllString(name, ""))
}

var endings = []string{"", "id", "ids", "name", "s"}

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
			rank := i*len(endings) + slices.Index(endings, ending)
			if ok && slices.Contains(endings, ending) && (best < 0 || rank < bestRank) {
				best, bestRank = at, rank
			}
		}
	}
	return best
}

// Width returns the number of the table's columns.
func (r *Reader) Width() int { return r.width }

// Told reports whether the user has said which columns have a role.
func (r *Reader) Told(c Column) bool {
	_, told := r.told[c[0]]
	return told
}

// Places returns the columns to which the user gave a role.
func (r *Reader) Places(c Column) []int {
	var cols []int
	for _, span := range r.told[c[0]] {
		first, last := r.resolve(c, span[0]), r.resolve(c, span[1])
		if r.err != nil {
			return nil
		}
		for col := min(first, last); col <= max(first, last); col++ {
			cols = append(cols, col)
		}
	}
	return cols
}

func (r *Reader) resolve(c Column, ref columnRef) int {
	if ref.name == "" {
		if ref.position > r.width {
			r.Refuse(fmt.Sprintf("%s gives %s=%d, and there is no such column", r.opt.option(), c[0], ref.position))
		}
		return ref.position - 1
	}
	at := named(r.Names, ref.name)
	if at < 0 {
		r.Refuse(fmt.Sprintf("%s gives %s=%.40s, and no column has that name", r.opt.option(), c[0], ref.name))
	}
	return r.once(at)
}

// named returns the cell that holds a name, or -1. Spelling counts only if
// several cells are alike.
func named(cells []string, name string) int {
	if at := slices.Index(cells, name); at >= 0 {
		return at
	}
	name = Fold(name)
	return slices.IndexFunc(cells, func(cell string) bool { return name != "" && Fold(cell) == name })
}

// once returns a place in the header, and fails if a later one has its name.
func (r *Reader) once(at int) int {
	for j := at + 1; at >= 0 && j < len(r.Names); j++ {
		if strings.EqualFold(r.Names[j], r.Names[at]) {
			r.Fail(j, "column %d has the same name", at+1)
		}
	}
	return at
}

// Place returns the column that the user gave a role, or else the one that has a
// name for it, or -1.
func (r *Reader) Place(c Column) int {
	names, own := slices.Clone(r.Names), r.Places(c)
	for _, other := range r.opt.Roles {
		if other[0] == c[0] {
			continue
		}
		for _, col := range r.Places(other) {
			if slices.Contains(own, col) {
				r.Fail(col, "%s gives this column to both %s and %s", r.opt.option(), c[0], other[0])
			} else if names != nil {
				names[col] = ""
			}
		}
	}
	switch {
	case !r.Told(c):
		return r.once(c.In(names))
	case len(own) > 1:
		r.Fail(-1, "%s gives %d columns to %s, which takes one here", r.opt.option(), len(own), c[0])
	case len(own) == 1:
		return own[0]
	}
	return -1
}

// Others returns the columns that are not taken and hold no row names.
func (r *Reader) Others(taken ...int) []int {
	var cols []int
	for col := range r.width {
		rowNames := r.Names != nil && r.Names[col] == "" && (col == 0 || col < slices.Max(taken))
		if !rowNames && !slices.Contains(taken, col) {
			cols = append(cols, col)
		}
	}
	return cols
}

// Assign returns a place for each of the columns, or -1. Those that Place does
// not find take the remaining columns in order: the first ones if there is no
// header, and otherwise all of them, provided that there are just enough.
// Columns in taken have other roles.
func (r *Reader) Assign(columns []Column, taken ...int) []int {
	at, open := make([]int, len(columns)), 0
	for i, c := range columns {
		at[i] = r.Place(c)
		if at[i] < 0 && !r.Told(c) {
			open++
		}
	}
	free := r.Others(slices.Concat(at, taken)...)
	if r.Names != nil && len(free) != open {
		return at
	}
	for i, c := range columns {
		if at[i] < 0 && !r.Told(c) && len(free) > 0 {
			at[i], free = free[0], free[1:]
		}
	}
	return at
}

// Require is Assign for columns that a table cannot do without. It fails if one
// has no place.
func (r *Reader) Require(columns []Column, taken ...int) []int {
	at := r.Assign(columns, taken...)
	if i := slices.Index(at, -1); i >= 0 {
		var roles []string
		for _, c := range columns {
			roles = append(roles, c[0])
		}
		advice := "Name the columns in a header"
		if r.opt.Flag != "" && r.width >= len(columns) {
			advice += ", or say which they are, as in " + r.Example(columns, at, taken...)
		}
		r.Refuse(fmt.Sprintf("expected %s, and cannot tell which column is %s", strings.Join(roles, ","), roles[i]), advice+".")
	}
	return at
}

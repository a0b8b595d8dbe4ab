package dataset

import (
	"maps"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// usualTerms is what the five words mean to a user who has not said otherwise.
var usualTerms = map[string]float64{"very low": 0.1, "low": 0.3, "medium": 0.5, "high": 0.7, "very high": 0.9}

// Terms holds the users' perception standards: the value that each user means
// by a word. A nil Terms knows the usual five words, very low to very high.
type Terms struct {
	own map[string]map[string]float64 // by user, then word
	// Summary says in one line what was read.
	Summary string
}

// foldTerm lets "Very_High" be "very high".
func foldTerm(word string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(composed(word)), func(c rune) bool { return strings.ContainsRune(" \u00a0_-", c) }), " ")
}

// Value returns what a user means by a word.
func (t *Terms) Value(user, word string) (float64, bool) {
	word = foldTerm(word)
	if x, ok := t.of(user)[word]; ok {
		return x, true
	}
	x, ok := usualTerms[word]
	return x, ok
}

func (t *Terms) of(user string) map[string]float64 {
	if t == nil {
		return nil
	}
	return t.own[composed(user)]
}

// placeColumns finds the header and the columns of a table whose last column holds
// a value or a word for one.
func placeColumns(r *delimited.Reader, terms *Terms, columns []delimited.Column) []int {
	last := len(columns) - 1
	r.Header(func(first []string) bool {
		col := append(r.Places(columns[last]), last)[0]
		if col >= len(first) || r.StartsWithID() {
			return false
		}
		_, known := terms.Value(first[0], first[col])
		// A word that is no term may be a slip in a row of data, and is then reported.
		return !known && delimited.IsText(first[col]) && (r.Told(columns[last]) || isNamed(first[col], columns[last]) || slices.Equal(columns[1], termColumn))
	}, columns...)
	time := r.Place(timeColumn)
	at := r.Require(columns, time)
	r.NoteUnused(append(at, time)...)
	return at
}

// read returns the number or the user's word in a cell, or false for a hole.
func (t *Terms) read(r *delimited.Reader, col int, user string) (float64, bool) {
	x, ok := r.Number(col)
	if ok {
		if x < 0 || x > 1 {
			r.Fail(col, "%g is not from 0 to 1", x)
		}
		return x, true
	}
	cell := r.Cell(col)
	x, ok = t.Value(user, cell)
	if !ok && !delimited.IsHole(cell) {
		words := maps.Clone(usualTerms)
		maps.Copy(words, t.of(user))
		r.Fail(col, "%.40q is neither a number nor a term of user %.40q (--terms); %s", cell, user, suggest.Hint(cell, slices.Sorted(maps.Keys(words))))
	}
	return x, ok
}

// ReadTerms reads the columns user, term and value.
func ReadTerms(path string, format Format) (*Terms, error) {
	columns := []delimited.Column{userColumn, termColumn, valueColumn}
	return delimited.Read(path, format.options("", columns...), func(r *delimited.Reader) (*Terms, error) {
		at := placeColumns(r, nil, columns)
		t := &Terms{own: map[string]map[string]float64{}}
		lines := pairLines{}
		for r.Next() {
			user, word := composed(r.ID(at[0])), foldTerm(r.ID(at[1]))
			x, ok := r.Number(at[2])
			if !ok || x < 0 || x > 1 {
				r.Fail(at[2], "%.40q is not a number from 0 to 1", r.Cell(at[2]))
			}
			if delimited.IsNumber(r.Cell(at[1])) {
				r.Fail(at[1], "a term must be a word, since numbers are used as given")
			}
			lines.add(r, user, "term", word)
			if t.own[user] == nil {
				t.own[user] = map[string]float64{}
			}
			t.own[user][word] = x
		}
		t.Summary = r.Describe("%s of %s", delimited.Count(len(lines), "term"), delimited.Count(len(t.own), "user"))
		return t, nil
	})
}

// pairLines holds the line on which a user named a term or an evaluator.
type pairLines map[[2]string]int

// add fails if the pair has stood before.
func (p pairLines) add(r *delimited.Reader, user, kind, name string) {
	if line, ok := p[[2]string{user, name}]; ok {
		r.Fail(-1, "user %.40q already has the %s %.40q on %s; keep one of the two", user, kind, name, r.Where(line))
	}
	checkLimit(r, len(p), maxIDs, "row")
	p[[2]string{user, name}] = r.Line
}

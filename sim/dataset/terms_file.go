package dataset

import (
	"maps"
	"math"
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

// TrustList holds the evaluators whom each user trusts.
type TrustList struct {
	ByUser map[string][]TrustEntry // in the file's order
	// Summary says in one line what was read.
	Summary string
}

// TrustEntry is a user's confidence in one evaluator.
type TrustEntry struct {
	Evaluator  int     // an index of the evaluators given to ReadTrust
	Confidence float64 // NaN if the cell is empty
}

// Means returns the mean of the stated confidences in each evaluator who has any.
func (t *TrustList) Means() map[int]float64 {
	sums, counts := map[int]float64{}, map[int]float64{}
	for _, user := range slices.Sorted(maps.Keys(t.ByUser)) {
		for _, entry := range t.ByUser[user] {
			if !math.IsNaN(entry.Confidence) {
				sums[entry.Evaluator] += entry.Confidence
				counts[entry.Evaluator]++
			}
		}
	}
	for evaluator, count := range counts {
		sums[evaluator] /= count
	}
	return sums
}

// ReadTrust reads the columns user, evaluator and confidence. An evaluator must
// be one of evaluators. A confidence is a number
// or a word of the trusting user's, as in ReadMemberships.
func ReadTrust(path string, terms *Terms, evaluators []string, format Format) (*TrustList, error) {
	columns := []delimited.Column{userColumn, evaluatorColumn, confidenceColumn}
	return delimited.Read(path, format.options("", columns...), func(r *delimited.Reader) (*TrustList, error) {
		at := placeColumns(r, terms, columns)
		t := &TrustList{ByUser: map[string][]TrustEntry{}}
		places, lines := placesOf(evaluators), pairLines{}
		for r.Next() {
			user, name := composed(r.ID(at[0])), composed(r.ID(at[1]))
			evaluator, known := places[name]
			if !known {
				r.Fail(at[1], "evaluator %.40q has no memberships and is no algorithm; %s", name, suggest.Hint(name, evaluators))
			}
			x, stated := terms.read(r, at[2], user)
			if !stated {
				x = math.NaN()
			}
			lines.add(r, user, "evaluator", name)
			t.ByUser[user] = append(t.ByUser[user], TrustEntry{evaluator, x})
		}
		t.Summary = r.Describe("%s by %s", delimited.Count(len(lines), "confidence"), delimited.Count(len(t.ByUser), "user"))
		return t, nil
	})
}

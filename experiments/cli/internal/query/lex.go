package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuoted
	tokenComparison
	tokenOpen
	tokenClose
	tokenLike
	tokenComma
	tokenAnd
	tokenOr
	tokenNot
)

type token struct {
	kind tokenKind
	text string // without its quotes
	at   int    // characters before it
}

func (t token) isName() bool { return t.kind == tokenWord || t.kind == tokenQuoted }

func (t token) String() string {
	if t.kind == tokenEnd {
		return "the end of the query"
	}
	return fmt.Sprintf("%q", t.text)
}

var keywords = map[string]tokenKind{"and": tokenAnd, "or": tokenOr, "not": tokenNot}

// comparisons tells, for each operator, whether it holds when the attribute is
// below, equal to and above the value.
var comparisons = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false},
	">": {false, false, true}, ">=": {false, true, true},
	"=": {false, true, false}, "==": {false, true, false},
	"!=": {true, false, true}, "<>": {true, false, true},
}

// source is the text of a query.
type source []rune

// tokens splits the query. The last token is tokenEnd.
func (s source) tokens() ([]token, error) {
	isOperator := func(r rune) bool { return strings.ContainsRune("<>=!", r) }
	inLike := false // a comma separates only there, and is otherwise a part of a word
	isWord := func(r rune) bool {
		return !unicode.IsSpace(r) && !isOperator(r) && !strings.ContainsRune(`()"`, r) && (r != ',' || !inLike)
	}
	var tokens []token
	for at := 0; at < len(s); {
		t, end := token{at: at}, at+1
		switch r := s[at]; {
		case unicode.IsSpace(r):
			at++
			continue
		case r == '(':
			t.kind, t.text = tokenOpen, "("
			if last := len(tokens) - 1; last >= 0 && tokens[last].kind == tokenWord && strings.EqualFold(tokens[last].text, "like") {
				tokens[last].kind, inLike = tokenLike, true
			}
		case r == ',' && inLike:
			t.kind, t.text = tokenComma, ","
		case r == ')':
			t.kind, t.text, inLike = tokenClose, ")", false
		case r == '"' || r == '\'':
			t.kind = tokenQuoted
			t.text, end = s.quoted(at)
			if end < 0 {
				return nil, s.errorf(t, "this quote is never closed")
			}
		case isOperator(r):
			t.kind = tokenComparison
			t.text, end = s.run(at, isOperator)
			if _, ok := comparisons[t.text]; !ok {
				return nil, s.errorf(t, "%v is no operator. Allowed: and, or, not, <, <=, >, >=, =, !=", t)
			}
		default:
			t.text, end = s.run(at, isWord)
			t.kind = cmp.Or(keywords[strings.ToLower(t.text)], tokenWord)
		}
		tokens, at = append(tokens, t), end
	}
	return append(tokens, token{at: len(s)}), nil
}

// run returns the characters from at for as long as they belong.
func (s source) run(at int, belongs func(rune) bool) (text string, end int) {
	end = at
	for end < len(s) && belongs(s[end]) {
		end++
	}
	return string(s[at:end]), end
}

// quoted returns the text inside the quotes that open at at, where a doubled
// quote stands for itself. If they are not closed, end is -1.
func (s source) quoted(at int) (text string, end int) {
	var inside []rune
	for end = at + 1; end < len(s); end++ {
		if s[end] == s[at] {
			end++
			if end == len(s) || s[end] != s[at] {
				return string(inside), end
			}
		}
		inside = append(inside, s[end])
	}
	return "", -1
}

// errorf returns an error that gives the token's column, and shows the query
// around it above a caret.
func (s source) errorf(t token, format string, args ...any) error {
	const context = 50 // characters shown on either side
	from, to := max(0, t.at-context), min(len(s), t.at+context)
	shown := slices.Clone(s[from:to])
	for i, r := range shown {
		if !unicode.IsPrint(r) {
			shown[i] = ' '
		}
	}
	before, after := string(shown[:t.at-from]), string(shown[t.at-from:])
	if from > 0 {
		before = "..." + before
	}
	if to < len(s) {
		after += "..."
	}
	return fmt.Errorf("query, column %d: %w\n  %s%s\n  %s^", t.at+1, fmt.Errorf(format, args...),
		before, after, strings.Repeat(" ", runewidth.StringWidth(before)))
}

// Package query answers soft queries (Shahabi & Chen 2001, section 3.1) on
// users' own files. The language is
//
//	query  = term {"or" term}
//	term   = factor {"and" factor}
//	factor = "not" factor | "(" query ")" | class | attribute operator value
//	       | "like" "(" image ["," aspect] ")"
//
// Keywords take any letter case. A name or value is a word, or any text in
// single or double quotes.
package query

import (
	"fmt"
	"unicode/utf8"
)

// The limits on a query.
const (
	maxLength  = 20_000 // characters
	maxNesting = 100    // parentheses and nots
)

// Query is a parsed query.
type Query struct {
	source source
	root   *node
}

// node is a keyword with its operands, a class, an attribute with the operator
// and value of its test, or a like, whose value is the example.
type node struct {
	token
	operands                []*node
	operator, value, aspect token
}

// Parse reads a query. An error points at the column at fault.
func Parse(text string) (*Query, error) {
	if n := utf8.RuneCountInString(text); n > maxLength {
		return nil, fmt.Errorf("the query has %d characters; the limit is %d", n, maxLength)
	}
	p := parser{source: source(text)}
	var err error
	if p.rest, err = p.source.tokens(); err != nil {
		return nil, err
	}
	root, err := p.list(tokenOr, 0)
	if err != nil {
		return nil, err
	}
	if t := p.take(); t.kind != tokenEnd {
		return nil, p.unexpected(t)
	}
	return &Query{source: p.source, root: root}, nil
}

type parser struct {
	source source
	rest   []token // never empty: the end stays
}

func (p *parser) take() token {
	t := p.rest[0]
	if t.kind != tokenEnd {
		p.rest = p.rest[1:]
	}
	return t
}

// list reads operands joined by the keyword, which is tokenOr or tokenAnd.
func (p *parser) list(keyword tokenKind, depth int) (*node, error) {
	operand := p.factor
	if keyword == tokenOr {
		operand = func(depth int) (*node, error) { return p.list(tokenAnd, depth) }
	}
	n := &node{token: token{kind: keyword}}
	for {
		next, err := operand(depth)
		if err != nil {
			return nil, err
		}
		n.operands = append(n.operands, next)
		if p.rest[0].kind != keyword {
			break
		}
		p.take()
	}
	if len(n.operands) == 1 {
		return n.operands[0], nil
	}
	return n, nil
}

func (p *parser) factor(depth int) (*node, error) {
	t := p.take()
	switch {
	case t.isName():
		n := &node{token: t}
		if p.rest[0].kind == tokenComparison {
			n.operator, n.value = p.take(), p.take()
			if !n.value.isName() {
				return nil, p.source.errorf(n.value, "expected a number or a text after %v, found %v", n.operator, n.value)
			}
		}
		return n, nil
	case t.kind == tokenLike:
		return p.like(t)
	case t.kind != tokenNot && t.kind != tokenOpen:
		return nil, p.source.errorf(t, `expected a class, a comparison, "not" or "(", found %v`, t)
	case depth == maxNesting:
		return nil, p.source.errorf(t, "the query is nested more than %d deep", maxNesting)
	case t.kind == tokenNot:
		operand, err := p.factor(depth + 1)
		return &node{token: t, operands: []*node{operand}}, err
	}
	n, err := p.list(tokenOr, depth+1)
	if err != nil {
		return nil, err
	}
	switch next := p.take(); next.kind {
	case tokenClose:
		return n, nil
	case tokenEnd:
		return nil, p.source.errorf(t, "this parenthesis is never closed")
	default:
		return nil, p.unexpected(next)
	}
}

// like reads what follows the word like.
func (p *parser) like(t token) (*node, error) {
	p.take() // the parenthesis that made it a keyword
	n := &node{token: t, value: p.take()}
	if !n.value.isName() {
		return nil, p.source.errorf(n.value, "expected the id of an image or the path of a photo, found %v", n.value)
	}
	if p.rest[0].kind == tokenComma {
		p.take()
		n.aspect = p.take()
		if !n.aspect.isName() {
			return nil, p.source.errorf(n.aspect, "expected colour or texture, found %v", n.aspect)
		}
	}
	if next := p.take(); next.kind != tokenClose {
		return nil, p.source.errorf(next, `expected ")", found %v; an image with spaces or commas goes in quotes`, next)
	}
	return n, nil
}

// unexpected explains a token that follows a complete operand.
func (p *parser) unexpected(t token) error {
	switch t.kind {
	case tokenClose:
		return p.source.errorf(t, "this parenthesis closes nothing")
	case tokenComparison:
		return p.source.errorf(t, "a comparison has one attribute and one value, as in: cost > 100 and cost < 5000")
	case tokenWord:
		return p.source.errorf(t, `expected "and" or "or", found %v; a name with spaces goes in quotes`, t)
	}
	return p.source.errorf(t, `expected "and" or "or", found %v`, t)
}

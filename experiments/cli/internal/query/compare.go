package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// bit is the membership that a test gives.
var bit = map[bool]float32{true: 1}

// comparison compiles a feature test, which gives 0 or 1. As in SQL, an image
// that lacks the attribute passes neither the test nor its negation, so
// "not cost < 5" is "cost >= 5".
func (e *evaluation) comparison(n *node, negated bool) (clause, error) {
	names := e.attributeNames()
	at := slices.IndexFunc(names, func(header string) bool { return strings.EqualFold(header, n.text) })
	switch {
	case at < 0 && slices.Contains(e.Memberships.Classes, n.text):
		return nil, e.source.errorf(n.token, "%v is a class, not an attribute; it takes no comparison", n.token)
	case e.Attributes == nil:
		return nil, e.source.errorf(n.token, "to compare %v, give a file of image attributes with --features", n.token)
	case at < 0:
		return nil, e.source.errorf(n.token, "unknown attribute %v; %s", n.token, suggest.Hint(n.text, names))
	}
	column, holds := &e.Attributes.Columns[at], comparisons[n.operator.text]
	order, err := e.order(column, n.value, holds[0] != holds[2])
	if err != nil {
		return nil, e.source.errorf(n.value, "%w", err)
	}
	outcomes := [3]float32{bit[holds[0]], bit[holds[1]], bit[holds[2]]}
	return func() ([]float32, error) {
		values, lacking := slices.Repeat([]float32{bit[negated]}, len(e.images)), len(e.images)
		for row, place := range e.places {
			if column.Text[row] != "" {
				values[place] = outcomes[1+order(row)]
				lacking--
			}
		}
		if lacking > 0 {
			e.notef("attribute %v is missing for %s, for which no test of it holds", n.token, delimited.Count(lacking, "image"))
		}
		return values, nil
	}, nil
}

// order returns the function that compares a row of the column with the value,
// giving -1, 0 or 1. ranks says whether the operator tells below from above.
func (e *evaluation) order(column *dataset.Attribute, value token, ranks bool) (func(row int) int, error) {
	x, err := strconv.ParseFloat(value.text, 64)
	isNumber := err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
	// A quoted value is text, so that "007" can be told from "7".
	asText := value.kind == tokenQuoted && !ranks && isNumber
	switch {
	case column.Numbers != nil && !isNumber:
		return nil, fmt.Errorf("attribute %q holds numbers, and %v is not one", column.Name, value)
	case column.Numbers != nil && !asText:
		return func(row int) int { return cmp.Compare(column.Numbers[row], x) }, nil
	case ranks && isNumber && value.kind == tokenWord:
		// As text, 900 would lie above 5000.
		return nil, fmt.Errorf("cannot compare %q with a number: %w", column.Name, column.NotNumber)
	case !ranks && !slices.Contains(column.Text, value.text):
		e.notef("no image has %s = %v; the nearest value is %q", column.Name, value, suggest.Nearest(value.text, column.Text))
	}
	return func(row int) int { return strings.Compare(column.Text[row], value.text) }, nil
}

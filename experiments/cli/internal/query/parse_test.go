package query

import (
	"strings"
	"testing"
)

// tree writes a node with every grouping made explicit.
func tree(n *node) string {
	if n.isName() {
		return n.text + n.operator.text + n.value.text
	}
	parts := []string{map[tokenKind]string{tokenAnd: "and", tokenOr: "or", tokenNot: "not"}[n.kind]}
	for _, operand := range n.operands {
		parts = append(parts, tree(operand))
	}
	return "[" + strings.Join(parts, "|") + "]"
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"classic and not dark and cost < 5000": "[and|classic|[not|dark]|cost<5000]",
		"a or b AND Not c OR d":                "[or|a|[and|b|[not|c]]|d]",
		"not(a or b)and((c))":                  "[and|[not|[or|a|b]]|c]",
		"not x>=-1e3":                          "[not|x>=-1e3]",
		`"still life" or 'and' or "a ""b"""`:   `[or|still life|and|a "b"]`,
		"children's and Müller\n\tand α_1.x-y": "[and|children's|Müller|α_1.x-y]",
		`'sale price'<>"" or by=='O''Keeffe'`:  "[or|sale price<>|by==O'Keeffe]",
		"android or notable":                   "[or|android|notable]",
	} {
		if q, err := Parse(text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := tree(q.root); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	deep := func(n int) string { return strings.Repeat("(", n) + "a" + strings.Repeat(")", n) }
	if _, err := Parse(deep(maxNesting)); err != nil {
		t.Error(err)
	}
	for text, want := range map[string]string{
		"":                                "column 1: expected a class",
		"a and":                           "column 6: expected a class",
		"a and or b":                      `column 7: expected a class, a comparison, "not" or "(", found "or"`,
		"still life":                      `column 7: expected "and" or "or", found "life"; a name with spaces`,
		"a not b":                         `column 3: expected "and" or "or", found "not"`,
		"a && b":                          `column 3: expected "and" or "or"`,
		"a or (b and (c)":                 "column 6: this parenthesis is never closed",
		"(a b)":                           `column 4: expected "and" or "or"`,
		"a)":                              "column 2: this parenthesis closes nothing",
		`a or "b`:                         "column 6: this quote is never closed",
		"cost =< 5":                       `column 6: "=<" is no operator`,
		"cost < and a":                    "column 8: expected a number or a text",
		"1 < cost < 5":                    "column 10: a comparison has one attribute",
		"é\t古典":                           "column 3: ",
		"古典 )":                            "\n  古典 )\n       ^",
		deep(maxNesting + 1):              "column 101: the query is nested more than 100 deep",
		strings.Repeat("not ", 101) + "a": "column 401: the query is nested",
		strings.Repeat("a or ", 99) + ")": "\n  ..." + strings.Repeat("a or ", 10) + ")\n" + strings.Repeat(" ", 55) + "^",
		strings.Repeat("a", maxLength+1):  "the limit is 20000",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

package delimited

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/cbirlab/cbirlab/internal/suggest"
)

// Options holds what a user has said about a file. The zero value suits most.
type Options struct {
	// Encoding names the encoding of text that has no byte-order mark. The default
	// is UTF-8.
	Encoding string
	// Columns gives columns their roles, as "user=uid,rating=3". A column is a name
	// or a position from 1, and quotes make a name of anything. A role may have
	// several columns, as in "a+c..f", or "none".
	Columns string
	// Roles lists the roles that the table has.
	Roles []Column
	// Flag is the flag that sets Columns, such as "--columns", or "" if none does.
	Flag string
}

// option names the key and the flag that set Columns.
func (o Options) option() string {
	return fmt.Sprintf("data.%s (%s)", strings.ReplaceAll(strings.TrimLeft(o.Flag, "-"), "-", "_"), o.Flag)
}

// encoding returns nil for UTF-8, which needs no decoding.
func (o Options) encoding() (encoding.Encoding, error) {
	// Python also writes latin-1, utf_8 and utf-8-sig.
	name := strings.TrimSuffix(strings.ToLower(o.Encoding), "-sig")
	for _, spelling := range []string{name, strings.NewReplacer("-", "", "_", "").Replace(name)} {
		if spelling == "" || spelling == "utf8" || spelling == "utf-8" {
			return nil, nil
		}
		if e, err := htmlindex.Get(spelling); err == nil {
			return e, nil
		}
	}
	return nil, fmt.Errorf("data.encoding (--encoding) is %.40q, which is not known; some that are: utf-8, latin1, windows-1251, utf-16le, shift_jis, gbk", o.Encoding)
}

// none says that no column has a role.
const none = "none"

// columnRef is a column's name, or else its position from 1.
type columnRef struct {
	name     string
	position int
}

// toldColumns gives each role its spans of columns, first and last.
type toldColumns map[string][][2]columnRef

// names returns the names that the user gave.
func (t toldColumns) names() (names []string) {
	for _, spans := range t {
		for _, span := range spans {
			for _, ref := range span {
				if ref.name != "" {
					names = append(names, ref.name)
				}
			}
		}
	}
	return names
}

var quotedText = regexp.MustCompile(`"[^"]*"`)

// splitOutsideQuotes is strings.Split for separators that are not in quotes.
func splitOutsideQuotes(text, separator string) (parts []string) {
	masked := quotedText.ReplaceAllStringFunc(text, func(quoted string) string { return strings.Repeat("_", len(quoted)) })
	for part := range strings.SplitSeq(masked, separator) {
		parts = append(parts, strings.TrimSpace(text[:len(part)]))
		text = text[min(len(part)+len(separator), len(text)):]
	}
	return parts
}

func (o Options) parseColumns() (toldColumns, error) {
	told := toldColumns{}
	if strings.TrimSpace(o.Columns) == "" {
		return told, nil
	}
	var roles []string
	for _, c := range o.Roles {
		roles = append(roles, c[0])
	}
	for _, pair := range splitOutsideQuotes(o.Columns, ",") {
		role, value, _ := strings.Cut(pair, "=")
		role, value = strings.ToLower(strings.TrimSpace(role)), strings.TrimSpace(value)
		spans, ok := parseSpans(value)
		_, twice := told[role]
		switch {
		case !ok:
			return nil, fmt.Errorf("%s holds %.40q; expected a role, = and a column's name or its position from 1, as in %s=2", o.option(), pair, roles[0])
		case !slices.Contains(roles, role):
			return nil, fmt.Errorf("%s names the role %.40q; %s", o.option(), role, suggest.Hint(role, roles))
		case twice:
			return nil, fmt.Errorf("%s names %s twice", o.option(), role)
		}
		told[role] = spans
	}
	return told, nil
}

func parseSpans(value string) (spans [][2]columnRef, ok bool) {
	if value == none {
		return nil, true
	}
	for _, span := range splitOutsideQuotes(value, "+") {
		var ends []columnRef
		for _, text := range splitOutsideQuotes(span, "..") {
			ref := columnRef{name: strings.Trim(text, `"`)}
			if n, err := strconv.Atoi(text); err == nil {
				ref = columnRef{position: n}
			}
			if ref.name == "" && ref.position < 1 || len(ends) == 2 {
				return nil, false
			}
			ends = append(ends, ref)
		}
		spans = append(spans, [2]columnRef{ends[0], ends[len(ends)-1]})
	}
	return spans, true
}

package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Value is the value of a key: a number, a text, or a list of those.
type Value struct {
	form   form
	number float64
	text   string
	list   []Value
}

type form uint8

const (
	formNumber form = iota
	formText
	formList
)

// NumberValue returns x as a Value.
func NumberValue(x float64) Value { return Value{number: x + 0} } // adding 0 turns -0 into 0

// TextValue returns s as a Value.
func TextValue(s string) Value { return Value{form: formText, text: s} }

// Number returns the value if it is a number.
func (v Value) Number() (x float64, ok bool) { return v.number, v.form == formNumber }

// String returns the value as tables and figures show it. Equal values give
// equal strings.
func (v Value) String() string {
	if v.form == formText {
		return v.text
	}
	return v.TOML()
}

// TOML returns the value as a config spells it.
func (v Value) TOML() string {
	switch v.form {
	case formText:
		return Quote(v.text)
	case formList:
		items := make([]string, len(v.list))
		for i, item := range v.list {
			items[i] = item.TOML()
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	if v.number == math.Trunc(v.number) && math.Abs(v.number) < 1e15 {
		return strconv.FormatInt(int64(v.number), 10)
	}
	return strconv.FormatFloat(v.number, 'g', -1, 64)
}

// Quote returns s as a TOML string.
func Quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

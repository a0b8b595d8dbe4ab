package study

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Value is the value of a key: a number, a text, true or false, or a list of those.
type Value struct {
	Form   Form
	Number float64
	Text   string
	List   []Value
	// Float marks a parameter of outside code that was written as 1.0, not as 1.
	Float bool
}

// Form says what a Value holds.
type Form uint8

// The forms of values.
const (
	FormNumber Form = iota
	FormText
	FormList
	FormBool // Number is 1 for true
)

// NumberValue returns x as a Value.
func NumberValue(x float64) Value { return Value{Number: x + 0} } // adding 0 turns -0 into 0

// TextValue returns s as a Value.
func TextValue(s string) Value { return Value{Form: FormText, Text: s} }

// BoolValue returns b as a Value.
func BoolValue(b bool) Value {
	if b {
		return Value{Form: FormBool, Number: 1}
	}
	return Value{Form: FormBool}
}

// String returns the value as tables and figures show it. Equal values give
// equal strings.
func (v Value) String() string {
	if v.Form == FormText {
		return v.Text
	}
	v.Float = false
	return v.TOML()
}

// TOML returns the value as a config spells it.
func (v Value) TOML() string {
	switch v.Form {
	case FormText:
		return Quote(v.Text)
	case FormBool:
		return strconv.FormatBool(v.Number != 0)
	case FormList:
		items := make([]string, len(v.List))
		for i, item := range v.List {
			items[i] = item.TOML()
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	if v.Number == math.Trunc(v.Number) && math.Abs(v.Number) < 1e15 {
		if v.Float {
			return strconv.FormatFloat(v.Number, 'f', 1, 64)
		}
		return strconv.FormatInt(int64(v.Number), 10)
	}
	return strconv.FormatFloat(v.Number, 'g', -1, 64)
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

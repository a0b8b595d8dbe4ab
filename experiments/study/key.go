// Package study holds what a study is made of.
package study

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Auto is what a field holds while its key is "auto". The study replaces it.
const Auto = -1

// Key declares one data or model key and binds it to a field, as package flag
// does. The field's value at that moment is the default. The declaration feeds
// validation, the list and show commands, and the manual.
type Key struct {
	Name    string // with its table, as in "data.missing"
	Help    string // one line
	Label   string // for the axis of a figure, with the unit; may be empty
	Default Value

	Kind                  Kind
	min, max              float64
	openMin, openMax      bool
	Choices               []string
	auto, late            bool
	IdleWith, IdleWithout []string
	set                   func(Value)
}

// Kind says what values a Key takes.
type Kind uint8

const (
	KindInt Kind = iota
	KindFloat
	KindChoice
	KindPath
	KindInterval
	KindTexts
)

// Int declares a whole number from lowest to highest.
func Int(field *int, name string, lowest, highest int, help string) Key {
	return numeric(field, KindInt, name, lowest, highest, help)
}

// Float declares a number from lowest to highest.
func Float(field *float64, name string, lowest, highest float64, help string) Key {
	return numeric(field, KindFloat, name, lowest, highest, help)
}

func numeric[T int | float64](field *T, kind Kind, name string, lowest, highest T, help string) Key {
	return Key{Name: name, Help: help, Default: NumberValue(float64(*field)), Kind: kind,
		min: float64(lowest), max: float64(highest), set: func(v Value) {
			if *field = T(v.Number); v.Form == FormText {
				*field = Auto
			}
		}}
}

// Choice declares one of a few words.
func Choice[T ~string](field *T, name, help string, choices ...T) Key {
	k := Key{Name: name, Help: help, Default: TextValue(string(*field)), Kind: KindChoice,
		set: func(v Value) { *field = T(v.Text) }}
	for _, choice := range choices {
		k.Choices = append(k.Choices, string(choice))
	}
	return k
}

// Path declares a file or folder; "" is none. The field receives an absolute
// path, and stored trials depend on what the path holds, not on its name.
func Path(field *string, name, help string) Key {
	return Key{Name: name, Help: help, Default: TextValue(""), Kind: KindPath, set: func(v Value) { *field = v.Text }}
}

// Interval declares a pair [low, high] with low < high. It is "auto" by
// default, which leaves the field at {0, 0}.
func Interval(field *[2]float64, name, help string) Key {
	return Key{Name: name, Help: help, Default: TextValue("auto"), Kind: KindInterval, auto: true, set: func(v Value) {
		*field = [2]float64{}
		for i, end := range v.List {
			field[i] = end.Number
		}
	}}
}

// Texts declares a list of words or numbers, empty by default.
func Texts(field *[]string, name, help string) Key {
	return Key{Name: name, Help: help, Default: Value{Form: FormList}, Kind: KindTexts, set: func(v Value) {
		*field = nil
		for _, item := range v.List {
			*field = append(*field, item.String())
		}
	}}
}

// OrAuto makes "auto" the default of a number. The field then holds Auto.
func (k Key) OrAuto() Key { k.auto, k.Default = true, TextValue("auto"); return k }

// Labelled gives the text, with the unit, for an axis along this key.
func (k Key) Labelled(label string) Key { k.Label = label; return k }

// AboveLowest excludes the lower bound.
func (k Key) AboveLowest() Key { k.openMin = true; return k }

// BelowHighest excludes the upper bound.
func (k Key) BelowHighest() Key { k.openMax = true; return k }

// Late marks a data key that leaves the first, costly stages of the data alone.
// Trials that differ only in late data keys and in model keys run together and
// share those stages.
func (k Key) Late() Key { k.late = true; return k }

// Unless says that the key has no effect once any of these path keys is set.
// Sweeping it is then an error.
func (k Key) Unless(paths ...string) Key { k.IdleWith = paths; return k }

// With says that the key has an effect only if one of these path keys is set.
func (k Key) With(paths ...string) Key { k.IdleWithout = paths; return k }

// Set stores a valid value in the key's field.
func (k *Key) Set(v Value) { k.set(v) }

// IsPath reports whether the key names a file or folder.
func (k *Key) IsPath() bool { return k.Kind == KindPath }

// IsModel reports whether the key belongs to the methods, not to the data.
func (k *Key) IsModel() bool { return strings.HasPrefix(k.Name, "model.") }

// IsLate reports whether trials that differ in this key share their first stages.
func (k *Key) IsLate() bool { return k.late || k.IsModel() }

// Allowed describes the valid values.
func (k *Key) Allowed() string {
	low, high := NumberValue(k.min), NumberValue(k.max)
	var text string
	switch k.Kind {
	case KindInt:
		text = fmt.Sprintf("a whole number from %s to %s", low, high)
	case KindFloat:
		from, to := "from", "to"
		if k.openMin {
			from = "above"
		}
		if k.openMax {
			to = "to below"
		}
		text = fmt.Sprintf("a number %s %s %s %s", from, low, to, high)
	case KindChoice:
		text = strings.Join(k.Choices, " | ")
	case KindPath:
		text = "a path"
	case KindInterval:
		text = "[low, high]"
	case KindTexts:
		text = "a list of numbers or words"
	}
	if k.auto {
		text += `, or "auto"`
	}
	return text
}

// Accept returns v in its standard form, if it is valid for the key.
func (k *Key) Accept(v Value) (Value, bool) {
	word := strings.ToLower(strings.TrimSpace(v.Text))
	if k.auto && v.Form == FormText && word == "auto" {
		return TextValue(word), true
	}
	switch x := v.Number; k.Kind {
	case KindInt:
		return v, v.Form == FormNumber && x == math.Trunc(x) && x >= k.min && x <= k.max
	case KindFloat:
		return v, v.Form == FormNumber && (x > k.min || x == k.min && !k.openMin) && (x < k.max || x == k.max && !k.openMax)
	case KindChoice:
		return TextValue(word), v.Form == FormText && slices.Contains(k.Choices, word)
	case KindPath:
		return v, v.Form == FormText
	case KindInterval:
		return v, len(v.List) == 2 && v.List[0].Form == FormNumber && v.List[1].Form == FormNumber &&
			v.List[0].Number < v.List[1].Number
	default:
		if v.Form != FormList {
			v = Value{Form: FormList, List: []Value{v}}
		}
		return v, !slices.ContainsFunc(v.List, func(item Value) bool { return item.Form == FormList })
	}
}

package study

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Auto is what a field holds while its key is "auto". The study replaces it.
const Auto = -1

// Key declares one setting of a config and binds it to a field, as package flag
// does. The field's value at that moment is the default. The declaration feeds
// validation, the list and show commands, and the manual.
type Key struct {
	Name    string // with its table, as in "data.missing"
	Help    string // one line
	Label   string // for the axis of a figure, with the unit; may be empty
	Default Value

	Kind                           Kind
	min, max                       float64
	openMin, openMax               bool
	Choices                        []string
	auto, late, simulated, outside bool
	Conditions                     []Condition // all must hold for the key to have an effect
	ScoredUnless                   []string    // nil unless the key was marked by Scored
	ScoredBy                       []string    // nil unless the key was marked by By
	set                            func(Value)
}

// Kind says what values a Key takes.
type Kind uint8

// The kinds of keys.
const (
	KindInt Kind = iota
	KindFloat
	KindChoice
	KindBool
	KindPath
	KindText
	KindInterval
	KindTexts
	KindPairs
	KindAny // a parameter of an outside program, which alone knows what it takes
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

// Bool declares a key that is true or false.
func Bool(field *bool, name, help string) Key {
	return Key{Name: name, Help: help, Default: BoolValue(*field), Kind: KindBool, set: func(v Value) { *field = v.Number != 0 }}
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

// Text declares a text, empty by default.
func Text(field *string, name, help string) Key {
	return Key{Name: name, Help: help, Default: TextValue(""), Kind: KindText, set: func(v Value) { *field = v.Text }}
}

// Pairs declares a small table such as { user = "uid", rating = 3 }, empty by
// default. The field receives it as "rating=3,user=uid", with quotes around a text
// that holds a comma or looks like a number.
func Pairs(field *string, name, help string) Key {
	return Key{Name: name, Help: help, Default: TextValue(""), Kind: KindPairs, set: func(v Value) { *field = v.Text }}
}

// OrAuto makes "auto" the default of a number. The field then holds Auto.
func (k Key) OrAuto() Key { k.auto, k.Default = true, TextValue("auto"); return k }

// OrAutoAs is OrAuto for a number that may itself be −1. The field holds x.
func (k Key) OrAutoAs(x float64) Key {
	set := k.set
	k.set = func(v Value) {
		if v.Form == FormText {
			v = NumberValue(x)
		}
		set(v)
	}
	return k.OrAuto()
}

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

// Condition is something that must hold for a key to have an effect: one of Keys
// has one of Values or, if Negated, has none of them.
type Condition struct {
	Keys, Values []string
	Negated      bool
	// OnlyWith, unless it is empty, names a path key without which the condition is waived.
	OnlyWith string
	// UnlessTuned waives the condition in a config that tunes a method.
	UnlessTuned bool
}

// Needing adds a condition. When, Unless and With add the usual ones.
func (k Key) Needing(c Condition) Key { k.Conditions = append(slices.Clip(k.Conditions), c); return k }

// When says that the key has an effect only while another has one of the values.
// A config that sweeps or changes a key which has no effect is refused.
func (k Key) When(other string, values ...string) Key {
	return k.Needing(Condition{Keys: []string{other}, Values: values})
}

// Unless says that the key has no effect once any of these path keys is set.
func (k Key) Unless(paths ...string) Key {
	for _, path := range paths {
		k = k.When(path, "")
	}
	return k
}

// With says that the key has an effect only if one of these path keys is set or,
// where [GeneratorKey] is among them, if a generator makes the data.
func (k Key) With(paths ...string) Key {
	return k.Needing(Condition{Keys: paths, Values: []string{"", OwnData}, Negated: true})
}

// OrTuned waives the condition that was added last, in a config that tunes a method.
func (k Key) OrTuned() Key {
	k.Conditions = slices.Clone(k.Conditions)
	k.Conditions[len(k.Conditions)-1].UnlessTuned = true
	return k
}

// ForMetrics says that the key has an effect only if one of these metrics, or an
// outside one, is scored.
func (k Key) ForMetrics(names ...string) Key { return k.When(MetricsKey, names...) }

// Scored marks a model key that the metrics read, whatever the method, unless
// one of these path keys is set.
func (k Key) Scored(unless ...string) Key {
	k.ScoredUnless = append([]string{}, unless...)
	return k
}

// By follows Scored, and names the only metrics that read the key.
func (k Key) By(metrics ...string) Key { k.ScoredBy = metrics; return k }

// ForOutside marks a model key that the study itself applies to the answer of an
// outside method. In that method's table its short name then means the model
// key, where any other name is a parameter.
func (k Key) ForOutside() Key { k.outside = true; return k }

// IsForOutside reports whether the key was marked by ForOutside.
func (k *Key) IsForOutside() bool { return k.outside }

// OfSimulation marks a key that also works on real data, but whose value in a
// config for simulated data only describes the simulation. When the command line
// moves that config to real data, the key returns to its default.
func (k Key) OfSimulation() Key { k.simulated = true; return k }

// IsOfSimulation reports whether the key was marked by OfSimulation.
func (k *Key) IsOfSimulation() bool { return k.simulated }

// Set stores a valid value in the key's field.
func (k *Key) Set(v Value) { k.set(v) }

// IsPath reports whether the key names a file or folder.
func (k *Key) IsPath() bool { return k.Kind == KindPath }

// IsModel reports whether the key belongs to the methods, not to the data.
func (k *Key) IsModel() bool { return strings.HasPrefix(k.Name, "model.") }

// IsLate reports whether trials that differ in this key share their first stages.
func (k *Key) IsLate() bool { return k.late || !strings.HasPrefix(k.Name, "data") }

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
	case KindBool:
		text = "true | false"
	case KindAny:
		text = "a number, a text, true, false or a list"
	case KindText:
		text = "a text"
	case KindPairs:
		text = "a table of names"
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
	case KindBool:
		return v, v.Form == FormBool
	case KindAny:
		return v, true
	case KindPath, KindText, KindPairs:
		return v, v.Form == FormText
	case KindInterval:
		return v, len(v.List) == 2 && v.List[0].Form == FormNumber && v.List[1].Form == FormNumber &&
			v.List[0].Number < v.List[1].Number
	default:
		if v.Form != FormList {
			v = Value{Form: FormList, List: []Value{v}}
		}
		return v, !slices.ContainsFunc(v.List, func(item Value) bool { return item.Form >= FormList })
	}
}

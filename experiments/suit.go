package experiments

import (
	"slices"
	"strings"
)

// suitDefaults replaces the defaults that do not suit a user's data, as the study
// advises. The new config states them, so the stored one shows what ran.
func (p *Plan) suitDefaults() (err error) {
	c := p.Config
	var sets, unsuited []string
	for point := 0; point < c.Points() && len(c.Inputs()) > 0; point++ {
		at, err := p.prepare(point)
		if err != nil {
			break // check reports it, with the point's name
		}
		sets, unsuited = append(sets, at.Needs().Defaults...), append(unsuited, at.Needs().Unsuited...)
	}
	// Where data sets ask for different values of a key, the first by name serves them all.
	slices.Sort(sets)
	sets = slices.CompactFunc(sets, func(a, b string) bool { return keyOf(a) == keyOf(b) })
	sets = slices.DeleteFunc(sets, func(set string) bool {
		key := keyOf(set)
		method, isMethods := strings.CutPrefix(key, "method.")
		method, _, _ = strings.Cut(method, ".")
		return c.States(key) || isMethods && (c.Method(method) < 0 || c.States("method."+method))
	})
	kept := slices.DeleteFunc(c.MethodNames(), func(name string) bool {
		return !c.States("methods") && !c.States("method."+name) && slices.Contains(unsuited, name)
	})
	if len(kept) < len(c.Methods) {
		sets = append(sets, "methods="+strings.Join(kept, ","))
	}
	if len(sets) == 0 {
		return nil
	}
	if p.Config, err = c.With(sets...); err == nil {
		p.noteDefaults(sets)
	}
	return err
}

func keyOf(set string) string {
	key, _, _ := strings.Cut(set, "=")
	return key
}

// noteDefaults names the new defaults, but for labels, which change no number.
func (p *Plan) noteDefaults(sets []string) {
	sets = slices.DeleteFunc(sets, func(set string) bool { return strings.Contains(set, ".label=") })
	if len(sets) > 0 {
		p.notes = append(p.notes, "the defaults for this data are "+strings.Join(sets, " and "))
	}
}

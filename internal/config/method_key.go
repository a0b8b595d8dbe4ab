package config

import (
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// MethodKey is a key that can be set, swept or tuned for one method alone: a
// model key, one of the method's own keys, or a parameter of its program.
type MethodKey struct {
	study.Key     // named as the method's table spells it
	Model     int // the index in Study.Keys of a model key, else -1
	Own       int // the index among the base's keys of one of those
}

// methodKey finds the method's key of that name, and reports an error under the
// key given otherwise. An own key hides a model key of the same short name.
func (c *Config) methodKey(n *node, given string, m *Method, name string) (MethodKey, bool) {
	var all []MethodKey
	if m.Program == nil {
		for i, k := range c.Study.Methods[m.Base].Keys {
			all = append(all, MethodKey{Key: k, Model: -1, Own: i})
		}
	}
	for at, k := range c.Study.Keys {
		if !k.IsModel() {
			continue
		}
		short := strings.TrimPrefix(k.Name, "model.")
		hidden := slices.ContainsFunc(all, func(own MethodKey) bool { return own.Name == short })
		asked := strings.EqualFold(name, k.Name)
		if !hidden && (m.Program == nil || k.IsForOutside()) {
			k.Name = short
		}
		if asked {
			return MethodKey{Key: k, Model: at}, true
		}
		all = append(all, MethodKey{Key: k, Model: at})
	}
	for _, key := range all {
		if strings.EqualFold(key.Name, name) {
			return key, true
		}
	}
	if m.Program == nil {
		allowed := append(names(all, func(k MethodKey) string { return k.Name }), "base")
		n.fail(given, "unknown key; %s", suggest.Hint(name, append(allowed, methodTableKeys...)))
		return MethodKey{}, false
	}
	if slices.Contains(slices.Concat(programKeys, methodTableKeys), strings.ToLower(name)) {
		n.fail(given, "%s is not a parameter of the method", name)
		return MethodKey{}, false
	}
	return MethodKey{Key: study.Key{Name: name, Kind: study.KindAny}, Model: -1}, true
}

// with returns the method with one key set. It leaves m as it is.
func (m Method) with(key MethodKey, v study.Value) Method {
	switch {
	case key.Model >= 0:
		m.Overrides = slices.DeleteFunc(slices.Clone(m.Overrides), func(o Setting) bool { return o.Key == key.Model })
		m.Overrides = append(m.Overrides, Setting{Key: key.Model, Value: v})
	case m.Program != nil:
		m.Program = m.Program.with(key.Name, v)
	default:
		m.Own = slices.Clone(m.Own)
		m.Own[key.Own] = v
	}
	return m
}

// Runners returns the number of methods and candidates. A runner is an index
// into Methods or, from len(Methods) on, into Candidates.
func (c *Config) Runners() int { return len(c.Methods) + len(c.Candidates) }

// MethodOf returns the index of the method that a runner is, or is a candidate of.
func (c *Config) MethodOf(runner int) int {
	if runner < len(c.Methods) {
		return runner
	}
	return c.Candidates[runner-len(c.Methods)].Method
}

// MethodAt returns a runner's method with the keys that it has at the point.
func (c *Config) MethodAt(point, runner int) Method {
	method := c.MethodOf(runner)
	m := c.Methods[method]
	for i := range c.Sweep {
		if s := &c.Sweep[i]; s.Own != nil && s.Method == method {
			m = m.with(*s.Own, s.Values[c.Position(point, i)])
		}
	}
	if runner != method {
		for i, v := range c.Candidates[runner-len(c.Methods)].Values {
			m = m.with(m.Tuning.Keys[i], v)
		}
	}
	return m
}

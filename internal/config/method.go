package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// Method is one competitor: a method of the study's table, a variant of one, or
// an outside program.
type Method struct {
	Name, Label string
	Base        int           // index into Study.Methods; -1 for a program
	Reference   bool          // it sees the truth
	Overrides   []Setting     // the model keys that differ from the top level
	Own         []study.Value // one for each of the base's own keys
	Program     *Program
	Tuning      *Tuning // nil unless it is tuned
}

func (c *Config) decodeMethods(root *node) {
	var known []Method
	for i, b := range c.Study.Methods {
		known = append(known, Method{Name: b.Name, Label: b.Label, Base: i, Reference: b.Reference, Own: defaults(b.Keys)})
	}
	find := func(name string) int {
		return slices.IndexFunc(known, func(m Method) bool { return strings.EqualFold(m.Name, name) })
	}
	listed := slices.Clone(c.Study.DefaultMethods)
	tables := root.table("method")
	defined := tables.keys()
	root.doc.sortAsGiven("method.", defined)
	for _, name := range defined {
		m := c.decodeMethod(tables.table(name), name)
		if at := find(name); at >= 0 {
			m.Name = known[at].Name
			known[at] = m
		} else {
			known = append(known, m)
		}
		if !slices.Contains(listed, m.Name) {
			listed = append(listed, m.Name)
		}
	}

	root.texts("methods", &listed)
	if len(listed) == 1 && find(listed[0]) < 0 {
		listed = strings.Split(listed[0], ",")
	}
	for _, name := range listed {
		switch at := find(strings.TrimSpace(name)); {
		case root.failed():
			return
		case at < 0:
			root.fail("methods", "%q is not a method of the %s study; %s", name, c.Study.Name,
				suggest.Hint(name, names(known, func(m Method) string { return m.Name })))
		case c.Method(known[at].Name) >= 0:
			root.fail("methods", "%q is listed twice", name)
		default:
			c.Methods = append(c.Methods, known[at])
		}
	}
	c.listCandidates()
	if len(listed) == 0 {
		root.fail("methods", "the list is empty; name at least one method")
	}
	for _, name := range defined {
		if c.Method(name) < 0 {
			c.noteUnused(root.doc, "method."+name, "methods")
		}
	}

	var baseline string
	root.text("baseline", &baseline)
	c.Baseline = max(0, c.Method(baseline))
	takenAway := root.doc.overridden("methods") && !root.doc.overridden("baseline")
	if baseline != "" && c.Method(baseline) < 0 && !takenAway {
		root.fail("baseline", "%q is not among the methods; %s", baseline, suggest.Hint(baseline, c.MethodNames()))
	}
}

func defaults(keys []study.Key) []study.Value {
	values := make([]study.Value, len(keys))
	for i := range keys {
		values[i] = keys[i].Default
	}
	return values
}

// decodeMethod reads one [method.NAME] table.
func (c *Config) decodeMethod(n *node, name string) Method {
	m := Method{Name: name, Label: name, Base: -1}
	if strings.TrimSpace(name) != name || name == "" {
		n.fail("", "a method's name may not be empty, or begin or end with a space")
	}
	if tunes(n) {
		resolveTuned(n)
	}
	if n.isProgram() {
		c.decodeOutsideMethod(n, &m)
	} else {
		c.decodeVariant(n, &m)
	}
	n.text("label", &m.Label)
	if !n.failed() && tunes(n) {
		c.decodeTuning(n, &m)
	}
	return m
}

// methodTableKeys are the keys of any [method.NAME].
var methodTableKeys = []string{"label", "tune", "tune_sample"}

func (c *Config) decodeOutsideMethod(n *node, m *Method) {
	if n.has("base") {
		n.fail("base", "a method has a base or outside code, not both")
	}
	if !c.Study.OutsideMethods {
		n.fail("", "the %s study takes no outside methods", c.Study.Name)
	}
	taken := []string{"label"}
	if tunes(n) {
		taken = methodTableKeys
	}
	// A parameter may well be called k or order, so only a key that is meant for
	// outside methods goes by its short name. A command gets that as a parameter too.
	for at, k := range c.Study.Keys {
		short, _ := n.get(shortName(k.Name))
		given, _ := valueOf(short)
		v, valid := k.Accept(given)
		switch {
		case n.doc.format1:
		case k.IsModel() && n.has(k.Name):
			v, _ = n.read(k.Name, &k)
			*m, taken = m.with(MethodKey{Model: at}, v), append(taken, k.Name)
		case k.IsForOutside() && short != nil && valid:
			*m = m.with(MethodKey{Model: at}, v)
			if !n.has("command") {
				taken = append(taken, shortName(k.Name))
			}
		case k.IsForOutside() && short != nil:
			c.refusals = append(c.refusals, fmt.Errorf("%s: %s%s: %s is not allowed; expected %s", c.Source, n.path, shortName(k.Name), literal(short), k.Allowed()))
		}
	}
	m.Program = decodeProgram(n, taken...)
}

func (c *Config) decodeVariant(n *node, m *Method) {
	builtins := names(c.Study.Methods, func(b study.DeclaredMethod) string { return b.Name })
	name := strings.ToLower(m.Name)
	n.bind(study.Choice(&name, "base", "", builtins...))
	m.Base = slices.Index(builtins, name)
	if m.Base < 0 {
		n.fail("", "give either base, a built-in method (%s), or function or command, a method of your own", strings.Join(builtins, ", "))
		return
	}
	base := &c.Study.Methods[m.Base]
	m.Reference, m.Own = base.Reference, defaults(base.Keys)
	if strings.EqualFold(m.Name, name) {
		m.Label = base.Label
	}
	flat := n.dotted()
	for _, name := range flat.keys() {
		if name == "base" || slices.Contains(methodTableKeys, name) {
			continue
		}
		if key, ok := c.methodKey(flat, name, m, name); ok {
			v, _ := flat.read(name, &key.Key)
			*m = m.with(key, v)
		}
	}
	slices.SortFunc(m.Overrides, func(a, b Setting) int { return a.Key - b.Key })
}

// KeepMethods removes the methods for which keep is false, and with them the
// figures and claims that cannot do without them.
func (c *Config) KeepMethods(keep func(Method) bool) (*Config, error) {
	kept := study.Value{Form: study.FormList}
	for _, m := range c.Methods {
		if keep(m) {
			kept.List = append(kept.List, study.TextValue(m.Name))
		}
	}
	return c.With("methods=" + kept.TOML())
}

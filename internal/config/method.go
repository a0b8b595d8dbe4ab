package config

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

func (c *Config) decodeMethods(root *node) {
	var known []Method
	for i, b := range c.Study.Methods {
		known = append(known, Method{Name: b.Name, Label: b.Label, Base: i, Reference: b.Reference})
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

	if root.texts("methods", &listed); len(listed) == 1 && find(listed[0]) < 0 {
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
	if len(listed) == 0 {
		root.fail("methods", "the list is empty; name at least one method")
	}
	for _, name := range defined {
		if c.Method(name) < 0 && !root.doc.overridden("methods") {
			c.Notes = append(c.Notes, "[method."+name+"] does not run, as it is not in methods")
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

// decodeMethod reads one [method.NAME] table.
func (c *Config) decodeMethod(n *node, name string) Method {
	m := Method{Name: name, Label: name, Base: -1}
	if strings.TrimSpace(name) != name || name == "" {
		n.fail("", "a method's name may not be empty, or begin or end with a space")
	}
	if n.isProgram() {
		if n.has("base") {
			n.fail("base", "a method has a base or outside code, not both")
		}
		m.Program, m.parameters = decodeProgram(n, "label")
		m.Parameters, _ = json.Marshal(m.parameters) // decodeProgram has tried it
		m.Texts = textsIn(m.parameters)
		n.text("label", &m.Label)
		return m
	}

	builtins := names(c.Study.Methods, func(b Builtin) string { return b.Name })
	base := strings.ToLower(name)
	n.bind(study.Choice(&base, "base", "", builtins...))
	if m.Base = slices.Index(builtins, base); m.Base < 0 {
		n.fail("", "give either base, a built-in method (%s), or command, an outside program", strings.Join(builtins, ", "))
		return m
	}
	m.Reference = c.Study.Methods[m.Base].Reference
	if strings.EqualFold(name, base) {
		m.Label = c.Study.Methods[m.Base].Label
	}
	n.text("label", &m.Label)

	allowed, flat := []string{"base", "label"}, n.dotted()
	for at := range c.Study.Keys {
		k := &c.Study.Keys[at]
		short, isModel := strings.CutPrefix(k.Name, "model.")
		if !isModel {
			continue
		}
		key := short
		if flat.has(k.Name) {
			key = k.Name
		}
		allowed = append(allowed, key)
		if v, ok := flat.read(key, k); ok {
			m.Overrides = append(m.Overrides, Setting{Key: at, Value: v})
		}
	}
	flat.only(allowed...)
	return m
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
	less, err := Parse(c.Source, ".", c.Encode("."), []string{"methods=" + kept.TOML()}, []*Study{c.Study})
	if err != nil {
		return nil, err
	}
	less.Name, less.Sets, less.Notes = c.Name, c.Sets, slices.Concat(c.Notes, less.Notes)
	return less, nil
}

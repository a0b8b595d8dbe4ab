package config

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// defaultTimeout is how many seconds an outside program may take over one answer.
const defaultTimeout = 120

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
	if n.has("command") {
		m.Program = decodeProgram(n)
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

var programKeys = []string{"command", "label", "workdir", "files", "timeout"}

func decodeProgram(n *node) *Program {
	p := &Program{Dir: n.resolve("command", "."), extra: maps.Clone(n.values)}
	if n.texts("command", &p.Command); len(p.Command) == 0 || p.Command[0] == "" {
		n.fail("command", `expected the program and its arguments, as in ["python3", "mine.py"]`)
	}
	if n.has("base") {
		n.fail("base", "a method has a base or a command, not both")
	}
	var dir string
	if n.bind(study.Path(&dir, "workdir", "")); dir != "" {
		p.Dir = dir
	}
	n.texts("files", &p.Files)
	seconds := float64(defaultTimeout)
	n.bind(study.Float(&seconds, "timeout", 0.001, 1e6, ""))
	p.Timeout = time.Duration(math.Round(1000*seconds)) * time.Millisecond

	maps.DeleteFunc(p.extra, func(key string, _ any) bool { return slices.Contains(programKeys, strings.ToLower(key)) })
	p.Texts = textsIn(p.extra)
	var err error
	if p.Parameters, err = json.Marshal(p.extra); err != nil {
		n.fail("", "the parameters cannot be sent as JSON: %v", err)
	}
	return p
}

// textsIn returns the texts in a decoded value, however deep they lie.
func textsIn(raw any) (texts []string) {
	switch x := raw.(type) {
	case string:
		return []string{x}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(x)) {
			texts = append(texts, textsIn(x[key])...)
		}
	case []any, []map[string]any:
		for _, item := range items(x) {
			texts = append(texts, textsIn(item)...)
		}
	}
	return texts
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

package config

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// node is one table of a decoded document. Its methods read keys in any letter
// case and leave the destination alone if the key is absent. The first error of
// any node stays with the document, so callers check once, at the end.
type node struct {
	doc    *document
	path   string // such as "figure.2."; "" at the top
	values map[string]any
}

// fail records an error about the key, unless there is one already.
func (n *node) fail(key, format string, args ...any) {
	if n.doc.err != nil {
		return
	}
	name := strings.TrimSuffix(n.path+key, ".")
	if n.doc.overridden(name) {
		name = "--set " + name
	}
	n.doc.err = fmt.Errorf("%s: %.200s: %.2000s", n.doc.source, name, fmt.Sprintf(format, args...))
}

// failed reports whether the document has an error.
func (n *node) failed() bool { return n.doc.err != nil }

// keys returns the keys as written, sorted.
func (n *node) keys() []string { return slices.Sorted(maps.Keys(n.values)) }

// only refuses every key but the allowed ones.
func (n *node) only(allowed ...string) {
	for _, key := range n.keys() {
		if !slices.Contains(allowed, strings.ToLower(key)) {
			n.fail(key, "unknown key; %s", suggest.Hint(key, allowed))
			return
		}
	}
}

func (n *node) get(key string) (raw any, found bool) {
	var spellings []string
	for written := range n.values {
		if strings.EqualFold(written, key) {
			spellings = append(spellings, written)
		}
	}
	if spellings == nil {
		return nil, false
	}
	last := slices.Max(spellings)
	if len(spellings) > 1 {
		n.fail(last, "given twice, in different letter case; keep one")
	}
	return n.values[last], true
}

func (n *node) has(key string) bool {
	_, found := n.get(key)
	return found
}

// value reads a number, a text or a list.
func (n *node) value(key string) (study.Value, bool) {
	raw, found := n.get(key)
	if !found {
		return study.Value{}, false
	}
	v, ok := valueOf(raw)
	if !ok {
		n.fail(key, "%s is not a finite number, a text or a list of them", literal(raw))
	}
	return v, ok
}

func valueOf(raw any) (study.Value, bool) {
	switch x := raw.(type) {
	case int64:
		return study.NumberValue(float64(x)), true
	case float64:
		return study.NumberValue(x), !math.IsNaN(x) && !math.IsInf(x, 0)
	case bool:
		return study.BoolValue(x), true
	case string:
		return study.TextValue(x), true
	case []any:
		list := study.Value{Form: study.FormList}
		for _, item := range x {
			v, ok := valueOf(item)
			if !ok {
				return list, false
			}
			list.List = append(list.List, v)
		}
		return list, true
	}
	return study.Value{}, false
}

// rawOf is the inverse of valueOf.
func rawOf(v study.Value) any {
	switch v.Form {
	case study.FormText:
		return v.Text
	case study.FormBool:
		return v.Number != 0
	case study.FormList:
		items := make([]any, len(v.List))
		for i, item := range v.List {
			items[i] = rawOf(item)
		}
		return items
	}
	if !v.Float && v.Number == float64(int64(v.Number)) {
		return int64(v.Number)
	}
	return v.Number
}

// markFloats marks the numbers of v, the value of raw, that were written as floats.
func markFloats(v *study.Value, raw any) {
	_, v.Float = raw.(float64)
	for i := range v.List {
		markFloats(&v.List[i], items(raw)[i])
	}
}

// read reads the key that k declares, here named key, in its standard form.
func (n *node) read(key string, k *study.Key) (study.Value, bool) {
	raw, found := n.get(key)
	if !found {
		return study.Value{}, false
	}
	return n.check(key, k, raw)
}

// check returns raw in its standard form, if it is valid for k.
func (n *node) check(key string, k *study.Key, raw any) (study.Value, bool) {
	if table, ok := raw.(map[string]any); ok && k.Kind == study.KindPairs {
		raw = n.joinPairs(key, table)
	}
	given, ok := valueOf(raw)
	if typed, isTyped := n.doc.typed[strings.ToLower(n.path+key)]; isTyped && k.IsPath() && given.Form != study.FormList && n.path != "sweep." {
		given, ok = study.TextValue(typed), true
	}
	if k.Kind == study.KindAny {
		markFloats(&given, raw)
	}
	v, valid := k.Accept(given)
	switch {
	case ok && valid && k.IsPath():
		return study.TextValue(n.resolve(key, v.Text)), true
	case ok && valid:
		return v, true
	case given.Form == study.FormList && k.Kind < study.KindInterval && strings.Contains(k.Name, "."):
		n.fail(key, "takes one value, %s; a list of them belongs in [sweep], as %q", k.Allowed(), k.Name)
	case given.Form == study.FormText && k.Kind == study.KindChoice:
		n.fail(key, "%s is not allowed; %s", literal(raw), suggest.Hint(given.Text, k.Choices))
	default:
		n.fail(key, "%s is not allowed; expected %s", literal(raw), k.Allowed())
	}
	return study.Value{}, false
}

// bind reads a key declared on the spot, as in n.bind(Int(&c.Repeats, "repeats", 1, 100, "")).
func (n *node) bind(k study.Key) {
	if v, ok := n.read(k.Name, &k); ok {
		k.Set(v)
	}
}

// joinPairs spells a table of names as study.Pairs delivers it.
func (n *node) joinPairs(key string, table map[string]any) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		v, ok := valueOf(table[name])
		if !ok || v.Form >= study.FormList {
			n.fail(key+"."+name, "%s is not allowed; expected a name or a number", literal(table[name]))
		}
		text := v.String()
		if _, err := strconv.Atoi(text); v.Form == study.FormText && !strings.Contains(text, `"`) && (err == nil || strings.Contains(text, ",")) {
			text = `"` + text + `"`
		}
		parts = append(parts, name+"="+text)
	}
	return strings.Join(parts, ",")
}

// text reads a text. A number is taken as its digits, and whatever the command
// line gave as it was typed.
func (n *node) text(key string, to *string) {
	if typed, ok := n.doc.typed[strings.ToLower(n.path+key)]; ok {
		*to = typed
	} else if v, ok := n.value(key); ok {
		if v.Form >= study.FormList {
			n.fail(key, "%s is not allowed; expected a text", v)
		}
		*to = v.String()
	}
}

// texts reads a list of texts, or a single one.
func (n *node) texts(key string, to *[]string) { n.bind(study.Texts(to, key, "")) }

// table returns the table under key, which is empty if the key is absent.
func (n *node) table(key string) *node {
	raw, found := n.get(key)
	values, ok := raw.(map[string]any)
	if found && !ok {
		n.fail(key, "%s is not allowed; expected a table", literal(raw))
	}
	return &node{doc: n.doc, path: n.path + key + ".", values: values}
}

// tables returns the array of tables under key. A single table counts as one.
func (n *node) tables(key string) []*node {
	raw, _ := n.get(key)
	var all []*node
	for i, item := range items(raw) {
		values, ok := item.(map[string]any)
		if !ok {
			n.fail(key, "%s is not allowed; expected [[%s]] tables", literal(item), key)
		}
		all = append(all, &node{doc: n.doc, path: fmt.Sprintf("%s%s.%d.", n.path, key, i+1), values: values})
	}
	return all
}

// items returns the items of a decoded list, or the lone value as a list.
func items(raw any) []any {
	switch x := raw.(type) {
	case nil:
		return nil
	case []any:
		return x
	case []map[string]any:
		all := make([]any, len(x))
		for i := range x {
			all[i] = x[i]
		}
		return all
	}
	return []any{raw}
}

// dotted returns the table with its data, model and score subtables spelled out,
// so that "data.missing" and data.missing are the same key. Its keys are in
// lower case.
func (n *node) dotted() *node { return n.flattened(strings.ToLower, false) }

// keptCase is dotted for a table that may also hold method.NAME.KEY. It keeps the
// letter case, which matters to the parameters of a program.
func (n *node) keptCase() *node { return n.flattened(func(key string) string { return key }, true) }

func (n *node) flattened(spell func(string) string, methods bool) *node {
	flat := &node{doc: n.doc, path: n.path, values: map[string]any{}}
	seen := map[string]bool{}
	var add func(key string, raw any)
	add = func(key string, raw any) {
		lower := strings.ToLower(key)
		inner, isTable := raw.(map[string]any)
		ofMethod := lower == "method" || strings.HasPrefix(lower, "method.") && strings.Count(lower, ".") == 1
		if isTable && (isSection(key) || methods && ofMethod) {
			for _, name := range slices.Sorted(maps.Keys(inner)) {
				add(key+"."+name, inner[name])
			}
			return
		}
		if seen[lower] {
			n.fail(key, "given twice; keep one")
		}
		flat.values[spell(key)], seen[lower] = raw, true
	}
	for _, key := range n.keys() {
		add(key, n.values[key])
	}
	return flat
}

// sections are the tables that hold a study's keys.
var sections = []string{"data", "model", "score"}

func isSection(key string) bool { return slices.Contains(sections, strings.ToLower(key)) }

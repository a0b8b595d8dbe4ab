package config

import (
	"cmp"
	"iter"
	"maps"
	"math/big"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// Sweep is one swept key. The sweep points are the grid over all of them,
// numbered so that the first key varies slowest.
type Sweep struct {
	Key    int // index into Study.Keys
	Values []study.Value
	// Shown has the values as results show them: a path is cut to the last parts
	// that tell it from the others, so that results do not depend on where they lie.
	Shown []study.Value

	// Own is the key of one method alone that is swept, and Method that method.
	Own    *MethodKey
	Method int

	span string // the range that gave the values, if one did
}

// Points returns the number of sweep points.
func (c *Config) Points() int {
	points := 1
	for _, s := range c.Sweep {
		points *= len(s.Values)
	}
	return points
}

// Position returns which of the values of c.Sweep[sweep] holds at the point.
func (c *Config) Position(point, sweep int) int {
	for _, later := range c.Sweep[sweep+1:] {
		point /= len(later.Values)
	}
	return point % len(c.Sweep[sweep].Values)
}

// At returns the value of each of the study's keys at the point.
func (c *Config) At(point int) []study.Value {
	values := slices.Clone(c.Values)
	for i, s := range c.Sweep {
		values[s.Key] = s.Values[c.Position(point, i)]
	}
	if d := c.DatasetAt(point); d != nil {
		for _, o := range d.Overrides {
			values[o.Key] = o.Value
		}
	}
	return values
}

// ValueAt returns the value of one key at the point.
func (c *Config) ValueAt(point, key int) study.Value {
	if v, ok := c.DatasetAt(point).sets(key); ok {
		return v
	}
	if at := c.sweepOf(key); at >= 0 {
		return c.Sweep[at].Values[c.Position(point, at)]
	}
	return c.Values[key]
}

// PointName returns text such as "model.k=5 data.noise=10"; "" without a sweep.
func (c *Config) PointName(point int) string {
	parts := make([]string, len(c.Sweep))
	for i, s := range c.Sweep {
		parts[i] = c.Study.Keys[s.Key].Name + "=" + s.Shown[c.Position(point, i)].String()
	}
	return strings.Join(parts, " ")
}

// Taken returns every value that the key with that index takes, but for those
// that data sets give it.
func (c *Config) Taken(key int) []study.Value {
	if at := c.sweepOf(key); at >= 0 {
		return c.Sweep[at].Values
	}
	return c.Values[key : key+1]
}

func (c *Config) sweepOf(key int) int {
	return slices.IndexFunc(c.Sweep, func(s Sweep) bool { return s.Key == key })
}

func (c *Config) decodeSweep(n, root *node) {
	keys := slices.DeleteFunc(n.keys(), func(key string) bool { return strings.EqualFold(key, DatasetKey) })
	n.doc.sortAsGiven("sweep.", keys)
	points, most := c.Points(), min(MaxPoints, MaxRuns/max(1, c.Repeats*c.Runners()))
	for _, key := range keys {
		s, found := c.findSwept(n, key)
		if !found {
			continue
		}
		k := &c.Study.Keys[s.Key]
		table, name := root.dotted(), key // where the key has a plain value
		if s.Own != nil {
			table, name = root.table("method").table(c.Methods[s.Method].Name).keptCase(), s.Own.Name
		}
		if table.has(name) && n.doc.lastSet(key) > n.doc.lastSet(n.path+key) { // the command line pins it
			v, _ := table.read(name, k)
			s.Values = []study.Value{v}
		} else {
			points *= s.decode(n, key, k, most/points)
		}
		if n.failed() || points > most {
			break
		}
		if s.Own != nil && c.Methods[s.Method].Program != nil {
			c.Methods[s.Method].Program.mayRead(s.Values)
		}
		s.Shown = s.Values
		if k.IsPath() {
			s.Shown = ShortPaths(s.Values)
		}
		c.Values[s.Key] = s.Values[0]
		c.Sweep = append(c.Sweep, s)
	}
	if points > MaxPoints {
		n.fail("", "the grid has at least %d points; the limit is %d", points, MaxPoints)
	} else if points > most {
		n.fail("", "sweep points × repeats × methods comes to at least %d; the limit is %d", points*c.Repeats*c.Runners(), MaxRuns)
	}
}

// findSwept returns the sweep of the named key, without its values. A method's
// own key becomes a key of this config's study.
func (c *Config) findSwept(n *node, key string) (s Sweep, found bool) {
	lower := strings.ToLower(key)
	rest, ofMethod := strings.CutPrefix(lower, "method.")
	if !ofMethod {
		s.Key = c.Study.Key(lower)
		if lower == study.MetricsKey {
			n.fail(key, "this key cannot be swept; list all the metrics under [score]")
		} else if s.Key < 0 {
			n.fail(key, "only data, model and score keys, and a method's keys as method.NAME.KEY, can be swept; %s", hint(c.Study, lower, nil))
		}
		return s, !n.failed()
	}
	s.Method = slices.IndexFunc(c.Methods, func(m Method) bool { return strings.HasPrefix(rest, strings.ToLower(m.Name)+".") })
	if s.Method < 0 && n.doc.overridden("methods") && !n.doc.overridden(n.path+key) {
		c.Notes = append(c.Notes, key+" is not swept, as its method does not run")
		return s, false
	} else if s.Method < 0 {
		name, _, _ := strings.Cut(rest, ".")
		n.fail(key, "expected method.NAME.KEY, where NAME is among the methods; %s", suggest.Hint(name, c.MethodNames()))
		return s, false
	}
	m := &c.Methods[s.Method]
	name := key[len("method."+m.Name+"."):]
	own, found := c.methodKey(n, key, m, name)
	if !found {
		return s, false
	}
	if m.Tunes(own.Name) {
		n.fail(key, "this key is both swept and tuned; keep one")
	}
	k := own.Key
	k.Name, k.Label, k.Conditions = "method."+m.Name+"."+own.Name, cmp.Or(k.Label, own.Name)+" of "+m.Label, nil
	s.Key, s.Own = len(c.Study.Keys), &own
	if c.Study.Key(k.Name) >= 0 {
		n.fail(key, "given twice; keep one")
	}
	c.addKey(k, k.Default)
	return s, true
}

// decode returns the number of the key's values, and reads them if there is room for so many.
func (s *Sweep) decode(n *node, key string, k *study.Key, room int) (count int) {
	raw, _ := n.get(key)
	given, count := slices.Values(items(raw)), len(items(raw))
	if _, isRange := raw.(map[string]any); isRange {
		given, count = decodeRange(n.table(key))
		s.span = literal(raw)
	}
	if count == 0 {
		n.fail(key, "the list is empty; give at least one value")
	}
	if count == 0 || count > room {
		return count
	}
	s.Values = make([]study.Value, 0, count)
	seen := make(map[string]bool, count)
	for item := range given {
		v, _ := n.check(key, k, item)
		if seen[v.String()] {
			n.fail(key, "%s is listed twice", v.TOML())
		}
		if n.failed() {
			break
		}
		seen[v.String()] = true
		s.Values = append(s.Values, v)
	}
	// Numbers rise; words keep their order, after the numbers.
	slices.SortStableFunc(s.Values, func(a, b study.Value) int {
		return cmp.Or(cmp.Compare(a.Form, b.Form), cmp.Compare(a.Number, b.Number))
	})
	return count
}

// decodeRange expands { from, to, step } in exact decimal arithmetic, so that
// 0.1 + 2·0.1 is the same number as a listed 0.3.
func decodeRange(n *node) (values iter.Seq[any], count int) {
	n.only("from", "to", "step")
	var from, to, step big.Rat
	read := func(key string, to *big.Rat) {
		if v, found := n.value(key); !found || v.Form != study.FormNumber {
			n.fail(key, "a range needs the numbers from, to and step")
		} else {
			to.SetString(v.TOML())
		}
	}
	read("from", &from)
	read("to", &to)
	read("step", &step)
	steps := new(big.Rat).Sub(&to, &from)
	if step.Sign() == 0 || steps.Sign()*step.Sign() < 0 {
		n.fail("step", "a step of %s never leads from %s to %s", decimal(&step), decimal(&from), decimal(&to))
	} else if steps.Quo(steps, &step).Cmp(big.NewRat(MaxPoints, 1)) >= 0 {
		n.fail("step", "the range has more than %d points", MaxPoints)
	}
	if n.failed() {
		return nil, 0
	}
	count = int(new(big.Int).Quo(steps.Num(), steps.Denom()).Int64()) + 1
	floats := slices.ContainsFunc(slices.Collect(maps.Values(n.values)), func(raw any) bool {
		_, isFloat := raw.(float64)
		return isFloat
	})
	return func(yield func(any) bool) {
		for range count {
			v := decimal(&from)
			v.Float = floats
			if !yield(rawOf(v)) {
				return
			}
			from.Add(&from, &step)
		}
	}, count
}

func decimal(r *big.Rat) study.Value {
	x, _ := r.Float64()
	return study.NumberValue(x)
}

// ShortPaths drops the leading folders that all the paths share, and then as
// many more as leave the paths distinct.
func ShortPaths(paths []study.Value) []study.Value {
	shared := ""
	for _, p := range paths {
		if p.Text != "" && shared == "" {
			shared = p.Text
		}
		for p.Text != "" && !strings.HasPrefix(p.Text, shared+string(filepath.Separator)) && shared != filepath.Dir(shared) {
			shared = filepath.Dir(shared)
		}
	}
	short := make([]study.Value, len(paths))
	for kept := 1; ; kept++ {
		distinct, whole := map[string]bool{}, true
		for i, p := range paths {
			parts := strings.Split(strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(p.Text, shared)), "/"), "/")
			short[i] = study.TextValue(strings.Join(parts[max(0, len(parts)-kept):], "/"))
			distinct[short[i].Text], whole = true, whole && kept >= len(parts)
		}
		if whole || len(distinct) == len(paths) {
			return short
		}
	}
}

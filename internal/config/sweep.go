package config

import (
	"cmp"
	"iter"
	"math/big"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// Sweep is one swept key. The sweep points are the grid over all of them,
// numbered so that the first key varies slowest.
type Sweep struct {
	Key    int // index into Study.Keys
	Values []study.Value
	// Shown has the values as results show them: a path is cut to the last parts
	// that tell it from the others, so that results do not depend on where they lie.
	Shown []study.Value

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
	return values
}

// PointName returns text such as "model.k=5 data.noise=10"; "" without a sweep.
func (c *Config) PointName(point int) string {
	parts := make([]string, len(c.Sweep))
	for i, s := range c.Sweep {
		parts[i] = c.Study.Keys[s.Key].Name + "=" + s.Shown[c.Position(point, i)].String()
	}
	return strings.Join(parts, " ")
}

// Taken returns every value that the key with that index takes.
func (c *Config) Taken(key int) []study.Value {
	if at := c.sweepOf(key); at >= 0 {
		return c.Sweep[at].Values
	}
	return c.Values[key : key+1]
}

// Inputs returns the paths of the data files and folders, at every sweep point.
func (c *Config) Inputs() (paths []string) {
	for at, k := range c.Study.Keys {
		for _, v := range c.Taken(at) {
			if k.IsPath() && v.Text != "" {
				paths = append(paths, v.Text)
			}
		}
	}
	return paths
}

func (c *Config) sweepOf(key int) int {
	return slices.IndexFunc(c.Sweep, func(s Sweep) bool { return s.Key == key })
}

func (c *Config) decodeSweep(n, top *node) {
	keys := n.keys()
	n.doc.sortAsGiven("sweep.", keys)
	points, most := 1, min(MaxPoints, MaxRuns/max(1, c.Repeats*len(c.Methods)))
	for _, key := range keys {
		at := c.Study.Key(key)
		if at < 0 {
			n.fail(key, "only data and model keys can be swept; %s", c.Study.hint(key, nil))
			return
		}
		s := Sweep{Key: at, Values: c.Values[at : at+1]} // pinned, unless the file's values stand
		count := 1
		if !n.doc.overridden(key) || !top.has(key) {
			count = s.decode(n, key, &c.Study.Keys[at], most/points)
		}
		if points *= count; n.failed() || points > most {
			break
		}
		if s.Shown = s.Values; c.Study.Keys[at].IsPath() {
			s.Shown = ShortPaths(s.Values)
		}
		c.Values[at] = s.Values[0]
		c.Sweep = append(c.Sweep, s)
	}
	if points > MaxPoints {
		n.fail("", "the grid has at least %d points; the limit is %d", points, MaxPoints)
	} else if points > most {
		n.fail("", "sweep points × repeats × methods comes to at least %d; the limit is %d", points*c.Repeats*len(c.Methods), MaxRuns)
	}
	c.dropIdleSweeps(n)
}

// dropIdleSweeps deals with swept keys whose points would all be the same. Such a
// key is an error in the file. If the command line has moved the config to other
// data, it is just no longer swept.
func (c *Config) dropIdleSweeps(n *node) {
	for _, s := range slices.Clone(c.Sweep) {
		k, why := &c.Study.Keys[s.Key], c.Idle(s.Key)
		if why == "" || len(s.Values) < 2 {
			continue
		}
		if n.doc.overridden(n.path+k.Name) || !slices.ContainsFunc(slices.Concat(k.IdleWith, k.IdleWithout), n.doc.overridden) {
			n.fail(k.Name, "this key has no effect %s, so every point would be the same; sweep another key", why)
		}
		c.Sweep = slices.DeleteFunc(c.Sweep, func(other Sweep) bool { return other.Key == s.Key })
		c.Notes = append(c.Notes, k.Name+" is not swept, as it has no effect "+why)
	}
}

// Idle says why the key with that index has no effect on this config's data, as
// in "when data.ratings is set". It returns "" if the key has an effect.
func (c *Config) Idle(key int) string {
	k := &c.Study.Keys[key]
	takes := func(path string, set bool) bool {
		return slices.ContainsFunc(c.Taken(c.Study.Key(path)), func(v study.Value) bool { return (v.Text != "") == set })
	}
	for _, path := range k.IdleWith {
		if !takes(path, false) {
			return "when " + path + " is set"
		}
	}
	if len(k.IdleWithout) > 0 && !slices.ContainsFunc(k.IdleWithout, func(path string) bool { return takes(path, true) }) {
		return "without " + strings.Join(k.IdleWithout, " or ")
	}
	return ""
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
	return func(yield func(any) bool) {
		for i := 0; i < count && yield(decimal(&from).Number); i++ {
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

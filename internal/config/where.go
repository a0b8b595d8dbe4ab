package config

import (
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// Cell is one place in a run's results. It holds one value for each metric and repeat.
type Cell struct {
	Point, Method int
	At            [study.MaxAxes]int // the position on each of the study's axes; 0 is "all"
}

// Dimension is one way in which cells differ: a swept key, the method, or an
// axis of the study.
type Dimension struct {
	Name, Label string
	Sweep, Axis int // the index of the swept key or of the axis, else -1
}

// IsMethod reports whether the dimension is the method.
func (d Dimension) IsMethod() bool { return d.Sweep < 0 && d.Axis < 0 }

// Dimensions returns the swept keys, the method and the axes, in the order of
// the columns of the result files.
func (c *Config) Dimensions() []Dimension {
	var all []Dimension
	for i, s := range c.Sweep {
		k := &c.Study.Keys[s.Key]
		all = append(all, Dimension{Name: k.Name, Label: k.Label, Sweep: i, Axis: -1})
		if k.Label == "" {
			all[i].Label = k.Name
		}
	}
	all = append(all, Dimension{Name: "method", Label: "Method", Sweep: -1, Axis: -1})
	for i, a := range c.Study.Axes {
		all = append(all, Dimension{Name: a.Name, Label: a.Label, Sweep: -1, Axis: i})
	}
	return all
}

// Coordinate returns where the cell lies in the dimension, as results show it.
func (c *Config) Coordinate(cell Cell, d Dimension) study.Value {
	switch {
	case d.Sweep >= 0:
		return c.Sweep[d.Sweep].Shown[c.Position(cell.Point, d.Sweep)]
	case d.IsMethod():
		return study.TextValue(c.Methods[cell.Method].Name)
	case cell.At[d.Axis] == 0:
		return study.TextValue("all")
	}
	return study.NumberValue(float64(cell.At[d.Axis]))
}

// Index returns the cell's place in the dimension: the position among the swept
// values, the method's index, or the position on the axis.
func (c *Config) Index(cell Cell, d Dimension) int {
	switch {
	case d.Sweep >= 0:
		return c.Position(cell.Point, d.Sweep)
	case d.IsMethod():
		return cell.Method
	}
	return cell.At[d.Axis]
}

// Moved returns the cell at another place in the dimension; see Index.
func (c *Config) Moved(cell Cell, d Dimension, place int) Cell {
	switch {
	case d.Sweep >= 0:
		step := place - c.Position(cell.Point, d.Sweep)
		for _, later := range c.Sweep[d.Sweep+1:] {
			step *= len(later.Values)
		}
		cell.Point += step
	case d.IsMethod():
		cell.Method = place
	default:
		cell.At[d.Axis] = place
	}
	return cell
}

// CellName returns text such as "data.locality=1 scope=20". It leaves out the
// method, each axis at "all", and the given dimensions.
func (c *Config) CellName(cell Cell, without ...Dimension) string {
	var parts []string
	for _, d := range c.Dimensions() {
		if !d.IsMethod() && !slices.Contains(without, d) && (d.Axis < 0 || cell.At[d.Axis] > 0) {
			parts = append(parts, d.Name+"="+c.Coordinate(cell, d).String())
		}
	}
	return strings.Join(parts, " ")
}

// Where limits a figure or a claim to some cells. A cell must pass every filter.
type Where []Filter

// Filter lists the places, as Config.Index gives them, that pass in a dimension.
type Filter struct {
	Dimension Dimension
	Places    []int
}

// Passes reports whether the cell passes w. On an axis that w does not mention
// only "all" passes, unless the axis is among free.
func (c *Config) Passes(cell Cell, w Where, free ...Dimension) bool {
	var open [study.MaxAxes]bool
	for _, d := range free {
		if d.Axis >= 0 {
			open[d.Axis] = true
		}
	}
	for _, f := range w {
		if !slices.Contains(f.Places, c.Index(cell, f.Dimension)) {
			return false
		}
		if f.Dimension.Axis >= 0 {
			open[f.Dimension.Axis] = true
		}
	}
	for axis, at := range cell.At {
		if at != 0 && !open[axis] {
			return false
		}
	}
	return true
}

// dimension finds a dimension by name, and reports an error under key otherwise.
func (c *Config) dimension(n *node, key, name string) (Dimension, bool) {
	all := c.Dimensions()
	at := slices.IndexFunc(all, func(d Dimension) bool { return strings.EqualFold(d.Name, name) })
	if at < 0 {
		n.fail(key, "%q is not a swept key, an axis or method; %s", name,
			suggest.Hint(name, names(all, func(d Dimension) string { return d.Name })))
		return Dimension{Sweep: -1, Axis: -1}, false
	}
	return all[at], true
}

// decodeWhere reads a table whose keys are dimensions. Each takes one value, a
// list, or for a swept number { from, to } with either end left open.
func (c *Config) decodeWhere(n *node) Where {
	n = n.keptCase()
	var w Where
	for _, key := range n.keys() {
		if d, ok := c.dimension(n, key, key); ok {
			w = append(w, Filter{Dimension: d, Places: c.places(n, key, d)})
		}
	}
	return w
}

// places reads the values under key as places in the dimension, in the order given.
func (c *Config) places(n *node, key string, d Dimension) []int {
	var places []int
	raw, _ := n.get(key)
	if _, isSpan := raw.(map[string]any); isSpan && d.Sweep >= 0 {
		from, to, span := -math.MaxFloat64, math.MaxFloat64, n.table(key)
		span.only("from", "to")
		span.bind(study.Float(&from, "from", -1e15, 1e15, ""))
		span.bind(study.Float(&to, "to", -1e15, 1e15, ""))
		for at, v := range c.Sweep[d.Sweep].Values {
			if v.Form == study.FormNumber && v.Number >= from && v.Number <= to {
				places = append(places, at)
			}
		}
	} else {
		for _, item := range items(raw) {
			if places = append(places, c.place(n, key, d, item)); n.failed() {
				break
			}
		}
	}
	if len(places) == 0 {
		n.fail(key, "%s selects no rows", literal(raw))
	}
	return places
}

func (c *Config) place(n *node, key string, d Dimension, raw any) int {
	v, _ := valueOf(raw)
	if d.Axis >= 0 {
		if !strings.EqualFold(v.Text, "all") && (v.Form != study.FormNumber || v.Number < 1 || v.Number > 1e9 || v.Number != math.Trunc(v.Number)) {
			n.fail(key, `%s is not allowed; expected a whole number from 1, or "all"`, literal(raw))
		}
		return int(v.Number)
	}
	allowed := c.MethodNames()
	if d.Sweep >= 0 {
		allowed = names(c.Sweep[d.Sweep].Shown, study.Value.String)
	}
	at := slices.IndexFunc(allowed, func(name string) bool { return strings.EqualFold(name, v.String()) })
	if _, plain := valueOf(raw); at < 0 || !plain {
		n.fail(key, "%s selects no rows; %s", literal(raw), suggest.Hint(v.String(), allowed))
	}
	return max(at, 0)
}

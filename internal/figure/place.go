package figure

import (
	"maps"
	"slices"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

// autoCurves is the most curves that a swept key may bring about unasked.
const autoCurves = 8

// part is one [[figure]] table, with every dimension of the results in its place.
type part struct {
	table *table.Table
	spec  config.Figure

	// A curve has a point for each place of along. That is x, unless x is a
	// metric; then it may be a nameless dimension of one place.
	along                span
	series, panel, fixed []span

	// What gather finds.
	steps          []string // the names of the places of along
	categorical    bool     // they are names, not positions on an axis
	xLabel, yLabel string
	panels         []*panel
	stepStyles     []style // if the methods lie along x
}

// span is a dimension and the places in it, as Config.Index gives them, that are drawn.
type span struct {
	config.Dimension
	places []int
}

// place gives each dimension its role. Those in shared are series in some part of
// the figure, and stay so here, since one legend serves all parts.
func place(t *table.Table, spec config.Figure, shared []config.Dimension) *part {
	p := &part{table: t, spec: spec, along: span{places: []int{0}}}
	var free []span
	for _, d := range t.Config.Dimensions() {
		free = append(free, p.span(d, slices.Contains(spec.Series, d) || slices.Contains(spec.Panel, d)))
	}
	if p.isHeatMap() {
		p.placeHeatMap(free)
		return p
	}
	take := func(wanted func(span) bool) (taken []span) {
		if at := slices.IndexFunc(free, wanted); at >= 0 {
			taken = append(taken, free[at])
			free = slices.Delete(free, at, at+1)
		}
		return taken
	}
	named := func(dims ...config.Dimension) (taken []span) {
		for _, d := range dims {
			taken = append(taken, take(func(s span) bool { return s.Dimension == d })...)
		}
		return taken
	}
	p.series, p.panel = named(spec.Series...), named(spec.Panel...)

	// If x has only one value, the methods take its place along the axis.
	x := take(func(s span) bool {
		return s.Dimension == spec.X && (len(s.places) > 1 || s.IsMethod() || !slices.ContainsFunc(free, span.IsMethod))
	})
	if len(x) == 0 && spec.X.Name != "" {
		x, p.spec.XLabel = take(span.IsMethod), ""
	}
	if len(x) == 0 {
		x = take(func(s span) bool {
			return s.Sweep >= 0 && len(s.places) > 1 && (len(spec.XMetric) == 0 || p.numeric(s))
		})
	}
	if len(x) == 0 && len(spec.XMetric) == 0 {
		x = take(span.IsMethod)
	}
	if len(x) > 0 {
		p.along = x[0]
	}
	p.categorical = len(spec.XMetric) == 0 && (len(p.along.places) == 1 || !p.numeric(p.along))
	p.series = append(p.series, named(shared...)...)

	for _, s := range append(take(span.IsMethod), free...) {
		curves := len(spec.Y) * size(p.series) * len(s.places)
		switch {
		case s.IsMethod() && (curves <= maxCurves || curves == len(s.places) || len(s.places) == 1):
			p.series = append(p.series, s)
		case len(s.places) == 1:
			p.fixed = append(p.fixed, s)
		case curves <= autoCurves:
			p.series = append(p.series, s)
		default:
			p.panel = append(p.panel, s)
		}
	}
	// A method's curves stay together, in the legend and in the table.
	if at := slices.IndexFunc(p.series, span.IsMethod); at > 0 {
		p.series = slices.Concat(p.series[at:at+1], p.series[:at], p.series[at+1:])
	}
	return p
}

// span returns the places of the dimension that pass the where. An axis gives
// only "all", unless it is x or is split into series or panels.
func (p *part) span(d config.Dimension, split bool) span {
	c, s := p.table.Config, span{Dimension: d}
	at := slices.IndexFunc(p.spec.Where, func(f config.Filter) bool { return f.Dimension == d })
	switch {
	case at >= 0:
		s.places = slices.Compact(slices.Sorted(slices.Values(p.spec.Where[at].Places)))
	case d.Sweep >= 0:
		s.places = c.Places(nil, d)
	case d.IsMethod():
		s.places = upTo(len(c.Methods))
	case split || d == p.spec.X:
		found := positions(p.table, d.Axis, p.spec.Y...)
		if !split {
			delete(found, 0)
		}
		s.places = slices.Sorted(maps.Keys(found))
	}
	if len(s.places) == 0 {
		s.places = []int{0}
	}
	return s
}

// positions returns the positions on an axis at which any of the metrics is reported.
func positions(t *table.Table, axis int, metrics ...int) map[int]bool {
	c, found := t.Config, map[int]bool{}
	for point := range c.Points() {
		for method := range c.Methods {
			for _, run := range t.Runs(point, method) {
				for _, s := range run.Scores {
					if slices.Contains(metrics, int(s.Metric)) {
						found[int(s.At[axis])] = true
					}
				}
			}
		}
	}
	return found
}

func (p *part) numeric(s span) bool {
	return s.Name != "" && !slices.ContainsFunc(s.places, func(at int) bool {
		return p.value(s, at).Form != study.FormNumber
	})
}

// value returns the coordinate of a place.
func (p *part) value(s span, at int) study.Value {
	return p.table.Config.Coordinate(p.move(config.Cell{}, s, at), s.Dimension)
}

// move returns the cell at that place in the dimension, and otherwise as given.
func (p *part) move(cell config.Cell, s span, at int) config.Cell {
	if s.Name == "" {
		return cell
	}
	return p.table.Config.Moved(cell, s.Dimension, at)
}

// cells returns every combination of the spans' places, the last varying fastest.
func (p *part) cells(from config.Cell, spans []span) []config.Cell {
	if len(spans) == 0 {
		return []config.Cell{from}
	}
	var all []config.Cell
	for _, at := range spans[0].places {
		all = append(all, p.cells(p.move(from, spans[0], at), spans[1:])...)
	}
	return all
}

// thin drops places, evenly, until the part fits the limits, and says so on f. It
// drops no method, since that could be the best one.
func (p *part) thin(panels int, f *Figure) {
	fit := func(spans []span, limit int) {
		keep := make([]int, len(spans))
		for i, s := range spans {
			keep[i] = min(len(s.places), limit)
			if s.IsMethod() {
				keep[i] = 1
			}
		}
		if at := slices.IndexFunc(spans, span.IsMethod); at >= 0 {
			limit = max(1, limit/len(spans[at].places))
		}
		for product(keep) > limit {
			keep[slices.Index(keep, slices.Max(keep))]--
		}
		for i, s := range spans {
			if keep[i] < len(s.places) && !s.IsMethod() {
				f.note("%d of the %d values of %s are shown; summary.csv has all.", keep[i], len(s.places), s.Name)
				spans[i].places = spread(s.places, keep[i])
			}
		}
	}
	fit(p.panel, panels)
	if p.isHeatMap() {
		fit(p.series, maxCategories)
	} else {
		fit(p.series, max(1, maxCurves/len(p.spec.Y)))
	}
	limit := min(maxPoints, max(maxTableRows, allPoints/(size(p.panel)*size(p.series)*len(p.spec.Y))))
	if p.categorical {
		limit = min(limit, maxCategories)
	}
	along := []span{p.along}
	fit(along, limit)
	p.along = along[0]
}

// spread returns at most n of the items, evenly spaced, with the first and the last.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/max(1, n-1)]
	}
	return kept
}

// size returns the number of combinations of the spans' places.
func size(spans []span) int {
	n := 1
	for _, s := range spans {
		n *= len(s.places)
	}
	return n
}

func product(factors []int) int {
	n := 1
	for _, factor := range factors {
		n *= factor
	}
	return n
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

package claims

import (
	"iter"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
)

// check is one estimate of a test, set against the test's bounds.
type check struct {
	test    *config.Test
	cell    config.Cell // along a key, the later of the two
	earlier config.Cell // along a key only
	against int         // a method, or -1

	n                int
	over             stats.Over
	value, low, high float64
	// inside is the t statistic against the nearer bound: positive within the
	// bounds, negative outside them, and NaN if nothing can be tested.
	inside float64
	// incomplete marks a check that lacks a run, which is missing or failed.
	incomplete bool
	// sparse marks a check whose metric is undefined in most repeats. The others
	// are no fair sample, so nothing is tested.
	sparse bool
}

// checks returns the checks of a test within the further filters. It returns none
// if something that the test names has no rows: a method, a rival or a position
// on an axis. Otherwise the claim could hold on a part of what it says.
func checks(t *seriesCache, test *config.Test, further config.Where) []*check {
	c := t.Config
	against := test.Against
	if against == nil {
		against = []int{-1}
	}
	var all []*check
	subjects := c.Subjects(*test)
	for _, cell := range cells(c, test, further) {
		for _, cell.Method = range subjects {
			for _, other := range against {
				for earlier, later := range pairs(c, cell, test) {
					k := &check{test: test, cell: later, earlier: earlier, against: other}
					if k.estimate(t) {
						all = append(all, k)
					}
				}
			}
		}
	}
	if !covers(c, test, further, all) {
		return nil
	}
	return all
}

// covers reports whether the checks reach all that the test names.
func covers(c *config.Config, test *config.Test, further config.Where, all []*check) bool {
	reached := func(places []int, reaches func(k *check, place int) bool) bool {
		return !slices.ContainsFunc(places, func(place int) bool {
			return !slices.ContainsFunc(all, func(k *check) bool { return reaches(k, place) })
		})
	}
	for _, f := range slices.Concat(further, test.Where, config.Where{test.Along}) {
		d := f.Dimension
		replaced := len(further) > 0 && further[0].Dimension == d && !slices.Equal(f.Places, further[0].Places)
		whole := test.Measure == config.Trend && d == test.Along.Dimension // a trend has rows only if every place does
		if d.Axis >= 0 && !replaced && !whole && !reached(f.Places, func(k *check, place int) bool {
			return c.Index(k.cell, d) == place || c.Index(k.earlier, d) == place
		}) {
			return false
		}
	}
	return reached(test.Methods, func(k *check, method int) bool { return k.cell.Method == method }) &&
		reached(test.Against, func(k *check, method int) bool { return k.against == method })
}

// cells returns the cells that the test selects, but for their method and their
// places on the keys of along and over.
func cells(c *config.Config, test *config.Test, further config.Where) []config.Cell {
	all, where := []config.Cell{{}}, slices.Concat(further, test.Where)
	for _, d := range c.Dimensions() {
		if d.IsMethod() || d == test.Along.Dimension || d == test.Over.Dimension {
			continue
		}
		var wider []config.Cell
		places := c.Places(where, d)
		for _, cell := range all {
			for _, place := range places {
				wider = append(wider, c.Moved(cell, d, place))
			}
		}
		all = wider
	}
	return all
}

// pairs yields the cell at every two places along the test's key; for a trend, at
// the first and the last; and without such a key, once as it is.
func pairs(c *config.Config, cell config.Cell, test *config.Test) iter.Seq2[config.Cell, config.Cell] {
	d, places := test.Along.Dimension, test.Along.Places
	if test.Measure == config.Trend {
		places = []int{places[0], places[len(places)-1]}
	}
	return func(yield func(earlier, later config.Cell) bool) {
		if places == nil {
			yield(cell, cell)
		}
		for i, from := range places {
			for _, to := range places[i+1:] {
				if !yield(c.Moved(cell, d, from), c.Moved(cell, d, to)) {
					return
				}
			}
		}
	}
}

// estimate fills in the check's figures, and reports whether it has any rows.
func (k *check) estimate(t *seriesCache) bool {
	c := t.Config
	found, scale := true, c.Study.Metrics[k.test.Metric].Floor
	read := func(cell config.Cell) table.Sample {
		s := t.series(cell, k.test.Metric)
		k.incomplete, k.sparse = k.incomplete || s.incomplete, k.sparse || s.sparse
		found, scale = found && s.found, max(scale, s.largest)
		if k.test.Ideal != 0 { // the shortfall, which is positive
			better := float64(c.Study.Metrics[k.test.Metric].Better)
			return s.Map(func(x float64) float64 { return (k.test.Ideal - x) * better })
		}
		return s.Sample
	}
	values := func(cell config.Cell) table.Sample {
		over := k.test.Over
		if over.Places == nil {
			return read(cell)
		}
		return weightedSum(len(over.Places), func(i int) (float64, table.Sample) {
			return 1 / float64(len(over.Places)), read(c.Moved(cell, over.Dimension, over.Places[i]))
		})
	}
	rival := func(cell config.Cell) table.Sample {
		cell.Method = k.against
		return values(cell)
	}
	lead := func(cell config.Cell) table.Sample { // the value, less any rival's
		if k.against < 0 {
			return values(cell)
		}
		return values(cell).Minus(rival(cell))
	}

	var e stats.Evidence
	switch measure := k.test.Measure; {
	case measure == config.Spread:
		e = stats.Spread(values(k.cell).Values)
	case measure == config.Ratio && k.against >= 0:
		e = stats.Ratio(values(k.cell), rival(k.cell))
	case measure == config.Ratio:
		e = stats.Ratio(values(k.cell), values(k.earlier))
	case measure == config.Change:
		e = stats.Mean(lead(k.cell).Minus(lead(k.earlier)))
	case measure == config.Trend:
		var steps []table.Sample
		for _, place := range k.test.Along.Places {
			steps = append(steps, lead(c.Moved(k.cell, k.test.Along.Dimension, place)))
		}
		e = stats.Mean(slope(steps))
	default:
		e = stats.Mean(lead(k.cell))
	}
	if k.test.Measure == config.Spread || k.test.Measure == config.Ratio {
		scale = 1 // these have no unit
	}
	b := k.test.Bounds
	k.n, k.over, k.value, k.low, k.high = e.N, e.Over, e.Value, e.Low, e.High
	k.inside = min(inside(e, b.Low, 1, b.OpenLow, scale), inside(e, b.High, -1, b.OpenHigh, scale))
	if k.sparse {
		k.inside = math.NaN()
	}
	return found
}

// slope returns, for each repeat, the least-squares slope of the steps against
// their positions 0, 1, 2 and so on. A t test of it is the usual test of a linear
// trend in repeated measures. Positions, unlike the key's own values, give the
// same weight to each step of an uneven grid.
func slope(steps []table.Sample) table.Sample {
	n := float64(len(steps))
	return weightedSum(len(steps), func(i int) (float64, table.Sample) {
		return (float64(i) - (n-1)/2) / (n * (n*n - 1) / 12), steps[i]
	})
}

// weightedSum adds up n samples, repeat by repeat.
func weightedSum(n int, term func(i int) (weight float64, s table.Sample)) (sum table.Sample) {
	for i := range n {
		weight, s := term(i)
		if i == 0 {
			sum = s.Map(func(float64) float64 { return 0 })
		}
		sum = sum.Combine(s, func(total, x float64) float64 { return total + float64(weight*x) })
	}
	return sum
}

// rounding is the share of a metric's size within which two values tie. A t test
// would take a steady error in the last digits for an effect.
const rounding = 1e-9

// inside returns the t statistic against one bound, signed so that it is
// positive on the allowed side.
func inside(e stats.Evidence, bound, sign float64, open bool, scale float64) float64 {
	if math.IsInf(bound, 0) {
		return math.Inf(1)
	}
	switch tie := max(bound-e.Low, e.High-bound) <= rounding*scale; {
	case tie && open:
		return math.Inf(-1)
	case tie:
		return math.Inf(1)
	}
	return sign * e.T(bound)
}

package claims

import (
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
}

// checks returns the checks of a test within the further filters. It returns
// none if a method that the test names never has the metric there.
func checks(t *table.Table, test *config.Test, further config.Where) []check {
	c := t.Config
	against := test.Against
	if against == nil {
		against = []int{-1}
	}
	var all []check
	found := map[[2]int]bool{}
	for _, cell := range cells(c, test, further) {
		for _, cell.Method = range c.Subjects(*test) {
			for _, other := range against {
				for earlier, later := range pairs(c, cell, test.Along) {
					k := check{test: test, cell: later, earlier: earlier, against: other}
					if k.estimate(t) {
						all, found[[2]int{cell.Method, other}] = append(all, k), true
					}
				}
			}
		}
	}
	if test.Methods != nil && len(found) < len(test.Methods)*len(against) {
		return nil
	}
	return all
}

// cells returns the cells that the test selects, but for their method and their
// place along the test's key.
func cells(c *config.Config, test *config.Test, further config.Where) []config.Cell {
	all, where := []config.Cell{{}}, slices.Concat(further, test.Where)
	for _, d := range c.Dimensions() {
		if d.IsMethod() || d == test.Along.Dimension {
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

// pairs yields the cell at every two places of along, or once as it is.
func pairs(c *config.Config, cell config.Cell, along config.Filter) func(yield func(earlier, later config.Cell) bool) {
	return func(yield func(earlier, later config.Cell) bool) {
		if along.Places == nil {
			yield(cell, cell)
		}
		for i, from := range along.Places {
			for _, to := range along.Places[i+1:] {
				if !yield(c.Moved(cell, along.Dimension, from), c.Moved(cell, along.Dimension, to)) {
					return
				}
			}
		}
	}
}

// estimate fills in the check's figures, and reports whether it has any rows.
func (k *check) estimate(t *table.Table) bool {
	found, scale := true, 1.0
	values := func(cell config.Cell) table.Sample {
		s := t.Get(cell, k.test.Metric)
		k.incomplete = k.incomplete || s.Unfinished > 0
		found = found && (s.Unfinished == len(s.Values) || t.Reports(cell, k.test.Metric))
		for _, x := range s.Values {
			if math.Abs(x) > scale {
				scale = math.Abs(x)
			}
		}
		if k.test.Ideal != 0 { // the shortfall, which is positive
			better := float64(t.Config.Study.Metrics[s.Metric].Better)
			return s.Map(func(x float64) float64 { return (k.test.Ideal - x) * better })
		}
		return s.Sample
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
	default:
		e = stats.Mean(lead(k.cell))
	}
	b := k.test.Bounds
	k.n, k.over, k.value, k.low, k.high = e.N, e.Over, e.Value, e.Low, e.High
	k.inside = min(inside(e, b.Low, 1, b.OpenLow, scale), inside(e, b.High, -1, b.OpenHigh, scale))
	return found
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

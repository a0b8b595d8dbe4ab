package stats

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Comparison is a method's paired difference from the baseline in one cell.
type Comparison struct {
	config.Cell
	Metric     int
	Difference Summary // the method minus the baseline
	P          float64 // two-sided; NaN if the difference has no interval
	// Holm is P adjusted within its family: every comparison of the same metric
	// in the table, over all methods, sweep points and axes. A comparison that
	// recurs, because a swept key affects neither side, counts once.
	Holm float64
	// Unfinished counts the runs of either side that are missing or failed.
	Unfinished int
}

// Comparisons yields a comparison for each series that a method shares with the
// baseline, in the order of Table.All. Only the p values are held in memory, so
// keep the sequence to range over it again.
func Comparisons(t *table.Table) iter.Seq[Comparison] {
	if t.Config.Repeats == 1 && !t.HasLeftOut() { // there is no p value to adjust
		return differences(t)
	}
	raw := make([][]float64, len(t.Config.Study.Metrics)) // each metric's family
	var places []int                                      // of each comparison in its family
	seen := map[sameRuns]int{}
	for c := range differences(t) {
		runs, shared := runsOf(t.Config, c)
		at, again := seen[runs]
		if !again {
			at = len(raw[c.Metric])
			raw[c.Metric] = append(raw[c.Metric], c.Difference.P(0))
		}
		if shared {
			seen[runs] = at
		}
		places = append(places, at)
	}
	adjusted := make([][]float64, len(raw))
	for metric := range raw {
		adjusted[metric] = Holm(raw[metric])
	}
	return func(yield func(Comparison) bool) {
		next := 0
		for c := range differences(t) {
			c.P, c.Holm = raw[c.Metric][places[next]], adjusted[c.Metric][places[next]]
			next++
			if !yield(c) {
				return
			}
		}
	}
}

// sameRuns identifies the runs and the score behind a comparison.
type sameRuns struct {
	method, slot, baselineSlot, metric int
	at                                 [study.MaxAxes]int
}

// runsOf also reports whether both sides share their runs among sweep points.
func runsOf(c *config.Config, comparison Comparison) (runs sameRuns, shared bool) {
	runs = sameRuns{method: comparison.Method, metric: comparison.Metric, at: comparison.At}
	runs.slot, _ = c.Slot(comparison.Point, comparison.Method)
	runs.baselineSlot, _ = c.Slot(comparison.Point, c.Baseline)
	return runs, max(c.Slots(comparison.Method), c.Slots(c.Baseline)) < c.Points()
}

// differences yields the comparisons without their p values.
func differences(t *table.Table) iter.Seq[Comparison] {
	c := t.Config
	return func(yield func(Comparison) bool) {
		for point := range c.Points() {
			baseline := t.Series(point, c.Baseline)
			for method := range c.Methods {
				if method == c.Baseline {
					continue
				}
				for at, s := range t.Series(point, method) {
					shared := at < len(baseline) && baseline[at].At == s.At && baseline[at].Metric == s.Metric // as is usual
					if !shared {
						at, shared = slices.BinarySearchFunc(baseline, s, table.CompareSeries)
					}
					if shared && !yield(Comparison{Cell: s.Cell, Metric: s.Metric, P: math.NaN(), Holm: math.NaN(),
						Difference: Difference(s.Sample, baseline[at].Sample), Unfinished: s.Unfinished + baseline[at].Unfinished}) {
						return
					}
				}
			}
		}
	}
}

// Holm returns the p values adjusted by Holm's step-down method (Holm 1979), so
// that the chance of any false rejection among them is at most the level used.
// A NaN is no test: it stays NaN and does not count towards the family.
func Holm(p []float64) []float64 {
	type test struct {
		p  float64
		at int
	}
	var family []test
	for at, x := range p {
		if !math.IsNaN(x) {
			family = append(family, test{x, at})
		}
	}
	slices.SortFunc(family, func(a, b test) int { return cmp.Compare(a.p, b.p) })
	adjusted, highest := slices.Clone(p), 0.0
	for rank, t := range family {
		highest = max(highest, min(1, float64(len(family)-rank)*t.p))
		adjusted[t.at] = highest
	}
	return adjusted
}

// Package table holds the results of one config in memory.
package table

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
)

// Table has a place for every method on every trial of a config.
type Table struct {
	Config     *config.Config
	FromTrials bool // it was read from a trials.csv

	runs       []Run // by method, slot and repeat
	candidates []Run // likewise, for the candidates of tuning
	first      []int // where each runner's runs start

	seconds      int // the index of SecondsMetric, or -1
	showsSeconds bool
}

// Run is one method on one trial.
type Run struct {
	State   State
	Seconds float64 // NaN if the table was read without its timings
	Scores  []Score // sorted by CompareScores
	Error   string  // why it failed; for the terminal only, since it may hold secrets
}

// State says what became of a run.
type State uint8

// The states.
const (
	Missing State = iota
	Failed
	Done
)

// Groups is the number of fixed groups into which the users of real data (for
// images, the queries) are divided. Intervals come from leaving each group out.
const Groups = study.Groups

// Score is one figure of a run.
type Score struct {
	At     [study.MaxAxes]int32 // the position on each axis; 0 is "all"
	Metric int32                // index into Study.Metrics
	Value  float64              // NaN if undefined in this trial
	// LeftOut has, for each of the Groups, the score without that group's users.
	// A user is in the same group in every repeat and for every method. Without a
	// group that has no scored user, the score is Value; with no user left, it is
	// NaN. LeftOut is nil on simulated data, where each repeat has new users.
	LeftOut []float64
}

// CompareScores orders scores by their axes, then by metric.
func CompareScores(a, b Score) int {
	return cmp.Or(slices.Compare(a.At[:], b.At[:]), cmp.Compare(a.Metric, b.Metric))
}

// New returns a table in which every run is missing.
func New(c *config.Config) *Table {
	t := &Table{Config: c, runs: make([]Run, c.Runs()), candidates: make([]Run, c.TuningRuns()), first: make([]int, c.Runners())}
	for runner := 1; runner < c.Runners(); runner++ {
		if runner != len(c.Methods) {
			t.first[runner] = t.first[runner-1] + c.Slots(runner-1)*c.Repeats
		}
	}
	t.seconds = c.Study.Metric(SecondsMetric)
	t.showsSeconds = usesMetric(c, t.seconds) || slices.Contains(c.Scored, t.seconds)
	return t
}

// Runs returns the runs of a method, or of a candidate of tuning, at a sweep point,
// by repeat. They share the table's storage, and so do the points of one slot;
// see Config.Slot.
func (t *Table) Runs(point, runner int) []Run {
	slot, _ := t.Config.Slot(point, runner)
	runs, from := t.runs, t.first[runner]+slot*t.Config.Repeats
	if runner >= len(t.Config.Methods) {
		runs = t.candidates
	}
	return runs[from : from+t.Config.Repeats]
}

// Count returns the number of runs in the state.
func (t *Table) Count(state State) int { return Count(t.runs, state) }

// Count returns how many of the runs are in the state.
func Count(runs []Run, state State) int {
	n := 0
	for i := range runs {
		if runs[i].State == state {
			n++
		}
	}
	return n
}

// Shortfall returns a sentence that says how many runs lack a result, or "" if
// none does. It belongs wherever the table is summarised.
func (t *Table) Shortfall() string {
	var parts []string
	if failed := t.Count(Failed); failed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", failed))
	}
	if missing := t.Count(Missing); missing > 0 {
		parts = append(parts, fmt.Sprintf("%d are missing", missing))
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf("Incomplete: of %d method runs, %s. Means cover the finished runs only.", len(t.runs), strings.Join(parts, " and "))
}

// Series is one metric in one cell.
type Series struct {
	config.Cell
	Metric int
	Sample
	// Unfinished counts the runs that are missing or failed.
	Unfinished int
}

// Series returns every series that a method has at a sweep point, ordered by
// axes and then by metric.
func (t *Table) Series(point, method int) []Series {
	runs := t.Runs(point, method)
	var kinds []Score
	for i := range runs {
		if kinds == nil {
			kinds = runs[i].Scores // never written to: Concat copies
		}
		if slices.EqualFunc(kinds, runs[i].Scores, func(a, b Score) bool { return a.At == b.At && a.Metric == b.Metric }) {
			continue
		}
		kinds = slices.Concat(kinds, runs[i].Scores)
		slices.SortFunc(kinds, CompareScores)
		kinds = slices.CompactFunc(kinds, func(a, b Score) bool { return CompareScores(a, b) == 0 })
	}
	all := make([]Series, len(kinds))
	values := make([]float64, len(kinds)*len(runs))
	unfinished := len(runs) - Count(runs, Done)
	for i, kind := range kinds {
		all[i] = Series{Cell: config.Cell{Point: point, Method: method}, Metric: int(kind.Metric),
			Sample: Sample{Values: values[i*len(runs) : (i+1)*len(runs)]}, Unfinished: unfinished}
		for axis, at := range kind.At {
			all[i].At[axis] = int(at)
		}
		all[i].fill(runs, kind, i)
	}
	if t.showsSeconds && unfinished < len(runs) {
		timed := t.Get(config.Cell{Point: point, Method: method}, t.seconds)
		at, _ := slices.BinarySearchFunc(all, timed, CompareSeries)
		all = slices.Insert(all, at, timed)
	}
	return all
}

// Get returns one series. If the cell never has the metric, all its values are NaN.
func (t *Table) Get(cell config.Cell, metric int) Series {
	runs := t.Runs(cell.Point, cell.Method)
	s := Series{Cell: cell, Metric: metric, Sample: Sample{Values: make([]float64, len(runs))}, Unfinished: len(runs) - Count(runs, Done)}
	s.fill(runs, kindOf(cell, metric), 0)
	for repeat := range runs {
		if t.IsSeconds(metric) && runs[repeat].State == Done {
			s.Values[repeat] = runs[repeat].Seconds
		}
	}
	return s
}

// fill sets each value to its run's score of that kind, which is likely to lie at guess.
func (s *Sample) fill(runs []Run, kind Score, guess int) {
	for repeat := range runs {
		scores := runs[repeat].Scores
		at, found := guess, guess < len(scores) && scores[guess].At == kind.At && scores[guess].Metric == kind.Metric
		if !found {
			at, found = slices.BinarySearchFunc(scores, kind, CompareScores)
		}
		if !found {
			s.Values[repeat] = math.NaN()
			continue
		}
		s.Values[repeat] = scores[at].Value
		if scores[at].LeftOut != nil {
			if s.LeftOut == nil {
				s.LeftOut = make([][]float64, len(runs))
			}
			s.LeftOut[repeat] = scores[at].LeftOut
		}
	}
}

// All yields every series, by sweep point, then method, axes and metric.
func (t *Table) All() iter.Seq[Series] {
	return func(yield func(Series) bool) {
		for point := range t.Config.Points() {
			for method := range t.Config.Methods {
				for _, s := range t.Series(point, method) {
					if !yield(s) {
						return
					}
				}
			}
		}
	}
}

// Select returns the series of a metric whose cells pass where; see Config.Passes.
func (t *Table) Select(metric int, where config.Where, free ...config.Dimension) []Series {
	var selected []Series
	for s := range t.All() {
		if s.Metric == metric && t.Config.Passes(s.Cell, where, free...) {
			selected = append(selected, s)
		}
	}
	return selected
}

// Has reports whether any run has a defined value of the metric.
func (t *Table) Has(metric int) bool {
	return slices.ContainsFunc(t.runs, func(r Run) bool {
		if t.IsSeconds(metric) {
			return t.showsSeconds && r.State == Done && !math.IsNaN(r.Seconds)
		}
		return slices.ContainsFunc(r.Scores, func(s Score) bool { return int(s.Metric) == metric && !math.IsNaN(s.Value) })
	})
}

// HasLeftOut reports whether any score has left-out values.
func (t *Table) HasLeftOut() bool {
	return slices.ContainsFunc(t.runs, func(r Run) bool {
		return slices.ContainsFunc(r.Scores, func(s Score) bool { return s.LeftOut != nil })
	})
}

// MainMetric returns the first of the scored metrics that the table has.
func (t *Table) MainMetric() int {
	for _, metric := range t.Config.Scored {
		if t.Has(metric) {
			return metric
		}
	}
	return t.Config.Scored[0]
}

// CompareSeries orders the series of one method and point as Table.Series does.
func CompareSeries(a, b Series) int {
	return cmp.Or(slices.Compare(a.At[:], b.At[:]), cmp.Compare(a.Metric, b.Metric))
}

// Reports tells whether any run gives the metric in the cell, even as undefined.
func (t *Table) Reports(cell config.Cell, metric int) bool {
	return slices.ContainsFunc(t.Runs(cell.Point, cell.Method), func(r Run) bool {
		_, found := slices.BinarySearchFunc(r.Scores, kindOf(cell, metric), CompareScores)
		return found || t.IsSeconds(metric) && r.State == Done
	})
}

func kindOf(cell config.Cell, metric int) Score {
	kind := Score{Metric: int32(metric)}
	for axis, at := range cell.At {
		kind.At[axis] = int32(at)
	}
	return kind
}

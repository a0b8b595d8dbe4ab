package table

import (
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// ReadTrials reads the trials.csv that a run of c wrote, in any order of rows.
// A run without a row is missing, and no run has a timing.
func ReadTrials(path string, c *config.Config) (*Table, error) {
	t := New(c)
	t.FromTrials = true
	err := t.readRows(path, true, []string{"value"}, func(r *delimited.Reader, run *Run, s Score, values []float64) {
		at, twice := slices.BinarySearchFunc(run.Scores, s, CompareScores)
		if twice {
			r.Fail(-1, "an earlier row has the same trial, method and metric")
		}
		s.Value = values[0]
		run.State, run.Seconds, run.Scores = Done, math.NaN(), slices.Insert(run.Scores, at, s)
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// ReadLeftOut adds what WriteLeftOut wrote to the scores that ReadTrials read.
func (t *Table) ReadLeftOut(path string) error {
	return t.readRows(path, true, leftOutColumns(), func(_ *delimited.Reader, run *Run, s Score, values []float64) {
		if at, found := slices.BinarySearchFunc(run.Scores, s, CompareScores); found {
			run.Scores[at].LeftOut = slices.Clone(values)
		}
	})
}

// ReadTimings adds what WriteTimings wrote to the runs that ReadTrials read.
func (t *Table) ReadTimings(path string) error {
	return t.readRows(path, false, []string{SecondsMetric}, func(_ *delimited.Reader, run *Run, _ Score, values []float64) {
		run.Seconds = values[0]
	})
}

// readRows hands take each row's run and the numbers in the named columns. If the
// rows are of single scores, it also hands on their axes and metric.
func (t *Table) readRows(path string, scores bool, names []string, take func(r *delimited.Reader, run *Run, kind Score, values []float64)) error {
	c := t.Config
	dims := c.Dimensions()
	if !scores {
		dims = dims[:len(c.Sweep)+1]
	}
	_, err := delimited.Read(path, delimited.Options{}, func(r *delimited.Reader) (*Table, error) {
		r.TakeHeader()
		column := func(name string) int {
			at := slices.Index(r.Names, name)
			if at < 0 {
				r.Fail(-1, "the header lacks %q, which %s calls for", name, c.Source)
			}
			return at
		}
		columns, places := make([]int, len(dims)), make([]map[string]int, len(dims))
		for i, d := range dims {
			columns[i], places[i] = column(d.Name), placesOf(c, d)
		}
		repeats, metrics := column("repeat"), -1
		if scores {
			metrics = column("metric")
		}
		numbers, values := make([]int, len(names)), make([]float64, len(names))
		for i, name := range names {
			numbers[i] = column(name)
		}

		for r.Next() {
			var cell config.Cell
			for i, d := range dims {
				cell = c.Moved(cell, d, readPlace(r, columns[i], d, places[i]))
			}
			if _, first := c.Slot(cell.Point, cell.Method); !first {
				continue // it repeats the row of another point
			}
			var kind Score
			if scores {
				kind = kindOf(cell, c.Study.Metric(r.Cell(metrics)))
			}
			if kind.Metric < 0 {
				r.Fail(metrics, "%.40q is not a metric of the %s study", r.Cell(metrics), c.Study.Name)
			}
			for i, col := range numbers {
				values[i] = readValue(r, col)
			}
			take(r, &t.Runs(cell.Point, cell.Method)[readWhole(r, repeats, 0, c.Repeats-1)], kind, values)
		}
		return t, nil
	})
	return err
}

// readValue reads a number, or NaN from an empty cell.
func readValue(r *delimited.Reader, col int) float64 {
	if delimited.IsHole(r.Cell(col)) {
		return math.NaN()
	}
	x, ok := r.Number(col)
	if !ok {
		r.Fail(col, "%.40q is not a number", r.Cell(col))
	}
	return x
}

// placesOf maps the names in a dimension to their places. An axis has one name.
func placesOf(c *config.Config, d config.Dimension) map[string]int {
	places := map[string]int{}
	switch {
	case d.IsMethod():
		for place, m := range c.Methods {
			places[m.Name] = place
		}
	case d.Axis >= 0:
		places["all"] = 0
	default:
		for place, v := range c.Sweep[d.Sweep].Shown {
			places[v.String()] = place
		}
	}
	return places
}

func readPlace(r *delimited.Reader, col int, d config.Dimension, places map[string]int) int {
	if place, ok := places[r.Cell(col)]; ok {
		return place
	}
	if d.Axis >= 0 {
		return readWhole(r, col, 1, math.MaxInt32)
	}
	if x, ok := r.Number(col); ok { // a number has many spellings
		if place, ok := places[study.NumberValue(x).String()]; ok {
			places[strings.Clone(r.Cell(col))] = place
			return place
		}
	}
	r.Fail(col, "the config has no such %s: %.40q", d.Name, r.Cell(col))
	return 0
}

func readWhole(r *delimited.Reader, col, lowest, highest int) int {
	x, ok := r.Number(col)
	if !ok || x != math.Trunc(x) || x < float64(lowest) || x > float64(highest) {
		r.Fail(col, "%.40q is not allowed; expected a whole number from %d to %d", r.Cell(col), lowest, highest)
		return lowest
	}
	return int(x)
}

package table

import (
	"io"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// WriteTrials writes trials.csv. Rows are sorted by sweep point, method name,
// repeat, axes and metric; an undefined value is an empty cell.
func (t *Table) WriteTrials(out io.Writer) error {
	c := t.Config
	dims := c.Dimensions()
	axes := dims[len(c.Sweep)+1:]
	return t.writeRuns(out, append(Names(axes), "metric", "value"), func(w *delimited.Writer, run *Run, lead func()) {
		for _, s := range run.Scores {
			lead()
			WriteCell(w, c, config.Cell{At: [study.MaxAxes]int{int(s.At[0]), int(s.At[1])}}, axes)
			w.Text(c.Study.Metrics[s.Metric].Name)
			w.Float(s.Value)
			w.End()
		}
	})
}

// WriteTimings writes timings.csv.
func (t *Table) WriteTimings(out io.Writer) error {
	return t.writeRuns(out, []string{"seconds"}, func(w *delimited.Writer, run *Run, lead func()) {
		lead()
		w.Float(run.Seconds)
		w.End()
	})
}

// writeRuns calls rows for each finished run; lead writes the cells that name the run.
func (t *Table) writeRuns(out io.Writer, columns []string, rows func(w *delimited.Writer, run *Run, lead func())) error {
	c := t.Config
	dims := c.Dimensions()[:len(c.Sweep)+1]
	w := delimited.NewWriter(out)
	w.Header(slices.Concat(Names(dims), []string{"repeat"}, columns)...)

	byName := make([]int, len(c.Methods))
	for i := range byName {
		byName[i] = i
	}
	slices.SortFunc(byName, func(a, b int) int { return strings.Compare(c.Methods[a].Name, c.Methods[b].Name) })
	var cell config.Cell
	var repeat int
	lead := func() {
		WriteCell(w, c, cell, dims)
		w.Int(repeat)
	}
	for cell.Point = range c.Points() {
		for _, cell.Method = range byName {
			runs := t.Runs(cell.Point, cell.Method)
			for repeat = range runs {
				if runs[repeat].State == Done {
					rows(w, &runs[repeat], lead)
				}
			}
		}
	}
	return w.Flush()
}

// Names returns the dimensions' column names.
func Names(dims []config.Dimension) []string {
	names := make([]string, len(dims))
	for i, d := range dims {
		names[i] = d.Name
	}
	return names
}

// WriteCell writes the cell's coordinate in each dimension.
func WriteCell(w *delimited.Writer, c *config.Config, cell config.Cell, dims []config.Dimension) {
	for _, d := range dims {
		v := c.Coordinate(cell, d)
		if x := v.Number; v.Form != study.FormNumber {
			w.Text(v.String())
		} else if x == float64(int(x)) {
			w.Int(int(x))
		} else {
			w.Float(x)
		}
	}
}

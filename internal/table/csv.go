package table

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// WriteTrials writes trials.csv. Rows are sorted by sweep point, method name,
// repeat, axes and metric; an undefined value is an empty cell.
func (t *Table) WriteTrials(out io.Writer) error {
	value := make([]float64, 1)
	return t.writeScores(out, []string{"value"}, func(s *Score) []float64 {
		value[0] = s.Value
		return value
	})
}

// WriteLeftOut writes left_out.csv: the rows of trials.csv that have left-out
// values, with those in place of the value.
func (t *Table) WriteLeftOut(out io.Writer) error {
	return t.writeScores(out, leftOutColumns(), func(s *Score) []float64 { return s.LeftOut })
}

func leftOutColumns() []string {
	names := make([]string, Groups)
	for group := range names {
		names[group] = "without_" + strconv.Itoa(group+1)
	}
	return names
}

// writeScores writes a row for each score that has numbers for the columns.
func (t *Table) writeScores(out io.Writer, columns []string, numbersOf func(*Score) []float64) error {
	c := t.Config
	axes := c.Dimensions()[len(c.Sweep)+1:]
	return t.writeRuns(out, slices.Concat(Names(axes), []string{"metric"}, columns), func(w *delimited.Writer, run *Run, lead func()) {
		for i := range run.Scores {
			s := &run.Scores[i]
			numbers := numbersOf(s)
			if numbers == nil {
				continue
			}
			lead()
			WriteCell(w, c, config.Cell{At: [study.MaxAxes]int{int(s.At[0]), int(s.At[1])}}, axes)
			w.Text(c.Study.Metrics[s.Metric].Name)
			for _, x := range numbers {
				w.Float(x)
			}
			w.End()
		}
	})
}

// WriteTimings writes timings.csv.
func (t *Table) WriteTimings(out io.Writer) error {
	return t.writeRuns(out, []string{SecondsMetric}, func(w *delimited.Writer, run *Run, lead func()) {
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
		writeValue(w, c.Coordinate(cell, d))
	}
}

func writeValue(w *delimited.Writer, v study.Value) {
	switch x := v.Number; {
	case v.Form != study.FormNumber:
		w.Text(v.String())
	case x == float64(int(x)):
		w.Int(int(x))
	default:
		w.Float(x)
	}
}

package stats

import (
	"io"
	"iter"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/table"
)

// WriteSummary writes summary.csv. A figure that is undefined is an empty cell.
func WriteSummary(out io.Writer, t *table.Table) error {
	f := newFile(out, t, "n", "mean", "se", "low", "high", "covers")
	for point := range t.Config.Points() {
		for method := range t.Config.Methods {
			all := t.Series(point, method)
			if len(all) == 0 && f.incomplete { // a cell with no finished run must not just vanish
				all = append(all, t.Get(config.Cell{Point: point, Method: method}, f.mainMetric))
			}
			for _, s := range all {
				f.start(s.Cell, s.Metric)
				mean := Of(s.Sample)
				f.summary(mean)
				f.Text(mean.Over.Name(t.Config))
				f.end(s.Unfinished)
			}
		}
	}
	return f.Flush()
}

// WriteComparisons writes comparisons.csv from the table's Comparisons.
func WriteComparisons(out io.Writer, t *table.Table, comparisons iter.Seq[Comparison]) error {
	f := newFile(out, t, "baseline", "n", "difference", "se", "low", "high", "p", "p_holm", "note", "covers")
	for c := range comparisons {
		f.start(c.Cell, c.Metric)
		f.Text(t.Config.Methods[t.Config.Baseline].Name)
		f.summary(c.Difference)
		f.Float(c.P)
		f.Float(c.Holm)
		f.Text(c.Difference.Remark())
		f.Text(c.Difference.Over.Name(t.Config))
		f.end(c.Unfinished)
	}
	return f.Flush()
}

// file writes rows that start with a cell and a metric. If the table is
// incomplete they end with the number of runs that the row lacks.
type file struct {
	*delimited.Writer
	config     *config.Config
	dimensions []config.Dimension
	incomplete bool
	mainMetric int
}

func newFile(out io.Writer, t *table.Table, columns ...string) *file {
	f := &file{Writer: delimited.NewWriter(out), config: t.Config, dimensions: t.Config.Dimensions()}
	f.incomplete = t.Shortfall() != ""
	if f.incomplete {
		columns, f.mainMetric = append(columns, "missing"), t.MainMetric()
	}
	f.Header(slices.Concat(table.Names(f.dimensions), []string{"metric"}, columns)...)
	return f
}

func (f *file) start(cell config.Cell, metric int) {
	table.WriteCell(f.Writer, f.config, cell, f.dimensions)
	f.Text(f.config.Study.Metrics[metric].Name)
}

func (f *file) summary(s Summary) {
	f.Int(s.N)
	for _, x := range [...]float64{s.Mean, s.SE, s.Low, s.High} {
		f.Float(x)
	}
}

func (f *file) end(unfinished int) {
	if f.incomplete {
		f.Int(unfinished)
	}
	f.End()
}

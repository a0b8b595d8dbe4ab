package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/table"
)

// metricTable is a listing as a page shows it: with labels for names, and with
// each sweep point as a heading, so that one column names the rows.
type metricTable struct {
	Title, Help, Key, Remark string
	Grid                     figure.Grid
}

func newMetricTable(results *table.Table, metric int, l listing) metricTable {
	c := results.Config
	t := metricTable{Title: l.Title, Remark: l.Remark}
	if m := c.Study.Metrics[metric]; m.Help != "" {
		t.Help = m.Label + ": " + m.Help + "."
	}
	if l.Header == nil {
		return t
	}
	t.Key = figure.NumberKey(c, l.over)
	t.Grid.Header = []string{"Method", "Mean"}
	for _, name := range l.Header[l.Names+1:] {
		if strings.HasPrefix(name, "minus ") {
			name = "Minus " + c.Methods[c.Baseline].Label
		}
		t.Grid.Header = append(t.Grid.Header, name)
	}
	for i, row := range l.Rows {
		cell := l.cells[i]
		if len(c.Sweep) > 0 && (i == 0 || cell.Point != l.cells[i-1].Point) {
			t.Grid.Rows = append(t.Grid.Rows, figure.Row{figure.PointLabel(results, cell.Point)})
		}
		m := c.Methods[cell.Method]
		t.Grid.Rows = append(t.Grid.Rows, slices.Concat([]string{cmp.Or(m.Label, m.Name)}, row[l.Names:]))
	}
	return t
}

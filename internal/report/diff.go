package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
)

// diffRow is one method at one sweep point, in either or both of two tables.
type diffRow struct {
	point, method string
	cells         [2]*config.Cell // in the old table and in the new; nil where absent
}

// PrintDiff prints, for each metric, the paired change from one table to another
// of the same study. Rows are matched by their names, and none is left out.
func PrintDiff(w io.Writer, before, after *table.Table) {
	tables := [2]*table.Table{before, after}
	rows := matchRows(tables)
	var seen []string
	for _, t := range tables { // each may have metrics of its own
		for at, metric := range t.Config.Study.Metrics {
			if !slices.Contains(seen, metric.Name) {
				seen = append(seen, metric.Name)
				printChanges(w, tables, rows, metric.Name, metricTitle(t, at), metric.Better)
			}
		}
	}
	fmt.Fprintln(w, "\n± is half the 95% interval. ~ marks a change that may be chance. n counts the paired repeats.")
}

// matchRows returns the rows of the old table, and then those that only the new one has.
func matchRows(tables [2]*table.Table) []diffRow {
	var rows []diffRow
	places := map[[2]string]int{}
	for side, t := range tables {
		c := t.Config
		for point := range c.Points() {
			// The two configs may list their swept keys in different orders.
			key := strings.Join(slices.Sorted(strings.FieldsSeq(c.PointName(point))), " ")
			for method, m := range c.Methods {
				name := [2]string{key, strings.ToLower(m.Name)}
				if at, known := places[name]; !known || rows[at].cells[side] != nil {
					places[name] = len(rows)
					rows = append(rows, diffRow{point: c.PointName(point), method: m.Name})
				}
				rows[places[name]].cells[side] = &config.Cell{Point: point, Method: method}
			}
		}
	}
	return rows
}

// change is one row's figures for one metric.
type change struct {
	diffRow
	means      [2]stats.Summary
	difference stats.Summary
	base       float64 // the old mean over the repeats that both tables have
}

func measureChange(tables [2]*table.Table, row diffRow, metric string) change {
	c := change{diffRow: row}
	var samples [2]table.Sample
	for side, t := range tables {
		if at := t.Config.Study.Metric(metric); at >= 0 && row.cells[side] != nil {
			samples[side] = t.Get(*row.cells[side], at).Sample
		}
		c.means[side] = stats.Of(samples[side])
	}
	shared := min(len(samples[0].Values), len(samples[1].Values))
	before, after := samples[0].First(shared), samples[1].First(shared)
	c.difference = stats.Difference(after, before)
	c.base = stats.Summarise(before.Values).Mean
	return c
}

func printChanges(w io.Writer, tables [2]*table.Table, rows []diffRow, metric, title string, better study.Direction) {
	var changes []change
	var p []float64
	var over stats.Over
	for _, row := range rows {
		if c := measureChange(tables, row, metric); c.means[0].N+c.means[1].N > 0 {
			changes, p = append(changes, c), append(p, c.difference.P(0))
			over |= c.means[0].Over | c.means[1].Over | c.difference.Over
		}
	}
	if changes == nil {
		return
	}
	fmt.Fprintf(w, "\n%s: %s.", figure.Plain(metric), figure.Plain(title))
	if over != 0 {
		fmt.Fprintf(w, " The intervals cover %s.", over.Text(tables[1].Config))
	}
	fmt.Fprintln(w)

	lines := [][]string{{"point", "method", "old", "new", "change", "vs old", "", "Holm p", "n"}}
	for i, adjusted := range stats.Holm(p) {
		c := changes[i]
		size, direction := c.verdict(adjusted, better)
		lines = append(lines, []string{c.point, c.method, figure.Number(c.means[0]), figure.Number(c.means[1]),
			differenceText(c.difference), size, direction, pText(adjusted), fmt.Sprint(c.difference.N)})
	}
	names := 2
	if !slices.ContainsFunc(changes, func(c change) bool { return c.point != "" }) {
		names = 1
		for i := range lines {
			lines[i] = lines[i][1:]
		}
	}
	printColumns(w, lines, func(column int) bool { return column >= names })
}

// verdict returns the change as a percentage and whether it is for the better. It
// returns "~" if the change may be chance, and no direction if nothing can be tested.
func (c change) verdict(p float64, better study.Direction) (size, direction string) {
	switch d := c.difference; {
	case d.N == 0:
		return "", ""
	case d.Mean == 0 || p >= stats.Alpha:
		return "~", ""
	case p < stats.Alpha && d.Mean*float64(better) > 0:
		direction = "better"
	case p < stats.Alpha:
		direction = "worse"
	}
	if share := c.difference.Mean / math.Abs(c.base); math.Abs(share) < 1e4 {
		size = fmt.Sprintf("%+.2f%%", 100*share)
	}
	return size, direction
}

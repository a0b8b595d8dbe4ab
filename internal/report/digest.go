package report

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
)

// mostRows is the size past which a metric's table is left to the CSV files. A
// table is shown whole or not at all, since a part could lack the winner.
const mostRows = 1000

// digest holds the overall figures of each method and sweep point.
type digest struct {
	table       *table.Table
	tooLong     bool
	comparisons map[place]stats.Comparison
}

type place struct {
	config.Cell
	metric int
}

func newDigest(t *table.Table) *digest {
	return &digest{table: t, tooLong: t.Config.Points()*len(t.Config.Methods) > mostRows, comparisons: map[place]stats.Comparison{}}
}

// mainMetrics returns the metrics whose tables, between them, show every method
// at every sweep point: for each of those, the first metric that it has.
func (d *digest) mainMetrics() []int {
	t := d.table
	metrics := []int{t.MainMetric()}
	if d.tooLong {
		return metrics
	}
	var cell config.Cell
	for cell.Point = range t.Config.Points() {
		for cell.Method = range t.Config.Methods {
			for _, metric := range t.Config.Scored {
				if stats.Of(t.Get(cell, metric).Sample).N > 0 {
					metrics = append(metrics, metric)
					break
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(t.Config.Scored), func(metric int) bool { return !slices.Contains(metrics, metric) })
}

// watch passes the comparisons on and keeps its own, so that they are worked out once.
func (d *digest) watch(all iter.Seq[stats.Comparison]) iter.Seq[stats.Comparison] {
	return func(yield func(stats.Comparison) bool) {
		for c := range all {
			if !d.tooLong && c.At == [study.MaxAxes]int{} {
				d.comparisons[place{c.Cell, c.Metric}] = c
			}
			if !yield(c) {
				return
			}
		}
	}
}

// listing is one metric's means and paired differences, as text.
type listing struct {
	Title, Remark string
	Names         int // how many columns name the row; the rest are numbers
	Header        []string
	Rows          [][]string
	cells         []config.Cell // of each row
	over          stats.Over    // what its intervals cover
}

// list returns a row for each method that has the metric, at each sweep point.
func (d *digest) list(metric int) listing {
	c := d.table.Config
	dims := c.Dimensions()[:len(c.Sweep)+1]
	l := listing{Title: metricTitle(d.table, metric), Names: len(dims), Header: append(table.Names(dims), "mean")}
	l.Header = append(l.Header, "minus "+c.Methods[c.Baseline].Name, "Holm p", "")

	if d.tooLong {
		l.Header, l.Remark = nil, fmt.Sprintf("The table has %d rows, too many to show here; summary.csv and comparisons.csv have them all.", c.Points()*len(c.Methods))
		return l
	}
	var cell config.Cell
	for cell.Point = range c.Points() {
		first := len(l.Rows)
		for cell.Method = range c.Methods {
			s := d.table.Get(cell, metric)
			if s.Unfinished < c.Repeats && !d.table.Reports(cell, metric) {
				continue
			}
			row := make([]string, len(dims))
			for i, dim := range dims {
				if len(l.Rows) == first || dim.IsMethod() { // a point is named once
					row[i] = c.Coordinate(cell, dim).String()
				}
			}
			mean := stats.Of(s.Sample)
			l.cells = append(l.cells, cell)
			l.Rows, l.over = append(l.Rows, append(row, d.numbers(s, mean)...)), l.over|mean.Over
		}
	}
	for column := len(l.Header) - 1; column > l.Names; column-- {
		if !slices.ContainsFunc(l.Rows, func(row []string) bool { return row[column] != "" }) {
			l.Header = slices.Delete(l.Header, column, column+1)
			for i := range l.Rows {
				l.Rows[i] = slices.Delete(l.Rows[i], column, column+1)
			}
		}
	}
	return l
}

// numbers returns a series' mean, its difference from the baseline, the p value and a remark.
func (d *digest) numbers(s table.Series, mean stats.Summary) []string {
	var difference, p, remark string
	if c, compared := d.comparisons[place{s.Cell, s.Metric}]; compared {
		difference, p = differenceText(c.Difference), pText(c.Holm)
	}
	var lacks []string
	if s.Unfinished > 0 {
		lacks = append(lacks, fmt.Sprintf("%d unfinished", s.Unfinished))
	}
	if undefined := len(s.Values) - s.Unfinished - mean.N; undefined > 0 {
		lacks = append(lacks, fmt.Sprintf("%d undefined", undefined))
	}
	if lacks != nil {
		remark = fmt.Sprintf("of %d repeats, %s", len(s.Values), strings.Join(lacks, " and "))
	}
	return []string{figure.Number(mean), difference, p, remark}
}

func metricTitle(t *table.Table, metric int) string {
	if t.Config.Study.Metrics[metric].Better == study.Lower {
		return figure.OverallLabel(t, metric) + "; lower is better"
	}
	return figure.OverallLabel(t, metric) + "; higher is better"
}

func differenceText(d stats.Summary) string {
	switch {
	case d.SE == 0 && d.Mean == 0:
		return "identical"
	case d.Mean > 0:
		return "+" + figure.Number(d)
	}
	return figure.Number(d)
}

func pText(p float64) string {
	switch {
	case math.IsNaN(p):
		return ""
	case p < 0.001:
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}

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

// The most rows of one metric's table.
const (
	terminalRows = 64
	pageRows     = 300
)

// digest holds the overall figures of the first sweep points: as many as a person would read.
type digest struct {
	table       *table.Table
	points      int
	comparisons map[place]stats.Comparison
}

type place struct {
	config.Cell
	metric int
}

func newDigest(t *table.Table) *digest {
	return &digest{table: t, points: pointsIn(t.Config, pageRows), comparisons: map[place]stats.Comparison{}}
}

// pointsIn returns how many sweep points fit in so many rows.
func pointsIn(c *config.Config, rows int) int { return min(c.Points(), max(1, rows/len(c.Methods))) }

// watch passes the comparisons on and keeps its own, so that they are worked out once.
func (d *digest) watch(all iter.Seq[stats.Comparison]) iter.Seq[stats.Comparison] {
	return func(yield func(stats.Comparison) bool) {
		for c := range all {
			if c.Point < d.points && c.At == [study.MaxAxes]int{} {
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
}

// list returns a row for each method that has the metric, at each of the first sweep points.
func (d *digest) list(metric, rows int) listing {
	c := d.table.Config
	m, dims := c.Study.Metrics[metric], c.Dimensions()[:len(c.Sweep)+1]
	l := listing{Title: figure.MetricLabel(m) + "; higher is better", Names: len(dims), Header: append(table.Names(dims), "mean")}
	if m.Better == study.Lower {
		l.Title = figure.MetricLabel(m) + "; lower is better"
	}
	l.Header = append(l.Header, "minus "+c.Methods[c.Baseline].Name, "Holm p", "")

	points := pointsIn(c, rows)
	if points < c.Points() {
		l.Remark = fmt.Sprintf("These are the first %d of %d sweep points; summary.csv and comparisons.csv have all.", points, c.Points())
	}
	var cell config.Cell
	for cell.Point = range points {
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
			l.Rows = append(l.Rows, append(row, d.numbers(s)...))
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
func (d *digest) numbers(s table.Series) []string {
	mean, difference, p, remark := stats.Summarise(s.Values), "", "", ""
	if c, compared := d.comparisons[place{s.Cell, s.Metric}]; compared {
		if difference = figure.Number(c.Difference); c.Difference.Mean > 0 {
			difference = "+" + difference
		}
		if c.Holm < 0.001 {
			p = "<0.001"
		} else if !math.IsNaN(c.Holm) {
			p = fmt.Sprintf("%.3f", c.Holm)
		}
		if c.Difference.SE == 0 && c.Difference.Mean == 0 {
			difference = "identical"
		}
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

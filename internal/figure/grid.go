package figure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Grid is the numbers of the panels that one [[figure]] table makes, as text.
type Grid struct {
	Title  string   // what the numbers are
	Header []string // the first column names the rows
	Rows   []Row
}

// Row is a row of a Grid: one cell for each column, or one alone that heads a panel.
type Row []string

// Grids returns the figure's numbers, and a remark if they are not all of them.
func (f *Figure) Grids() (grids []Grid, remark string) {
	for _, p := range f.parts {
		g := p.grid(f)
		if len(g.Header) > 1 {
			grids = append(grids, g)
		}
		if !p.categorical && len(p.steps) > maxTableRows {
			remark = fmt.Sprintf("The table has %d points of each curve; summary.csv has all.", maxTableRows)
		}
	}
	return grids, remark
}

// AtMostColumns cuts the grid into even parts of at most so many columns of numbers.
// Each has the first column.
func (g Grid) AtMostColumns(most int) []Grid {
	n := len(g.Header) - 1
	count := (n + most - 1) / most
	var parts []Grid
	for columns := range slices.Chunk(upTo(n + 1)[1:], (n+count-1)/count) {
		pick := func(row []string) []string {
			if len(row) == 1 {
				return row
			}
			return append([]string{row[0]}, row[columns[0]:columns[0]+len(columns)]...)
		}
		part := Grid{Title: g.Title, Header: pick(g.Header)}
		for _, row := range g.Rows {
			part.Rows = append(part.Rows, pick(row))
		}
		parts = append(parts, part)
	}
	return parts
}

// grid has a column for each curve and a row for each step. Against a metric, it
// has a row for each point and a column for each of the two metrics.
func (p *part) grid(f *Figure) Grid {
	g, steps := Grid{Title: p.yLabel, Header: []string{p.xLabel}}, upTo(len(p.steps))
	if !p.categorical {
		steps = spread(steps, maxTableRows)
	}
	scatter := len(p.spec.XMetric) > 0
	if scatter {
		g.Title, g.Header = p.yLabel+" against "+lowerFirst(p.xLabel), []string{join([]string{"Method", p.along.Label}), p.xLabel, p.yLabel}
	}
	type column struct {
		label  string
		method int
	}
	columnOf := func(c curve) column {
		if c.label == "" { // the panel tells the method
			return column{label: "Mean"}
		}
		return column{c.label, c.method}
	}
	var columns []column
	for _, pan := range p.panels {
		for _, c := range pan.curves {
			if !scatter && !slices.Contains(columns, columnOf(c)) {
				columns, g.Header = append(columns, columnOf(c)), append(g.Header, columnOf(c).label)
			}
		}
	}
	for _, pan := range p.panels {
		heading := f.heading(pan)
		if len(p.panels) == 1 && pan.title == "" {
			g.Title = strings.TrimSpace(heading + " " + g.Title)
		} else {
			g.Rows = append(g.Rows, Row{heading})
		}
		first := len(g.Rows)
		for _, c := range pan.curves {
			for i, step := range steps {
				pt := c.points[step]
				if scatter {
					g.Rows = append(g.Rows, Row{cmp.Or(join([]string{c.label, p.steps[step]}), "Mean"), Number(pt.x), Number(pt.y)})
					continue
				}
				if first+i == len(g.Rows) {
					g.Rows = append(g.Rows, append(Row{p.steps[step]}, slices.Repeat([]string{"–"}, len(columns))...))
				}
				g.Rows[first+i][1+slices.Index(columns, columnOf(c))] = Number(pt.y)
			}
		}
	}
	return g
}

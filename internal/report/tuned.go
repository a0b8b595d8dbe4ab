package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/table"
)

// tunedGrid lists the values that tuning chose for each method, the commonest first.
// Like a metric's table, it is left to its CSV file if it would be too long.
func tunedGrid(t *table.Table) figure.Grid {
	c := t.Config
	g := figure.Grid{Header: []string{"Method", "Values", "Chosen in"}}
	for point := range c.Points() {
		var rows []figure.Row
		for method, m := range c.Methods {
			if _, first := c.Slot(point, method); m.Tuning == nil || !first {
				continue
			}
			times := map[int]int{}
			for repeat := range c.Repeats {
				if choice, err := t.Tuned(point, method, repeat); err == nil { // a failure is listed as one
					times[choice.Runner]++
				}
			}
			for _, runner := range slices.SortedFunc(maps.Keys(times), func(a, b int) int { return cmp.Or(times[b]-times[a], a-b) }) {
				rows = append(rows, figure.Row{m.Label, c.CandidateName(runner), fmt.Sprintf("%d of %d", times[runner], c.Repeats)})
			}
		}
		if rows != nil && len(c.Sweep) > 0 {
			g.Rows = append(g.Rows, figure.Row{figure.PointLabel(t, point)})
		}
		g.Rows = append(g.Rows, rows...)
		if len(g.Rows) > mostRows {
			return figure.Grid{}
		}
	}
	return g
}

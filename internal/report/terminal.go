package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/cbirlab/cbirlab/internal/figure"
)

// Print writes the main tables and the verdicts that end a run on the terminal.
func (r *Report) Print(w io.Writer) {
	c := r.Table.Config
	for i, metric := range r.digest.mainMetrics() {
		if i > 0 {
			fmt.Fprintln(w)
		}
		l := r.digest.list(metric)
		if l.Remark != "" {
			fmt.Fprintf(w, "%s: %s\n", figure.Plain(c.Name), l.Remark)
			continue
		}
		fmt.Fprintf(w, "%s: %s. %s\n\n", figure.Plain(c.Name), l.Title, figure.NumberKey(c, l.over))
		printColumns(w, append([][]string{l.Header}, l.Rows...), func(column int) bool { return column >= l.Names && l.Header[column] != "" })
	}
	if shortfall := r.Table.Shortfall(); shortfall != "" {
		fmt.Fprintf(w, "\n%s\n", shortfall)
	}
	for _, v := range r.Verdicts {
		fmt.Fprintf(w, "\n%s %s: %s\n  %s\n", figure.Plain(v.ID), v.Verdict, figure.Plain(v.Says), figure.Plain(v.Evidence()))
		if v.Outcomes != nil {
			fmt.Fprintf(w, "  %s\n", figure.Plain(v.StandingText()))
		}
	}
}

// printColumns aligns the cells; those of numbers to the right.
func printColumns(w io.Writer, rows [][]string, isNumber func(column int) bool) {
	measure := &runewidth.Condition{} // not the locale's, in which ± may count twice
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], measure.StringWidth(figure.Plain(cell)))
		}
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = measure.FillRight(figure.Plain(cell), widths[i])
			if isNumber(i) {
				cells[i] = measure.FillLeft(figure.Plain(cell), widths[i])
			}
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
}

package gate

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/stats"
)

// A CI log and a job summary stay readable however much has changed.
const (
	mostFaults  = 30
	mostChanges = 5 // of one method and metric
)

var header = []string{"status", "method", "point", "metric", "reference", "change [95% paired interval]", "size", "tolerance"}

// Print writes the result for a terminal.
func (r *Result) Print(w io.Writer) {
	rows, lines := r.details()
	fmt.Fprintf(w, "%s: %s\n", r.Name, r.headline())
	if rows != nil {
		columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, row := range slices.Insert(rows, 0, header) {
			fmt.Fprintln(columns, "  "+strings.Join(row, "\t"))
		}
		columns.Flush() //nolint:errcheck // as for the lines around it
	}
	for _, line := range lines {
		fmt.Fprintln(w, "  "+line)
	}
}

// PrintMarkdown writes the result for a CI summary.
func (r *Result) PrintMarkdown(w io.Writer) {
	rows, lines := r.details()
	fmt.Fprintf(w, "**%s**: %s\n\n", plain(r.Name), plain(r.headline()))
	if rows != nil {
		fmt.Fprintf(w, "| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
		for _, row := range rows {
			for _, cell := range row {
				fmt.Fprintf(w, "| %s ", plain(cell))
			}
			fmt.Fprintln(w, "|")
		}
		fmt.Fprintln(w)
	}
	for _, line := range lines {
		fmt.Fprintln(w, "-", plain(line))
	}
	if lines != nil {
		fmt.Fprintln(w)
	}
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#@]|://")

// plain keeps text from being read as Markdown or HTML.
func plain(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}

func (r *Result) headline() string {
	means := delimited.Count(r.Means, "mean")
	switch {
	case r.StoredIn != "":
		return "stored as the reference in " + r.StoredIn
	case len(r.Worse) > 0:
		return fmt.Sprintf("FAIL (worse in %d of %s)", len(r.Worse), means)
	case !r.Passed():
		return "FAIL"
	case len(r.Better) > 0:
		return fmt.Sprintf("pass (better in %d of %s; keep the gain with --update)", len(r.Better), means)
	case r.Moved > 0:
		return fmt.Sprintf("pass (%d of %s moved, none clearly beyond the tolerance)", r.Moved, means)
	}
	return fmt.Sprintf("pass (%s, unchanged)", means)
}

// details returns the rows of the table, and the lines that follow it.
func (r *Result) details() (rows [][]string, lines []string) {
	add := func(status string, changes []Change) {
		shown, before := map[[2]string]int{}, len(rows)
		for _, c := range changes {
			if shown[[2]string{c.Method, c.Metric}]++; shown[[2]string{c.Method, c.Metric}] <= mostChanges {
				rows = append(rows, c.row(status))
			}
		}
		if left := len(changes) - (len(rows) - before); left > 0 {
			lines = append(lines, fmt.Sprintf("and %d more that are %s, by less, in the same methods and metrics", left, status))
		}
	}
	add("worse", r.Worse)
	add("better", r.Better)
	lines = append(lines, r.Faults[:min(len(r.Faults), mostFaults)]...)
	if left := len(r.Faults) - mostFaults; left > 0 {
		lines = append(lines, "and "+delimited.Count(left, "more fault"))
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	return rows, lines
}

func (c Change) row(status string) []string {
	d, size := c.Difference, "-"
	if share := d.Mean / math.Abs(c.Reference); math.Abs(share) < 1e6 {
		size = fmt.Sprintf("%+.1f%%", 100*share)
	}
	return []string{status, c.Method, cmp.Or(c.At, "-"), c.Metric, fmt.Sprintf("%.4g", c.Reference),
		stats.Text(d.Mean, d.Low, d.High), size, fmt.Sprintf("%.3g", c.Tolerance)}
}

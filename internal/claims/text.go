package claims

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/stats"
)

// Evidence returns the grounds of the verdict in a few short sentences.
func (r *Result) Evidence() string {
	var b strings.Builder
	if r.Checks > 1 {
		fmt.Fprintf(&b, "Of %d checks, %d held and %d failed. ", r.Checks, r.Held, r.Failed)
	}
	if r.At != "" {
		fmt.Fprintf(&b, "At %s, the ", r.At)
	} else {
		b.WriteString("The ")
	}
	fmt.Fprintf(&b, "%s is %s; claimed: %s.", r.Measure, stats.Text(r.Estimate, r.Low, r.High), r.Bounds)
	if r.Covers != "" {
		fmt.Fprintf(&b, " The interval covers %s.", r.Covers)
	}
	if r.Repeats > 0 {
		fmt.Fprintf(&b, " About %d repeats would decide.", r.Repeats)
	}
	if r.Note != "" {
		b.WriteString(" " + r.Note)
	}
	return b.String()
}

// WriteCSV writes claims.csv. A figure that is undefined is an empty cell.
func WriteCSV(out io.Writer, results []Result) error {
	w := delimited.NewWriter(out)
	w.Header("id", "says", "verdict", "source", "checks", "held", "failed", "n", "repeats_needed",
		"estimate", "low", "high", "measure", "at", "claimed", "note")
	for _, r := range results {
		for _, text := range []string{r.ID, r.Says, string(r.Verdict), r.Source} {
			w.Text(text)
		}
		for _, count := range []int{r.Checks, r.Held, r.Failed, r.N} {
			w.Int(count)
		}
		repeats := math.NaN()
		if r.Repeats > 0 {
			repeats = float64(r.Repeats)
		}
		for _, x := range []float64{repeats, r.Estimate, r.Low, r.High} {
			w.Float(x)
		}
		for _, text := range []string{r.Measure, r.At, r.Bounds, r.Note} {
			w.Text(text)
		}
		w.End()
	}
	return w.Flush()
}

// measure names what the check estimates.
func (k *check) measure(c *config.Config) string {
	test := k.test
	text := c.Study.Metrics[test.Metric].Name
	if test.Ideal != 0 {
		text = fmt.Sprintf("shortfall from %s in the %s", study.NumberValue(test.Ideal), text)
	}
	text += " of " + c.Methods[k.cell.Method].Name
	if k.against >= 0 && test.Measure == config.Ratio {
		text += " over that of " + c.Methods[k.against].Name
	} else if k.against >= 0 {
		text += " minus that of " + c.Methods[k.against].Name
	}
	switch d := test.Along.Dimension; {
	case test.Measure == config.Spread:
		return "coefficient of variation of the " + text
	case test.Measure == config.Change:
		return fmt.Sprintf("change in the %s, from %s=%s to %s,", text, d.Name, c.Coordinate(k.earlier, d), c.Coordinate(k.cell, d))
	case test.Along.Places != nil:
		return fmt.Sprintf("%s at %s=%s over that at %s", text, d.Name, c.Coordinate(k.cell, d), c.Coordinate(k.earlier, d))
	}
	return text
}

func bounds(b config.Bounds) string {
	var parts []string
	add := func(x float64, open bool, openWords, closedWords string) {
		if open {
			closedWords = openWords
		}
		if !math.IsInf(x, 0) {
			parts = append(parts, fmt.Sprintf("%s %.12g", closedWords, x)) // near ± within leaves rounding dust
		}
	}
	add(b.Low, b.OpenLow, "above", "at least")
	add(b.High, b.OpenHigh, "below", "at most")
	return strings.Join(parts, " and ")
}

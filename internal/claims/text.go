package claims

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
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
	if r.overScopes {
		b.WriteString(" That is a mean over the scopes.")
	}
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

// StandingText says how the claim fares over its readings, in a sentence or two.
func (r *Result) StandingText() string {
	over := "Over " + delimited.Count(len(r.Outcomes), "reading")
	switch r.Standing {
	case Always:
		return over + ", its standing is always: it holds under some and fails under none."
	case Never:
		return over + ", its standing is never: it fails under some and holds under none."
	case Open:
		return over + ", its standing is open: none decides it."
	case Depends:
		return fmt.Sprintf("%s, it depends on %s. It holds with %s, and fails with %s.", over, r.DecidingKey, r.HoldsUnder.Flags(), r.FailsUnder.Flags())
	}
	return over + ", it has no standing, as some runs failed."
}

// WriteCSV writes claims.csv. A figure that is undefined is an empty cell.
func WriteCSV(out io.Writer, results []Result) error {
	w := delimited.NewWriter(out)
	w.Header("id", "says", "verdict", "source", "checks", "held", "failed", "n", "repeats_needed",
		"estimate", "low", "high", "measure", "at", "claimed", "note",
		"kind", "standing", "deciding_key", "holds_with", "fails_with")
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
		kind := "claim"
		if r.Question {
			kind = "question"
		}
		for _, text := range []string{r.Measure, r.At, r.Bounds, r.Note,
			kind, string(r.Standing), r.DecidingKey, r.HoldsUnder.Flags(), r.FailsUnder.Flags()} {
			w.Text(text)
		}
		w.End()
	}
	return w.Flush()
}

// measure names what the check estimates.
func (k *check) measure(c *config.Config) string {
	test, metric := k.test, c.Study.Metrics[k.test.Metric]
	text := inSentence(cmp.Or(metric.Label, metric.Name))
	if test.Ideal != 0 {
		text = fmt.Sprintf("distance from %s of the %s", study.NumberValue(test.Ideal), text)
	}
	label := func(method int) string { return cmp.Or(c.Methods[method].Label, c.Methods[method].Name) }
	text += " of " + label(k.cell.Method)
	if k.against >= 0 && test.Measure == config.Ratio {
		text += " over that of " + label(k.against)
	} else if k.against >= 0 {
		text += " minus that of " + label(k.against)
	}
	if test.Over.Places != nil {
		text += ", averaged over " + test.Over.Dimension.Name + ","
	}
	switch d := test.Along.Dimension; {
	case test.Measure == config.Spread:
		return "coefficient of variation of the " + text
	case test.Measure == config.Change:
		return fmt.Sprintf("change in the %s, from %s=%s to %s,", strings.TrimSuffix(text, ","), d.Name, c.Coordinate(k.earlier, d), c.Coordinate(k.cell, d))
	case test.Measure == config.Trend:
		return fmt.Sprintf("trend in the %s, for each step from %s=%s to %s,", strings.TrimSuffix(text, ","), d.Name, c.Coordinate(k.earlier, d), c.Coordinate(k.cell, d))
	case test.Along.Places != nil:
		return fmt.Sprintf("%s at %s=%s over that at %s", text, d.Name, c.Coordinate(k.cell, d), c.Coordinate(k.earlier, d))
	}
	return text
}

// inSentence lowers the first letter of a label, unless its first word is an
// abbreviation such as RMSE.
func inSentence(label string) string {
	word, _, _ := strings.Cut(label, " ")
	first, size := utf8.DecodeRuneInString(word)
	if strings.ContainsFunc(word[size:], unicode.IsUpper) {
		return label
	}
	return string(unicode.ToLower(first)) + label[size:]
}

// averagesScopes reports whether the check's metric is a mean over the positions of the
// axis "scope", of which the check names none.
func (k *check) averagesScopes(t *table.Table) bool {
	axis := slices.IndexFunc(t.Config.Study.Axes, func(a study.Axis) bool { return a.Name == "scope" })
	if axis < 0 || k.cell.At[axis] != 0 {
		return false
	}
	return slices.ContainsFunc(t.Runs(k.cell.Point, k.cell.Method)[0].Scores, func(s table.Score) bool {
		return int(s.Metric) == k.test.Metric && s.At[axis] != 0
	})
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

// WriteReadingsCSV writes readings.csv, which has a row for each claim under each
// reading. The results must have their Outcomes.
func WriteReadingsCSV(out io.Writer, results []Result) error {
	w := delimited.NewWriter(out)
	header := []string{"id"}
	for _, s := range results[0].Outcomes[0].Reading {
		header = append(header, s.Key)
	}
	w.Header(append(header, "verdict", "estimate", "low", "high", "note")...)
	for _, r := range results {
		for _, o := range r.Outcomes {
			w.Text(r.ID)
			for _, s := range o.Reading {
				w.Text(s.Value)
			}
			w.Text(string(o.Verdict))
			for _, x := range []float64{o.Estimate, o.Low, o.High} {
				w.Float(x)
			}
			w.Text(o.Note)
			w.End()
		}
	}
	return w.Flush()
}

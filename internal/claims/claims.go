// Package claims gives each [[claim]] of a config its verdict. docs/claims.md
// describes the language and the rules.
package claims

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Verdict is what the results say of a claim.
type Verdict string

// The verdicts.
const (
	Holds        Verdict = "holds"
	Fails        Verdict = "fails"
	Inconclusive Verdict = "inconclusive"
)

// Result is the verdict on one claim, with its evidence.
type Result struct {
	ID, Says, Source string
	Question         bool    // it is a question of our own, which no tally counts
	Verdict          Verdict // under the default reading

	// Standing is "" if the config has [readings] and only the default one was run.
	Standing Standing
	// Outcomes has one verdict for each reading, if they were run. The default
	// reading comes first, and the first key varies slowest.
	Outcomes []Outcome
	// If the claim depends on the reading, DecidingKey is the key of [readings]
	// that matters most. The claim holds under HoldsUnder and fails under FailsUnder.
	DecidingKey            string
	HoldsUnder, FailsUnder Reading

	// Claim is the id in the config. With each, ID adds the Value of that Key.
	Claim, Key, Value string

	// A claim has a check for each method, rival and point that it selects. Those
	// that neither held nor failed are undecided.
	Checks, Held, Failed int

	// The rest describes the check that decides: the clearest failure, the
	// narrowest pass, or the one that more repeats must settle.
	Measure             string  // such as "degradation of EDC minus that of InP"
	At                  string  // such as "data.missing=0.9"; "" without a sweep
	Bounds              string  // such as "at most 0"
	N                   int     // repeats, or on real data the groups of users
	Estimate, Low, High float64 // with the 95% interval; NaN where undefined
	Covers              string  // such as "the sampling of users"; "" for repeats

	// Repeats is about how many repeats would decide an inconclusive claim; 0 if unknown.
	Repeats int
	// Note says what limits the verdict, such as missing runs; usually "".
	Note string

	p           float64 // of a verdict that holds or fails, corrected over its checks
	leans       Verdict // of an inconclusive claim: the verdict that Repeats would give
	decidedWith Reading // the seed and the repeats, if they are not the config's
	overScopes  bool    // its metric is a mean over the scopes
	incomplete  bool    // a run that it needs is missing or failed
}

// Judge returns the results of the table's claims, in the config's order.
//
// A claim that selects no rows is an error, and the other results come with it.
// Where an override or real data took its rows away, it is left out with a note.
func Judge(t *table.Table) (results []Result, notes []string, err error) {
	c := t.Config
	cache := &seriesCache{t, map[seriesKey]*series{}}
	for _, claim := range c.Claims {
		for part, further := range parts(c, claim) {
			id := part.id(claim.ID)
			var all []*check
			var empty *config.Test
			for i := range claim.Tests {
				own := checks(cache, &claim.Tests[i], further)
				all = append(all, own...)
				if len(own) == 0 {
					empty = &claim.Tests[i]
				}
			}
			if empty == nil {
				r := decide(t, all, claim.Most)
				r.ID, r.Says, r.Source, r.Question = id, claim.Says, claim.Source, claim.Question
				if len(c.Choices) == 0 && !r.incomplete {
					r.Standing = standingOf(r.Verdict)
				}
				r.Claim, r.Key, r.Value = claim.ID, part.key, part.value
				results = append(results, r)
				continue
			}
			switch metric := c.Study.Metrics[empty.Metric].Name; {
			case !t.Has(empty.Metric) && readsFiles(c):
				notes = append(notes, fmt.Sprintf("claim %s is left out: this data has no %s", id, metric))
			case slices.ContainsFunc(c.Sets, mayRemoveRows):
				notes = append(notes, fmt.Sprintf("claim %s is left out: under --set it selects no rows of %s", id, metric))
			default:
				err = errors.Join(err, fmt.Errorf("%s: claim %s selects no rows: one of its methods, or one of its positions on an axis, has no %s at the chosen points; summary.csv shows what there is",
					c.Source, id, metric))
			}
		}
	}
	return results, notes, err
}

// part is one value of a claim's each, or empty for a claim with one verdict.
type part struct{ key, value string }

func (p part) id(claim string) string {
	if p.key == "" {
		return claim
	}
	return fmt.Sprintf("%s[%s=%s]", claim, p.key[strings.Index(p.key, ".")+1:], p.value)
}

// parts yields each part that the claim asks a verdict for, with its filter.
func parts(c *config.Config, claim config.Claim) func(yield func(part, config.Where) bool) {
	return func(yield func(part, config.Where) bool) {
		if claim.Each.Places == nil {
			yield(part{}, nil)
		}
		d := claim.Each.Dimension
		for _, place := range claim.Each.Places {
			value := c.Coordinate(c.Moved(config.Cell{}, d, place), d)
			if !yield(part{d.Name, value.String()}, config.Where{{Dimension: d, Places: []int{place}}}) {
				return
			}
		}
	}
}

// mayRemoveRows reports whether an override could take a claim's rows away.
func mayRemoveRows(set string) bool {
	key, _, _ := strings.Cut(set, "=")
	return !slices.Contains([]string{"repeats", "seed"}, strings.ToLower(strings.TrimSpace(key)))
}

// readsFiles reports whether the config runs on a user's data.
func readsFiles(c *config.Config) bool {
	for at, k := range c.Study.Keys {
		if k.IsPath() && slices.ContainsFunc(c.Taken(at), func(v study.Value) bool { return v.String() != "" }) {
			return true
		}
	}
	return false
}

// decide reaches the verdict on some checks.
//
// The claim needs all of them to be true, or most. It fails once too many are
// refuted, after Holm's correction. It holds if enough are shown; that takes no
// correction when all are needed, and otherwise that of a partial conjunction
// (Benjamini and Heller 2008).
func decide(t *table.Table, all []*check, most bool) Result {
	c := t.Config
	needed := len(all)
	if most {
		needed = len(all)/2 + 1
	}
	fatal := len(all) - needed + 1 // so many false checks make the claim false

	r := Result{Verdict: Inconclusive, Checks: len(all)}
	r.Held, r.Failed = count(all, fatal)
	k := nthWorst(all, fatal)
	r.Measure, r.At, r.Bounds = k.measure(c), c.CellName(k.cell, k.test.Along.Dimension, k.test.Over.Dimension), bounds(k.test.Bounds)
	r.overScopes = k.averagesScopes(t)
	r.N, r.Estimate, r.Low, r.High = k.n, k.value, k.low, k.high
	if k.over == stats.Users {
		r.Covers = k.over.Text(c)
	}
	switch {
	case r.Failed >= fatal:
		r.Verdict, r.p = Fails, stats.PValue(k.n, k.inside)*float64(needed)
	case r.Held >= needed:
		r.Verdict, r.p = Holds, stats.PValue(k.n, k.inside)*float64(fatal)
	case k.sparse && k.n > 0:
		r.Note = "The metric is undefined in most repeats."
	case k.n == 1:
		r.Note = "One repeat gives no interval; it takes two or more."
	case math.IsNaN(k.inside) && k.test.Measure == config.Ratio:
		r.Note = "A ratio needs a denominator that is above 0; test a difference or a change instead."
	case math.IsNaN(k.inside):
		r.Note = "The measure is undefined here."
	case k.over == stats.Users:
		r.Note = fmt.Sprintf("It would take data from more %s to decide.", k.over.Name(c))
	case k.inside < 0:
		r.leans = Fails
		r.setRepeats(stats.RepeatsNeeded(k.n, k.inside, stats.Alpha/float64(needed)), c.Repeats)
	default:
		r.leans = Holds
		r.setRepeats(stats.RepeatsNeeded(k.n, k.inside, stats.Alpha/float64(fatal)), c.Repeats)
	}
	if slices.ContainsFunc(all, func(k *check) bool { return k.incomplete }) {
		// The runs that failed may be the very ones that would refute it.
		r.Note = "Incomplete: some of its runs are missing or failed."
		if r.Verdict != Inconclusive {
			r.Note += fmt.Sprintf(" On the finished ones it %s.", r.Verdict)
		}
		r.Verdict, r.Repeats, r.incomplete = Inconclusive, 0, true
	}
	return r
}

// count returns how many checks are shown to be true, and how many to be false.
func count(all []*check, fatal int) (held, failed int) {
	// A p value is slow to compute, and most checks need none. Beyond certain, a t
	// statistic passes every correction, and below its plain critical value it passes none.
	fewest := math.MaxInt
	for _, k := range all {
		if k.n > 1 {
			fewest = min(fewest, k.n)
		}
	}
	if fewest == math.MaxInt {
		return 0, 0
	}
	const neverSignificant = 1.95
	certain := stats.CriticalAt(fewest, stats.Alpha/float64(len(all)))
	var doubtful []float64 // the p values of the other checks that lie outside the bounds
	for _, k := range all {
		switch t := k.inside; {
		case k.n < 2 || !(math.Abs(t) > neverSignificant):
		case t > certain || t > 0 && stats.PValue(k.n, t)*float64(fatal) < stats.Alpha:
			held++
		case t < -certain:
			failed++
		case t < 0:
			doubtful = append(doubtful, stats.PValue(k.n, t))
		}
	}
	slices.Sort(doubtful)
	for _, p := range doubtful { // Holm's steps go on from the certain ones
		if p*float64(len(all)-failed) >= stats.Alpha {
			break
		}
		failed++
	}
	return held, failed
}

// nthWorst returns the check in that place, counting from 1, when they are put in
// order from the clearest failure to the clearest pass.
func nthWorst(all []*check, n int) *check {
	byRank := func(a, b *check) int { return cmp.Compare(a.rank(), b.rank()) }
	if n == 1 {
		return slices.MinFunc(all, byRank)
	}
	return slices.SortedStableFunc(slices.Values(all), byRank)[n-1]
}

// rank puts a check with no test between those that fail and those that pass.
func (k *check) rank() float64 {
	if math.IsNaN(k.inside) {
		return 0
	}
	return k.inside
}

// setRepeats turns the defined repeats that are needed into a value for the
// repeats key, with two significant digits.
func (r *Result) setRepeats(defined float64, repeats int) {
	n := math.Ceil(defined * float64(repeats) / float64(r.N))
	if n > config.MaxRepeats {
		r.Note = "The estimate lies so near a bound that no feasible number of repeats would decide."
		return
	}
	unit := math.Pow10(max(0, int(math.Log10(n))-1))
	r.Repeats = int(math.Ceil(n/unit) * unit)
}

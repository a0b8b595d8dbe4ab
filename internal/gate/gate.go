// Package gate compares a fresh run with a stored reference, trial by trial.
// docs/gate.md gives the rules.
package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
)

// gross is the number of tolerances past which a change counts even if it is
// not significant: a fault may wreck a few trials and leave the rest alone.
const gross = 10

// Result is the outcome of the gate for one config.
type Result struct {
	Name string
	// Faults are the reasons to fail other than a worse mean.
	Faults        []string
	Worse, Better []Change // by metric, and then from the largest
	Means, Moved  int      // the means compared, and those that are not exactly as before
	Notes         []string
	// StoredIn is the folder in which the fresh run has become the reference, if
	// it has. That accepts whatever changed.
	StoredIn string
}

// Change is a mean that has moved by more than the tolerance.
type Change struct {
	Method, At, Metric string
	Reference          float64
	Difference         stats.Summary // fresh minus reference, paired by trial
	Tolerance          float64

	metric int
}

// Passed reports whether the config passes the gate.
func (r *Result) Passed() bool { return r.StoredIn != "" || len(r.Faults)+len(r.Worse) == 0 }

// Compare judges a fresh table against a reference of the same study.
func Compare(reference, fresh *table.Table, tolerance Tolerance) *Result {
	c := fresh.Config
	aligned, gaps := align(reference, c)
	r := &Result{Name: c.Name, Faults: slices.Concat(FailedTrials(fresh), gaps)}
	shared := min(c.Repeats, reference.Config.Repeats)
	if c.Repeats != reference.Config.Repeats {
		r.Notes = append(r.Notes, fmt.Sprintf("only the first %s of each point can be compared", trials(shared)))
	}
	for was := range aligned.All() {
		now := fresh.Get(was.Cell, was.Metric)
		if was.Unfinished+now.Unfinished == 0 && !fresh.IsSeconds(was.Metric) { // an unfinished run is a fault already
			now.Values = now.Values[:shared]
			r.compare(c, was.Values[:shared], now, tolerance)
		}
	}
	for metric, m := range c.Study.Metrics {
		if fresh.Has(metric) && !aligned.Has(metric) && !fresh.IsSeconds(metric) {
			r.Notes = append(r.Notes, fmt.Sprintf("the reference has no %s, which is therefore not compared", m.Name))
		}
	}
	for metric, m := range reference.Config.Study.Metrics {
		if c.Study.Metric(m.Name) < 0 && reference.Has(metric) {
			r.Faults = append(r.Faults, "the fresh run lacks the metric "+m.Name)
		}
	}
	for _, changes := range [][]Change{r.Worse, r.Better} {
		slices.SortStableFunc(changes, func(a, b Change) int {
			return cmp.Or(cmp.Compare(a.metric, b.metric), cmp.Compare(math.Abs(b.Difference.Mean), math.Abs(a.Difference.Mean)))
		})
	}
	r.compareVerdicts(aligned, fresh)
	return r
}

func (r *Result) compare(c *config.Config, was []float64, now table.Series, tolerance Tolerance) {
	metric, method := c.Study.Metrics[now.Metric], c.Methods[now.Method].Name
	before, difference := stats.Summarise(was), stats.Paired(now.Values, was)
	if lost := before.N - difference.N; lost > 0 {
		r.Faults = append(r.Faults, fmt.Sprintf("%s no longer has a value of %s in %s%s", method, metric.Name, trials(lost), at(c.CellName(now.Cell))))
		return
	}
	if gained := stats.Summarise(now.Values).N - difference.N; gained > 0 {
		r.Faults = append(r.Faults, fmt.Sprintf("the reference lacks the %s of %s in %s%s", metric.Name, method, trials(gained), at(c.CellName(now.Cell))))
		return
	}
	r.Means++
	if difference.N == 0 || difference.Mean == 0 && !(difference.SE > 0) {
		return
	}
	r.Moved++
	allowed, size := tolerance.of(metric, before.Mean), math.Abs(difference.Mean)
	certain := difference.Low > 0 || difference.High < 0 || size > gross*allowed || allMovedOneWay(was, now.Values)
	if size <= allowed || !certain {
		return
	}
	change := Change{Method: method, At: c.CellName(now.Cell), Metric: metric.Name,
		Reference: before.Mean, Difference: difference, Tolerance: allowed, metric: now.Metric}
	if difference.Mean*float64(metric.Better) > 0 {
		r.Better = append(r.Better, change)
	} else {
		r.Worse = append(r.Worse, change)
	}
}

// allMovedOneWay reports whether every trial rose, or every trial fell. One trial
// gives no interval and a few give a wide one, which must not excuse a change.
func allMovedOneWay(was, now []float64) bool {
	var rose, fell, stayed bool
	for i := range was {
		rose, fell, stayed = rose || now[i] > was[i], fell || now[i] < was[i], stayed || now[i] == was[i]
	}
	return rose != fell && !stayed
}

// compareVerdicts judges today's claims on both tables, so that only a change of
// results can flip a verdict, never an edit of the claim.
func (r *Result) compareVerdicts(aligned, fresh *table.Table) {
	before, _, _ := claims.Judge(aligned) // a claim with no rows has no verdict to flip
	after, _, _ := claims.Judge(fresh)
	was := map[string]claims.Verdict{}
	for _, result := range before {
		was[result.ID] = result.Verdict
	}
	for _, now := range after {
		old, judged := was[now.ID]
		if !judged || old == now.Verdict || isTimed(fresh, now.Claim) {
			continue
		}
		text := fmt.Sprintf("claim %s went from %s to %s", now.ID, old, now.Verdict)
		if old != claims.Inconclusive && now.Verdict != claims.Inconclusive {
			r.Faults = append(r.Faults, text+". "+now.Evidence())
		} else if fresh.Shortfall() == "" && aligned.Shortfall() == "" {
			r.Notes = append(r.Notes, text)
		}
	}
}

// isTimed reports whether a claim rests on timings, which follow the machine.
func isTimed(t *table.Table, id string) bool {
	return slices.ContainsFunc(t.Config.Claims, func(claim config.Claim) bool {
		return claim.ID == id && slices.ContainsFunc(claim.Tests, func(test config.Test) bool { return t.IsSeconds(test.Metric) })
	})
}

// FailedTrials describes the runs of a table that failed, by point and method. It
// leaves out why, since the gate's output is often published.
func FailedTrials(t *table.Table) (faults []string) {
	c := t.Config
	for point := range c.Points() {
		for method, m := range c.Methods {
			runs := t.Runs(point, method)
			if failed := len(runs) - table.Count(runs, table.Done); failed > 0 {
				faults = append(faults, fmt.Sprintf("%s failed in %s%s", m.Name, trials(failed), at(c.PointName(point))))
			}
		}
	}
	return faults
}

func trials(n int) string { return delimited.Count(n, "trial") }

func at(place string) string {
	if place == "" {
		return ""
	}
	return " at " + place
}

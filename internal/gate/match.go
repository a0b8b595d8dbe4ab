package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Experiment is a config with the hashes of its inputs.
type Experiment struct {
	Config   *config.Config
	Manifest *store.Manifest
}

// Mismatches says what makes the reference another experiment than the one
// written. Another build or another file of an outside program does not: those
// are what a gate is for. Nor does anything that the reference shares with
// fresh, which is the experiment under its overrides.
func Mismatches(reference, written, fresh Experiment) []string {
	var texts []string
	overridden := differences(reference, fresh)
	for _, d := range differences(reference, written) {
		if !d.Code && slices.ContainsFunc(overridden, func(o store.Difference) bool { return o.Subject == d.Subject }) {
			texts = append(texts, d.Text)
		}
	}
	if texts == nil && reference.Config.Study.Name != fresh.Config.Study.Name {
		texts = append(texts, overridden[0].Text)
	}
	return texts
}

// differences adds to the store's those that leave stored trials usable.
func differences(was, now Experiment) []store.Difference {
	all := store.Differences(was.Config, was.Manifest, now.Config, now.Manifest)
	if was.Config.Study.Name != now.Config.Study.Name {
		return all
	}
	changed := func(subject, from, to string) {
		if !strings.EqualFold(from, to) {
			all = append(all, store.Difference{Subject: subject, Text: fmt.Sprintf("%s changed from %s to %s", subject, from, to)})
		}
	}
	methods := func(e Experiment) string {
		return strings.Join(slices.Sorted(slices.Values(e.Config.MethodNames())), ", ")
	}
	changed("repeats", fmt.Sprint(was.Config.Repeats), fmt.Sprint(now.Config.Repeats))
	changed("methods", methods(was), methods(now))
	return all
}

// align returns the reference's runs in the places that they have under c, and
// what either side lacks. Only the repeats that both have are compared.
func align(reference *table.Table, c *config.Config) (aligned *table.Table, gaps []string) {
	was := reference.Config
	keys := make([]string, len(was.Sweep))
	for i, s := range was.Sweep {
		keys[i] = was.Study.Keys[s.Key].Name
	}
	points := map[string]int{}
	for point := range was.Points() {
		points[pointKey(was, point, keys)] = point
	}

	aligned = table.New(c)
	used := make([]bool, was.Points())
	for point := range c.Points() {
		from, found := points[pointKey(c, point, keys)]
		used[from] = used[from] || found
		for method, m := range c.Methods {
			runs, missing := aligned.Runs(point, method), min(c.Repeats, was.Repeats)
			if at := was.Method(m.Name); found && at >= 0 {
				shared := copy(runs, reference.Runs(from, at))
				renumberMetrics(runs[:shared], was.Study, c.Study)
				missing = table.Count(runs[:shared], table.Missing)
			}
			if missing > 0 {
				gaps = append(gaps, fmt.Sprintf("the reference lacks %s of %s%s", trials(missing), m.Name, at(c.PointName(point))))
			}
			for repeat := was.Repeats; repeat < c.Repeats; repeat++ {
				runs[repeat].State = table.Done // with no scores, so it pairs with nothing
			}
		}
	}
	for _, m := range was.Methods {
		if c.Method(m.Name) < 0 {
			gaps = append(gaps, "the fresh run lacks the method "+m.Name)
		}
	}
	for point := range used {
		if !used[point] {
			gaps = append(gaps, "the fresh run lacks the point "+was.PointName(point))
		}
	}
	return aligned, gaps
}

// pointKey spells the values that the keys have at the point, as results show them.
func pointKey(c *config.Config, point int, keys []string) string {
	var values []string
	for _, name := range keys {
		key := c.Study.Key(name)
		if key < 0 {
			continue
		}
		v := c.Values[key]
		if i := slices.IndexFunc(c.Sweep, func(s config.Sweep) bool { return s.Key == key }); i >= 0 {
			v = c.Sweep[i].Shown[c.Position(point, i)]
		}
		values = append(values, v.TOML())
	}
	return strings.Join(values, "\n")
}

// renumberMetrics gives the runs' metrics the numbers that they have in another
// config, and leaves out those that it lacks. Configs differ in their own metrics.
func renumberMetrics(runs []table.Run, from, to *config.Study) {
	if slices.Equal(from.Metrics, to.Metrics) {
		return
	}
	for i := range runs {
		var scores []table.Score
		for _, s := range runs[i].Scores {
			s.Metric = int32(to.Metric(from.Metrics[s.Metric].Name))
			if s.Metric >= 0 {
				scores = append(scores, s)
			}
		}
		slices.SortFunc(scores, table.CompareScores)
		runs[i].Scores = scores
	}
}

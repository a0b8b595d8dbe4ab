package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Trials returns the results of a grid, by running it or by reading them. The name
// tells the grid from the others of its config, and suits a folder.
type Trials func(name string, grid config.Grid) (*table.Table, error)

// GridName returns the name under which JudgeReadings asks for the i-th of Config.Grids.
func GridName(i int) string { return fmt.Sprint("grid-", i+1) }

// JudgeReadings judges the claims under every reading of their config, and returns
// the results of the default reading with their standings filled in.
func JudgeReadings(c *config.Config, defaults []Result, trials Trials) ([]Result, error) {
	if len(c.Choices) == 0 || len(defaults) == 0 {
		return defaults, nil
	}
	grids, err := c.Grids()
	if err != nil {
		return nil, err
	}
	verdicts := make([]map[string]Result, c.Readings())
	for i, grid := range grids {
		t, err := trials(GridName(i), grid)
		if err != nil {
			return nil, err
		}
		for _, reading := range grid.Covers {
			verdicts[reading] = judgeUnder(c, grid, t, reading)
		}
	}

	second := &secondSeed{config: c, trials: trials, verdicts: map[string]map[string]Result{}}
	results := slices.Clone(defaults)
	for i := range results {
		r := &results[i]
		each := make([]Result, len(verdicts))
		for reading := range each {
			each[reading] = verdicts[reading][r.ID]
			if each[reading].Verdict == "" {
				each[reading] = Result{Verdict: Inconclusive, Note: "The claim selects no rows.", Estimate: math.NaN(), Low: math.NaN(), High: math.NaN()}
			}
		}
		for _, side := range []Verdict{Holds, Fails} {
			if err := second.settle(r.ID, each, side); err != nil {
				return nil, err
			}
		}
		r.setStanding(c, each)
	}
	return results, nil
}

// judgeUnder returns the verdicts under one reading of a grid, by id.
func judgeUnder(c *config.Config, grid config.Grid, all *table.Table, reading int) map[string]Result {
	same := *c
	same.Repeats = grid.Repeats
	t := table.New(&same)
	for point := range c.Points() {
		from := grid.Point(point, reading)
		for method, m := range all.Config.Methods {
			copy(t.Runs(point, c.Method(m.Name)), all.Runs(from, method))
		}
	}
	results, _, _ := Judge(t) // a claim without rows is left out
	byID := make(map[string]Result, len(results))
	for _, r := range results {
		byID[r.ID] = r
	}
	return byID
}

// setStanding sums up the verdicts under each reading.
func (r *Result) setStanding(c *config.Config, each []Result) {
	verdicts := make([]Verdict, len(each))
	r.Outcomes = make([]Outcome, len(each))
	for reading, v := range each {
		verdicts[reading] = v.Verdict
		r.Outcomes[reading] = Outcome{Reading: readingOf(c, reading), Verdict: v.Verdict, Estimate: v.Estimate, Low: v.Low, High: v.High, Note: v.Note}
	}
	r.Standing = standingOf(verdicts...)
	switch {
	case r.Standing == Depends:
		deciding := decidingChoice(c, verdicts)
		r.DecidingKey = c.Choices[deciding].Name
		holds, fails := contrast(c, verdicts, deciding)
		// A key that has its default value in both needs no flag.
		for i, held := range r.Outcomes[holds].Reading {
			if failed := r.Outcomes[fails].Reading[i]; !held.Default || !failed.Default {
				r.HoldsUnder, r.FailsUnder = append(r.HoldsUnder, held), append(r.FailsUnder, failed)
			}
		}
		r.HoldsUnder, r.FailsUnder = append(r.HoldsUnder, each[holds].decidedWith...), append(r.FailsUnder, each[fails].decidedWith...)
	case slices.ContainsFunc(each, func(v Result) bool { return v.incomplete }):
		r.Standing = "" // the missing runs could change it
	}
}

func readingOf(c *config.Config, reading int) (r Reading) {
	for choice, option := range c.Options(reading) {
		for i, s := range c.Choices[choice].Options[option] {
			r = append(r, Setting{Key: c.Study.Keys[s.Key].Name, Value: s.Value.String(), Default: option == 0, Linked: i > 0})
		}
	}
	return r
}

// decidingChoice returns the choice that most often turns the verdict when it
// alone changes. A step to or from "inconclusive" counts a quarter of a full turn.
func decidingChoice(c *config.Config, verdicts []Verdict) (deciding int) {
	level := map[Verdict]int{Fails: -1, Holds: 1}
	stride, most := len(verdicts), 0.0
	for i, choice := range c.Choices {
		options := len(choice.Options)
		stride /= options
		turns, pairs := 0, 0
		for reading, v := range verdicts {
			for ahead := 1; reading/stride%options+ahead < options; ahead++ {
				step := level[v] - level[verdicts[reading+ahead*stride]]
				turns, pairs = turns+step*step, pairs+1
			}
		}
		if share := float64(turns) / float64(max(pairs, 1)); share > most {
			deciding, most = i, share
		}
	}
	return deciding
}

// contrast returns a reading under which the claim holds and one under which it
// fails. They differ in the deciding choice if any two do, then in as few others
// as possible, and then lie as near as possible to the default reading.
func contrast(c *config.Config, verdicts []Verdict, deciding int) (holds, fails int) {
	options := make([][]int, len(verdicts))
	for reading := range options {
		options[reading] = c.Options(reading)
	}
	apart := func(a, b int) (choices int) {
		for i := range options[a] {
			if options[a][i] != options[b][i] {
				choices++
			}
		}
		return choices
	}
	best := [3]int{math.MaxInt}
	for h := range verdicts {
		for f := 0; verdicts[h] == Holds && f < len(verdicts); f++ {
			if verdicts[f] != Fails {
				continue
			}
			differ := cmp.Compare(options[h][deciding], options[f][deciding])
			cost := [3]int{-differ * differ, apart(h, f), apart(h, 0) + apart(f, 0)}
			if slices.Compare(cost[:], best[:]) < 0 {
				holds, fails, best = h, f, cost
			}
		}
	}
	return holds, fails
}

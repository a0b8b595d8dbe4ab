package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
)

const (
	// longerRun is how many times the config's repeats a near miss is given.
	longerRun = 4
	// mostNearMisses is how many readings of one claim may have such a run.
	mostNearMisses = 3
)

// SeedAfter returns the n-th seed after the given one, among those that a config can hold.
func SeedAfter(seed, n uint64) uint64 { return (seed + n) & math.MaxInt64 }

// secondSeed runs single readings again, where a standing turns on them.
type secondSeed struct {
	config   *config.Config
	trials   Trials
	verdicts map[string]map[string]Result // by the name of the run, then by id
}

// judge returns a claim's verdict under one reading, on the second seed.
func (s *secondSeed) judge(id string, reading, repeats int) (Result, error) {
	name := fmt.Sprintf("second-seed-%d-x%d", reading+1, repeats)
	settings := Reading{{Key: "seed", Value: strconv.FormatUint(SeedAfter(s.config.Seed, 1), 10)}, {Key: "repeats", Value: strconv.Itoa(repeats)}}
	if s.verdicts[name] == nil {
		grid, err := s.config.Grid([]int{reading}, settings.Sets()...)
		if err != nil {
			return Result{}, err
		}
		t, err := s.trials(name, grid)
		if err != nil {
			return Result{}, err
		}
		s.verdicts[name] = judgeUnder(s.config, grid, t, reading)
	}
	r := s.verdicts[name][id]
	r.decidedWith = settings
	return r, nil
}

// settle makes sure whether some reading gives a claim that verdict, and changes
// the claim's results under each reading to suit.
func (s *secondSeed) settle(id string, each []Result, side Verdict) error {
	var giving []int
	for reading, r := range each {
		if r.Verdict == side {
			giving = append(giving, reading)
		}
	}
	switch {
	case len(each) == 1:
		return nil
	case giving == nil:
		return s.tryNearMisses(id, each, side)
	}
	// Each verdict has its own small risk of being wrong, and among many readings
	// one soon is. Bonferroni's correction says when that cannot explain it.
	clearest := slices.MinFunc(giving, func(a, b int) int { return cmp.Compare(each[a].p, each[b].p) })
	pastChance := each[clearest].p*float64(len(each)) < stats.Alpha
	if pastChance && len(giving) > 1 {
		return nil
	}
	// On real data another seed only splits the same users again, so it cannot vouch
	// for a weak verdict. That of the default reading was not picked from many.
	if sameUsers := each[clearest].Covers != ""; sameUsers && !pastChance && giving[0] != 0 {
		withdraw(each, giving, "but not clearly enough for so many readings", false)
		return nil
	}
	again, err := s.judge(id, clearest, s.config.Repeats)
	switch {
	case err != nil:
		return err
	case again.Verdict == side:
		each[clearest].Note = "A second seed confirms it."
	default: // and the others are weaker still
		withdraw(each, giving, "but a second seed did not confirm the clearest such reading", again.incomplete)
	}
	return nil
}

// withdraw makes the results under some readings inconclusive.
func withdraw(each []Result, readings []int, but string, incomplete bool) {
	for _, reading := range readings {
		r := &each[reading]
		r.Note = fmt.Sprintf("It %s on the first seed, %s.", r.Verdict, but)
		r.Verdict, r.incomplete = Inconclusive, incomplete
	}
}

// tryNearMisses gives a longer run to the readings that came nearest to a verdict
// which none has. Otherwise a claim with a narrow margin could be called "never"
// only because the repeats are too few to show that it holds.
func (s *secondSeed) tryNearMisses(id string, each []Result, side Verdict) error {
	repeats := longerRun * s.config.Repeats
	var near []int
	for reading, r := range each {
		if r.leans == side && r.Repeats > 0 && r.Repeats <= repeats {
			near = append(near, reading)
		}
	}
	slices.SortStableFunc(near, func(a, b int) int { return each[a].Repeats - each[b].Repeats })
	near = near[:min(len(near), mostNearMisses)]
	for _, reading := range near {
		again, err := s.judge(id, reading, repeats)
		if err != nil {
			return err
		}
		if again.Verdict == side && again.p*float64(len(near)) < stats.Alpha {
			again.Note = fmt.Sprintf("It was inconclusive on the first seed; this is from %d repeats on a second.", repeats)
			each[reading] = again
			break
		}
	}
	return nil
}

package claims_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/internal/table/tabletest"
)

const positive = head + "method = 'b'\nmean = {at_least = 0}\n"

// judgeReadings judges a config's one claim on the given values, and names the grids that it ran.
func judgeReadings(t *testing.T, text string, value func(seed uint64, r tabletest.Trial) float64, sets ...string) (claims.Result, []string) {
	t.Helper()
	c, err := tabletest.Parse(text, sets...)
	if err != nil {
		t.Fatal(err)
	}
	run := func(c *config.Config) *table.Table {
		tb := table.New(c)
		tabletest.Add(tb, table.Score{}, func(r tabletest.Trial) float64 { return value(c.Seed, r) })
		return tb
	}
	var ran []string
	results, err := claims.JudgeReadings(c, []claims.Result{judgeOne(t, run(c))}, func(name string, grid config.Grid) (*table.Table, error) {
		ran = append(ran, fmt.Sprint(name, grid.MethodNames(), grid.Points()))
		return run(grid.Config), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return results[0], ran
}

func verdictsOf(r claims.Result) (letters string) {
	for _, o := range r.Outcomes {
		letters += string(o.Verdict[0])
	}
	return letters
}

func TestStandings(t *testing.T) {
	const readings = "repeats = 4\n[readings]\n'model.y' = [1, 0]\n'data.x' = [3, 1, -2]\n"
	wobble := func(r tabletest.Trial) float64 { return float64(r.Repeat%2*2 - 1) }
	for want, value := range map[string]func(tabletest.Trial) float64{
		"always hhhhhh": func(tabletest.Trial) float64 { return 1 },
		"always hhhiii": func(r tabletest.Trial) float64 { return 10*r.Y + wobble(r) },
		"never iiifff":  func(r tabletest.Trial) float64 { return 10*(r.Y-1) + wobble(r) },
		"open iiiiii":   wobble,
		"depends hhfhhf data.x --set data.x=3 --set data.x=-2":                                 func(r tabletest.Trial) float64 { return r.X },
		"depends fffhhh model.y --set model.y=0 --set model.y=1":                               func(r tabletest.Trial) float64 { return 0.5 - r.Y },
		"depends ffffhh model.y --set model.y=0 --set data.x=1 --set model.y=1 --set data.x=1": func(r tabletest.Trial) float64 { return 2 - r.X - 9*r.Y },
	} {
		r, ran := judgeReadings(t, readings+positive, func(_ uint64, r tabletest.Trial) float64 { return value(r) })
		got := fmt.Sprintln(r.Standing, verdictsOf(r), r.DecidingKey, r.HoldsUnder.Flags(), r.FailsUnder.Flags())
		if strings.TrimSpace(got) != want || r.Outcomes[0].Verdict != r.Verdict || !slices.Equal(ran, []string{"grid-1[b] 6"}) {
			t.Errorf("got %s after %q\nwant %s, from one grid of method b", got, ran, want)
		}
	}
}

func TestALoneVerdictNeedsASecondSeed(t *testing.T) {
	const readings = "repeats = 2\nreadings.data.x = [1, 2, 3]\n"
	for want, failsOn := range map[string][]uint64{"depends hhf": {1, 2}, "always hhi": {1}} {
		r, ran := judgeReadings(t, readings+positive, func(seed uint64, r tabletest.Trial) float64 {
			if r.X == 3 && slices.Contains(failsOn, seed) {
				return -1
			}
			return 1
		})
		if got := fmt.Sprint(r.Standing, " ", verdictsOf(r)); got != want || !strings.Contains(r.Outcomes[2].Note, "second seed") ||
			!slices.Equal(ran, []string{"grid-1[b] 3", "second-seed-3-x2[b] 1"}) {
			t.Errorf("got %s (%s) after %q, want %s", got, r.Outcomes[2].Note, ran, want)
		}
	}
}

func TestOnRealDataAWeakVerdictIsWithdrawn(t *testing.T) {
	c, err := tabletest.Parse("repeats = 1\nreadings.data.x = [9, 8, -2.2]\n" + positive)
	if err != nil {
		t.Fatal(err)
	}
	run := func(_ string, grid config.Grid) (*table.Table, error) {
		tb := table.New(grid.Config)
		tabletest.Add(tb, table.Score{}, func(r tabletest.Trial) float64 { return r.X })
		for point := range grid.Points() {
			score := &tb.Runs(point, 0)[0].Scores[0]
			for group := range table.Groups { // the standard error comes to 1, so p is 0.04 at data.x=-2.2
				score.LeftOut = append(score.LeftOut, score.Value+float64(group%2*2-1)/math.Sqrt(table.Groups-1))
			}
		}
		return tb, nil
	}
	results, err := claims.JudgeReadings(c, []claims.Result{{ID: "H"}}, run)
	if err != nil || verdictsOf(results[0]) != "hhi" || !strings.Contains(results[0].Outcomes[2].Note, "It fails on the first seed, but not clearly") {
		t.Error(results, err)
	}
}

func TestANearMissGetsALongerRun(t *testing.T) {
	// At data.x=1 the mean is 0.5 and the deviation 0.9, which 10 repeats cannot tell from 0.
	r, ran := judgeReadings(t, "repeats = 10\nreadings.data.x = [-8, -9, 1]\n"+positive, func(_ uint64, r tabletest.Trial) float64 {
		return r.X/2 + 0.9*float64(r.Repeat%2*2-1)
	})
	got := fmt.Sprintln(r.Standing, verdictsOf(r), r.HoldsUnder.Flags(), ran)
	if want := "depends ffh --set data.x=1 --set seed=2 --set repeats=40 [grid-1[b] 3 second-seed-3-x40[b] 1]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestKeysThatChangeTogetherAndKeysThatAreSwept(t *testing.T) {
	difference := func(_ uint64, r tabletest.Trial) float64 { return r.X - r.Y }
	r, ran := judgeReadings(t, "repeats = 2\n[readings]\n'data.x, model.y' = [[6, 5], [5, 6], [7, 1], [1, 7]]\n"+positive, difference)
	if got := fmt.Sprintln(verdictsOf(r), len(ran), r.DecidingKey, r.FailsUnder.Flags()); got != "hfhf 4 data.x, model.y --set data.x=5 --set model.y=6\n" {
		t.Error(got)
	}
	r, _ = judgeReadings(t, "repeats = 2\nsweep.data.x = [-1, 2]\nsweep.model.y = [0, 1]\nreadings.data.x = [2, -1, 3, -3]\n"+positive, difference)
	if got := fmt.Sprintln(r.Verdict, r.Checks, verdictsOf(r)); got != "holds 2 hfhf\n" {
		t.Error(got)
	}
}

// The claim is true under all 36 readings, but under half of them only just: the
// mean lies exactly on the bound, where a false "fails" is likeliest. The readings
// draw their noise apart, or in groups of six, as when a key changes nothing.
func TestATrueClaimIsRarelyCalledDepends(t *testing.T) {
	const (
		runs     = 200
		readings = "repeats = 10\nreadings.data.x = [1, 2, 3, 4, 5, 6]\nreadings.model.y = [1, 2, 3, 4, 5, 6]\n"
	)
	for name, yMatters := range map[string]float64{"apart": 1, "in groups": 0} {
		wrong, unconfirmed := 0, 0
		for run := range runs {
			r, _ := judgeReadings(t, readings+positive, func(seed uint64, r tabletest.Trial) float64 {
				noise := rand.New(rand.NewPCG(seed, uint64(r.X*1000+yMatters*r.Y*100)+uint64(r.Repeat))).NormFloat64()
				return noise + float64(3*(int(r.X)%2))
			}, fmt.Sprint("seed=", 2*run))
			if r.Standing == claims.Depends {
				wrong++
			}
			if slices.ContainsFunc(r.Outcomes, func(o claims.Outcome) bool { return strings.HasPrefix(o.Note, "It fails on the first seed") }) {
				unconfirmed++
			}
		}
		t.Logf("%s: depends in %d of %d runs, and %d more without the second seed", name, wrong, runs, unconfirmed)
		if wrong > runs/20 || unconfirmed == 0 {
			t.Errorf("%s: want depends in at most 5%% of the runs, and some false verdicts withdrawn", name)
		}
	}
}

func TestBadReadings(t *testing.T) {
	for text, want := range map[string]string{
		"readings.data.z = [1, 2]":                                     "only data, model and score keys",
		"readings.data.x = []":                                         "the list is empty",
		"readings.data.x = [1, 1.0]":                                   "listed twice",
		"readings.data.x = [1, 'a']":                                   "is not allowed",
		"readings.data.file = ['a', 'b']":                              "cannot have readings",
		"readings = {'data.x, model.y' = [1, 2]}":                      "a list of 2 values",
		"readings = {'data.x, model.y' = [[1, 2]], 'data.x' = [1, 2]}": "given twice",
		"data.x = 2\nreadings.data.x = [1, 2]":                         "the first value is the default reading",
		"sweep.data.x = [2, 3]\nreadings.data.x = [1, 2]":              "must hold the default reading",

		"sweep.data.x = [1, 2]\nreadings.data.x = [1, 2]\n" + positive + "each = 'data.x'": "take it out of where",
	} {
		if _, err := tabletest.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestOverridesOfReadings(t *testing.T) {
	const text = "readings.data.x = [2, 1, 3]\nreadings.model.y = [0, 1]\n"
	for set, want := range map[string]string{
		"repeats=3":              "6 2",
		"data.x=5":               "2 5",
		"sweep.data.x=[4,5]":     "2 4",
		"readings.data.x=[7, 8]": "4 7",
	} {
		c, err := tabletest.Parse(text, set)
		if err != nil {
			t.Fatal(err)
		}
		stored, err := config.Parse("stored", ".", c.Encode("."), nil, []*config.Study{tabletest.Study})
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []*config.Config{c, stored} {
			if got := fmt.Sprint(c.Readings(), " ", c.At(0)[c.Study.Key("data.x")]); got != want {
				t.Errorf("--set %s: got %s readings and data.x, want %s", set, got, want)
			}
		}
	}
}

func TestClosest(t *testing.T) {
	// Each letter is the verdict under one reading, with the first key varying slowest.
	result := func(letters string, keys ...string) (r claims.Result) {
		for i, letter := range letters {
			o := claims.Outcome{Verdict: map[rune]claims.Verdict{'h': claims.Holds, 'f': claims.Fails, 'i': claims.Inconclusive}[letter]}
			for place, key := range keys {
				value := i >> (len(keys) - 1 - place) & 1
				o.Reading = append(o.Reading, claims.Setting{Key: key, Value: fmt.Sprint(value), Default: value == 0})
			}
			r.Outcomes = append(r.Outcomes, o)
		}
		return r
	}
	question := result("hf", "a")
	question.Question = true
	got := claims.Closest([]claims.Result{result("ffhh", "a", "b"), result("fihi", "a", "c"), result("fi", "b"), result("hh", "d"), result("fh", "fixed"),
		question, question, question}, func(key string) bool { return key != "fixed" })
	if got.String() != "a=1 b=1" {
		t.Errorf("got %s, want a=1 b=1", got)
	}
}

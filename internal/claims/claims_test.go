package claims_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/internal/table/tabletest"
)

const (
	grid = "methods = ['a', 'b', 'c', 'truth']\nrepeats = 10\nsweep.data.x = [1, 2, 3]\nsweep.model.y = [0, 1]\n"
	head = "[[claim]]\nid = 'H'\nsays = 'So it is'\nmetric = 'error'\n"
)

// known has large draws that all methods share, so that only pairing shows the
// differences. The means are 100 for a, 100 + x for b, 100x for c, and 0 for truth.
func known(r tabletest.Trial) float64 {
	shared := 20 * float64(r.Repeat%2*2-1)
	switch r.Method {
	case "a":
		return 100 + shared
	case "b":
		return 100 + r.X + shared + 0.1*float64(r.Repeat%5-2)
	case "c":
		return r.X * (100 + shared)
	}
	return 0
}

func judgeOne(t *testing.T, tb *table.Table) claims.Result {
	t.Helper()
	results, notes, err := claims.Judge(tb)
	if err != nil || len(results) != 1 || notes != nil {
		t.Fatalf("got %v, notes %q, error %v; want one result", results, notes, err)
	}
	return results[0]
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct{ test, want, evidence string }{
		{"method = 'b'; difference = {above = 0}", "holds 6 6 0", "At data.x=1 model.y=0, the error of b minus that of a is 1.00 [0.89, 1.11]; claimed: above 0."},
		{"method = 'b'; difference = {at_most = 2.5}", "fails 6 4 2", "At data.x=3"},
		{"method = 'b'; difference = {at_most = 2.5}; where = {data.x = {to = 2}}", "holds 4 4 0", "At data.x=2"},
		{"method = 'b'; difference = {at_most = 2.5}; holds_in = 'most'", "holds 6 4 2", "At data.x=2"},
		{"method = 'b'; difference = {at_most = 1.5}; holds_in = 'most'", "fails 6 2 4", "At data.x=2"},
		{"method = 'b'; difference = {at_most = 3.05}", "inconclusive 6 4 0", "About 72 repeats would decide."},
		{"method = 'a'; against = ['b', 'c']; difference = {at_most = 0}", "holds 12 12 0", ""},
		{"method = 'a'; against = ['b', 'c']; difference = {below = 0}", "fails 12 10 2", "is 0 in every repeat; claimed: below 0."},
		{"difference = {at_least = 0}", "holds 12 12 0", ""}, // b and c: neither the baseline nor the reference
		{"method = 'a'; mean = {near = 100, within = 20}", "holds 6 6 0", "claimed: at least 80 and at most 120."},
		{"method = 'a'; mean = {near = 100, within = 5}", "inconclusive 6 0 0", "About 150 repeats"},
		{"method = 'a'; mean = {above = 100}", "inconclusive 6 0 0", "no feasible number of repeats"},
		{"method = 'a'; against = 'c'; ratio = {at_most = 0.6}; where = {data.x = [2, 3]}", "holds 4 4 0", "error of a over that of c is 0.5 in every repeat"},
		{"method = 'c'; ratio = {near = 3, within = 0.1}; ideal = -100; where = {data.x = 3}", "fails 2 0 2", "distance from -100 of the error of c over that of a is 2.00"},
		{"method = 'a'; against = 'truth'; ratio = {above = 1}", "inconclusive 6 0 0", "denominator that is above 0"},
		{"method = 'b'; along = 'data.x'; change = {above = 0}", "holds 6 6 0", ""},
		{"method = 'b'; along = 'data.x'; change = {below = 0}; where = {data.x = [3, 1]}", "holds 2 2 0", "from data.x=3 to 1, is -2"},
		{"method = 'b'; along = 'data.x'; change = {near = 0, within = 1.5}", "fails 6 4 2", "from data.x=1 to 3"},
		{"along = 'model.y'; ratio = {near = 1, within = 0.01}", "holds 9 9 0", "at model.y=1 over that at 0"},
		{"method = 'c'; against = 'b'; along = 'data.x'; change = {above = 50}", "holds 6 6 0", "change in the error of c minus that of b"},
		{"method = 'b'; along = 'data.x'; trend = {near = 1, within = 0.01}", "holds 2 2 0", "trend in the error of b, for each step from data.x=1 to 3, is 1"},
		{"method = 'c'; against = 'b'; along = 'data.x'; trend = {below = 0}", "fails 2 0 2", "trend in the error of c minus that of b"},
		{"method = 'a'; along = 'data.x'; trend = {above = 0}", "fails 2 0 2", ""},
		{"method = 'b'; over = 'data.x'; difference = {at_most = 2.5}", "holds 2 2 0", "At model.y=0, the error of b minus that of a, averaged over data.x, is 2.00"},
		{"method = 'c'; over = 'data.x'; where = {data.x = [2, 3]}; ratio = {below = 2}", "fails 2 0 2", "is 2.5 in every repeat; claimed: below 2. That is a mean over the scopes."},
		{"spread = {below = 0.05}", "fails 18 0 18", "coefficient of variation"},
		{"spread = {below = 0.5}", "holds 18 18 0", ""},
		{"method = 'a'; mean = {above = 0}; and = [{metric = 'error', method = 'c', mean = {below = 160}}]", "fails 12 8 2", "error of c"},
		{"method = 'a'; along = 'scope'; where = {scope = ['all', 5]}; change = {near = 7, within = 1}", "holds 6 6 0", "from scope=all to 5"},
	} {
		tb := tabletest.New(t, grid+head+strings.ReplaceAll(c.test, "; ", "\n"), known)
		tabletest.Add(tb, table.Score{At: [2]int32{5}}, func(r tabletest.Trial) float64 { return known(r) + 7 })
		r := judgeOne(t, tb)
		if got := fmt.Sprint(r.Verdict, " ", r.Checks, r.Held, r.Failed); got != c.want || !strings.Contains(r.Evidence(), c.evidence) {
			t.Errorf("%s:\ngot  %s: %s\nwant %s: %s", c.test, got, r.Evidence(), c.want, c.evidence)
		}
	}
}

func TestRatioOfShortfalls(t *testing.T) {
	tb := tabletest.New(t, strings.Replace(head, "error", "gain", 1)+"ideal = 1\nratio = {at_most = 0.5}", known)
	tabletest.Add(tb, table.Score{Metric: 1}, func(r tabletest.Trial) float64 { return map[string]float64{"a": 0.9, "b": 0.96}[r.Method] })
	if r := judgeOne(t, tb); r.Verdict != claims.Holds || math.Abs(r.Estimate-0.4) > 1e-9 {
		t.Error(r.Verdict, r.Evidence())
	}
}

func TestRoundingIsATie(t *testing.T) {
	nudged := func(r tabletest.Trial) float64 {
		if r.Method == "b" {
			return 1 + 1e-12
		}
		return 1
	}
	for test, want := range map[string]claims.Verdict{
		"difference = {at_most = 0}": claims.Holds, "difference = {above = 0}": claims.Fails,
		"ratio = {at_most = 1}": claims.Holds, "mean = {at_most = 1}": claims.Holds,
	} {
		if r := judgeOne(t, tabletest.New(t, head+test, nudged)); r.Verdict != want {
			t.Errorf("%s %s: %s", test, r.Verdict, r.Evidence())
		}
	}
}

func TestEachValueGetsAVerdict(t *testing.T) {
	tb := tabletest.New(t, grid+head+"method = 'b'\ndifference = {below = 2.5}\neach = 'data.x'\nwhere = {data.x = [2, 3]}", known)
	results, _, err := claims.Judge(tb)
	if err != nil || len(results) != 2 {
		t.Fatal(results, err)
	}
	if got := fmt.Sprintln(results[0].ID, results[0].Verdict, results[1].ID, results[1].Verdict); got != "H[x=2] holds H[x=3] fails\n" {
		t.Error(got)
	}
}

func TestLimitedEvidence(t *testing.T) {
	const claim = grid + head + "method = 'b'\ndifference = {above = 0}\nwhere = {data.x = 1}"
	failed, elsewhere := tabletest.New(t, claim, known), tabletest.New(t, claim, known)
	failed.Runs(0, 0)[3] = table.Run{State: table.Failed}
	clear(elsewhere.Runs(5, 0))
	empty := table.New(failed.Config)
	for want, tb := range map[string]*table.Table{
		"inconclusive One repeat":               tabletest.New(t, claim, known, "repeats=1"),
		"inconclusive The measure is undefined": tabletest.New(t, claim, func(tabletest.Trial) float64 { return math.NaN() }),
		"inconclusive Incomplete: some of its runs are missing or failed. On the finished ones it holds.": failed,
		"inconclusive Incomplete": empty,
		"holds ":                  elsewhere,
	} {
		r := judgeOne(t, tb)
		var csv strings.Builder
		if err := claims.WriteCSV(&csv, []claims.Result{r}); err != nil || strings.Contains(csv.String()+r.Evidence(), "NaN") {
			t.Errorf("%v\n%s%s", err, &csv, r.Evidence())
		}
		if got := string(r.Verdict) + " " + r.Note; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoRows(t *testing.T) {
	const claim = "[[claim]]\nid = 'G'\nsays = 'So it is'\nmetric = 'gain'\nmean = {above = 0}\n"
	for _, c := range []struct {
		text, want string
		sets       []string
	}{
		{claim, "toy.toml: claim G selects no rows", nil},
		{claim, "toy.toml: claim G selects no rows", []string{"repeats=2"}},
		{head + "mean = {above = 0}\nwhere = {scope = 7}", "toy.toml: claim H selects no rows", nil},
		{"data.file = 'real.csv'\n" + claim, "[claim G is left out: this data has no gain]", nil},
		{claim, "[claim G is left out: under --set it selects no rows of gain]", []string{"data.x=1"}},
	} {
		results, notes, err := claims.Judge(tabletest.New(t, c.text, known, c.sets...))
		if got := fmt.Sprint(notes, err); results != nil || !strings.Contains(got, c.want) {
			t.Errorf("got %v %s, want %s", results, got, c.want)
		}
	}

	// Only b has the metric: that suits a claim on whoever has it, not one that names a.
	for methods, want := range map[string]int{"": 1, "method = ['a', 'b']": 0} {
		tb := tabletest.New(t, claim+methods, known)
		for i := range tb.Runs(0, 1) {
			tb.Runs(0, 1)[i].Scores[0].Metric = 1
		}
		if results, _, err := claims.Judge(tb); len(results) != want || (err == nil) != (want == 1) {
			t.Errorf("%q: got %v, %v", methods, results, err)
		}
	}
}

func TestBadClaims(t *testing.T) {
	for test, want := range map[string]string{
		"": "claim.1: expected exactly one of the keys",
		"mean = {above = 0}; spread = {below = 1}": "exactly one",
		"mean = 3":                                "claim.1.mean: 3 is not allowed; expected a table",
		"mean = {}":                               "expected bounds",
		"mean = {abov = 0}":                       `did you mean "above"`,
		"mean = {above = nan}":                    "mean.above: nan is not allowed",
		"mean = {near = 3}":                       "a margin above 0",
		"mean = {near = 0, within = 0}":           "a margin above 0",
		"mean = {at_least = 0, at_most = 0}":      "state a margin",
		"mean = {above = 0, at_least = 1}":        "at most one lower",
		"mean = {above = 0}; methd = 'a'":         `did you mean "method"`,
		"mean = {above = 0}; method = 'z'":        `"z" selects no rows`,
		"mean = {above = 0}; method = []":         "selects no rows",
		"mean = {above = 0}; method = ['a', 'A']": "listed twice",
		"mean = {above = 0}; against = 'b'":       "one method at a time",
		"mean = {above = 0}; along = 'data.x'":    "one point at a time",
		"mean = {above = 0}; ideal = 1":           "a ratio or a spread only",
		"mean = {above = 0}; holds_in = 'some'":   "holds_in",
		"trend = {above = 0}":                     "trend: needs along",
		"change = {above = 0}":                    "needs along",
		"change = {above = 0}; along = 'data.z'":  "not a swept key",
		"change = {above = 0}; along = 'method'":  "expected a swept key or an axis",
		"change = {above = 0}; along = 'scope'":   "list the positions of scope",
		"difference = {above = 0}; method = 'a'":  "compared with itself",

		"difference = {above = 0}; against = ['a', 'b', 'c']":                  "no method is left",
		"mean = {above = 0}; where = {data.x = 4}":                             "selects no rows",
		"mean = {above = 0}; where = {data.x = {from = 4}}":                    "selects no rows",
		"mean = {above = 0}; where = {method = 'a'}":                           "with the keys method and against",
		"change = {above = 0}; along = 'data.x'; where = {data.x = 1}":         "two values of data.x",
		"change = {above = 0}; along = 'data.x'; each = 'data.x'":              "also the key of along",
		"ratio = {above = 0}; along = 'data.x'; against = 'a'":                 "not both",
		"mean = {above = 0}; and = [{mean = {above = 0}}]":                     "claim.1.and.1.metric: this key is required",
		"mean = {above = 0}; " + head + "mean = {above = 0}":                   "id of an earlier claim",
		"mean = {above = 0}; [[claim]]; id = 'G'; metric = 'error'":            "claim.2.says",
		"mean = {above = 0}; [[claim]]; id = 'G'; says = 'x'; metric = 'eror'": `did you mean "error"`,
	} {
		if _, err := tabletest.Parse(grid + head + strings.ReplaceAll(test, "; ", "\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", test, err, want)
		}
	}
	_, err := tabletest.Parse("sweep.data.x = {from = 1, to = 2000, step = 1}\n" + head + "along = 'data.x'\nchange = {above = 0}")
	if err == nil || !strings.Contains(err.Error(), "3998000 checks") {
		t.Errorf("got %v, want the limit on checks", err)
	}
}

// Each truth lies exactly on a bound at one point or more, where errors are likeliest.
func TestErrorRates(t *testing.T) {
	const runs = 1000 // a share of 5% then has a standard error of 0.7 points
	for _, c := range []struct {
		test  string
		wrong claims.Verdict
	}{
		{"method = 'b'; difference = {above = 1}", claims.Holds},
		{"method = 'b'; difference = {at_least = 1}; where = {data.x = 1}", claims.Fails},
		{"method = 'b'; difference = {above = 3}; holds_in = 'most'", claims.Holds},
		{"method = 'a'; mean = {above = 10}; holds_in = 'most'", claims.Holds},
		{"method = 'a'; mean = {at_least = 10}", claims.Fails},
		{"method = 'a'; mean = {above = 10, below = 12}; where = {data.x = 1}", claims.Holds},
		{"method = 'b'; ratio = {below = 1.5}", claims.Holds},
		{"method = 'a'; along = 'data.x'; change = {at_least = 0}", claims.Fails},
		{"method = 'b'; along = 'data.x'; change = {above = -4, below = 4}", claims.Holds},
		{"method = 'a'; along = 'data.x'; trend = {above = 0}", claims.Holds},
		{"method = 'b'; along = 'data.x'; trend = {at_least = 1}", claims.Fails},
		{"method = 'a'; spread = {below = 0.1}; where = {data.x = 1}", claims.Holds},
		{"method = 'a'; spread = {at_most = 0.1}", claims.Fails},
	} {
		cfg, err := tabletest.Parse("repeats = 10\nsweep.data.x = [1, 2, 3, 4, 5]\n" + head + strings.ReplaceAll(c.test, "; ", "\n"))
		if err != nil {
			t.Fatal(err)
		}
		rng, wrong := rand.New(rand.NewPCG(1, 2)), 0
		for range runs {
			tb := table.New(cfg)
			tabletest.Add(tb, table.Score{}, func(r tabletest.Trial) float64 {
				if r.Method == "b" {
					return 10 + r.X + rng.NormFloat64()
				}
				return 10 + rng.NormFloat64()
			})
			if judgeOne(t, tb).Verdict == c.wrong {
				wrong++
			}
		}
		if t.Logf("%s: %s in %d of %d runs", c.test, c.wrong, wrong, runs); wrong > runs/20 {
			t.Errorf("%s: that is above 5%%", c.test)
		}
	}
}

func TestCSV(t *testing.T) {
	tb := tabletest.New(t, "[[claim]]\nid = '=1+1'\nsays = 'α, too'\nmetric = 'error'\nmethod = 'truth'\nmean = {at_most = 1}", known, "methods=['truth']")
	var got strings.Builder
	const want = `id,says,verdict,source,checks,held,failed,n,repeats_needed,estimate,low,high,measure,at,claimed,note,kind,standing,deciding_key,holds_with,fails_with
'=1+1,"α, too",holds,,1,1,0,30,,0,0,0,error of truth,,at most 1,,claim,always,,,
`
	if err := claims.WriteCSV(&got, []claims.Result{judgeOne(t, tb)}); err != nil || got.String() != want {
		t.Errorf("got %v\n%s", err, &got)
	}
}

func TestATrendSurvivesOneStepAgainstIt(t *testing.T) {
	const claim = "sweep.data.x = [1, 2, 30, 400]\n" + head + "method = 'a'\nalong = 'data.x'\n"
	bump := func(r tabletest.Trial) float64 { return map[float64]float64{1: 9, 2: 6, 30: 7, 400: 2}[r.X] }
	// Against the positions 0 to 3, the slope is (−1.5·9 − 0.5·6 + 0.5·7 + 1.5·2) / 5.
	if r := judgeOne(t, tabletest.New(t, claim+"trend = {below = 0}", bump)); r.Verdict != claims.Holds || math.Abs(r.Estimate+2) > 1e-12 {
		t.Error(r.Verdict, r.Evidence())
	}
	if r := judgeOne(t, tabletest.New(t, claim+"change = {below = 0}", bump)); r.Verdict != claims.Fails {
		t.Error(r.Verdict, r.Evidence())
	}
}

// None of these claims may hold, since the results do not show what they say.
func TestNoVacuousVerdicts(t *testing.T) {
	constant := func(a, b float64) func(tabletest.Trial) float64 {
		return func(r tabletest.Trial) float64 { return map[string]float64{"a": a, "b": b}[r.Method] }
	}
	rare := func(r tabletest.Trial) float64 {
		if r.Repeat >= 3 {
			return math.NaN()
		}
		return 1
	}
	for _, c := range []struct {
		name, test string
		value      func(tabletest.Trial) float64
		want       string
	}{
		{"a spread of zeros", "spread = {below = 0.05}", constant(0, 0), "inconclusive The measure is undefined"},
		{"a ratio of zeros", "ratio = {at_most = 1}", constant(0, 0), "inconclusive A ratio needs"},
		{"3 defined repeats of 30", "mean = {above = 0}", rare, "inconclusive The metric is undefined in most repeats"},
		{"a large metric makes no ratio a tie", "ratio = {at_most = 1}", constant(1e10, 2e10), "fails"},
		{"a small metric makes no difference a tie", "difference = {at_most = 0}", constant(1e-10, 2e-10), "fails"},
	} {
		r := judgeOne(t, tabletest.New(t, head+c.test, c.value))
		if got := string(r.Verdict) + " " + r.Note; !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}

	for name, test := range map[string]string{
		"one scope of two has no rows":   "mean = {above = 0}\nwhere = {scope = ['all', 7]}",
		"one step of three has no rows":  "change = {at_least = 0}\nalong = 'scope'\nwhere = {scope = ['all', 5, 7]}",
		"one rival of two has no metric": "against = ['b', 'c']\ndifference = {at_least = 0}\nwhere = {scope = 5}",
	} {
		tb := tabletest.New(t, "methods = ['a', 'b', 'c']\n"+head+test, constant(1, 1))
		tabletest.Add(tb, table.Score{At: [2]int32{5}}, constant(1, 1))
		for i := range tb.Runs(0, 2) {
			tb.Runs(0, 2)[i].Scores = tb.Runs(0, 2)[i].Scores[:1]
		}
		if results, _, err := claims.Judge(tb); results != nil || err == nil {
			t.Errorf("%s: got %v, %v; want an error", name, results, err)
		}
	}
}

func BenchmarkThousandClaims(b *testing.B) {
	text := "methods = ['a', 'b', 'c']\nsweep.data.x = {from = 1, to = 50, step = 1}\n"
	for i := range 1000 {
		text += strings.Replace(head, "'H'", fmt.Sprintf("'H%d'", i), 1) + fmt.Sprintf("along = 'data.x'\nchange = {at_most = %d}\n", i)
	}
	tb := tabletest.New(b, text, known)
	for b.Loop() {
		if _, _, err := claims.Judge(tb); err != nil {
			b.Fatal(err)
		}
	}
}

package gate_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/gate"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/internal/table/tabletest"
)

const grid = "repeats = 10\nsweep.data.x = [0, 100]\n"

var onePercent = gate.Tolerance{Share: 0.01}

// before has the mean x, and at x = 100 a spread that only pairing sees through.
func before(r tabletest.Trial) float64 { return r.X * (1 + 0.3*float64(r.Repeat%2*2-1)) }

// shifted adds by(repeat) to the error of method b at x.
func shifted(x float64, by func(repeat int) float64) func(tabletest.Trial) float64 {
	return func(r tabletest.Trial) float64 {
		if r.Method == "b" && r.X == x {
			return before(r) + by(r.Repeat)
		}
		return before(r)
	}
}

func always(x float64) func(int) float64 { return func(int) float64 { return x } }

func once(x float64) func(int) float64 {
	return func(repeat int) float64 {
		if repeat == 0 {
			return x
		}
		return 0
	}
}

func expect(t *testing.T, reference, fresh *table.Table, tolerance gate.Tolerance, passes bool, want string) {
	t.Helper()
	r := gate.Compare(reference, fresh, tolerance)
	var out strings.Builder
	r.Print(&out)
	if got := strings.Join(strings.Fields(out.String()), " "); r.Passed() != passes || !strings.Contains(got, want) {
		t.Errorf("want passed=%v and %q, got:\n%s", passes, want, &out)
	}
}

func TestMeans(t *testing.T) {
	for _, c := range []struct {
		name      string
		fresh     func(tabletest.Trial) float64
		tolerance gate.Tolerance
		passes    bool
		want      string
	}{
		{"same", before, onePercent, true, "pass (4 means, unchanged)"},
		{"significant but small", shifted(100, always(0.9)), onePercent, true, "1 of 4 means moved"},
		{"significant and large", shifted(100, func(r int) float64 { return 2 + 0.1*float64(r%2*2-1) }), onePercent, false,
			"worse b data.x=100 error 100 2.000 [1.925, 2.075] +2.0% 1"},
		{"wider tolerance", shifted(100, always(2)), gate.Tolerance{Share: 0.03}, true, "moved"},
		{"large but uncertain", shifted(100, once(99)), onePercent, true, "moved"},
		{"uncertain but gross", shifted(100, once(101)), onePercent, false, "worse b data.x=100 error 100 10 [-13, 33]"},
		{"within the floor", shifted(0, always(0.0009)), onePercent, true, "moved"},
		{"past the floor", shifted(0, always(0.0011)), onePercent, false, "worse b data.x=0"},
		{"higher floor", shifted(0, always(0.0011)), gate.Tolerance{Floors: map[string]float64{"error": 0.01}}, true, "moved"},
		{"better", shifted(100, always(-2)), onePercent, true, "keep the gain with --update"},
		{"undefined", shifted(100, once(math.NaN())), onePercent, false, "b no longer has a value of error in 1 trial at data.x=100"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, tabletest.New(t, grid, before), tabletest.New(t, grid, c.fresh), c.tolerance, c.passes, c.want)
		})
	}
}

func TestFewRepeatsExcuseNothing(t *testing.T) {
	for _, c := range []struct {
		changes []float64
		passes  bool
	}{
		{[]float64{8}, false},
		{[]float64{1.1}, false},
		{[]float64{3, 12}, false},
		{[]float64{0.5, 9, 2}, false},
		{[]float64{0.9}, true},
		{[]float64{-8}, true},
		{[]float64{-2, 9}, true},
	} {
		text := fmt.Sprintf("repeats = %d\nmethods = ['a']", len(c.changes))
		expect(t, tabletest.New(t, text, func(tabletest.Trial) float64 { return 100 }),
			tabletest.New(t, text, func(r tabletest.Trial) float64 { return 100 + c.changes[r.Repeat] }), onePercent, c.passes, "")
	}
}

func TestDirectionAndNewMetrics(t *testing.T) {
	with := func(gain func(tabletest.Trial) float64) *table.Table {
		tb := tabletest.New(t, grid, before)
		tabletest.Add(tb, table.Score{Metric: 1}, gain)
		return tb
	}
	expect(t, with(before), with(shifted(100, always(2))), onePercent, true, "better b data.x=100 gain")
	expect(t, with(before), with(shifted(100, always(-2))), onePercent, false, "worse b data.x=100 gain")
	expect(t, tabletest.New(t, grid, before), with(before), onePercent, true, "the reference has no gain")
	expect(t, with(before), tabletest.New(t, grid, before), onePercent, false, "no longer has a value of gain")
}

func TestGaps(t *testing.T) {
	whole := func(sets ...string) *table.Table { return tabletest.New(t, grid, before, sets...) }
	holed, failed := whole(), whole()
	clear(holed.Runs(1, 0)[7:])
	failed.Runs(1, 1)[2] = table.Run{State: table.Failed, Error: "it broke"}
	expect(t, holed, whole(), onePercent, false, "the reference lacks 3 trials of a at data.x=100")
	expect(t, whole(), failed, onePercent, false, "b failed in 1 trial at data.x=100")
	expect(t, whole(), whole("data.x=0"), onePercent, false, "the fresh run lacks the point data.x=100")
	expect(t, whole(), whole("methods=['a']"), onePercent, false, "the fresh run lacks the method b")
	expect(t, whole(), whole("methods=['b','a','c']"), onePercent, false, "the reference lacks 10 trials of c")
	expect(t, whole(), whole("methods=['b','a']", "sweep.model.y=[1,2]"), onePercent, true, "8 means, unchanged")
	expect(t, whole(), whole("repeats=3"), onePercent, true, "unchanged) note: only the first 3 trials")
	expect(t, whole(), whole("repeats=13"), onePercent, true, "unchanged) note: only the first 10 trials")
}

func TestVerdictsMayNotFlip(t *testing.T) {
	const text = grid + "[[claim]]\nid = 'H'\nsays = 'b is no worse'\nmetric = 'error'\ndifference = {at_most = 0}"
	holds, fails := tabletest.New(t, text, before), tabletest.New(t, text, shifted(100, always(0.1)))
	expect(t, holds, fails, onePercent, false, "claim H went from holds to fails")
	expect(t, fails, holds, onePercent, false, "claim H went from fails to holds")
	expect(t, holds, tabletest.New(t, text, shifted(100, once(0.1))), onePercent, true, "note: claim H went from holds to inconclusive")
	expect(t, holds, tabletest.New(t, strings.Replace(text, "at_most", "above", 1), before), onePercent, true, "unchanged")
}

func TestMismatches(t *testing.T) {
	experiment := func(text, build, data string, sets ...string) gate.Experiment {
		c, err := tabletest.Parse("data.file = 'd.csv'\n"+text, sets...)
		if err != nil {
			t.Fatal(err)
		}
		return gate.Experiment{Config: c, Manifest: &store.Manifest{Build: build, Inputs: map[string]string{"data.file=d.csv": data}}}
	}
	reference := experiment(grid, "old", "1")
	for _, c := range []struct {
		text, data string
		sets       []string
		want       string
	}{
		{grid + "title = 'New'\nmethods = ['b', 'a']\nmodel.y = 0\nmethod.a.label = 'A'", "1", nil, ""},
		{grid, "1", []string{"model.y=2", "seed=2"}, ""},
		{grid + "seed = 2", "1", []string{"seed=1", "model.y=2"}, ""},
		{grid + "seed = 2", "1", []string{"model.y=2"}, "seed changed from 1 to 2"},
		{grid + "model.y = 2", "1", nil, "model.y changed from 0 to 2"},
		{grid + "methods = ['a', 'c']", "1", nil, "methods changed from a, b to a, c"},
		{grid + "method.b.y = 3", "1", nil, "method b changed from b to b model.y=3"},
		{"sweep.data.x = [0, 50]", "1", nil, "data.x changed from 0, 100 to 0, 50; repeats changed from 10 to 30"},
		{grid, "2", nil, "the content of data.file changed"},
	} {
		got := gate.Mismatches(reference, experiment(c.text, "new", c.data), experiment(c.text, "new", c.data, c.sets...))
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s %q: got %q, want %q", c.text, c.sets, got, c.want)
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	var got strings.Builder
	(&gate.Result{Name: "a_b", Faults: []string{"</script> | *x*\n# [y](z)"}}).PrintMarkdown(&got)
	if want := "**a\\_b**: FAIL\n\n- \\</script\\> \\| \\*x\\* \\# \\[y\\](z)\n\n"; got.String() != want {
		t.Errorf("got %q, want %q", &got, want)
	}
}

func TestParseTolerance(t *testing.T) {
	studies := []*config.Study{tabletest.Study}
	for _, share := range []string{"2%", "0.02"} {
		if got, err := gate.ParseTolerance(share, []string{"Error=0.5"}, studies); err != nil || got.Share != 0.02 || got.Floors["error"] != 0.5 {
			t.Errorf("%s: got %v, %v", share, got, err)
		}
	}
	for _, bad := range [][]string{{"2"}, {"-1%"}, {"nan"}, {"inf%"}, {""}, {"1%", "error"}, {"1%", "eror=1"}, {"1%", "error=-1"}} {
		if _, err := gate.ParseTolerance(bad[0], bad[1:], studies); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

package stats_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/internal/table/tabletest"
)

var nan = math.NaN()

// Student's sleep data, as R ships it.
var (
	drug1 = []float64{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2}
	drug2 = []float64{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4}
)

func plus(x float64, values []float64) []float64 {
	sums := slices.Clone(values)
	for i := range sums {
		sums[i] += x
	}
	return sums
}

func ofSummary(s stats.Summary) []float64 { return []float64{s.Mean, s.SE, s.Low, s.High, s.P(0)} }

func ratioOf(a, b []float64) stats.Evidence {
	return stats.Ratio(table.Sample{Values: a}, table.Sample{Values: b})
}

func ofEvidence(e stats.Evidence) []float64 { return []float64{e.Value, e.Low, e.High} }

// The first values come from R 4.5.3: t.test, p.adjust, uniroot on the p value of
// t.test(a - r*b), and a jackknife by brute force.
func TestWorkedValues(t *testing.T) {
	for _, c := range []struct {
		name      string
		got, want []float64
	}{
		{"mean", ofSummary(stats.Summarise(drug2)), []float64{2.33, 0.63316664473107, 0.89767753937671, 3.76232246062329, 0.0050761326497724}},
		{"paired", ofSummary(stats.Paired(drug2, drug1)), []float64{1.58, 0.38895872388840, 0.70011423672302, 2.45988576327698, 0.0028328901973843}},
		{"two repeats and holes", ofSummary(stats.Summarise([]float64{1, nan, 2, math.Inf(1)})), []float64{1.5, 0.5, -4.853102368087347, 7.853102368087347, 0.204832764699133}},
		{"Holm", stats.Holm([]float64{0.01, 0.04, nan, 0.03, 0.005, 0.6, 0.04}), []float64{0.05, 0.12, nan, 0.12, 0.03, 0.6, 0.12}},
		{"ratio", ofEvidence(ratioOf(plus(3, drug1), plus(3, drug2))), []float64{0.703564727954972, 0.551853836052858, 0.854198369032938}},
		{"spread", ofEvidence(stats.Spread(plus(3, drug2))), []float64{0.375656423226422, 0.205389156064191, 0.687074970341496}},
		{"spread with an outlier", ofEvidence(stats.Spread([]float64{10, 10.1, 9.9, 10.2, 9.8, 14})), []float64{0.153666135664303, 0.0188851062858255, 1.2503652821760047}},

		{"nothing", ofSummary(stats.Summarise([]float64{nan})), []float64{nan, nan, nan, nan, nan}},
		{"one repeat,", ofSummary(stats.Summarise([]float64{3})), []float64{3, nan, nan, nan, nan}},
		{"no variance,repeats", ofSummary(stats.Summarise([]float64{0.1, 0.1, 0.1})), []float64{0.1, 0, 0.1, 0.1, 0}},
		{"no difference", ofSummary(stats.Paired(drug1, drug1)), []float64{0, 0, 0, 0, 1}},
		{"ratio to nearly nothing", ofEvidence(ratioOf(drug2, drug1)), []float64{2.33 / 0.75, nan, nan}},
		{"ratio to nothing", ofEvidence(ratioOf(drug2, make([]float64, 10))), []float64{nan, nan, nan}},
		{"ratio to a loss", ofEvidence(ratioOf(drug2, plus(-9, drug1))), []float64{nan, nan, nan}},
		{"spread about 0", ofEvidence(stats.Spread([]float64{-1, 1})), []float64{nan, nan, nan}},
	} {
		if diff := cmp.Diff(c.want, c.got, cmpopts.EquateApprox(1e-9, 0), cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

// R's power.t.test(type = "paired", power = 0.8) gives 89.1 and 57.2.
func TestRepeatsNeeded(t *testing.T) {
	if got := [2]float64{stats.RepeatsNeeded(25, 0.3*5, 0.05), stats.RepeatsNeeded(25, -0.5*5, 0.005)}; got != [2]float64{90, 58} {
		t.Errorf("got %v, want 90 and 58", got)
	}
}

func TestIntervalsCover(t *testing.T) {
	const runs = 4000 // a share of 95% then has a standard error of 0.35 points
	for _, n := range []int{3, 10, 30} {
		rng := rand.New(rand.NewPCG(1, uint64(n)))
		covered := map[string]float64{}
		for range runs {
			a, b := make([]float64, n), make([]float64, n)
			for i := range a {
				shared := rng.NormFloat64()
				a[i], b[i] = 10+0.6*shared+0.8*rng.NormFloat64(), 20+2*shared
			}
			count := func(name string, low, high, truth float64) {
				if low <= truth && truth <= high {
					covered[name] += 1
				}
			}
			mean, paired, ratio, spread := stats.Summarise(a), stats.Paired(a, b), ratioOf(a, b), stats.Spread(a)
			count("mean", mean.Low, mean.High, 10)
			count("paired", paired.Low, paired.High, -10)
			count("ratio", ratio.Low, ratio.High, 0.5)
			count("spread", spread.Low, spread.High, 0.1)
		}
		t.Logf("%d repeats: %v", n, covered)
		for _, name := range []string{"mean", "paired", "ratio", "spread"} {
			// The interval of a spread is approximate, and errs on the wide side.
			if share := 100 * covered[name] / runs; share < 94 || share > 96 && name != "spread" || share > 98 && n >= 10 {
				t.Errorf("%d repeats: the interval of the %s covers %.1f%%", n, name, share)
			}
		}
	}
}

func TestIntervalAgreesWithTest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		a, b := make([]float64, rapid.IntRange(2, 12).Draw(t, "n")), []float64(nil)
		centre := rapid.Float64Range(-9, 9).Draw(t, "centre")
		for i := range a {
			a[i], b = 3+rng.NormFloat64(), append(b, centre+rng.NormFloat64())
		}
		for _, e := range []stats.Evidence{stats.Mean(table.Sample{Values: a}), ratioOf(a, b), stats.Spread(a)} {
			critical := stats.Critical(len(a))
			if math.IsNaN(e.Low) && math.Abs(e.T(centre)) > critical {
				t.Fatalf("%+v has no interval, yet rejects %g", e, centre)
			}
			if e.High < 1e9 && (math.Abs(e.T(e.Low)/critical-1) > 1e-5 || math.Abs(e.T(e.High)/critical+1) > 1e-5) {
				t.Fatalf("%+v: t is %g and %g at the ends, want ±%g", e, e.T(e.Low), e.T(e.High), critical)
			}
		}
	})
}

func TestNothingIsInfinite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, nan, math.Inf(1), math.MaxFloat64, -math.MaxFloat64}))
		a := rapid.SliceOfN(value, 0, 5).Draw(t, "a")
		b := rapid.SliceOfN(value, len(a), len(a)).Draw(t, "b")
		all := slices.Concat(ofSummary(stats.Paired(a, b)), ofEvidence(ratioOf(a, b)), ofEvidence(stats.Spread(a)))
		if slices.ContainsFunc(all, func(x float64) bool { return math.IsInf(x, 0) }) {
			t.Fatal(all)
		}
	})
}

func files(t *testing.T, tb *table.Table) (summary, comparisons []string) {
	var s, c strings.Builder
	if err := stats.WriteSummary(&s, tb); err != nil {
		t.Fatal(err)
	}
	if err := stats.WriteComparisons(&c, tb, stats.Comparisons(tb)); err != nil {
		t.Fatal(err)
	}
	return strings.Split(s.String(), "\n"), strings.Split(c.String(), "\n")
}

func TestFiles(t *testing.T) {
	tb := tabletest.New(t, "repeats = 2\nsweep.data.x = [1, 2, 3]", func(r tabletest.Trial) float64 {
		if r.Method == "a" {
			return 1
		}
		return [][2]float64{{3, 3}, {nan, 5}, {nan, nan}}[int(r.X)-1][r.Repeat]
	})
	summary, comparisons := files(t, tb)
	if diff := cmp.Diff([]string{
		"data.x,method,scope,metric,n,mean,se,low,high,covers",
		"1,a,all,error,2,1,0,1,1,repeats", "1,b,all,error,2,3,0,3,3,repeats",
		"2,a,all,error,2,1,0,1,1,repeats", "2,b,all,error,1,5,,,,",
		"3,a,all,error,2,1,0,1,1,repeats", "3,b,all,error,0,,,,,", "",
		"data.x,method,scope,metric,baseline,n,difference,se,low,high,p,p_holm,note,covers",
		"1,b,all,error,a,2,2,0,2,2,0,0,no variance,repeats", "2,b,all,error,a,1,4,,,,,,one repeat,", "3,b,all,error,a,0,,,,,,,undefined,", "",
	}, slices.Concat(summary, comparisons)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}

	tb.Runs(0, 0)[1] = table.Run{State: table.Failed}
	clear(tb.Runs(1, 1))
	summary, comparisons = files(t, tb)
	got := []string{summary[0], summary[1], summary[2], summary[4], comparisons[1]}
	if diff := cmp.Diff([]string{"data.x,method,scope,metric,n,mean,se,low,high,covers,missing",
		"1,a,all,error,1,1,,,,,1", "1,b,all,error,2,3,0,3,3,repeats,0", "2,b,all,error,0,,,,,,2", "1,b,all,error,a,1,2,,,,,,one repeat,,1"}, got); diff != "" {
		t.Errorf("with runs missing (-want +got):\n%s", diff)
	}
}

func TestHolmFamilyIsOneMetric(t *testing.T) {
	sleep := func(r tabletest.Trial) float64 {
		if r.Method == "a" {
			return drug1[r.Repeat]
		}
		return drug2[r.Repeat]
	}
	tb := tabletest.New(t, "repeats = 10\nmethods = ['a', 'b', 'c']\nsweep.data.x = [1, 2]", sleep)
	tabletest.Add(tb, table.Score{Metric: 1}, sleep)
	all := slices.Collect(stats.Comparisons(tb))
	if len(all) != 8 {
		t.Fatalf("got %d comparisons, want 8", len(all))
	}
	for _, c := range all {
		if want := 4 * 0.0028328901973843; math.Abs(c.Holm-want) > 1e-10 {
			t.Errorf("got %g, want %g", c.Holm, want)
		}
	}
}

func TestHolmCountsARecurringComparisonOnce(t *testing.T) {
	const text = `repeats = 10
methods = ["a", "b", "mine"]
method.mine = { command = ["true"], rate = 1 }
sweep."method.mine.rate" = [1, 2, 3]`
	tb := tabletest.New(t, text, func(r tabletest.Trial) float64 {
		if r.Method == "a" {
			return drug1[r.Repeat]
		}
		return drug2[r.Repeat]
	})
	all := slices.Collect(stats.Comparisons(tb))
	for _, c := range all { // the family is b once, and mine three times
		if want := 4 * 0.0028328901973843; len(all) != 6 || math.Abs(c.Holm-want) > 1e-10 {
			t.Errorf("one of %d comparisons has %g, want %g", len(all), c.Holm, want)
		}
	}
}

func ExampleText() {
	s := stats.Paired(drug2, drug1)
	fmt.Println(stats.Text(s.Mean, s.Low, s.High))
	fmt.Println(stats.Text(-13.3, -26.2, -0.4))
	fmt.Println(stats.Text(0.00213, 0.00187, 0.00239))
	fmt.Println(stats.Text(3, 3, 3))
	fmt.Println(stats.Text(3, nan, nan))
	// Output:
	// 1.58 [0.70, 2.46]
	// -13 [-26, -0.4]
	// 0.00213 [0.00187, 0.00239]
	// 3 in every repeat
	// 3 (no interval)
}

func BenchmarkFiles(b *testing.B) {
	for _, size := range [][2]int{{100, 30}, {100_000, 1}, {50_000, 2}} {
		b.Run(fmt.Sprintf("points=%d/repeats=%d", size[0], size[1]), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			noise := func(tabletest.Trial) float64 { return rng.NormFloat64() }
			tb := tabletest.New(b, fmt.Sprintf(`repeats = %d
methods = ["a", "b", "c", "truth", "d"]
method.d = { base = "a", y = 1 }
sweep.data.x = { from = 1, to = %d, step = 1 }`, size[1], size[0]), noise)
			for _, kind := range []table.Score{{Metric: 1}, {At: [2]int32{1}}, {At: [2]int32{1}, Metric: 1}} {
				tabletest.Add(tb, kind, noise)
			}
			for b.Loop() {
				if stats.WriteSummary(io.Discard, tb) != nil || stats.WriteComparisons(io.Discard, tb, stats.Comparisons(tb)) != nil {
					b.Fatal("cannot write")
				}
			}
		})
	}
}

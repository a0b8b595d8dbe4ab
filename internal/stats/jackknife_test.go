package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/internal/table/tabletest"
)

// totals has the sum and the count of some figure in each group of users.
type totals [table.Groups]struct{ sum, count float64 }

// score returns f of the mean, with its left-out values.
func (g *totals) score(f func(float64) float64) table.Score {
	var sum, count float64
	for _, group := range g {
		sum, count = sum+group.sum, count+group.count
	}
	s := table.Score{Value: f(sum / count)}
	for _, group := range g {
		s.LeftOut = append(s.LeftOut, f((sum-group.sum)/(count-group.count)))
	}
	return s
}

// meanOfUsers is a score of one repeat, in which each user has a group to themselves.
func meanOfUsers(values []float64) table.Score {
	var g totals
	for user, x := range values {
		g[user].sum, g[user].count = x, 1
	}
	return g.score(func(x float64) float64 { return x })
}

func sampleOf(scores ...table.Score) (s table.Sample) {
	for _, score := range scores {
		s.Values, s.LeftOut = append(s.Values, score.Value), append(s.LeftOut, score.LeftOut)
	}
	return s
}

// The jackknife of a plain mean is Student's t test, so the sleep data's figures hold.
func TestJackknifeOfAMeanIsTheTTest(t *testing.T) {
	one, two := meanOfUsers(plus(3, drug1)), meanOfUsers(plus(3, drug2))
	failed := table.Score{Value: nan}
	paired := ofSummary(stats.Paired(drug2, drug1))
	for _, c := range []struct {
		name      string
		got, want []float64
	}{
		{"one repeat", ofSummary(stats.Difference(sampleOf(two), sampleOf(one))), paired},
		{"repeats narrow nothing", ofSummary(stats.Difference(sampleOf(two, two, two), sampleOf(one, one, one))), paired},
		{"a repeat failed", ofSummary(stats.Difference(sampleOf(two, two), sampleOf(failed, one))), paired},
		{"ratio", ofEvidence(stats.Ratio(sampleOf(one), sampleOf(two))), ofEvidence(ratioOf(plus(3, drug1), plus(3, drug2)))},
		{"identical", ofSummary(stats.Difference(sampleOf(one), sampleOf(one))), []float64{0, 0, 0, 0, 1}},
		{"one user", ofSummary(stats.Of(sampleOf(meanOfUsers([]float64{4}), meanOfUsers([]float64{6})))), []float64{5, nan, nan, nan, nan}},
	} {
		if diff := cmp.Diff(c.want, c.got, cmpopts.EquateNaNs(), cmpopts.EquateApprox(1e-9, 0)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

// Files are drawn from one population, and each is split again and again. Users
// differ in how much they rate, in how well they are predicted, and in which of two
// methods suits them, and a rating keeps its errors in every split.
func TestIntervalsOnRealDataCoverThePopulation(t *testing.T) {
	const files, users = 1000, 200
	// A squared error has the mean 1 under a, and 1.21 under b.
	const difference, ratio = 1.1 - 1, 1.1
	type rating struct {
		group  int
		errors [2]float64
	}
	for _, repeats := range []string{"1", "30"} {
		if testing.Short() && repeats != "1" {
			continue
		}
		results := tabletest.New(t, "repeats = "+repeats, func(tabletest.Trial) float64 { return 0 })
		rng := rand.New(rand.NewPCG(1, 2))
		covered := map[string]float64{}
		for range files {
			var file []rating
			for range users {
				group, hard, suits := rng.IntN(table.Groups), 0.5+rng.Float64(), 0.71+rng.Float64()
				for range 3 + int(7*rng.ExpFloat64()) {
					shared := hard * rng.ExpFloat64()
					file = append(file, rating{group, [2]float64{shared, shared * suits * (0.5 + rng.Float64())}})
				}
			}
			for repeat := range results.Config.Repeats {
				var held [2]totals
				for _, r := range file {
					if rng.Uint32()%5 != 0 {
						continue
					}
					for method, squared := range r.errors {
						held[method][r.group].sum += squared
						held[method][r.group].count++
					}
				}
				for method := range held {
					results.Runs(0, method)[repeat].Scores[0] = held[method].score(math.Sqrt)
				}
			}

			count := func(name string, low, high, truth float64) {
				if low <= truth && truth <= high {
					covered[name] += 100.0 / files
				}
			}
			a, b := results.Series(0, 0)[0].Sample, results.Series(0, 1)[0].Sample
			mean, paired, quotient := stats.Of(a), slices.Collect(stats.Comparisons(results))[0], stats.Ratio(b, a)
			count("mean", mean.Low, mean.High, 1)
			count("difference", paired.Difference.Low, paired.Difference.High, difference)
			count("ratio", quotient.Low, quotient.High, ratio)
			naive := stats.Paired(b.Values, a.Values)
			count("difference over repeats", naive.Low, naive.High, difference)
			if paired.Difference.Over != stats.Users || math.IsNaN(paired.Holm) {
				t.Fatalf("%s repeats: %+v", repeats, paired)
			}
		}
		t.Logf("%s repeats: %v", repeats, covered)
		for _, name := range []string{"mean", "difference", "ratio"} {
			if covered[name] < 93 || covered[name] > 97 {
				t.Errorf("%s repeats: the interval of the %s covers %.1f%%", repeats, name, covered[name])
			}
		}
		if naive := covered["difference over repeats"]; naive > 60 {
			t.Errorf("%s repeats: their own interval covers %.1f%%, so the simulation is too easy", repeats, naive)
		}
	}
}

package algos

import (
	"math"
	"math/rand/v2"
	"testing"
)

// With g = 0.5 the item terms are 0.5 + 0.7/7 and 0.5 − 0.7/7, and the two rows'
// offsets are ±(0.4 − 0.2)/7.
func TestMeanAndBiasByHand(t *testing.T) {
	x := Observed(tableOf([]float32{1, 0.2}, []float32{0.7, 0.1}))
	mean, _ := Mean(x, DefaultClusterOptions())
	bias, _ := Bias(x, DefaultClusterOptions())
	got := []float32{mean.Predict(1, 0), mean.Predict(0, 1), bias.Predict(0, 0), bias.Predict(1, 1)}
	for i, want := range []float64{0.85, 0.15, 0.6 + 0.2/7, 0.4 - 0.2/7} {
		if math.Abs(float64(got[i])-want) > 1e-6 {
			t.Errorf("prediction %d is %v, want %v", i, got[i], want)
		}
	}
}

// The expected values come from simulating the generator's law, and keeping the
// centres whose cells land on, or within 0.01 of, those seen.
func TestBayesEqualsRejectionSampling(t *testing.T) {
	const spread = 0.3
	rng := seeded(1)
	draw := func(centre float64) float64 { return min(1, max(0, centre+spread*(2*rng.Float64()-1))) }
	for _, seen := range [][]float32{{}, {0}, {0.9}, {1, 1}, {0, 0.2}, {0.3, 0.75}} {
		var sum, kept float64
		for kept < 1000 {
			centre, fits := rng.Float64(), true
			for _, v := range seen {
				cell := draw(centre)
				fits = fits && (cell == float64(v) || v > 0 && v < 1 && math.Abs(cell-float64(v)) < 0.01)
			}
			if fits {
				for range 50 {
					sum += draw(centre) / 50
				}
				kept++
			}
		}
		column := &Matrix{Rows: len(seen) + 1, Cols: 1, Data: append(seen, float32(math.NaN()))}
		fit, err := Bayes(Observed(column), make([]int, column.Rows), spread, DefaultClusterOptions())
		if got := float64(fit.Predict(len(seen), 0)); err != nil || math.Abs(got-sum/kept) > 0.02 {
			t.Errorf("after %v the guess is %.3f, %v; want %.3f", seen, got, err, sum/kept)
		}
	}
}

// Once the labels are right, both methods converge on the clusters' observed
// means, while InP stays drawn towards the column means.
func TestEMAndKPODUndoTheShrinkageOfInP(t *testing.T) {
	rng := seeded(4)
	m, truth := tastes(rng, 120, 40, 3, 0.1, 0)
	x := Observed(withGaps(rng, m, 0.6))
	means, _ := ClusterMeans(x, truth, 3)
	gap := func(method func(*Sparse, ClusterOptions, *rand.Rand) (*Fit, error)) float64 {
		fit := mustFit(t, method, x, 3)
		return math.Sqrt(Euclidean.Between(fit.Centroids.Row(fit.Labels[0]), means.Row(truth[0])))
	}
	if em, kpod, inp := gap(EM), gap(KPOD), gap(InP); em > 1e-4 || kpod > 2e-3 || inp < 0.1 {
		t.Errorf("centroids miss the observed means by %.2g for EM, %.2g for k-POD and %.2g for InP", em, kpod, inp)
	}
}

func TestFurtherMethodsRefuseBadInput(t *testing.T) {
	good := Observed(tableOf([]float32{1, 0}, []float32{0, 1}))
	for name, method := range map[string]func(*Sparse, ClusterOptions, *rand.Rand) (*Fit, error){"EM": EM, "KPOD": KPOD, "LOO": LOO} {
		if _, err := method(good, optionsFor(3, Cosine), seeded(1)); err == nil {
			t.Errorf("%s made 3 clusters of 2 rows", name)
		}
		if _, err := method(Observed(tableOf([]float32{float32(math.Inf(1))})), optionsFor(1, Cosine), seeded(1)); err == nil {
			t.Errorf("%s accepted an infinite cell", name)
		}
	}
	if _, err := Bayes(good, []int{0}, 0.2, DefaultClusterOptions()); err == nil {
		t.Error("Bayes accepted too few labels")
	}
}

package algos

import (
	"math"
	"slices"
	"testing"

	"github.com/cbirlab/cbirlab/algos/factors"
)

func TestFactorsClusterByTaste(t *testing.T) {
	rng := seeded(1)
	m, truth := tastes(rng, 120, 60, 4, 0.1, 0.2)
	holed := withGaps(rng, m, 0.5)
	fit, err := Factors(Observed(holed), optionsFor(4, Cosine), factors.Options{}, rng)
	if err != nil {
		t.Fatal(err)
	}
	ari, _ := AdjustedRand(truth, fit.Labels)
	if rmse := holeError(fit, m, holed); ari != 1 || rmse > 0.115 {
		t.Errorf("index %.2f, and RMSE %.3f for a noise of 0.1", ari, rmse)
	}
	var want float32
	for i := 0; i < m.Rows; i += 4 {
		want += fit.Predict(i, 7) / 30
	}
	if got := fit.Centroids.Row(fit.Labels[0])[7]; math.Abs(float64(got-want)) > 1e-5 {
		t.Errorf("the centroid holds %v, and its rows' predictions average %v", got, want)
	}
}

func TestFactorsClusterEqualRatingsByWhoGaveThem(t *testing.T) {
	rng, m, truth := seeded(2), NewMatrix(150, 90), make([]int, 150)
	for p := range m.Data {
		i, j := p/m.Cols, p%m.Cols
		m.Data[p], truth[i] = gap, i%3
		if i%3 == j%3 && rng.Float64() < 0.4 {
			m.Data[p] = 1
		}
	}
	fit, err := Factors(Observed(m), optionsFor(3, Cosine), factors.Options{}, rng)
	if err != nil {
		t.Fatal(err)
	}
	fit.JoinEqualClusters()
	if ari, _ := AdjustedRand(truth, fit.Labels); ari != 1 || fit.Predict(0, 1) != 1 {
		t.Errorf("index %.2f, prediction %v", ari, fit.Predict(0, 1))
	}
}

func TestClustersOnlyKeepsTheClusters(t *testing.T) {
	m, _ := tastes(seeded(3), 100, 40, 3, 0.6, 0)
	x, o := Observed(m), optionsFor(3, Cosine)
	whole := mustFit(t, LOO, x, 3)
	o.ClustersOnly = true
	quick, err := LOO(x, o, seeded(1))
	if err != nil || whole.Rank == nil || quick.Rank != nil || !slices.Equal(whole.Labels, quick.Labels) || !slices.Equal(whole.Centroids.Data, quick.Centroids.Data) {
		t.Errorf("the fits differ in more than their factors; error %v", err)
	}
}

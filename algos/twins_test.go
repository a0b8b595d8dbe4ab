package algos

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var clusterers = map[string]func(*Sparse, ClusterOptions, *rand.Rand) (*Fit, error){
	"inp": InP, "el": EL, "edc": EDC, "ei": EI, "eici": EICI, "em": EM, "kpod": KPOD, "loo": LOO,
}

func TestEqualRowsShareACluster(t *testing.T) {
	hole := float32(math.NaN())
	for _, c := range []struct {
		name    string
		k, cols int
		cells   []float32
		want    []int
	}{
		{"three alike and one apart", 3, 3, []float32{0, 1, .25, 0, 1, .25, 0, 1, .25, 1, 0, .75}, []int{0, 0, 0, 1}},
		{"as many clusters as rows", 4, 3, []float32{0, 1, .25, 1, 0, .75, 0, 1, .25, 1, 0, .75}, []int{0, 1, 0, 1}},
		{"twins with holes", 4, 3, []float32{.1, 1, hole, 1, .1, .5, .1, 1, hole, 1, .1, .5, .1, 1, hole}, []int{0, 1, 0, 1, 0}},
		{"every rating is 1", 3, 3, []float32{1, hole, 1, hole, 1, 1, 1, 1, hole, 1, hole, hole}, []int{0, 0, 0, 0}},
		{"no ratings at all", 2, 2, slices.Repeat([]float32{hole}, 6), []int{0, 0, 0}},
	} {
		x := Observed(&Matrix{Rows: len(c.want), Cols: c.cols, Data: c.cells})
		for name, method := range clusterers {
			for _, distance := range []Distance{Cosine, Euclidean} {
				fit, err := method(x, optionsFor(c.k, distance), seeded(1))
				if err != nil {
					t.Fatal(err)
				}
				if c.name == "every rating is 1" { // the only case whose rows differ and look the same
					fit.JoinEqualClusters()
				}
				k := slices.Max(c.want) + 1
				if ari, _ := AdjustedRand(fit.Labels, c.want); ari != 1 || fit.Centroids.Rows != k || slices.Max(fit.Labels) != k-1 {
					t.Errorf("%s, %s, %s: labels %v and %d centroids, want %v", c.name, name, distance, fit.Labels, fit.Centroids.Rows, c.want)
				}
			}
		}
	}
}

// Rows with one or two cells lie between the clusters, where a sampler could part twins.
func TestTwinsBetweenClustersStayTogether(t *testing.T) {
	rng := seeded(1)
	m, _ := tastes(rng, 100, 10, 4, 0.3, 0)
	m = withGaps(rng, m, 0.85)
	x := Observed(&Matrix{Rows: 200, Cols: 10, Data: slices.Repeat(m.Data, 2)})
	for name, method := range clusterers {
		if fit := mustFit(t, method, x, 4); !slices.Equal(fit.Labels[:100], fit.Labels[100:]) {
			t.Errorf("%s parts equal rows", name)
		}
	}
}

func TestAFitWithoutLabelsDoesNotPanic(t *testing.T) {
	empty, x := &Fit{}, Observed(NewMatrix(2, 2))
	if got := empty.Predict(0, 0); !math.IsNaN(float64(got)) {
		t.Errorf("predicted %v, want NaN", got)
	}
	if _, err := Complete(x, empty); err == nil {
		t.Error("Complete accepted it")
	}
	if _, err := Reinterpolate(x, empty, optionsFor(1, Cosine), seeded(1)); err == nil {
		t.Error("Reinterpolate accepted it")
	}
}

package softquery

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/factors"
)

func TestMixFindsTheNearestMixture(t *testing.T) {
	// A triangle, and a corner that is of no use.
	corners := &algos.Matrix{Rows: 4, Cols: 2, Data: []float32{0, 0, 1, 0, 0, 1, -5, -5}}
	for _, c := range []struct {
		point   []float32
		trusted int
		want    []float64
	}{
		{[]float32{0.25, 0.125}, 3, []float64{0.625, 0.25, 0.125, 0}},
		{[]float32{0.25, 0.125}, 2, []float64{0.75, 0.25, 0, 0}},
		{[]float32{0.25, 0.125}, 1, []float64{1, 0, 0, 0}},
		{[]float32{1.5, 1}, 3, []float64{0, 0.75, 0.25, 0}}, // outside, so on the nearest edge
		{[]float32{3, 0}, 3, []float64{0, 1, 0, 0}},
	} {
		got := make([]float64, 4)
		for _, trust := range mixAll(&algos.Matrix{Rows: 1, Cols: 2, Data: c.point}, corners, c.trusted, 1)[0] {
			got[trust.Evaluator] = math.Round(1000*float64(trust.Confidence)) / 1000
		}
		checkSoft(t, "weights", got, c.want)
	}
}

// Users lie anywhere between two extremes of taste. Two centroids would sit a
// quarter of the way in from each end, and so miss the outer users by up to 0.2.
func TestMixReachesTheOuterUsersWithinItsBudget(t *testing.T) {
	const users, items = 200, 60
	rng, truth := rand.New(rand.NewPCG(1, 2)), algos.NewMatrix(users, items)
	seen := algos.NewMatrix(users, items)
	for p := range truth.Data {
		lean := 0.8 * (float32(p/items)/users - 0.5)
		truth.Data[p] = 0.5 + lean*float32(p%2*2-1)
		seen.Data[p] = truth.Data[p] + float32(0.02*rng.NormFloat64())
		if rng.IntN(2) == 0 {
			seen.Data[p] = float32(math.NaN())
		}
	}
	model, err := factors.Fit((*factors.Ratings)(algos.Observed(seen)), factors.Options{}, rng)
	if err != nil {
		t.Fatal(err)
	}
	o := algos.DefaultClusterOptions()
	o.K = 2
	m, err := NewMix(model, 3, o, rng)
	if err != nil {
		t.Fatal(err)
	}
	for user := range users {
		answer := make([]float32, items)
		Mix(m.Panel(user), answer)
		if miss := math.Sqrt(algos.Euclidean.Between(answer, truth.Row(user))); miss > 0.1 || len(m.Trust[user]) > 2 || m.Stored.Rows != 2 {
			t.Fatalf("user %d trusts %v and is missed by %.3f", user, m.Trust[user], miss)
		}
	}
}

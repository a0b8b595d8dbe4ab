package algos

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// However the completed table is held, the representatives are those of k-means
// on it, and closeness is Eq. 2 between its rows and them.
func TestRepresentAgreesWithKMeans(t *testing.T) {
	near := func(t *testing.T, what string, got, want any) {
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-5)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
	}
	for name, c := range map[string]struct {
		users, cells int
		missing      float32
		distance     Distance
		gram         bool
	}{"gram": {50, 90, 0.5, Cosine, true}, "euclidean": {50, 90, 0.5, Euclidean, true},
		"many users": {2100, 30, 0.5, Cosine, false}, "sparse": {60, 2000, 0.97, Cosine, false}} {
		rng := rand.New(rand.NewPCG(1, 2))
		centres, m, earlier := NewMatrix(3, c.cells), NewMatrix(c.users, c.cells), &Fit{Centroids: NewMatrix(3, c.cells)}
		for j := range centres.Data {
			centres.Data[j] = rng.Float32()
		}
		for u := range c.users {
			earlier.Labels = append(earlier.Labels, u%3)
			for j, v := range centres.Row(u % 3) {
				m.Row(u)[j] = v + rng.Float32()/10
				if rng.Float32() < c.missing {
					m.Row(u)[j] = float32(math.NaN())
				}
			}
		}
		completed, err := Complete(Observed(m), earlier)
		if err != nil || (completed.gram != nil) != c.gram {
			t.Fatalf("%s: error %v, or not the path that it should test", name, err)
		}
		full, o := completed.fill.complete(completed.x), DefaultClusterOptions()
		o.K, o.Distance = 3, c.distance
		r, err := completed.Represent(CompletedCloseness, o, rng)
		if err != nil {
			t.Fatal(err)
		}
		fit, _ := KMeans(full, o, rng)
		for u := range 6 {
			own := slices.Index(r.Closeness.Row(u), slices.Max(r.Closeness.Row(u)))
			near(t, name+": representative", r.Cells.Row(own), fit.Centroids.Row(fit.Labels[u]))
			for e, got := range r.Closeness.Row(u) {
				near(t, name+": closeness", float64(got), Similarity(full.Row(u), r.Cells.Row(e)))
			}
		}
	}
}

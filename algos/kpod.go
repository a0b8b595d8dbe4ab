package algos

import (
	"math/rand/v2"
	"slices"
)

// KPOD is the k-POD method of Chi, Chi and Baraniuk (2016). It starts from
// [InP], then refills each hole from its row's centroid and continues k-means,
// until no centroid cell moves by 0.001 or o.MaxIter rounds have passed.
func KPOD(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	fit, err := InP(x, o, rng)
	if err != nil {
		return nil, err
	}
	var landmark []float32
	near := func(a, b float32) bool { return max(a-b, b-a) < 1e-3 }
	for round := 1; round <= o.MaxIter; round++ {
		before := fit.Centroids
		if fit, err = clusterFilled(x, filling{shared: before, labels: fit.Labels}, before, o, rng); err != nil {
			return nil, err
		}
		if slices.EqualFunc(before.Data, fit.Centroids.Data, near) || slices.EqualFunc(landmark, fit.Centroids.Data, near) {
			break
		}
		if isLandmark(round) {
			landmark = fit.Centroids.Data
		}
	}
	return fit, nil
}

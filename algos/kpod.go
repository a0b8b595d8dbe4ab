package algos

import (
	"math/rand/v2"
	"slices"
)

// KPOD is the k-POD method of Chi, Chi and Baraniuk (2016). It starts from
// [InP], then refills each hole from its row's centroid and continues k-means,
// until no centroid cell moves by 0.001 or o.MaxIter rounds have passed.
func KPOD(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	fit, err := inp(x, nil, o, rng)
	if err != nil {
		return nil, err
	}
	var checkpoint []float32
	near := func(a, b float32) bool { return max(a-b, b-a) < 1e-3 }
	for round := 1; round <= o.MaxIter; round++ {
		before := fit.Centroids
		fit, err = clusterFilled(x, filling{shared: before, labels: fit.Labels}, before, o, rng)
		if err != nil {
			return nil, err
		}
		if slices.EqualFunc(before.Data, fit.Centroids.Data, near) || slices.EqualFunc(checkpoint, fit.Centroids.Data, near) {
			break
		}
		if isCheckpoint(round) {
			checkpoint = fit.Centroids.Data
		}
	}
	return x.joinTwins(fit, nil)
}

package algos

import (
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/algos/factors"
)

// MostChosenK is the most clusters that LOO chooses by itself.
const MostChosenK = 32

// LOO clusters by a Bayesian mixture in which each row is judged against
// centroids that leave it out, so that a row with few cells cannot vote for
// itself. Cells should lie in [0, 1]. If o.K is 0 it chooses the number of
// clusters from the data, up to 32.
//
// It takes out each row's offset, samples the mixture's labels, fills the holes
// with their posterior means and clusters the result. Where rows vary too much
// inside their clusters for a centroid to predict them, as real users do, it
// predicts and ranks by package factors instead. Every variance is learnt from x.
func LOO(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	search := searchMixture
	if o.K == 0 {
		search, o.K = chooseMixture, max(1, min(MostChosenK, x.Rows/2))
	}
	if err := o.checkOn(x); err != nil {
		return nil, err
	}
	offsets := fitOffsets(x, 0, o.Workers, rng)
	s, err := search(newCentred(offsets), o, rng)
	if err != nil {
		return nil, err
	}
	posterior := s.average(looAveraging, offsets.mean, rng)
	for i, first := range x.firstTwins() { // only the sampler's luck has made their weights differ
		copy(posterior.weights.Row(i), posterior.weights.Row(first))
	}
	o.K = s.k
	fit, err := clusterFilled(x.minus(func(i, _ int) float32 { return offsets.ofRow(i) }), posterior, posterior.shared, o, rng)
	if err != nil {
		return nil, err
	}
	restoreOffsets(fit, offsets)

	fit.Estimate = func(i, j int) float32 { return offsets.ofRow(i) + posterior.mixed(i, j) }
	if !o.ClustersOnly && (s.noise > s.spread || hasPattern(x.minus(fit.Estimate), o.Workers, rng)) {
		model, err := factors.Fit((*factors.Ratings)(x), factors.Options{Workers: o.Workers}, rng)
		if err != nil {
			return nil, err
		}
		fit.Estimate, fit.Rank = model.Predict, rankRelevant(model, x, o.Relevant)
	}
	return x.joinTwins(fit, nil)
}

// restoreOffsets adds to each centroid the mean offset of its rows.
func restoreOffsets(fit *Fit, offsets *offsetModel) {
	sum, size := make([]float64, fit.Centroids.Rows), make([]float64, fit.Centroids.Rows)
	for i, c := range fit.Labels {
		sum[c] += float64(offsets.ofRow(i))
		size[c]++
	}
	for c := range sum {
		centroid := fit.Centroids.Row(c)
		for j := range centroid {
			centroid[j] += float32(sum[c] / size[c])
		}
	}
}

// hasPattern reports whether one latent factor explains a tenth of the errors.
func hasPattern(errors *Sparse, workers int, rng *rand.Rand) bool {
	_, variance := errors.moments()
	return fitOffsets(errors, 1, workers, rng).noise < 0.9*variance
}

// mixed returns the filling of one cell. The filling must have weights.
func (f filling) mixed(i, j int) (sum float32) {
	for c, w := range f.weights.Row(i) {
		sum += float32(w * f.shared.Data[c*f.shared.Cols+j])
	}
	return sum
}

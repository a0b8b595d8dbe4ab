package algos

import (
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/algos/factors"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// Factors predicts and ranks by the latent factors of package factors. It clusters
// the rows by Euclidean k-means on their tastes, whatever o.Distance is, and a
// centroid is the mean of its rows' predictions. It uses o.Workers, not f.Workers.
func Factors(x *Sparse, o ClusterOptions, f factors.Options, rng *rand.Rand) (*Fit, error) {
	if err := o.check(x.Rows, x.Cols); err != nil {
		return nil, err
	}
	f.Workers, o.Distance = o.Workers, Euclidean
	model, err := factors.Fit((*factors.Ratings)(x), f, rng)
	if err != nil {
		return nil, err
	}
	points, dimensions := model.Tastes()
	fit, err := KMeans(&Matrix{x.Rows, dimensions, points}, o, rng)
	if err != nil {
		return nil, err
	}
	fit.Objective *= float64(dimensions) // from the mean over the dimensions to that over the cells
	fit.Centroids = meanPredictions(model, fit.Labels, o.K)
	fit.Estimate, fit.Rank, fit.ByPattern = model.Predict, rankRelevant(model, x, o.Relevant), len(model.User(0)) == 0
	return x.joinTwins(fit, nil)
}

// rankRelevant ranks the items by the chance of a rating that reaches relevant. Ratings
// come in steps, so the bar lies halfway between that and the next rating below it.
func rankRelevant(model *factors.Model, x *Sparse, relevant float32) func(out []float32, stride int, users []int32) {
	if relevant <= 0 {
		return model.Rank
	}
	var below float32
	for _, v := range x.Value {
		if v < relevant {
			below = max(below, v)
		}
	}
	return model.RankAbove((below + relevant) / 2)
}

// meanPredictions returns each cluster's mean prediction for every item, which is
// the prediction for its mean user.
func meanPredictions(model *factors.Model, labels []int, k int) *Matrix {
	width := len(model.User(0))
	sums, offsets, sizes := make([]float64, k*width), make([]float64, k), make([]float64, k)
	for i, c := range labels {
		kernel.Add(sums[c*width:], model.User(i), 1)
		offsets[c] += float64(model.UserOffsets[i])
		sizes[c]++
	}
	centroids, user := NewMatrix(k, len(model.ItemOffsets)), make([]float32, width)
	for c, size := range sizes {
		kernel.Scale(user, sums[c*width:], 1/size)
		for j, offset := range model.ItemOffsets {
			taste, _, _ := kernel.Moments(user, model.Item(j))
			centroids.Row(c)[j] = float32(model.Mean + offsets[c]/size + float64(offset) + taste)
		}
	}
	return centroids
}

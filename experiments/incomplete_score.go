package experiments

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
)

// disReading says what the paper's Dis measures; the paper leaves it open.
type disReading string

const (
	disModel     disReading = "model"     // complete profiles against the method's centroids
	disPartition disReading = "partition" // against centroids recomputed from the complete profiles
	disOwn       disReading = "own"       // the method's objective on its own filled or reduced data
)

// leastDis0 is the baseline below which Eq. 3 would divide by rounding error.
const leastDis0 = 1e-6

// scoreFit scores a method's answer. The yardstick comes from top alone.
func scoreFit(t *trial, p *profiles, fit *algos.Fit, top, own *incompleteSettings) ([]score, error) {
	var scores []score
	if rmse, ok := hiddenRMSE(p, fit); ok {
		scores = append(scores, score{metric: "rmse", value: rmse})
	}
	if p.truth == nil {
		return scores, nil
	}
	ari, err := algos.AdjustedRand(p.truth.Labels, fit.Labels)
	if err != nil {
		return nil, err
	}
	scores = append(scores, score{metric: "ari", value: ari})
	if top.dis == disOwn && own.model.Distance != top.model.Distance {
		return scores, nil // the variant's objective is not in the yardstick's units
	}
	dis, err := measureDis(p.truth.Cells, fit, top)
	if err != nil {
		return nil, err
	}
	baseline, err := stage(t, "dis0", kmeansOnly(top.model), func() (*algos.Fit, error) {
		return algos.KMeans(p.truth.Cells, top.options(t), t.stream("kmeans"))
	})
	if err != nil {
		return nil, err
	}
	degradation := math.NaN()
	if dis0 := baseline.Objective; dis0 >= leastDis0 {
		degradation = 100 * (dis - dis0) / dis0 // Shahabi and Chen, Eq. 3
	}
	return append(scores, score{metric: "dis", value: dis}, score{metric: "degradation", value: degradation}), nil
}

func measureDis(complete *algos.Matrix, fit *algos.Fit, top *incompleteSettings) (dis float64, err error) {
	centroids := fit.Centroids
	switch top.dis {
	case disOwn:
		return fit.Objective, nil
	case disPartition:
		if centroids, err = algos.ClusterMeans(algos.Observed(complete), fit.Labels, centroids.Rows); err != nil {
			return 0, err
		}
	}
	for user, cluster := range fit.Labels {
		dis += top.model.Distance.Between(complete.Row(user), centroids.Row(cluster))
	}
	return dis / float64(complete.Rows), nil
}

// hiddenRMSE returns the error of the predictions, clamped to [0, 1], over the
// hidden cells, if there are any.
func hiddenRMSE(p *profiles, fit *algos.Fit) (rmse float64, ok bool) {
	var guesses []float32
	hidden, squares := p.hidden(), 0.0
	for user := range hidden.Rows {
		index, truth := hidden.Row(user)
		guesses = slices.Grow(guesses[:0], len(index))[:len(index)]
		centroid := fit.Centroids.Row(fit.Labels[user])
		for at, j := range index {
			guess := centroid[j]
			if fit.Estimate != nil {
				guess = fit.Estimate(user, int(j))
			}
			if guess < 0 {
				guess = 0
			} else if guess > 1 {
				guess = 1
			}
			guesses[at] = guess
		}
		if len(index) > 0 {
			squares += float64(float64(len(index)) * algos.Euclidean.Between(guesses, truth))
		}
	}
	return math.Sqrt(squares / float64(len(hidden.Value))), len(hidden.Value) > 0
}

package incomplete

import (
	"math"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Answer is what a method returns. It needs one of its parts, and the study
// derives the others: missing labels go to the nearest centroid, missing
// centroids are the clusters' means, and k-means on Filled supplies both. An
// answer with Predict alone has no clusters, and no scores that need them.
type Answer struct {
	Labels    []int         // each user's cluster, from 0
	Centroids *algos.Matrix // a row for each cluster
	Filled    *algos.Matrix // a row for each user, with no holes
	Predict   ratings.Predictor
	// Rank orders the items for the ranking metrics. If it is nil, the predictions do.
	Rank ranking.Scorer

	problem *Problem
	fit     *algos.Fit       // the clustering, once it is known
	dis     []study.Score    // likewise
	scoring *ratings.Scoring // likewise
}

// FromFit returns the answer that a function of package algos gives.
func FromFit(fit *algos.Fit, err error) (*Answer, error) {
	if err != nil || fit == nil {
		return nil, err
	}
	a := &Answer{Labels: fit.Labels, Centroids: fit.Centroids}
	if fit.Labels != nil && fit.Centroids != nil {
		a.fit = fit
	}
	if fit.Estimate != nil {
		a.Predict = ratings.ByUser(fit.PredictRow)
	}
	if fit.Rank != nil {
		a.Rank = func(out []float32, stride int, users []int32) error {
			fit.Rank(out, stride, users)
			return nil
		}
	}
	return a, nil
}

func shuffle(t *study.Trial, p *Problem) (*Problem, func(*Answer) *Answer, error) {
	s, shown := ratings.Shuffle(t, p.Cells), *p
	shown.Cells = s.Cells
	return &shown, func(a *Answer) *Answer {
		restored := &Answer{Labels: study.Reordered(a.Labels, s.Place), Centroids: a.Centroids, Filled: s.Matrix(a.Filled), Predict: s.Predictor(a.Predict), Rank: s.Scorer(a.Rank)}
		if a.fit == nil {
			return restored
		}
		restored.fit = &algos.Fit{Labels: restored.Labels, Centroids: a.Centroids, Objective: a.fit.Objective, ByPattern: a.fit.ByPattern}
		if a.fit.Estimate != nil {
			restored.fit.Estimate = func(user, j int) float32 { return a.fit.Estimate(s.Place[user], j) }
		}
		return restored
	}, nil
}

// complete ties a copy of the answer to its problem. The parts that it lacks are
// derived when a metric asks for them.
func complete(_ *study.Trial, p *Problem, a *Answer) (*Answer, error) {
	own := *a
	own.problem, own.dis, own.scoring = p, nil, nil
	return &own, nil
}

// Clusters returns the answer's labels and centroids, or nil if it only predicts.
func (a *Answer) Clusters(t *study.Trial) (_ *algos.Fit, err error) {
	if a.fit != nil {
		return a.fit, nil
	}
	x, o := a.problem.Cells, a.problem.Options(t)
	if a.Filled != nil && (a.Labels != nil || a.Centroids != nil) {
		x = algos.Observed(a.Filled)
	}
	switch {
	case a.Centroids != nil:
		a.fit = assignRows(x, a.Labels, a.Centroids, o.Distance)
	case a.Labels != nil:
		centroids, err := algos.ClusterMeans(x, a.Labels, o.K)
		if err != nil {
			return nil, err
		}
		a.fit = assignRows(x, a.Labels, centroids, o.Distance)
	case a.Filled != nil:
		a.fit, err = algos.KMeans(a.Filled, o, t.Stream("kmeans"))
	}
	return a.fit, err
}

// Predictor returns the answer's best guess at any cell: Predict, or else Filled,
// or else the centroid of the user's cluster.
func (a *Answer) Predictor(t *study.Trial) (ratings.Predictor, error) {
	switch {
	case a.Predict != nil:
		return a.Predict, nil
	case a.Filled != nil:
		return ratings.FromTable(a.Filled), nil
	}
	fit, err := a.Clusters(t)
	return ratings.ByUser(fit.PredictRow), err
}

// Scoring returns the answer as the metrics on held-out cells see it.
func (a *Answer) Scoring(t *study.Trial, truth *Truth) (*ratings.Scoring, error) {
	if a.scoring == nil {
		predict, err := a.Predictor(t)
		if err != nil {
			return nil, err
		}
		a.scoring = &ratings.Scoring{Truth: truth.Truth, Predict: predict, Rank: a.Rank}
		if a.Predict == nil && a.Rank == nil {
			a.scoring.Rank = ratings.RankByProfile(a.profile, truth.Hidden().Cols)
		}
	}
	return a.scoring, nil
}

// profile copies the user's row of Filled, or else the centroid of the user's cluster.
func (a *Answer) profile(user int, cells []float32) {
	if a.Filled != nil {
		copy(cells, a.Filled.Row(user))
	} else {
		copy(cells, a.fit.Centroids.Row(a.fit.Labels[user]))
	}
}

// assignRows returns the fit in which each row has its label, or its nearest
// centroid if labels is nil. Distances run over the row's observed cells.
func assignRows(x *algos.Sparse, labels []int, centroids *algos.Matrix, distance algos.Distance) *algos.Fit {
	fit := &algos.Fit{Labels: make([]int, x.Rows), Centroids: centroids}
	var shared []float32
	for user := range x.Rows {
		index, value := x.Row(user)
		nearest := math.Inf(1)
		for c := range centroids.Rows {
			if labels != nil && labels[user] != c {
				continue
			}
			shared = shared[:0]
			for _, j := range index {
				shared = append(shared, centroids.Row(c)[j])
			}
			d := 1.0 // the largest distance, for a row with no cells
			if len(index) > 0 {
				d = distance.Between(value, shared)
			}
			if d < nearest {
				fit.Labels[user], nearest = c, d
			}
		}
		fit.Objective += nearest / float64(x.Rows)
	}
	return fit
}

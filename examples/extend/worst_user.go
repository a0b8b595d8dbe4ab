package main

import (
	"math"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// worstUser is a metric: the largest error that any one user suffers.
var worstUser = incomplete.Metric{
	MetricInfo: study.MetricInfo{Name: "worst_user", Label: "RMSE of the worst served user", Better: study.Lower, Floor: 1e-4,
		Help: "the largest root mean squared error of one user's hidden cells", Optional: true},
	Score: func(t *study.Trial, a *incomplete.Answer, truth *incomplete.Truth) ([]study.Score, error) {
		predict, err := a.Predictor(t)
		if err != nil {
			return nil, err
		}
		worst := 0.0
		err = truth.Guesses(t, predict, func(_ int, guesses, actual []float32) {
			worst = max(worst, math.Sqrt(algos.Euclidean.Between(guesses, actual)))
		})
		return []study.Score{{Value: worst}}, err
	},
}

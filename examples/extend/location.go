package main

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// location is a whole study: how well is the centre of a sample estimated, when
// some of its values are outliers? Its problem is the values, and both its answer
// and its truth are a centre.
var location = &study.Study[locationKeys, sample, []float64, float64, float64]{
	Name:     "location",
	About:    "estimating the centre of a sample that has outliers",
	Defaults: locationKeys{size: 101, outliers: 0.1},
	Keys: func(k *locationKeys) []study.Key {
		return []study.Key{
			study.Int(&k.size, "data.size", 1, 1_000_000, "values in the sample"),
			study.Float(&k.outliers, "data.outliers", 0, 1, "share of the values that stray twenty times as far").Labelled("Share of outliers"),
		}
	},
	Data: drawSample,
	Split: func(_ *study.Trial, _ *locationKeys, s sample) ([]float64, float64, error) {
		return s.values, s.centre, nil
	},
	Methods: []study.Method[[]float64, float64]{
		{MethodInfo: study.MethodInfo{Name: "mean", Label: "Mean"}, Fit: study.Plain(mean)},
		{MethodInfo: study.MethodInfo{Name: "median", Label: "Median"}, Fit: study.Plain(median)},
	},
	Metrics: []study.Metric[float64, float64]{{
		MetricInfo: study.MetricInfo{Name: "error", Label: "Distance from the centre", Better: study.Lower},
		Score: func(_ *study.Trial, estimate, centre float64) ([]study.Score, error) {
			return study.One(math.Abs(estimate - centre))
		},
	}},
}

type locationKeys struct {
	size     int
	outliers float64
}

type sample struct {
	values []float64
	centre float64
}

func drawSample(t *study.Trial, k *locationKeys) (sample, error) {
	rng := t.Stream("sample")
	s := sample{centre: rng.NormFloat64()}
	for range k.size {
		stray := rng.NormFloat64()
		if rng.Float64() < k.outliers {
			stray *= 20
		}
		s.values = append(s.values, s.centre+stray)
	}
	return s, nil
}

func mean(_ *study.Trial, values []float64) (sum float64, _ error) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values)), nil
}

func median(_ *study.Trial, values []float64) (float64, error) {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2, nil
}

package algos

import (
	"fmt"
	"math"
	"slices"
)

// Bayes is the reference that knows each row's true group and the law of the
// data: centres uniform on [0, 1], plus noise uniform on ±spread, clamped to
// [0, 1]. It sets each hole to its posterior mean, so under uniform hiding it is
// the practical floor for any method. It does not use o.K.
func Bayes(x *Sparse, labels []int, spread float64, o ClusterOptions) (*Fit, error) {
	if !(spread >= 0 && spread <= 1) {
		return nil, fmt.Errorf("spread is %v; want 0 to 1", spread)
	}
	fit, err := Oracle(x, labels, o)
	if err != nil {
		return nil, err
	}
	k := fit.Centroids.Rows
	seen := slices.Repeat([]cellEvidence{{lowest: 1}}, k*x.Cols)
	for i, c := range labels {
		index, value := x.Row(i)
		for p, j := range index {
			seen[c*x.Cols+int(j)].add(float64(value[p]))
		}
	}
	guess := NewMatrix(k, x.Cols)
	for p, e := range seen {
		guess.Data[p] = float32(e.posteriorMean(spread))
	}
	filled := filling{shared: guess, labels: labels}.complete(x)
	fit.Centroids, err = ClusterMeans(Observed(filled), labels, k)
	if err != nil {
		return nil, err
	}
	fit.Objective = 0
	for i, c := range labels {
		fit.Objective += o.Distance.Between(filled.Row(i), fit.Centroids.Row(c)) / float64(x.Rows)
	}
	fit.Estimate = func(i, j int) float32 { return guess.Row(fit.Labels[i])[j] }
	return fit, nil
}

// cellEvidence is all that a group's cells in one column say of its centre.
type cellEvidence struct {
	lowest, highest float64
	zeros, ones     float64 // cells that were clamped
}

func (e *cellEvidence) add(v float64) {
	e.lowest, e.highest = min(e.lowest, v), max(e.highest, v)
	if v <= 0 {
		e.zeros++
	} else if v >= 1 {
		e.ones++
	}
}

// posteriorMean returns the expected value of a further cell, by the midpoint
// rule. The centre c lies within s of every cell, and there its likelihood is
// (s − c)^zeros · (c + s − 1)^ones.
func (e cellEvidence) posteriorMean(s float64) float64 {
	const steps = 64
	from, to := max(0, e.highest-s), min(1, e.lowest+s)
	if s == 0 || to-from < 1e-6 {
		return (from + to) / 2
	}
	var weights, next [steps]float64
	for i := range steps {
		c := from + (to-from)*(float64(i)+0.5)/steps
		below, above := max(0, s-c), max(0, c+s-1)
		next[i] = c + (float64(below*below)-float64(above*above))/(4*s)
		if e.zeros > 0 {
			weights[i] += float64(e.zeros * math.Log(below))
		}
		if e.ones > 0 {
			weights[i] += float64(e.ones * math.Log(above))
		}
	}
	softmaxInPlace(weights[:])
	var mean float64
	for i, w := range weights {
		mean += float64(w * next[i])
	}
	return mean
}

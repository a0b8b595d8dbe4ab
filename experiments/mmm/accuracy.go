package mmm

import (
	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Accuracy is taken at the scopes 10, 20, ..., 50.
const (
	scopeStep   = 10
	widestScope = 50
	scopeCount  = widestScope / scopeStep
)

// scopeCounts holds the number of relevant images within each scope.
type scopeCounts [scopeCount]int

// foundIn counts the relevant images of the rankings. A short ranking has misses.
func (truth *Truth) foundIn(rankings [][]int) func(retrieval.Pattern) scopeCounts {
	return func(test retrieval.Pattern) (found scopeCounts) {
		for r, image := range truth.ranking(rankings, test, widestScope) {
			if truth.IsRelevant(test, image) {
				found[r/scopeStep]++
			}
		}
		for s := 1; s < scopeCount; s++ {
			found[s] += found[s-1]
		}
		return found
	}
}

// foundAtBest counts the relevant images of a perfect ranking.
func (truth *Truth) foundAtBest(test retrieval.Pattern) (found scopeCounts) {
	for s := range found {
		found[s] = min(truth.relevantCount(test), (s+1)*scopeStep)
	}
	return found
}

// byScope returns the accuracy in percent of all tests, and then of those in each
// cluster, which is NaN if it has none. Each has the mean of the scopes first, and
// then each scope.
func (truth *Truth) byScope(clusters []int, foundBy func(retrieval.Pattern) scopeCounts) (scores []study.Score) {
	means := make([][scopeCount]study.Mean, 1+len(partition.ClusterMembers(clusters)))
	for _, test := range truth.Tests {
		for s, found := range foundBy(test) {
			percent, scope := float64(100*found), float64((s+1)*scopeStep)
			truth.add(&means[0][s], test, percent, scope)
			if clusters != nil {
				truth.add(&means[1+clusters[truth.Database[test.Query]]][s], test, percent, scope)
			}
		}
	}
	for cluster := range means {
		var each [1 + scopeCount]study.Score
		for s := range scopeCount {
			each[1+s] = means[cluster][s].Score(truth.Real)
		}
		sum := each[1]
		for _, score := range each[2:] {
			sum = sum.Combine(score, func(a, b float64) float64 { return a + b })
		}
		each[0] = sum.Map(func(x float64) float64 { return x / scopeCount })
		for s, score := range each {
			score.At = [study.MaxAxes]int{s * scopeStep, cluster}
			scores = append(scores, score)
		}
	}
	return scores
}

// accuracies holds what byScope gives for an answer, and for MMM Serial on the same clusters.
type accuracies struct{ own, serial []study.Score }

func accuracy(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if a.accuracy.own == nil {
		a.accuracy.own = truth.byScope(a.Clusters, truth.foundIn(a.Rankings))
	}
	return a.accuracy.own, nil
}

// serialAccuracy has no score on signed vectors, which Eq. 7-9 cannot read.
func serialAccuracy(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if a.accuracy.serial == nil && !truth.task.Index.Signed() {
		serial, err := searchSerially(t, truth.serial)
		if err != nil {
			return nil, err
		}
		a.accuracy.serial = truth.byScope(a.Clusters, truth.foundIn(serial.Rankings))
	}
	return a.accuracy.serial, nil
}

func loss(t *study.Trial, a *Answer, truth *Truth) (scores []study.Score, err error) {
	own, _ := accuracy(t, a, truth) // it cannot fail
	serial, err := serialAccuracy(t, a, truth)
	for i, score := range serial {
		scores = append(scores, score.Combine(own[i], func(serial, own float64) float64 { return serial - own }))
	}
	return scores, err
}

func ceiling(_ *study.Trial, _ *Answer, truth *Truth) ([]study.Score, error) {
	if truth.Top == 0 {
		return nil, nil
	}
	return truth.byScope(nil, truth.foundAtBest), nil
}

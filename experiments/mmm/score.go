package mmm

import (
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Accuracy is taken at the scopes 10, 20, ..., 50.
const (
	scopeStep   = 10
	widestScope = 50
	scopeCount  = widestScope / scopeStep
)

// IsRelevant reports whether an image has the concept of a test's query or, where
// there are no concepts, whether the test's own pattern lists it. The query is not
// relevant to itself.
func (truth *Truth) IsRelevant(test retrieval.Pattern, image int) bool {
	if truth.Concept != nil {
		return image != test.Query && truth.Concept[image] == truth.Concept[test.Query]
	}
	return image != test.Query && holds(test.Images, image)
}

// Relevant lists the images that are relevant to a test, in rising order.
func (truth *Truth) Relevant(test retrieval.Pattern) []int {
	images := make([]int, 0, truth.relevantCount(test))
	if truth.Concept == nil {
		return slices.DeleteFunc(append(images, test.Images...), func(i int) bool { return i == test.Query })
	}
	for i := range truth.Concept {
		if truth.IsRelevant(test, i) {
			images = append(images, i)
		}
	}
	return images
}

func (truth *Truth) relevantCount(test retrieval.Pattern) int {
	if truth.Concept != nil {
		return truth.conceptSizes()[truth.Concept[test.Query]] - 1
	}
	return len(test.Images) - 1
}

// ranking returns the first images of the ranking for a test's query.
func (truth *Truth) ranking(rankings [][]int, test retrieval.Pattern, depth int) []int {
	ranking := rankings[truth.Place[test.Query]]
	return ranking[:min(depth, len(ranking))]
}

// add counts part out of whole for a test, as often as the test occurred. The query
// image is the unit that intervals sample.
func (truth *Truth) add(m *study.Mean, test retrieval.Pattern, part, whole float64) {
	m.Add(truth.sampled(test.Query), float64(test.Freq*part), float64(test.Freq*whole))
}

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
func (truth *Truth) byScope(clusters []int, count func(retrieval.Pattern) scopeCounts) (scores []study.Score) {
	means := make([][scopeCount]study.Mean, 1+len(partition.ClusterMembers(clusters)))
	for _, test := range truth.Tests {
		for s, found := range count(test) {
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

// atTop makes the function of a metric from a ranking measure. Like trec_eval, it
// passes over the tests to which no image is relevant.
func atTop(measure func(r ranking.Result, depth int) float64) func(*study.Trial, *Answer, *Truth) ([]study.Score, error) {
	return func(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
		if truth.Top == 0 {
			return nil, nil
		}
		var mean study.Mean
		var result ranking.Result
		for _, test := range truth.Tests {
			result.Hits, result.Relevant = result.Hits[:0], truth.relevantCount(test)
			for _, image := range truth.ranking(a.Rankings, test, truth.Top) {
				result.Hits = append(result.Hits, truth.IsRelevant(test, image))
			}
			if result.Relevant > 0 {
				truth.add(&mean, test, measure(result, truth.Top), 1)
			}
		}
		return []study.Score{mean.Score(truth.Real)}, nil
	}
}

// cost is the mean share of the corpus that a test query reads, in percent.
func cost(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	var mean study.Mean
	for _, test := range truth.Tests {
		truth.add(&mean, test, float64(100*a.read[truth.Place[test.Query]]), float64(len(truth.Database)))
	}
	return []study.Score{mean.Score(truth.Real)}, nil
}

// switches is the mean number of clusters that a test pattern touches, minus 1.
func switches(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if a.Clusters == nil {
		return nil, nil
	}
	var mean study.Mean
	touchedBy := make([]int, truth.Databases) // the last test to touch each cluster, from 1
	for u, test := range truth.Tests {
		touched := 0.0
		for _, i := range test.Images {
			if c := a.Clusters[truth.Database[i]]; touchedBy[c] != u+1 {
				touchedBy[c] = u + 1
				touched++
			}
		}
		truth.add(&mean, test, touched-1, 1)
	}
	return []study.Score{mean.Score(truth.Real)}, nil
}

func adjustedRand(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if a.Clusters == nil || truth.Group == nil {
		return nil, nil
	}
	ari, err := algos.AdjustedRand(truth.Group, a.Clusters)
	return []study.Score{{Value: ari}}, err
}

func phiAgainstAccesses(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if truth.task.Index.Signed() {
		return nil, nil
	}
	similarity, err := similarityStage.Get(t, similarityInput{truth.task, a.adjust})
	if err != nil {
		return nil, err
	}
	accesses := make([]float64, truth.Databases)
	for _, p := range truth.task.Train {
		for _, i := range p.Images {
			accesses[truth.Database[i]] += p.Freq
		}
	}
	return study.One(spearman(similarity.Stationary(), accesses))
}

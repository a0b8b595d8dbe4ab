package mmm

import (
	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
)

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
	similarity, err := truth.task.similarity(t, a.adjust)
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

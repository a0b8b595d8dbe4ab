package mmm

import (
	"cmp"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
)

// Accuracy is taken at the scopes 10, 20, ..., 50.
const (
	scopeStep   = 10
	widestScope = 50
	scopeCount  = widestScope / scopeStep
)

// scopeTally counts, over some queries, the relevant images within each scope.
type scopeTally struct {
	queries  int
	relevant [scopeCount]int
}

// accuracy is in percent, and NaN with no queries. Scope 0 is the mean of all.
func (t *scopeTally) accuracy(scope int) float64 {
	if scope > 0 {
		return 100 * float64(t.relevant[scope/scopeStep-1]) / float64(scope*t.queries)
	}
	sum := 0.0
	for scope := scopeStep; scope <= widestScope; scope += scopeStep {
		sum += t.accuracy(scope)
	}
	return sum / scopeCount
}

// tally counts the rankings of all test queries, then those of each cluster. An
// image is relevant if it has the query's concept or, where there are no
// concepts, if the query's own pattern lists it. A short ranking has misses.
func (d *Truth) tally(rankings [][]int, clusters []int) []scopeTally {
	tallies := make([]scopeTally, 1+len(partition.ClusterMembers(clusters)))
	for _, p := range d.Tests {
		ranking, into := rankings[d.Place[p.Query]], []*scopeTally{&tallies[0]}
		if clusters != nil {
			into = append(into, &tallies[1+clusters[d.Database[p.Query]]])
		}
		found := 0
		for r := range widestScope {
			if r < len(ranking) && d.relevant(p, ranking[r]) {
				found++
			}
			for i := 0; i < len(into) && (r+1)%scopeStep == 0; i++ {
				into[i].relevant[r/scopeStep] += found
			}
		}
		for _, t := range into {
			t.queries++
		}
	}
	return tallies
}

func (d *Truth) relevant(test retrieval.Pattern, image int) bool {
	if d.Concept != nil {
		return d.Concept[image] == d.Concept[test.Query]
	}
	_, listed := slices.BinarySearch(test.Images, image)
	return listed
}

// cost returns the mean share of the corpus that a test query reads, in percent.
func (d *Truth) cost(route Route) (float64, error) {
	if route == nil {
		return 100, nil
	}
	queries := d.task.Queries
	readBy, read := make([]int, len(queries)), 0
	for u, q := range queries {
		databases, outside, err := route(q)
		if err != nil {
			return 0, err
		}
		readBy[u] = outside
		for _, database := range databases {
			readBy[u] += d.task.Index.Sizes[database]
		}
	}
	for _, p := range d.Tests {
		read += readBy[d.Place[p.Query]]
	}
	return 100 * float64(read) / float64(len(d.Tests)*len(d.Database)), nil
}

// switches returns the mean number of clusters that a test pattern touches, minus 1.
func (d *Truth) switches(clusters []int) float64 {
	touches, touchedBy := 0, make([]int, d.Databases) // the last test to touch each cluster, from 1
	for u, p := range d.Tests {
		for _, i := range p.Images {
			if c := clusters[d.Database[i]]; touchedBy[c] != u+1 {
				touchedBy[c] = u + 1
				touches++
			}
		}
	}
	return float64(touches-len(d.Tests)) / float64(len(d.Tests))
}

// spearman returns the rank correlation of a and b, giving ties their mean rank.
// It is NaN if either is constant.
func spearman(a, b []float64) float64 {
	// Twice a rank's distance from the mean rank is a whole number, so the sums are exact.
	centredRanks := func(values []float64) []int {
		ranks := make([]int, len(values))
		for i, v := range values {
			for _, other := range values {
				ranks[i] += cmp.Compare(v, other)
			}
		}
		return ranks
	}
	var ab, aa, bb int
	ranksB := centredRanks(b)
	for i, rank := range centredRanks(a) {
		ab, aa, bb = ab+rank*ranksB[i], aa+rank*rank, bb+ranksB[i]*ranksB[i]
	}
	return float64(ab) / math.Sqrt(float64(aa)*float64(bb))
}

package experiments

import (
	"cmp"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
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
func (d *mmmData) tally(rankings [][]int, clusters []int) []scopeTally {
	tallies := make([]scopeTally, 1+len(partition.ClusterMembers(clusters)))
	_, place := d.queries()
	for _, p := range d.test {
		ranking, into := rankings[place[p.Query]], []*scopeTally{&tallies[0]}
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

func (d *mmmData) relevant(test retrieval.Pattern, image int) bool {
	if d.Concept != nil {
		return d.Concept[image] == d.Concept[test.Query]
	}
	_, listed := slices.BinarySearch(test.Images, image)
	return listed
}

func (d *mmmData) score(a, serial *mmmAnswer, phi []float64) ([]score, error) {
	var scores []score
	yardstick := d.tally(serial.rankings, a.clusters)
	for cluster, t := range d.tally(a.rankings, a.clusters) {
		for scope := 0; scope <= widestScope; scope += scopeStep {
			at := [study.MaxAxes]int{scope, cluster}
			own, base := t.accuracy(scope), yardstick[cluster].accuracy(scope)
			scores = append(scores, score{"accuracy", own, at}, score{"serial_accuracy", base, at}, score{"loss", base - own, at})
		}
	}
	cost, err := d.cost(a.route)
	if err != nil {
		return nil, err
	}
	accesses := make([]float64, d.Databases)
	for _, p := range d.train {
		for _, i := range p.Images {
			accesses[d.Database[i]] += p.Freq
		}
	}
	scores = append(scores,
		score{metric: "cost", value: cost},
		score{metric: "phi_access", value: spearman(phi, accesses)})
	if a.clusters == nil {
		return scores, nil
	}
	scores = append(scores, score{metric: "switches", value: d.switches(a.clusters)})
	if d.Group == nil {
		return scores, nil
	}
	ari, err := algos.AdjustedRand(d.Group, a.clusters)
	return append(scores, score{metric: "ari", value: ari}), err
}

// cost returns the mean share of the corpus that a test query reads, in percent.
func (d *mmmData) cost(route mmmRoute) (float64, error) {
	if route == nil {
		return 100, nil
	}
	queries, place := d.queries()
	readBy, read := make([]int, len(queries)), 0
	for u, q := range queries {
		databases, outside, err := route(q)
		if err != nil {
			return 0, err
		}
		readBy[u] = outside
		for _, database := range databases {
			readBy[u] += d.index.Sizes[database]
		}
	}
	for _, p := range d.test {
		read += readBy[place[p.Query]]
	}
	return 100 * float64(read) / float64(len(d.test)*len(d.Database)), nil
}

// switches returns the mean number of clusters that a test pattern touches, minus 1.
func (d *mmmData) switches(clusters []int) float64 {
	touches, touchedBy := 0, make([]int, d.Databases) // the last test to touch each cluster, from 1
	for u, p := range d.test {
		for _, i := range p.Images {
			if c := clusters[d.Database[i]]; touchedBy[c] != u+1 {
				touchedBy[c] = u + 1
				touches++
			}
		}
	}
	return float64(touches-len(d.test)) / float64(len(d.test))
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

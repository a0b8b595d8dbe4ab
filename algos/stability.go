package algos

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/internal/parallel"
)

// RerunShare is the share of the rows that each rerun of [MeasureStability] clusters.
const RerunShare = 0.8

// Stability says how well reruns of a method find the same clusters again.
type Stability struct {
	Reruns int
	// Agreement is the mean adjusted Rand index of the clusters and a rerun's.
	Agreement float64
	// Overlap has, for each cluster, its mean Jaccard index with the likest cluster
	// of a rerun: the rows in both, as a share of the rows in either. It is NaN if
	// no rerun drew any of the cluster's rows.
	Overlap []float64
}

// MeasureStability reruns a method on random samples of the rows, and compares its
// labels with the given ones, which run from 0 to k-1 (Hennig 2007, "Cluster-wise
// assessment of cluster stability"). Each rerun gets a seed of its own, and so many
// workers call rerun at the same time.
func MeasureStability(x *Sparse, labels []int, k, reruns, workers int, rerun func(sample *Sparse, seed uint64) ([]int, error), rng *rand.Rand) (Stability, error) {
	if err := cmp.Or(x.validate(), checkLabels(labels, x.Rows, k)); err != nil {
		return Stability{}, err
	}
	runs := make([]struct {
		rows, labels []int
		seed         uint64
		err          error
	}, reruns)
	for r := range runs {
		runs[r].rows, runs[r].seed = rng.Perm(x.Rows)[:CeilShare(RerunShare, x.Rows)], rng.Uint64()
	}
	parallel.For(workers, reruns, func(_, r int) { runs[r].labels, runs[r].err = rerun(x.PickRows(runs[r].rows), runs[r].seed) })

	s, drawn := Stability{Reruns: reruns, Overlap: make([]float64, k)}, make([]float64, k)
	for _, run := range runs {
		if run.err != nil {
			return s, fmt.Errorf("a rerun on %d of the rows: %w", len(run.rows), run.err)
		}
		before := make([]int, len(run.rows))
		for p, i := range run.rows {
			before[p] = labels[i]
		}
		agreement, err := AdjustedRand(before, run.labels)
		if err != nil {
			return s, err
		}
		s.Agreement += agreement / float64(reruns)
		for c, overlap := range bestOverlaps(before, run.labels, k) {
			if overlap > 0 {
				s.Overlap[c] += overlap
				drawn[c]++
			}
		}
	}
	for c := range s.Overlap {
		s.Overlap[c] /= drawn[c]
	}
	return s, nil
}

// bestOverlaps returns the highest Jaccard index of each of the k clusters in
// before with one in after, and 0 for a cluster without rows.
func bestOverlaps(before, after []int, k int) []float64 {
	sizeBefore, sizeAfter, both := make([]int, k), map[int]int{}, map[[2]int]int{}
	for i, c := range before {
		sizeBefore[c]++
		sizeAfter[after[i]]++
		both[[2]int{c, after[i]}]++
	}
	best := make([]float64, k)
	for pair, n := range both {
		best[pair[0]] = max(best[pair[0]], float64(n)/float64(sizeBefore[pair[0]]+sizeAfter[pair[1]]-n))
	}
	return best
}

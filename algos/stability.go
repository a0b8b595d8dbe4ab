package algos

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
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
// assessment of cluster stability"). Each rerun should use a new seed.
func MeasureStability(x *Sparse, labels []int, k, reruns int, rerun func(sample *Sparse) ([]int, error), rng *rand.Rand) (Stability, error) {
	if err := cmp.Or(x.validate(), checkLabels(labels, x.Rows, k)); err != nil {
		return Stability{}, err
	}
	s, drawn := Stability{Reruns: reruns, Overlap: make([]float64, k)}, make([]float64, k)
	for range reruns {
		rows := rng.Perm(x.Rows)[:CeilShare(RerunShare, x.Rows)]
		before := make([]int, len(rows))
		for p, i := range rows {
			before[p] = labels[i]
		}
		after, err := rerun(x.PickRows(rows))
		if err != nil {
			return s, fmt.Errorf("a rerun on %d of the rows: %w", len(rows), err)
		}
		agreement, err := AdjustedRand(before, after)
		if err != nil {
			return s, err
		}
		s.Agreement += agreement / float64(reruns)
		for c, overlap := range bestOverlaps(before, after, k) {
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

// PickRows returns a table of the given rows, in their given order.
func (s *Sparse) PickRows(rows []int) *Sparse {
	out := &Sparse{Rows: len(rows), Cols: s.Cols, Start: make([]int, len(rows)+1)}
	for p, i := range rows {
		out.Start[p+1] = out.Start[p] + s.Start[i+1] - s.Start[i]
	}
	out.Index, out.Value = slices.Grow(out.Index, out.Start[len(rows)]), slices.Grow(out.Value, out.Start[len(rows)])
	for _, i := range rows {
		index, value := s.Row(i)
		out.Index, out.Value = append(out.Index, index...), append(out.Value, value...)
	}
	return out
}

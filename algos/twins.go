package algos

import (
	"math"
	"slices"
)

// joinTwins finishes a method's fit of s, or passes its error on. Twins are rows
// with exactly the same cells. K-means leaves no cluster empty, so it must part
// twins where the rows differ in fewer than k ways. Here each joins the first of
// its kind, which may leave fewer than k clusters.
func (s *Sparse) joinTwins(fit *Fit, err error) (*Fit, error) {
	if err != nil {
		return nil, err
	}
	for i, first := range s.firstTwins() {
		fit.Labels[i] = fit.Labels[first]
	}
	fit.dropEmptyClusters()
	return fit, nil
}

// JoinEqualClusters makes one cluster of any that have the same centroid. A method
// gives such clusters when rows that differ look the same to it, as all rows do
// when every cell is 1. The methods do not call it themselves, because the paper's
// EL, which sees few columns, is scored with the k clusters that it makes.
func (f *Fit) JoinEqualClusters() {
	if f.Centroids == nil || f.ByPattern {
		return
	}
	first := firstEqual(f.Centroids.Rows, func(int) uint32 { return 0 }, func(a, b int) int { return slices.Compare(f.Centroids.Row(a), f.Centroids.Row(b)) })
	for i, c := range f.Labels {
		f.Labels[i] = first[c]
	}
	f.dropEmptyClusters()
}

func (f *Fit) dropEmptyClusters() {
	used := make([]bool, f.Centroids.Rows)
	for _, c := range f.Labels {
		used[c] = true
	}
	renumbered, k := make([]int, len(used)), 0
	for c := range used {
		if used[c] {
			copy(f.Centroids.Row(k), f.Centroids.Row(c))
			renumbered[c] = k
			k++
		}
	}
	for i, c := range f.Labels {
		f.Labels[i] = renumbered[c]
	}
	f.Centroids.Rows, f.Centroids.Data = k, f.Centroids.Data[:k*f.Centroids.Cols]
}

// firstTwins returns, for each row, the first row that has exactly its cells.
func (s *Sparse) firstTwins() []int {
	// The middle cell tells most rows apart, and far sooner than comparing them does.
	digest := func(i int) uint32 {
		index, value := s.Row(i)
		if len(index) == 0 {
			return 0
		}
		return math.Float32bits(value[len(value)/2]+0) + uint32(index[len(index)/2])<<10 + uint32(len(index)) // adding 0 turns -0 into 0
	}
	return firstEqual(s.Rows, digest, func(a, b int) int {
		indexA, valueA := s.Row(a)
		indexB, valueB := s.Row(b)
		if order := slices.Compare(valueA, valueB); order != 0 {
			return order
		}
		return slices.Compare(indexA, indexB)
	})
}

// firstEqual returns, for each of n things, the first one that compares equal to it.
// Equal things must have the same digest.
func firstEqual(n int, digest func(int) uint32, compare func(a, b int) int) []int {
	order, first := make([]uint64, n), make([]int, n) // a digest, then the thing's number
	for i := range order {
		order[i], first[i] = uint64(digest(i))<<32|uint64(i), i
	}
	slices.Sort(order)
	number := func(key uint64) int { return int(uint32(key)) }
	for len(order) > 0 {
		end := 1
		for end < len(order) && order[end]>>32 == order[0]>>32 {
			end++
		}
		alike := order[:end]
		slices.SortStableFunc(alike, func(a, b uint64) int { return compare(number(a), number(b)) })
		for p := 1; p < end; p++ {
			if a, b := number(alike[p-1]), number(alike[p]); compare(a, b) == 0 {
				first[b] = first[a]
			}
		}
		order = order[end:]
	}
	return first
}

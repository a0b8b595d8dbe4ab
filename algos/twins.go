package algos

import (
	"cmp"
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
	first := firstEqual(f.Centroids.Rows, func(a, b int) int { return slices.Compare(f.Centroids.Row(a), f.Centroids.Row(b)) })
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
	return firstEqual(s.Rows, func(a, b int) int {
		indexA, valueA := s.Row(a)
		indexB, valueB := s.Row(b)
		if order := slices.Compare(valueA, valueB); order != 0 {
			return order
		}
		return slices.Compare(indexA, indexB)
	})
}

// firstEqual returns, for each of n things, the first one that compares equal to it.
func firstEqual(n int, compare func(a, b int) int) []int {
	order, first := make([]int, n), make([]int, n)
	for i := range order {
		order[i], first[i] = i, i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(a, b), a-b) })
	for p := 1; p < n; p++ {
		if compare(order[p-1], order[p]) == 0 {
			first[order[p]] = first[order[p-1]]
		}
	}
	return first
}

// Package partition groups image databases into clusters by the links between them.
package partition

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Links says how alike every two databases are. It is symmetric, finite and
// non-negative, with zeros on the diagonal.
//
// Its partitioners return each database's cluster. There are ceil(D / capacity)
// clusters of at most capacity databases, numbered from 0.
type Links [][]float64

// NewLinks returns the links of d databases, all 0.
func NewLinks(d int) Links {
	s := make(Links, d)
	for i := range s {
		s[i] = make([]float64, d)
	}
	return s
}

func (s Links) check(capacity int) error {
	if capacity < 1 {
		return fmt.Errorf("the capacity of a cluster is %d; it must be at least 1", capacity)
	}
	for i, row := range s {
		if len(row) != len(s) {
			return fmt.Errorf("row %d of the similarity has %d cells, not %d", i, len(row), len(s))
		}
		for j, v := range row[:i+1] {
			if !(v >= 0 && v <= 1e300) || v != s[j][i] || i == j && v != 0 {
				return fmt.Errorf("the similarity of %d and %d is %g; it must be symmetric, from 0 to 1e300, and 0 on the diagonal", i, j, v)
			}
		}
	}
	return nil
}

// rowSums adds in index order. A vector routine could round differently on another
// processor, and so break a tie the other way.
func (s Links) rowSums() []float64 {
	sums := make([]float64, len(s))
	for i, row := range s {
		for _, v := range row {
			sums[i] += v
		}
	}
	return sums
}

// Stationary returns the probabilities phi of Eq. 6. As s is symmetric, they are
// in proportion to its row sums, even if the chain is reducible or periodic.
// They are uniform if s is all zero.
func (s Links) Stationary() []float64 {
	phi, total := s.rowSums(), 0.0
	for _, sum := range phi {
		total += sum
	}
	if total == 0 {
		return slices.Repeat([]float64{1 / float64(len(s))}, len(s))
	}
	for i := range phi {
		phi[i] /= total
	}
	return phi
}

// Greedy is the method of Shyu et al. (2004), section 2.2. It lists the databases
// by falling phi. The first free one opens a cluster, which takes the first free
// ones that any member links to, or failing that the first free one.
func (s Links) Greedy(capacity int) ([]int, error) {
	return s.grow(capacity, func(pull, p float64) float64 { return max(pull, math.Ceil(p)) })
}

// Pruned is Greedy, counting only links of more than average probability.
func (s Links) Pruned(capacity int) ([]int, error) {
	return s.grow(capacity, func(pull, p float64) float64 {
		if p > 1/float64(len(s)-1) {
			return 1
		}
		return pull
	})
}

// Branch is Greedy, but a cluster takes the database to which its members have
// the largest sum of branch probabilities.
func (s Links) Branch(capacity int) ([]int, error) {
	return s.grow(capacity, func(pull, p float64) float64 { return pull + p })
}

// grow fills one cluster after another with the free database of greatest pull.
// add updates a database's pull, given the probability p of the branch to it
// from a new member.
func (s Links) grow(capacity int, add func(pull, p float64) float64) ([]int, error) {
	if err := s.check(capacity); err != nil {
		return nil, err
	}
	sums, labels, free := s.rowSums(), make([]int, len(s)), make([]int, len(s))
	for d := range free {
		free[d] = d
	}
	slices.SortStableFunc(free, func(a, b int) int { return cmp.Compare(sums[b], sums[a]) })
	pull := make([]float64, len(s)) // on each of free
	for placed := range s {
		if placed%capacity == 0 {
			clear(pull)
		}
		at := floats.MaxIdx(pull)
		member := free[at]
		labels[member] = placed / capacity
		free, pull = slices.Delete(free, at, at+1), slices.Delete(pull, at, at+1)
		for u, d := range free {
			if s[member][d] > 0 {
				pull[u] = add(pull[u], s[member][d]/sums[member])
			}
		}
	}
	return labels, nil
}

// Refined is Branch followed by the best swap of two databases, for as long as
// one raises the similarity within clusters. On MMM.CoAccess it is the coaccess
// method.
func (s Links) Refined(capacity int) ([]int, error) {
	labels, err := s.Branch(capacity)
	if err != nil {
		return nil, err
	}
	// to[c][d] sums the similarity of database d to the members of cluster c.
	to, own := make([][]float64, len(s)), make([]float64, len(s))
	tally := func(c int) {
		to[c] = make([]float64, len(s))
		for d, label := range labels {
			if label == c {
				floats.Add(to[c], s[d])
			}
		}
	}
	for c := 0; c*capacity < len(s); c++ {
		tally(c)
	}
	fromI := make([]float64, len(s)) // what database i gains by moving to each cluster
	for {
		within := 0.0
		for d, c := range labels {
			own[d] = to[c][d]
			within += own[d]
		}
		a, b, best := 0, 0, 1e-12*within/2
		for i, home := range labels {
			for c := 0; c*capacity < len(s); c++ {
				fromI[c] = to[c][i] - own[i]
			}
			for j := i + 1; j < len(s); j++ {
				if gain := fromI[labels[j]] + (to[home][j] - own[j]) - (s[i][j] + s[i][j]); gain > best && labels[j] != home {
					a, b, best = i, j, gain
				}
			}
		}
		if a == b {
			return labels, nil
		}
		labels[a], labels[b] = labels[b], labels[a]
		tally(labels[a])
		tally(labels[b])
	}
}

// ClusterMembers returns the databases of each cluster, in rising order.
func ClusterMembers(labels []int) [][]int {
	var members [][]int
	for d, c := range labels {
		for len(members) <= c {
			members = append(members, nil)
		}
		members[c] = append(members[c], d)
	}
	return members
}

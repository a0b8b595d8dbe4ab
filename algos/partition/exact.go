package partition

import (
	"fmt"
	"math/bits"

	"gonum.org/v1/gonum/stat/combin"
)

// exactSteps is the most clusters that Exact will try: a few seconds' work.
const exactSteps = 2e8

// CheckExact reports why Exact would refuse the size, or nil.
func CheckExact(databases, capacity int) error {
	if capacity == 1 || capacity >= databases {
		return nil
	}
	if capacity < 1 || databases%capacity != 0 {
		return fmt.Errorf("exact needs a capacity that divides the %d databases, not %d", databases, capacity)
	}
	// After j clusters the lowest j databases are taken, with any j(capacity-1) others.
	choose := func(n, k int) float64 { return combin.GeneralizedBinomial(float64(n), float64(k)) }
	steps := 0.0
	for j := 0; j*capacity < databases; j++ {
		sets := choose(databases-j, j*(capacity-1))
		steps += sets * (choose(databases-j*capacity-1, capacity-1) + 50) // storing a set costs about 50 tries
	}
	if steps > exactSteps {
		return fmt.Errorf("exact cannot finish %d databases at capacity %d (24 at capacity 4 is about its limit); average and coaccess take any size", databases, capacity)
	}
	return nil
}

// Exact returns the partition into full clusters with the most similarity within
// them. Its time is exponential, and it refuses what CheckExact refuses.
func (s Links) Exact(capacity int) ([]int, error) {
	if err := s.check(capacity); err != nil {
		return nil, err
	}
	if err := CheckExact(len(s), capacity); err != nil {
		return nil, err
	}
	labels := make([]int, len(s))
	if capacity == 1 || capacity >= len(s) {
		for d := range labels {
			labels[d] = d / capacity
		}
		return labels, nil
	}
	search := exactSearch{s, capacity, map[uint64]exactSplit{}}
	for c, free := 0, uint64(1)<<len(s)-1; free != 0; c++ {
		first := search.best(free).first
		free &^= first
		for ; first != 0; first &= first - 1 {
			labels[bits.TrailingZeros64(first)] = c
		}
	}
	return labels, nil
}

// exactSearch is a dynamic programme over sets of databases, held as bits.
type exactSearch struct {
	s        Links
	capacity int
	known    map[uint64]exactSplit
}

// exactSplit is the best partition of a set.
type exactSplit struct {
	value float64
	first uint64 // the cluster of the set's lowest database
}

func (e *exactSearch) best(free uint64) exactSplit {
	split, ok := e.known[free]
	if !ok && free != 0 {
		split.value = -1
		e.extend(&split, free, free&-free, free&(free-1), 0)
		e.known[free] = split
	}
	return split
}

// extend tries every way to fill cluster, whose own similarity is value, from
// the set of candidates.
func (e *exactSearch) extend(split *exactSplit, free, cluster, candidates uint64, value float64) {
	room := e.capacity - bits.OnesCount64(cluster)
	if room == 0 {
		value += e.best(free &^ cluster).value
		if value > split.value {
			*split = exactSplit{value, cluster}
		}
		return
	}
	for ; bits.OnesCount64(candidates) >= room; candidates &= candidates - 1 {
		d, sum := bits.TrailingZeros64(candidates), value
		for members := cluster; members != 0; members &= members - 1 {
			sum += e.s[d][bits.TrailingZeros64(members)]
		}
		e.extend(split, free, cluster|1<<d, candidates&(candidates-1), sum)
	}
}

//go:build linux || darwin

package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// The shape of MovieLens 1M.
const users, items, ratedEach = 6040, 3706, 166

// ranking times the ranking of all items for every user against NumPy. Both sides
// multiply the same factors, pass over what each user has rated, and put the best
// items in order. The two must find equally good items.
func (b *bench) ranking() error {
	fmt.Println("| factors | items in a list | cbirlab, ms | NumPy, ms | NumPy ÷ cbirlab |\n|--:|--:|--:|--:|--:|")
	return cmp.Or(b.compareRankings(16, 10), b.compareRankings(64, 10), b.compareRankings(64, 100))
}

func (b *bench) compareRankings(rank, top int) error {
	rng := rand.New(rand.NewPCG(1, 2))
	rated, p, q := drawRated(rng), drawNormal(users*rank, rng), drawNormal(items*rank, rng)
	pPath, pErr := save(b, "p", p)
	qPath, qErr := save(b, "q", q)
	ratedPath, err := save(b, "rated", rated.Index)
	if err := cmp.Or(pErr, qErr, err); err != nil {
		return err
	}
	var numpy struct{ Seconds, Total float64 }
	if err := b.peers.call(&numpy, "ranking", pPath, qPath, ratedPath, rank, top); err != nil {
		return err
	}

	everyone, lists := make([]int32, users), make([]int32, users*top)
	for u := range everyone {
		everyone[u] = int32(u)
	}
	seconds, err := leastTime(5, func() error {
		panels := kernel.Pack(make([]float32, kernel.Pad(items)*rank), q, rank)
		score := func(out []float32, stride int, block []int32) error {
			kernel.Product(out, stride, p, block, panels)
			return nil
		}
		keep := func(user int32, list []int32) { copy(lists[int(user)*top:], list) }
		return ranking.Recommend(score, rated, everyone, top, 1, keep)
	})
	if err != nil {
		return err
	}
	total := 0.0
	for at, item := range lists {
		dot, _, _ := kernel.Moments(p[at/top*rank:][:rank], q[int(item)*rank:])
		total += dot
	}
	if math.Abs(total/numpy.Total-1) > 1e-6 {
		return fmt.Errorf("our items score %v in all, and NumPy's %v", total, numpy.Total)
	}
	fmt.Printf("| %d | %d | %.0f | %.0f | %.1f |\n", rank, top, 1000*seconds, 1000*numpy.Seconds, numpy.Seconds/seconds)
	return nil
}

func drawRated(rng *rand.Rand) *algos.Sparse {
	const gap = items / ratedEach
	rated := &algos.Sparse{Rows: users, Cols: items, Start: []int{0}, Value: make([]float32, users*ratedEach)}
	for range users {
		for i := range ratedEach {
			rated.Index = append(rated.Index, int32(i*gap+rng.IntN(gap)))
		}
		rated.Start = append(rated.Start, len(rated.Index))
	}
	return rated
}

func drawNormal(n int, rng *rand.Rand) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

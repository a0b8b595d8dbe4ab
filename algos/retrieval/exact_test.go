package retrieval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestCosineAndL2TakeVectorsAsTheyAre(t *testing.T) {
	m := modelOf(t, [][]float64{{1, 1}, {100, 100}, {1, 2}, {-1, -1}, {0, 0}}, make([]int, 5), nil)
	for ranker, want := range map[Ranker][]Hit{
		RankCosine: {{Image: 1, Score: 1}, {Image: 2, Score: 3 / math.Sqrt(10)}, {Image: 4}, {Image: 3, Score: -1}},
		RankL2:     {{Image: 2, Score: -1}, {Image: 4, Score: -math.Sqrt(2)}, {Image: 3, Score: -math.Sqrt(8)}, {Image: 1, Score: -math.Sqrt(2 * 99 * 99)}},
	} {
		if got, err := search(m, ImageQuery{Image: 0}, SearchOptions{Ranker: ranker}, 9); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", ranker, got, err, want)
		}
	}
}

// The vectors are those that rounding treats worst: near copies, a large common
// offset, lengths far apart, and zeros.
func TestTheScreenMissesNoNeighbour(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		vectors, cols := make([][]float64, 5+rng.IntN(300)), 1+rng.IntN(80)
		offset, orders := []float64{0, 30, 1e4}[rng.IntN(3)], []float64{0, 1, 25}[rng.IntN(3)]
		for i := range vectors {
			vectors[i] = make([]float64, cols)
			length, like, kind := math.Exp(orders*(2*rng.Float64()-1)), vectors[rng.IntN(i+1)], rng.IntN(10)
			for f := 0; f < cols && kind > 0; f++ {
				vectors[i][f] = length * (offset + rng.NormFloat64())
				if kind > 5 {
					vectors[i][f] = like[f] * (1 + 1e-5*float64(kind-6)*rng.NormFloat64())
				}
			}
		}
		m, top := modelOf(t, vectors, make([]int, len(vectors)), nil), 1+rng.IntN(4)
		r, queries := newExactRanker(m.ImageIndex, measure(rng.IntN(2))), make([]query, min(len(vectors), 40))
		for i := range queries {
			queries[i] = query{image: i, features: m.Features.Row(i)}
		}
		for q, got := range r.rankAmong(queries, m.imagesOf(nil), top) {
			var all []Hit
			for i := range vectors {
				if i != q {
					all = append(all, Hit{Image: i, Score: r.score(m.Features.Row(q), m.Features.Row(i))})
				}
			}
			if want := tieRanks(nil).best(all, top); !slices.Equal(got, want) {
				t.Fatalf("query %d: got %v, want %v", q, got, want)
			}
		}
	})
}

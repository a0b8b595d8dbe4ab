package retrieval

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
)

func randomIndex(b *testing.B, images, features int, value func() float64) *ImageIndex {
	c := &Corpus{Features: algos.NewMatrix(images, features), Database: make([]int, images), Databases: 1}
	for i := range c.Features.Data {
		c.Features.Data[i] = float32(value())
	}
	index, err := NewImageIndex(c)
	if err != nil {
		b.Fatal(err)
	}
	return index
}

// buildAndSearch builds a ranker, and asks for the top 50 of the images 1 to n.
func buildAndSearch(b *testing.B, index *ImageIndex, trace []Pattern, ranker Ranker, n int) {
	queries := make([]ImageQuery, n)
	for u := range queries {
		queries[u].Image = 1 + u
	}
	for b.Loop() {
		m, err := NewMMM(index, trace)
		if err != nil {
			b.Fatal(err)
		}
		searcher, err := m.Build(SearchOptions{Ranker: ranker})
		if err == nil {
			_, err = searcher.Search(queries, 50)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkExact searches 200,000 vectors of 256 values.
func BenchmarkExact(b *testing.B) {
	index := randomIndex(b, 200_000, 256, rand.New(rand.NewPCG(1, 2)).NormFloat64)
	for _, ranker := range []Ranker{RankCosine, RankL2} {
		for _, queries := range []int{1, 1000} {
			b.Run(fmt.Sprintf("%s/%d", ranker, queries), func(b *testing.B) { buildAndSearch(b, index, nil, ranker, queries) })
		}
	}
}

// BenchmarkLog shows how the time of 1,000 queries among 20,000 images grows with
// a log of random patterns of ten images. With a hub, image 0 is in all of them.
func BenchmarkLog(b *testing.B) {
	const images = 20_000
	rng := rand.New(rand.NewPCG(1, 2))
	index := randomIndex(b, images, 19, rng.ExpFloat64)
	for _, ranker := range []Ranker{RankMMM, RankDiffusion, RankPageRank, RankManifold, RankBlend} {
		for _, hub := range []bool{false, true} {
			for _, patterns := range []int{1000, 10_000, 100_000} {
				b.Run(fmt.Sprintf("%s/hub=%t/%d", ranker, hub, patterns), func(b *testing.B) {
					trace := make([]Pattern, patterns)
					for k := range trace {
						held := make([]int, 10)
						for u := range held {
							if u > 0 || !hub {
								held[u] = rng.IntN(images)
							}
						}
						trace[k] = Pattern{held[1], slices.Compact(slices.Sorted(slices.Values(held))), 1}
					}
					buildAndSearch(b, index, trace, ranker, 1000)
				})
			}
		}
	}
}

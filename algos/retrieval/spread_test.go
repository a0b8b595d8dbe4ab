package retrieval

import (
	"math"
	"slices"
	"testing"
)

// A chain: images 0 and 1 share a pattern, and so do 1 and 2. Image 3 is accessed
// often but alone, and image 4 never.
func chainModel(t *testing.T) *MMM {
	return modelOf(t, slices.Repeat([][]float64{{1}}, 5), []int{0, 1, 0, 0, 0},
		[]Pattern{{0, []int{0, 1}, 1}, {1, []int{1, 2}, 2}, {3, []int{3}, 9}})
}

func wantHits(t *testing.T, m *MMM, ranker Ranker, q ImageQuery, images []int, scores []float64) {
	t.Helper()
	hits, err := search(m, q, SearchOptions{Ranker: ranker}, len(images))
	if err != nil || !slices.Equal(imagesOf(hits), images) {
		t.Fatalf("%s: got %v, %v; want the images %v", ranker, hits, err, images)
	}
	for u, want := range scores {
		nearMMM(t, "score", hits[u].Score, want)
	}
}

func TestPopularCountsFrequencies(t *testing.T) {
	wantHits(t, chainModel(t), RankPopular, ImageQuery{Image: 0}, []int{3, 1, 2, 4}, []float64{9, 3, 2, 0})
}

func TestPageRankWorkedCase(t *testing.T) {
	// By hand: after t steps, for any t from 1, the walk is on image 1 with
	// probability 1/2 and on image 2 with 1/4 - 2^-(t+1). Step t weighs 2^-(t+1).
	var one, two float64
	for t := 1.0; t <= pageRankSteps; t++ {
		weight := math.Pow(2, -t-1)
		one, two = one+weight/2, two+weight*(0.25-weight)
	}
	m := chainModel(t)
	wantHits(t, m, RankPageRank, ImageQuery{Image: 0}, []int{1, 2, 3, 4}, []float64{one, two, 0, 0})
	// Without image 1's database the walk cannot reach image 2, so popularity decides.
	wantHits(t, m, RankPageRank, ImageQuery{Image: 0, Databases: []int{0}}, []int{3, 2, 4}, []float64{0, 0, 0})
	wantHits(t, m, RankPageRank, ImageQuery{Image: 4}, []int{3, 1, 2, 0}, []float64{0, 0, 0, 0})
}

func TestManifoldWorkedCase(t *testing.T) {
	// By hand: both edges weigh 1/√2 once normalised. The mass is all on image 1, as
	// 1/√2, after an odd number of steps, and half on each end after an even number.
	var one, two float64
	for t := 1.0; t < manifoldSteps; t += 2 {
		one, two = one+math.Pow(manifoldAlpha, t)/math.Sqrt2, two+math.Pow(manifoldAlpha, t+1)/2
	}
	wantHits(t, chainModel(t), RankManifold, ImageQuery{Image: 0}, []int{1, 2, 3, 4}, []float64{one, two, 0, 0})
}

func TestManifoldFollowsACurvePastANearerOne(t *testing.T) {
	// Two parallel arcs of 100 points on a sphere, 0.2 apart, with steps of 0.01.
	var vectors [][]float64
	for _, height := range []float64{-0.1, 0.1} {
		for i := range 100 {
			vectors = append(vectors, []float64{math.Cos(0.01 * float64(i)), math.Sin(0.01 * float64(i)), height})
		}
	}
	m := modelOf(t, vectors, make([]int, 200), nil)
	for _, q := range []ImageQuery{{Image: 50}, {Image: -1, Features: m.Features.Row(50)}} {
		for ranker, stays := range map[Ranker]bool{RankManifold: true, RankCosine: false} {
			hits, err := search(m, q, SearchOptions{Ranker: ranker}, 90)
			if err != nil || (slices.Max(imagesOf(hits)) < 100) != stays {
				t.Errorf("%s: %v, %v", ranker, imagesOf(hits), err)
			}
		}
	}
}

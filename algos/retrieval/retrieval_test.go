package retrieval

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func randomSearch(rng *rand.Rand) SearchOptions {
	return SearchOptions{
		Top:    []int{1, 10, 50, 300}[rng.IntN(4)],
		Ranker: []Ranker{RankMMM, RankMMM, RankFeatures, RankL1, RankAffinity}[rng.IntN(5)],
		Clamp:  rng.IntN(2) == 0, Descending: rng.IntN(2) == 0,
		Cold: []ColdRule{ColdFeatures, ColdAffinity, ColdNone}[rng.IntN(3)],
	}
}

// rankPlainly scores every image and sorts them all.
func rankPlainly(m *MMM, q int, o SearchOptions) []int {
	var images []int
	keys := make([][]float64, len(m.Database))
	score := m.newFeatureScore(ImageQuery{q, m.Features.Row(q)}, o)
	for i := range keys {
		a, g := m.affinity(q, i), score.of(m.Features.Row(i))
		switch {
		case o.Ranker == RankL1:
			keys[i] = []float64{-l1Distance(m.Features.Row(q), m.Features.Row(i))}
		case o.Ranker == RankFeatures:
			keys[i] = []float64{g}
		case o.Ranker == RankAffinity:
			keys[i] = []float64{a}
		case o.Cold == ColdNone:
			keys[i] = []float64{a * g}
		case o.Cold == ColdFeatures:
			keys[i] = []float64{a * g, g}
		case a > 0:
			keys[i] = []float64{a * g, a}
		default:
			keys[i] = []float64{0, 0, g}
		}
		if i != q {
			images = append(images, i)
		}
	}
	slices.SortFunc(images, func(i, j int) int { return cmp.Or(slices.Compare(keys[j], keys[i]), i-j) })
	return images
}

func TestClusterRankingIsTheSerialRankingFiltered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, rng := randomMMM(t)
		for range 4 {
			q, o := rng.IntN(len(m.Database)), randomSearch(rng)
			plain, cluster := rankPlainly(m, q, o), clusterOf(m, q, rng)
			filtered := slices.DeleteFunc(slices.Clone(plain), func(i int) bool { return !slices.Contains(cluster, m.Database[i]) })
			for _, c := range []struct{ databases, want []int }{{nil, plain}, {cluster, filtered}} {
				hits, err := m.Search(ImageQuery{Image: q}, c.databases, o)
				if want := c.want[:min(o.Top, len(c.want))]; err != nil || !slices.Equal(imagesOf(hits), want) {
					t.Fatalf("%+v in %v: got %v, %v; want %v", o, c.databases, imagesOf(hits), err, want)
				}
			}
		}
	})
}

func TestNeighboursAreTheNearest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, rng := randomMMM(t)
		queries, k := rng.Perm(len(m.Database))[:min(len(m.Database), 10)], rng.IntN(150)
		near, err := m.Neighbours(queries, k)
		if err != nil {
			t.Fatal(err)
		}
		u := rng.IntN(len(queries))
		want := rankPlainly(m, queries[u], SearchOptions{Ranker: RankL1})
		want = want[:min(k, len(want))]
		slices.Sort(want)
		if slices.Sort(near[u]); !slices.EqualFunc(near[u], want, func(a int32, b int) bool { return int(a) == b }) {
			t.Fatalf("got %v, want %v", near[u], want)
		}
	})
}

func TestDescendingOrderStartsWithTheLargestFeature(t *testing.T) {
	// By hand: the factors are 1 - 0.25/0.25 = 0 and 1 - 0.25/0.75 = 2/3.
	m := modelOf(t, [][]float64{{1, 3}, {2, 2}}, []int{0, 0}, nil)
	for descending, want := range map[bool]float64{false: 0, true: 2.0 / 3} {
		hits, _ := m.Search(ImageQuery{Image: 0}, nil, SearchOptions{Top: 1, Ranker: RankFeatures, Descending: descending})
		nearMMM(t, "score", hits[0].Score, want)
	}
}

func TestScoresStayFiniteWhenProductsOverflow(t *testing.T) {
	tiny, even := slices.Repeat([]float64{1e-40}, 20), slices.Repeat([]float64{1}, 20)
	tiny[19] = 1
	m := modelOf(t, [][]float64{tiny, even, tiny, make([]float64, 20)}, []int{0, 0, 1, 1}, []Pattern{{0, []int{0, 1}, 1e100}})
	for _, ranker := range Rankers() {
		hits, err := m.Search(ImageQuery{Image: 0}, nil, SearchOptions{Top: 9, Ranker: ranker})
		if err != nil || len(hits) != 3 || slices.ContainsFunc(hits, func(h Hit) bool { return !(math.Abs(h.Score) < math.Inf(1)) }) {
			t.Errorf("%s: %v, %v", ranker, hits, err)
		}
	}
}

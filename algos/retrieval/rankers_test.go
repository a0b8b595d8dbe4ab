package retrieval

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos"
)

func randomSearch(rng *rand.Rand) SearchOptions {
	return SearchOptions{
		Ranker: []Ranker{RankMMM, RankMMM, RankFeatures, RankL1, RankAffinity}[rng.IntN(5)],
		Clamp:  rng.IntN(2) == 0, Descending: rng.IntN(2) == 0,
		Cold: []ColdRule{ColdFeatures, ColdAffinity, ColdNone}[rng.IntN(3)],
	}
}

// rankPlainly scores every image and sorts them all.
func rankPlainly(m *MMM, q int, o SearchOptions) []int {
	var images []int
	keys := make([][]float64, len(m.Database))
	b := m.shares()
	score := newFeatureTable(b).score(query{features: m.Features.Row(q)}, o)
	for i := range keys {
		a, g := m.affinity(q, i), score.of(b.Row(i))
		switch {
		case o.Ranker == RankL1:
			keys[i] = []float64{-l1Distance(b.Row(q), b.Row(i))}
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
			q, o, top := rng.IntN(len(m.Database)), randomSearch(rng), []int{1, 10, 50, 300}[rng.IntN(4)]
			plain, cluster := rankPlainly(m, q, o), clusterOf(m, q, rng)
			filtered := slices.DeleteFunc(slices.Clone(plain), func(i int) bool { return !slices.Contains(cluster, m.Database[i]) })
			for _, c := range []struct{ databases, want []int }{{nil, plain}, {cluster, filtered}} {
				hits, err := search(m, ImageQuery{Image: q, Databases: c.databases}, o, top)
				if want := c.want[:min(top, len(c.want))]; err != nil || !slices.Equal(imagesOf(hits), want) {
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
		hits, _ := search(m, ImageQuery{Image: 0}, SearchOptions{Ranker: RankFeatures, Descending: descending}, 1)
		nearMMM(t, "score", hits[0].Score, want)
	}
}

func TestScoresStayFiniteWhenProductsOverflow(t *testing.T) {
	tiny, even := slices.Repeat([]float64{1e-40}, 20), slices.Repeat([]float64{1}, 20)
	tiny[19] = 1
	m := modelOf(t, [][]float64{tiny, even, tiny, make([]float64, 20)}, []int{0, 0, 1, 1}, []Pattern{{0, []int{0, 1}, 1e100}})
	for _, ranker := range Rankers() {
		hits, err := search(m, ImageQuery{Image: 0}, SearchOptions{Ranker: ranker}, 9)
		if err != nil || len(hits) != 3 || slices.ContainsFunc(hits, func(h Hit) bool { return !(math.Abs(h.Score) < math.Inf(1)) }) {
			t.Errorf("%s: %v, %v", ranker, hits, err)
		}
	}
}

// Every ranker of the table lists each image that a query may read, once, and no
// other. Neither the depth nor the other queries of a batch change the order.
func TestEveryRankerKeepsTheContract(t *testing.T) {
	for _, ranker := range Rankers() {
		t.Run(string(ranker), rapid.MakeCheck(func(t *rapid.T) {
			m, rng := randomMMM(t)
			searcher, err := m.Build(SearchOptions{Ranker: ranker})
			if err != nil {
				t.Fatal(err)
			}
			queries := make([]ImageQuery, 1+rng.IntN(20))
			for u := range queries {
				q := ImageQuery{Image: rng.IntN(len(m.Database))}
				if rng.IntN(2) == 0 {
					q.Databases = clusterOf(m, q.Image, rng)
				}
				if rng.IntN(5) == 0 {
					q.Image, q.Features = -1, m.Features.Row(q.Image)
				}
				queries[u] = q
			}
			batch, err := searcher.Search(queries, 10)
			if err != nil {
				t.Fatal(err)
			}
			u := rng.IntN(len(queries))
			var want []int
			for i, d := range m.Database {
				if q := queries[u]; i != q.Image && (q.Databases == nil || slices.Contains(q.Databases, d)) {
					want = append(want, i)
				}
			}
			alone, _ := searcher.Search(queries[u:u+1], math.MaxInt)
			if got := imagesOf(alone[0]); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
				t.Fatalf("ranked %v; want each of %v", got, want)
			}
			if first := alone[0][:min(10, len(want))]; !slices.Equal(batch[u], first) {
				t.Fatalf("the top ten are %v, but the full ranking starts %v", batch[u], first)
			}
		}))
	}
}

func TestTieRankOrdersImagesThatScoreTheSame(t *testing.T) {
	index, _ := NewImageIndex(&Corpus{Features: &algos.Matrix{Rows: 5, Cols: 1, Data: []float32{2, 2, 2, 2, 2}},
		Database: make([]int, 5), Databases: 1, TieRank: []int{0, 4, 2, 1, 3}})
	m, _ := NewMMM(index, nil)
	for _, ranker := range Rankers() {
		for _, cold := range []ColdRule{ColdFeatures, ColdAffinity, ColdNone} {
			hits, err := search(m, ImageQuery{Image: 0}, SearchOptions{Ranker: ranker, Cold: cold}, 3)
			if got := imagesOf(hits); err != nil || !slices.Equal(got, []int{3, 2, 4}) {
				t.Errorf("%s, %s: got %v, %v; want 3, 2, 4", ranker, cold, got, err)
			}
		}
	}
}

func TestRankersThatNeedSharesRefuseSignedVectorsByName(t *testing.T) {
	m := modelOf(t, [][]float64{{1, 2}, {3, -4}}, []int{0, 0}, nil)
	for _, ranker := range Rankers() {
		_, err := search(m, ImageQuery{Image: 0}, SearchOptions{Ranker: ranker}, 1)
		refused := err != nil && strings.Contains(err.Error(), "the ranker "+string(ranker)) && strings.Contains(err.Error(), "feature 2 of row 2 is -4")
		if want := slices.Contains([]Ranker{RankMMM, RankDiffusion, RankFeatures, RankL1}, ranker); refused != want || !want && err != nil {
			t.Errorf("%s: %v", ranker, err)
		}
	}
	if _, err := m.Similarity(AdjustPow10); err == nil {
		t.Error("Eq. 1-3 took signed vectors")
	}
}

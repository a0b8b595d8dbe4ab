package retrieval

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/machine"
)

var blended = SearchOptions{Ranker: RankBlend}

func TestBlendOfAWorkedLog(t *testing.T) {
	// From image 0, one step gives the chances 5/12, 5/12 and 1/6 to the images 0, 1
	// and 2. The patterns then get 5/12, 1/2 and 1/12, so two steps give 3/8, 3/8, 5/24
	// and 1/24. Three patterns are too few to hold one out, so the weights are the usual.
	m := modelOf(t, slices.Repeat([][]float64{{1}}, 5), make([]int, 5),
		[]Pattern{{0, []int{0, 1}, 1}, {1, []int{0, 1, 2}, 1}, {2, []int{2, 3}, 7}})
	hits, _ := search(m, ImageQuery{Image: 0}, blended, 9)
	score := func(one, two float64) float64 { return (math.Log(1+1000*one) + math.Log(1+1000*two)) / 2 }
	nearMMM(t, "images", imagesOf(hits), []int{1, 2, 3, 4})
	for u, want := range []float64{score(5.0/12, 3.0/8), score(1.0/6, 5.0/24), score(0, 1.0/24), 0} {
		nearMMM(t, "score", hits[u].Score, want)
	}
	cold, _ := search(m, ImageQuery{Image: 4}, blended, 9)
	nearMMM(t, "a cold query's images, by popularity", imagesOf(cold), []int{2, 3, 0, 1})
}

func TestBlendWeightsMinimiseTheWorkedLoss(t *testing.T) {
	// Forty images were accessed although they lay 1 further away than another. The
	// slope 10 (w - 2) + 40 / (1 + exp(-w)) is 0 at w = 0, and the other weights feel nothing.
	behind := lesson{slices.Repeat([]signals{{byNearness: -1}}, 40), []signals{{}}}
	// Where n are 1 ahead of three others, 10 (w - 1/2) = 3n / (3 + exp w). For n = 20, w = 1.36673.
	ahead := lesson{slices.Repeat([]signals{{byOneStep: 1}}, 20), make([]signals, 3)}
	// Popularity that misleads would get a negative weight, which is not allowed.
	misled := lesson{make([]signals, 9), []signals{{byPopularity: 1}}}
	got := fitWeights([]lesson{behind, ahead, misled})
	for j, want := range (signals{0, 1.36673, 0.5, 0}) {
		if math.Abs(got[j]-want) > 2e-3 || got[j] < leastWeight {
			t.Errorf("weight %d is %g, want %g", j, got[j], want)
		}
	}
}

// topics is how many topics topical has. Image i has the topic i % topics.
const topics = 10

// topical returns images that lie about their topics' centres, which are the given
// spread apart, and a log of patterns within the first few topics.
func topical(t testing.TB, rng *rand.Rand, images, width int, spread float64, logged, patterns int) *MMM {
	centres, raw := make([][]float64, topics), make([][]float64, images)
	for i := range raw {
		for f := range width {
			if i < topics {
				centres[i] = append(centres[i], spread*rng.NormFloat64())
			}
			raw[i] = append(raw[i], centres[i%topics][f]+rng.NormFloat64())
		}
	}
	trace := make([]Pattern, patterns)
	for k := range trace {
		held := rng.Perm(images / topics)[:6]
		for u := range held {
			held[u] = held[u]*topics + k%logged
		}
		trace[k] = Pattern{held[0], slices.Sorted(slices.Values(held)), 1}
	}
	return modelOf(t, raw, make([]int, images), trace)
}

// precision returns the share of the queries' first ten images that have their topic.
func precision(t *testing.T, m *MMM, ranker Ranker, chosen func(image int) bool) float64 {
	var queries []ImageQuery
	for i := range m.Database {
		if chosen(i) {
			queries = append(queries, ImageQuery{Image: i})
		}
	}
	searcher, _ := m.Build(SearchOptions{Ranker: ranker})
	found, err := searcher.Search(queries, 10)
	if err != nil || len(queries) == 0 {
		t.Fatal(len(queries), err)
	}
	right := 0
	for u, hits := range found {
		for _, hit := range hits {
			right += countIf(hit.Image%topics == queries[u].Image%topics)
		}
	}
	return float64(right) / float64(10*len(queries))
}

func TestBlendLearnsWhatToTrust(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	weightsOf := func(m *MMM) signals { return learnWeights(m, newCellIndex(m.ImageIndex, len(m.Database))) }
	useful, useless := topical(t, rng, 600, 12, 1, topics, 100), topical(t, rng, 600, 12, 0, topics, 100)
	if with, without := weightsOf(useful)[byNearness], weightsOf(useless)[byNearness]; with < 3*without {
		t.Errorf("features weigh %g where they tell the topics apart, and %g where they are noise", with, without)
	}
	// Users of this log open two of ten favourites, whatever image they start from.
	var trace []Pattern
	for q := 10; q < 600; q++ {
		trace = append(trace, Pattern{q, []int{rng.IntN(5), 5 + rng.IntN(5), q}, 1})
	}
	m, _ := NewMMM(useful.ImageIndex, trace)
	hits, _ := search(m, ImageQuery{Image: -1, Features: m.Features.Row(77)}, blended, 11)
	if got := slices.Sorted(slices.Values(imagesOf(hits))); !slices.Equal(got, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 77}) {
		t.Errorf("a new photo found %v; want its original and the favourites", got)
	}
}

func TestManyWellKnownImagesDoNotCrowdOutTheNearest(t *testing.T) {
	// A user marks the query's 15 nearest images, and opens 40 of 400 well-known ones.
	rng := rand.New(rand.NewPCG(1, 2))
	m := topical(t, rng, 3000, 12, 1.5, 1, 0)
	queries := rng.Perm(3000)[:200]
	nearest, _ := m.Neighbours(queries, 15)
	var trace []Pattern
	for k, q := range queries {
		held := slices.Concat(rng.Perm(400)[:40], []int{q})
		for _, i := range nearest[k] {
			held = append(held, int(i))
		}
		trace = append(trace, Pattern{q, slices.Compact(slices.Sorted(slices.Values(held))), 1})
	}
	m, _ = NewMMM(m.ImageIndex, trace)
	lesserKnown := func(image int) bool { return image >= 2900 }
	if got, want := precision(t, m, RankBlend, lesserKnown), precision(t, m, RankCosine, lesserKnown); got < 0.95*want {
		t.Errorf("precision %g, against %g with no log", got, want)
	}
}

func TestBlendIsNoWorseThanFeaturesOrTheLogAlone(t *testing.T) {
	for _, spread := range []float64{0, 0.7, 2} {
		m := topical(t, rand.New(rand.NewPCG(3, 4)), 600, 12, spread, topics, 200)
		every := func(int) bool { return true }
		got, want := precision(t, m, RankBlend, every), max(precision(t, m, RankCosine, every), precision(t, m, RankPageRank, every))
		if got < 0.99*want {
			t.Errorf("spread %g: precision %g, against %g", spread, got, want)
		}
	}
}

func TestALogOnOtherTopicsDoesNotPullAQueryAway(t *testing.T) {
	// With so many noisy features, an image that has lost its noise is near to every other.
	m := topical(t, rand.New(rand.NewPCG(5, 6)), 1000, 100, 0.6, topics/2, 300)
	elsewhere := func(image int) bool { return image%topics >= topics/2 && image < 300 }
	if got, want := precision(t, m, RankBlend, elsewhere), precision(t, m, RankCosine, elsewhere); got < 0.99*want {
		t.Errorf("precision %g, against %g with no log", got, want)
	}
}

func TestANewPhotoFindsItsOriginalFirst(t *testing.T) {
	m := topical(t, rand.New(rand.NewPCG(7, 8)), 600, 12, 1, topics, 100)
	searcher, _ := m.Build(blended)
	for i := range 100 {
		photo := slices.Clone(m.Features.Row(i))
		photo[0] += 0.05
		if hits, _ := searcher.Search([]ImageQuery{{Image: -1, Features: photo}}, 1); hits[0][0].Image != i {
			t.Errorf("a copy of image %d found %v", i, hits[0])
		}
	}
}

// asShares returns the model with each row divided by its sum.
func asShares(m *MMM) *MMM {
	index, _ := NewImageIndex(&Corpus{m.shares().Matrix, m.Database, m.Databases, nil})
	scaled, _ := NewMMM(index, m.Trace)
	return scaled
}

func TestBlendWithNoLogIsNearestNeighbours(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, rng := randomMMM(t)
		m, _ = NewMMM(m.ImageIndex, nil)
		plain := RankCosine
		if rng.IntN(2) == 0 || m.holdsShares() {
			m, plain = asShares(m), RankDiffusion
		}
		q := ImageQuery{Image: rng.IntN(len(m.Database))}
		got, _ := search(m, q, blended, 20)
		want, _ := search(m, q, SearchOptions{Ranker: plain}, 20)
		if !slices.Equal(imagesOf(got), imagesOf(want)) {
			t.Fatalf("got %v; %s gives %v", got, plain, want)
		}
	})
}

func TestBlendFindsTheBestOfAllImages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, rng := randomMMM(t)
		cells := newCellIndex(m.ImageIndex, len(m.Database))
		if rng.IntN(2) == 0 {
			m, cells = asShares(m), nil
		}
		weights := signals{rng.ExpFloat64(), rng.ExpFloat64(), rng.ExpFloat64(), rng.ExpFloat64()}
		b, q := newBlend(m, cells, weights).searches.Get().(*blendSearch), rng.IntN(len(m.Database))
		within := make([]bool, m.Databases)
		for _, d := range clusterOf(m, q, rng) {
			within[d] = true
		}
		if !b.start(m.scanner(), query{q, m.Features.Row(q), within}) {
			return
		}
		b.copies = nil
		var want []float64
		for i, d := range m.Database {
			x := b.bonuses(i)
			x[byNearness] = b.nearness(i)
			if i != q && within[d] {
				want = append(want, x.dot(&weights))
			}
		}
		slices.Sort(want)
		slices.Reverse(want)
		for u, hit := range b.rank(10) {
			if hit.Score != want[u] {
				t.Fatalf("rank %d scores %g, want %g", u+1, hit.Score, want[u])
			}
		}
	})
}

func TestAWalkThroughAHubIsBoundedAndKeepsItsMass(t *testing.T) {
	const images = 8 * walkEdges
	index, _ := NewImageIndex(&Corpus{Features: &algos.Matrix{}, Database: make([]int, images), Databases: 1})
	trace := make([]Pattern, images-1)
	for k := range trace {
		trace[k] = Pattern{0, []int{0, k + 1}, 1}
	}
	m, _ := NewMMM(index, trace)
	w := newShortWalk(m)
	w.from([]Hit{{Image: 1}}, 1, []bool{true})
	total := 0.0
	for _, i := range w.two.places {
		total += w.two.at[i]
	}
	if reached := len(w.two.places); reached > walkEdges || math.Abs(total-1) > 1e-9 {
		t.Errorf("the walk reached %d images, with a mass of %g", reached, total)
	}
}

func TestCellsHoldNearlyAllOfTheNearest(t *testing.T) {
	m := topical(t, rand.New(rand.NewPCG(9, 10)), 5000, 16, 1, 1, 0)
	cells, found := newCellIndex(m.ImageIndex, 500), 0
	nearest, _ := m.Neighbours([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 10)
	for image, near := range nearest {
		q := query{image, m.Features.Row(image), []bool{true}}
		probed := cells.probe(nil, q, 0)
		if all := cells.probe(nil, q, math.MaxInt); len(probed) < 500 || len(probed) > 800 || !slices.Equal(slices.Sorted(slices.Values(all)), upTo(5000)) {
			t.Errorf("image %d probes %d images, and %d when asked for all", image, len(probed), len(all))
		}
		for _, i := range near {
			found += countIf(slices.Contains(probed, i))
		}
	}
	if found < 95 {
		t.Errorf("the cells hold %d of the 100 nearest", found)
	}
}

// BenchmarkBlendQuery times one query among a million images, with a log of 75,000
// patterns of 20 images of one topic. Half of the patterns also hold image 0.
func BenchmarkBlendQuery(b *testing.B) {
	const images, themes = 1_000_000, 1000
	for _, width := range []int{19, 64, 256} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 2))
			c := &Corpus{Features: algos.NewMatrix(images, width), Database: make([]int, images), Databases: 1}
			for at := range c.Features.Data { // the first image of a topic is its centre
				c.Features.Data[at] = float32(rng.NormFloat64()) + c.Features.Data[at%(themes*width)]
			}
			for i := 0; i < images && width == 19; i++ { // shares, as photos have
				for f, v := range c.Features.Row(i) {
					c.Features.Row(i)[f] = float32(math.Exp(float64(v)))
				}
				scaleToShares(c.Features.Row(i))
			}
			trace := make([]Pattern, 75_000)
			for k := range trace {
				held := make([]int, 20)
				for u := k % 2; u < len(held); u++ {
					held[u] = rng.IntN(images/themes)*themes + k%themes
				}
				trace[k] = Pattern{held[1], slices.Compact(slices.Sorted(slices.Values(held))), 1}
			}
			index, _ := NewImageIndex(c)
			m, _ := NewMMM(index, trace)
			before := machine.ProcessTime()
			searcher, _ := m.Build(blended)
			building := machine.ProcessTime() - before
			for _, kind := range []string{"warm", "cold"} {
				b.Run(kind, func(b *testing.B) {
					start := machine.ProcessTime()
					for b.Loop() {
						q := rng.IntN(images)
						for (m.links(q) > 0) != (kind == "warm") {
							q = rng.IntN(images)
						}
						if _, err := searcher.Search([]ImageQuery{{Image: q}}, 20); err != nil {
							b.Fatal(err)
						}
					}
					b.ReportMetric(1000*(machine.ProcessTime()-start).Seconds()/float64(b.N), "CPU-ms/op")
					b.ReportMetric(building.Seconds(), "CPU-s/build")
				})
			}
		})
	}
}

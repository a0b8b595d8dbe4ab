package retrieval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos"
)

func TestDiffuseWorkedCase(t *testing.T) {
	// By hand: a pair's mean stays at 5, so each image settles at 0.2 own + 0.8·5.
	// Image 2 is alone in its pattern, and a pattern of one moves nothing.
	m := modelOf(t, [][]float64{{1}, {1}, {1}}, []int{0, 0, 0}, []Pattern{{0, []int{0, 1}, 9}, {2, []int{2}, 1}, {1, []int{1}, 1}})
	y := &algos.Matrix{Rows: 3, Cols: 1, Data: []float32{0, 10, 7}}
	noise := diffuse(m, []int32{0, 1}, y, smoothing{diffusionSteps, diffusionOwn})
	nearMMM(t, "positions", y.Data, []float32{4, 6, 7})
	nearMMM(t, "noise", noise.Data, []float32{-4, 4})
}

func TestWalkWorkedCase(t *testing.T) {
	// By hand: one step gives (1/2, 1/2, 0), since image 3 is not searched. Then the
	// patterns hold 3/4 and 1/4.
	m := modelOf(t, [][]float64{{1}, {1}, {1}, {1}}, []int{0, 0, 0, 1}, []Pattern{{0, []int{0, 1, 3}, 5}, {1, []int{1, 2}, 1}})
	s := m.scanner()
	newDiffusion(m).walk(s, query{within: []bool{true, false}})
	nearMMM(t, "mass", s.mass, []float64{0.375, 0.5, 0.125, 0})
}

func TestWalkKeepsTheMassOfPopularImages(t *testing.T) {
	m := modelOf(t, [][]float64{{1}, {1}}, []int{0, 0}, slices.Repeat([]Pattern{{0, []int{0, 1}, 1}}, 60_000))
	s := m.scanner()
	newDiffusion(m).walk(s, query{within: []bool{true}})
	nearMMM(t, "mass", s.mass, []float64{0.5, 0.5})
}

func TestWhiteningGivesUnitNoise(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, features := range []int{2, mostCorrelated + 1} {
		noise := algos.NewMatrix(2000, features)
		for i := range noise.Data {
			noise.Data[i] = float32(3 * rng.NormFloat64())
			if features == 2 && i%2 == 1 {
				noise.Data[i] += noise.Data[i-1]
			}
		}
		(&diffusedSpace{whiten: whitening(noise)}).whitenRows(noise)
		var xx, xy, yy float64
		for i := range noise.Rows {
			x, y := float64(noise.Row(i)[0]), float64(noise.Row(i)[1])
			xx, xy, yy = xx+x*x/2000, xy+x*y/2000, yy+y*y/2000
		}
		if math.Abs(xx-1) > 0.15 || math.Abs(xy) > 0.15 || math.Abs(yy-1) > 0.15 {
			t.Errorf("%d features: moments %.2f, %.2f, %.2f; want 1, 0, 1", features, xx, xy, yy)
		}
	}
}

func TestALogOnOneTopicDoesNotPullOtherQueries(t *testing.T) {
	// Forty images lie in a row, and the log links only a few that are far from them.
	var features [][]float64
	for i := range 44 {
		x := 0.5 + 0.002*float64(i)
		if i >= 40 {
			x = 0.99 - 0.01*float64(i-40)
		}
		features = append(features, []float64{x, 1 - x})
	}
	m := modelOf(t, features, make([]int, len(features)), []Pattern{{40, []int{40, 41, 42, 43}, 1}})
	hits, err := search(m, ImageQuery{Image: 10}, SearchOptions{Ranker: RankDiffusion}, 2)
	if got := slices.Sorted(slices.Values(imagesOf(hits))); err != nil || !slices.Equal(got, []int{9, 11}) {
		t.Errorf("got %v, %v; want the neighbours 9 and 11", got, err)
	}
}

func TestAColdImageLiesWhereANewOneWithItsFeaturesWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, rng := randomMMM(t)
		space, image := m.learnSpace(m.shares()), rng.IntN(len(m.Database))
		got, want := space.place(query{image: -1, features: m.Features.Row(image)}), space.place(query{image: image})
		if m.links(image) == 0 && !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// With image 0 in every pattern, an unbounded walk would reach the whole log.
func TestTheWalkDoesNotGrowWithTheLog(t *testing.T) {
	const images = 30_000
	rng := rand.New(rand.NewPCG(1, 2))
	for _, patterns := range []int{2_000, 100_000} {
		trace := make([]Pattern, patterns)
		for k := range trace {
			held := []int{0, 1 + k%(images-1)}
			for range 8 {
				held = append(held, rng.IntN(images))
			}
			trace[k] = Pattern{held[1], slices.Compact(slices.Sorted(slices.Values(held))), 1}
		}
		m := modelOf(t, slices.Repeat([][]float64{{1}}, images), make([]int, images), trace)
		s := m.scanner()
		newDiffusion(m).walk(s, query{image: 1, within: []bool{true}})
		if entered := len(s.entered); entered == 0 || entered > min(patterns/10, walkCells/9) {
			t.Errorf("the second step enters %d of %d patterns", entered, patterns)
		}
	}
}

func TestTheTopOfADiffusionIsThatOfItsWholeRanking(t *testing.T) {
	const images = 3000
	rng, features, trace := rand.New(rand.NewPCG(1, 2)), make([][]float64, images), make([]Pattern, 3000)
	for i := range features {
		features[i] = []float64{rng.Float64(), rng.Float64(), rng.Float64()}
		held := []int{i}
		for range 9 {
			held = append(held, rng.IntN(images))
		}
		trace[i] = Pattern{i, slices.Compact(slices.Sorted(slices.Values(held))), 1}
	}
	m := modelOf(t, features, make([]int, images), trace)
	d, s := newDiffusion(m), m.scanner()
	for image := range 10 {
		q := query{image: image, within: []bool{true}}
		all := slices.Clone(d.best(s, q, images))
		if top := d.best(s, q, 200); !slices.Equal(top, all[:200]) {
			t.Fatalf("the walk reached %d images; the top is %v, but the full ranking starts %v", len(s.reached), top, all[:200])
		}
	}
}

package factors

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// tableOf holds the cells for which rating reports true.
func tableOf(users, items int, rating func(i, j int) (float64, bool)) *Ratings {
	x := &Ratings{Rows: users, Cols: items, Start: []int{0}}
	for i := range users {
		for j := range items {
			if v, ok := rating(i, j); ok {
				x.Index, x.Value = append(x.Index, int32(j)), append(x.Value, float32(v))
			}
		}
		x.Start = append(x.Start, len(x.Index))
	}
	return x
}

func mustFit(t testing.TB, x *Ratings, o Options) *Model {
	t.Helper()
	m, err := Fit(x, o, seeded(1))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// lowRank returns a table of ratings near 3, with offsets and three factors.
func lowRank(users, items int, rng *rand.Rand) func(i, j int) float64 {
	terms := make([][4]float64, users+items)
	for i := range terms {
		terms[i] = [4]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
	}
	return func(i, j int) float64 {
		u, v := terms[i], terms[users+j]
		return 3 + 0.3*(u[0]+v[0]) + 0.4*dot(u[1:], v[1:])
	}
}

func rmse(m *Model, truth func(i, j int) float64) float64 {
	squares := 0.0
	for i := range m.UserOffsets {
		for j := range m.ItemOffsets {
			squares += math.Pow(float64(m.Predict(i, j))-truth(i, j), 2)
		}
	}
	return math.Sqrt(squares / float64(len(m.UserOffsets)*len(m.ItemOffsets)))
}

func ExampleFit() {
	// Even users like even items, and odd users odd ones. A fifth of the cells are holes.
	x := tableOf(40, 20, func(i, j int) (float64, bool) { return float64(5 - (i+j)%2*4), (i+2*j)%5 != 0 })
	m, _ := Fit(x, Options{}, rand.New(rand.NewPCG(1, 1)))
	fmt.Printf("%.0f %.0f\n", m.Predict(0, 0), m.Predict(0, 5))
	// Output: 5 1
}

// Least squares that knew the rank would fit 4·400 numbers to 12,000 ratings, and
// so miss the truth by about 0.3·√(1600/12000) = 0.11.
func TestFindsFactorsWithoutBeingToldHowMany(t *testing.T) {
	rng := seeded(2)
	truth := lowRank(300, 100, rng)
	x := tableOf(300, 100, func(i, j int) (float64, bool) { return truth(i, j) + 0.3*rng.NormFloat64(), rng.Float64() < 0.4 })
	for _, factors := range []int{0, 3, 20, MostFactors} {
		if got := rmse(mustFit(t, x, Options{Factors: factors, Sweeps: 60}), truth); got > 0.15 {
			t.Errorf("%d factors miss the truth by %.3f", factors, got)
		}
	}
}

// Users of two kinds rate only their own half of the first 60 items, with pure
// noise, and disagree on the last, which few of them rate.
func TestWhoRatedWhatInformsPredictionsAndRankings(t *testing.T) {
	const users, items, last = 400, 61, 60
	rng := seeded(3)
	x := tableOf(users, items, func(i, j int) (float64, bool) {
		if j == last {
			return float64(1 + i%2*4), i < 60
		}
		return 3 + 0.5*rng.NormFloat64(), i%2 == j%2 && rng.Float64() < 0.3
	})
	gap := func(m *Model) (sum float32) {
		for i := 60; i < users; i += 2 {
			sum += (m.Predict(i+1, last) - m.Predict(i, last)) / ((users - 60) / 2)
		}
		return sum
	}
	m := mustFit(t, x, Options{})
	if with, without := gap(m), gap(mustFit(t, x, Options{ValuesOnly: true})); with < 1 || without > 0.3 {
		t.Errorf("of a true gap of 4, it predicts %.2f with the pattern and %.2f without", with, without)
	}
	scores := make([]float32, users*kernel.Pad(items))
	m.Rank(scores, kernel.Pad(items), append(slices.Clone(counting[:]), 256, 257))
	for i := range 258 {
		row := scores[i*kernel.Pad(items):][:last]
		for _, j := range x.Index[x.Start[i]:x.Start[i+1]] {
			if j != last {
				row[j] = -1
			}
		}
		if best := slices.Index(row, slices.Max(row)); best%2 != i%2 {
			t.Errorf("user %d is offered item %d, of the other kind", i, best)
		}
	}
}

func TestNewcomersGetTheUsualRatingAndThePopularItems(t *testing.T) {
	rng := seeded(4)
	x := tableOf(201, 11, func(i, j int) (float64, bool) {
		return float64(j)/3 + 0.3*rng.NormFloat64(), i < 200 && j < 10 && i%10 >= j
	})
	m, scores := mustFit(t, x, Options{}), make([]float32, lanes)
	m.Rank(scores, lanes, []int32{200})
	for j := range 10 {
		if got, want := m.Predict(200, j), float32(j)/3; max(got-want, want-got) > 0.3 || scores[j] <= scores[j+1] {
			t.Errorf("item %d: predicted %.2f, want %.2f; scores %v", j, got, want, scores)
		}
	}
	if got := m.Predict(0, 10); got < 0 || got > 3.2 {
		t.Errorf("predicted %.2f for an item that nobody rated, among ratings from 0 to 3", got)
	}
}

func TestTastesMeasureDifferencesOfPredictions(t *testing.T) {
	rng := seeded(5)
	truth := lowRank(60, 200, rng)
	x := tableOf(60, 200, func(i, j int) (float64, bool) { return truth(i, j) + 0.3*rng.NormFloat64(), rng.IntN(200) < j })
	m := mustFit(t, x, Options{Sweeps: 40})
	points, n := m.Tastes()
	var want, level, got float64
	for _, j := range x.Index {
		d := float64(m.Predict(0, int(j)) - m.UserOffsets[0] - m.Predict(1, int(j)) + m.UserOffsets[1])
		want, level = want+d*d/float64(len(x.Index)), level+d/float64(len(x.Index))
	}
	for f := range n {
		got += math.Pow(float64(points[f]-points[n+f]), 2)
	}
	if math.Abs(got/want-1) > 0.01 || math.Abs(level) > 1e-4 {
		t.Errorf("squared distance %v, want %v; the tastes differ in level by %v", got, want, level)
	}
}

func TestWorkersChangeNothing(t *testing.T) {
	rng := seeded(6)
	truth := lowRank(1200, 70, rng)
	x := tableOf(1200, 70, func(i, j int) (float64, bool) { return truth(i, j), rng.Float64() < 0.2 })
	one, three := mustFit(t, x, Options{Sweeps: 10}), mustFit(t, x, Options{Sweeps: 10, Workers: 3})
	if !slices.Equal(one.users.data, three.users.data) || !slices.Equal(one.ranker.users.data, three.ranker.users.data) || one.ranker.weights != three.ranker.weights {
		t.Error("one worker and three give different models")
	}
}

func TestAwkwardTablesGiveSaneModels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		users, items, share := rapid.IntRange(1, 40).Draw(t, "users"), rapid.IntRange(1, 20).Draw(t, "items"), rapid.Float64Range(0, 1).Draw(t, "share")
		values := rapid.SampledFrom([][]float64{{1}, {0, 1}, {1, 1, 1, 1, 1, 1, 1, 5}, {-1e12, 1e12}, {0, 1e-44}}).Draw(t, "values")
		rng := seeded(rapid.Uint64().Draw(t, "seed"))
		x := tableOf(users, items, func(int, int) (float64, bool) { return values[rng.IntN(len(values))], rng.Float64() < share })
		m, err := Fit(x, Options{Sweeps: 40}, rng)
		if err != nil {
			t.Fatal(err)
		}
		scores, _ := m.Tastes()
		scores = append(scores, make([]float32, users*2*lanes)...)
		m.Rank(scores[len(scores)-users*2*lanes:], 2*lanes, counting[:users])
		if _, squares, _ := kernel.Moments(scores, scores); !(squares < math.Inf(1)) {
			t.Fatalf("the tastes or scores are not finite")
		}
		if miss := rmse(m, func(int, int) float64 { return m.Mean }); !(miss <= slices.Max(values)-values[0]+1e-40) {
			t.Fatalf("predictions lie %v from the mean of %v", miss, values)
		}
	})
}

func TestBadInputIsRefused(t *testing.T) {
	good := tableOf(2, 2, func(i, _ int) (float64, bool) { return float64(i), true })
	for name, c := range map[string]struct {
		x *Ratings
		o Options
	}{
		"no users":         {&Ratings{Cols: 2, Start: []int{0}}, Options{}},
		"NaN":              {tableOf(1, 1, func(int, int) (float64, bool) { return math.NaN(), true }), Options{}},
		"too many factors": {good, Options{Factors: MostFactors + 1}},
		"too few sweeps":   {good, Options{Sweeps: LeastSweeps - 1}},
	} {
		if _, err := Fit(c.x, c.o, seeded(1)); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

// With A = L·Lᵀ from gonum, the mean is A⁻¹·b, and a draw adds L⁻ᵀ·z.
func TestSolveAgreesWithGonum(t *testing.T) {
	const n, cells, lane = 2 * lanes, 50, 5
	rng, g := seeded(7), newGroup(n)
	z, y, normals := mat.NewDense(cells, n, nil), mat.NewVecDense(cells, nil), mat.NewVecDense(n, nil)
	z.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, z)
	for p := range cells {
		y.SetVec(p, rng.NormFloat64())
	}
	var a mat.SymDense
	var b, mean, draw, errs mat.VecDense
	a.SymOuterK(1, z.T())
	b.MulVec(z.T(), y)
	for f := range n {
		for h := f; h < n; h++ {
			vector(g.row(g.sums, f), h)[lane] = float32(a.At(f, h))
		}
		normals.SetVec(f, rng.NormFloat64())
		vector(g.row(g.sums, n), f)[lane], vector(g.draw, f)[lane] = float32(b.AtVec(f)), float32(normals.AtVec(f))
	}
	g.row(g.sums, n+1)[lane] = float32(mat.Dot(y, y))
	copy(g.system, g.sums)
	g.solve()

	var cholesky mat.Cholesky
	if !cholesky.Factorize(&a) || cholesky.SolveVecTo(&mean, &b) != nil || draw.SolveVec(cholesky.RawU(), normals) != nil {
		t.Fatal("gonum cannot solve it")
	}
	draw.AddVec(&draw, &mean)
	for f := range n {
		if gotMean, gotDraw := vector(g.mean, f)[lane], vector(g.draw, f)[lane]; math.Abs(float64(gotMean)-mean.AtVec(f))+math.Abs(float64(gotDraw)-draw.AtVec(f)) > 1e-4 {
			t.Errorf("term %d: got %v and %v, want %v and %v", f, gotMean, gotDraw, mean.AtVec(f), draw.AtVec(f))
		}
	}
	errs.MulVec(z, &draw)
	errs.SubVec(&errs, y)
	if got, want := float64(g.squaredErrors()[lane]), mat.Dot(&errs, &errs); math.Abs(got/want-1) > 1e-4 {
		t.Errorf("squared errors %v, want %v", got, want)
	}
}

func TestEigen(t *testing.T) {
	values, vectors := eigen([]float64{2, 1, 0, 1, 2, 0, 0, 0, 5}, 3)
	for c, want := range []float64{5, 3, 1} {
		if math.Abs(values[c]-want) > 1e-9 {
			t.Errorf("eigenvalues %v, want 5, 3 and 1", values)
		}
	}
	if x, y := vectors.row(0), vectors.row(1); math.Abs(float64(x[1]*y[1])-0.5)+math.Abs(float64(x[2]*y[2])+0.5) > 1e-6 {
		t.Errorf("eigenvectors %v", vectors.data)
	}
}

// The large case has about ten million ratings.
func BenchmarkFit(b *testing.B) {
	for _, c := range []struct {
		name               string
		users, items, each int
	}{{"small", 1000, 1700, 100}, {"large", 70_000, 10_000, 143}} {
		for _, workers := range []int{1, 2} {
			b.Run(fmt.Sprintf("%s/workers=%d", c.name, workers), func(b *testing.B) {
				rng := seeded(1)
				truth, x := lowRank(c.users, c.items, rng), &Ratings{Rows: c.users, Cols: c.items, Start: []int{0}}
				for i := range c.users {
					for j := rng.IntN(c.items / c.each); j < c.items; j += 1 + rng.IntN(2*c.items/c.each) {
						x.Index, x.Value = append(x.Index, int32(j)), append(x.Value, float32(truth(i, j)+0.8*rng.NormFloat64()))
					}
					x.Start = append(x.Start, len(x.Index))
				}
				for b.Loop() {
					mustFit(b, x, Options{Workers: workers})
				}
			})
		}
	}
}

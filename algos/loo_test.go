package algos

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func ExampleLOO() {
	hole := float32(math.NaN())
	x := Observed(&Matrix{Rows: 6, Cols: 4, Data: []float32{
		0.9, 0.1, hole, 0.2,
		0.8, hole, 0.9, 0.1,
		hole, 0.2, 0.8, 0.1,
		0.1, 0.9, hole, 0.8,
		0.2, hole, 0.1, 0.9,
		hole, 0.8, 0.2, 0.9,
	}})
	o := DefaultClusterOptions()
	o.K = 2
	fit, _ := LOO(x, o, rand.New(rand.NewPCG(1, 1)))
	fmt.Println(fit.Labels[0] == fit.Labels[2], fit.Labels[0] == fit.Labels[3])
	fmt.Printf("%.1f %.1f\n", fit.Predict(2, 0), fit.Predict(5, 0))
	// Output:
	// true false
	// 0.8 0.2
}

// tastes returns rows around uniform centres, with Gaussian noise and offsets
// of the given standard deviations, and their clusters.
func tastes(rng *rand.Rand, rows, cols, k int, noise, offsets float64) (*Matrix, []int) {
	centres, m, labels := NewMatrix(k, cols), NewMatrix(rows, cols), make([]int, rows)
	for p := range centres.Data {
		centres.Data[p] = rng.Float32()
	}
	for i := range labels {
		labels[i] = i % k
		offset := offsets * rng.NormFloat64()
		for j, centre := range centres.Row(i % k) {
			m.Row(i)[j] = centre + float32(offset+noise*rng.NormFloat64())
		}
	}
	return m, labels
}

func mustFit(t testing.TB, method func(*Sparse, ClusterOptions, *rand.Rand) (*Fit, error), x *Sparse, k int) *Fit {
	t.Helper()
	fit, err := method(x, optionsFor(k, Cosine), seeded(1))
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

// holeError returns the RMSE of a fit over the NaN cells of holed.
func holeError(fit *Fit, complete, holed *Matrix) float64 {
	var squares, n float64
	for p, v := range holed.Data {
		if math.IsNaN(float64(v)) {
			d := float64(fit.Predict(p/holed.Cols, p%holed.Cols) - complete.Data[p])
			squares, n = squares+d*d, n+1
		}
	}
	return math.Sqrt(squares / n)
}

func TestLOOFindsClustersThatEDCMisses(t *testing.T) {
	rng := seeded(1)
	m, truth := tastes(rng, 200, 200, 5, 0.1, 0)
	x := Observed(withGaps(rng, m, 0.95))
	loo, _ := AdjustedRand(truth, mustFit(t, LOO, x, 5).Labels)
	edc, _ := AdjustedRand(truth, mustFit(t, EDC, x, 5).Labels)
	if loo < 0.85 || edc > 0.5 {
		t.Errorf("adjusted Rand index %.2f for LOO and %.2f for EDC", loo, edc)
	}
}

func TestLOOChoosesKDespiteOffsets(t *testing.T) {
	for _, k := range []int{1, 2, 7, 19} {
		rng := seeded(uint64(k))
		m, truth := tastes(rng, 250, 100, k, 0.1, 0.2)
		holed := withGaps(rng, m, 0.6)
		fit := mustFit(t, LOO, Observed(holed), 0)
		ari, _ := AdjustedRand(truth, fit.Labels)
		if rmse := holeError(fit, m, holed); fit.Centroids.Rows != k || ari != 1 || rmse > 0.135 {
			t.Errorf("%d clusters: found %d, index %.2f, and RMSE %.3f for a noise of 0.1", k, fit.Centroids.Rows, ari, rmse)
		}
	}
}

// Past twice manyCells, k is chosen on a sample and the other rows join later.
func TestLOOChoosesKOnASampleOfALargeTable(t *testing.T) {
	if testing.Short() {
		t.Skip("clusters three million cells")
	}
	const cols = 100
	m, truth := tastes(seeded(1), 2*manyCells/cols, cols, 5, 0.1, 0.1)
	fit := mustFit(t, LOO, Observed(m), 0)
	if ari, _ := AdjustedRand(truth, fit.Labels); fit.Centroids.Rows != 5 || ari != 1 {
		t.Errorf("found %d clusters of 5, with an index of %.3f", fit.Centroids.Rows, ari)
	}
}

// Rows that vary along three axes form no clusters. Faint noise takes LOO to its
// factors by the pattern in its errors, and strong noise by the overlap of its clusters.
func TestLOOPredictsGradedTastes(t *testing.T) {
	for _, noise := range []float64{0.02, 0.15} {
		rng := seeded(2)
		m, axes := NewMatrix(300, 80), blobs(rng, 3, 80, 3)
		for i := range m.Rows {
			a, b, c := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
			for j := range m.Cols {
				taste := a*float64(axes.Row(0)[j]-0.5) + b*float64(axes.Row(1)[j]-0.5) + c*float64(axes.Row(2)[j]-0.5)
				m.Row(i)[j] = float32(0.5 + 0.3*taste + noise*rng.NormFloat64())
			}
		}
		holed := withGaps(rng, m, 0.5)
		if rmse := holeError(mustFit(t, LOO, Observed(holed), 12), m, holed); rmse > 1.12*noise {
			t.Errorf("RMSE %.4f for a noise of %v", rmse, noise)
		}
	}
}

// The sampler's chances must equal the textbook predictive density, computed
// afresh from the other rows. The last row meets the tables after all the moves.
func TestSamplerJudgesARowByTheOthers(t *testing.T) {
	const k = 19 // more than one panel
	rng := seeded(3)
	m, labels := tastes(rng, 60, 12, k, 0.3, 0)
	x := Observed(withGaps(rng, m, 0.5))
	s := newLOOSampler(newCentred(fitOffsets(x, 0, 1, rng)), labels, k)
	s.assume(0.6)
	chances := NewMatrix(x.Rows, k)
	s.sweep(chances, rng)

	last, lambda := x.Rows-1, s.noise/s.spread
	want, total := make([]float32, k), float32(0)
	index, value := s.y.Row(last)
	for c := range want {
		density := 1.0
		for p, j := range index {
			sum, n := s.pull[j], lambda
			for other, label := range s.labels[:last] {
				columns, cells := s.y.Row(other)
				if at := slices.Index(columns, j); at >= 0 && label == c {
					sum, n = sum+float64(cells[at]), n+1
				}
			}
			variance, d := s.noise*(1+1/n), float64(value[p])-sum/n
			density *= math.Exp(-d*d/(2*variance)) / math.Sqrt(variance)
		}
		want[c] = float32(density)
		total += want[c]
	}
	for c := range want {
		want[c] /= total
	}
	if diff := cmp.Diff(want, chances.Row(last), cmpopts.EquateApprox(1e-4, 1e-9)); diff != "" {
		t.Error(diff)
	}
}

func TestQuickExp(t *testing.T) {
	for x := 0.0; x > -700; x -= 0.0137 {
		if got, want := quickExp(x), math.Exp(x); math.Abs(got/want-1) > 2e-7 {
			t.Fatalf("quickExp(%v) = %v, want %v", x, got, want)
		}
	}
}

package algos

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestBestOverlaps(t *testing.T) {
	got := bestOverlaps([]int{0, 0, 0, 0, 1, 1}, []int{7, 7, 7, 4, 4, 4}, 3)
	if want := []float64{3.0 / 4, 2.0 / 3, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStabilityTellsClustersFromNoise(t *testing.T) {
	for _, c := range []struct {
		clusters            int
		least, most, scarce float64
	}{{4, 1, 1, 1}, {1, -0.1, 0.3, 0.55}} {
		rng := seeded(1)
		m, _ := tastes(rng, 120, 40, c.clusters, 0.1, 0)
		x := Observed(m)
		s, err := MeasureStability(x, mustFit(t, EDC, x, 4).Labels, 4, 4, 2, func(sample *Sparse, seed uint64) ([]int, error) {
			fit, err := EDC(sample, optionsFor(4, Cosine), seeded(seed))
			return fit.Labels, err
		}, rng)
		if err != nil || s.Agreement < c.least || s.Agreement > c.most || slices.Max(s.Overlap) > c.scarce || slices.Min(s.Overlap) < c.least {
			t.Errorf("%d true clusters: %+v, error %v", c.clusters, s, err)
		}
	}
}

// Each row is a cluster of its own, so every rerun leaves one cluster out.
func TestAClusterIsJudgedOnlyByTheRerunsThatDrewIt(t *testing.T) {
	labels := []int{0, 1, 2, 3, 4}
	s, err := MeasureStability(Observed(NewMatrix(5, 1)), labels, 5, 20, 1, func(sample *Sparse, _ uint64) ([]int, error) { return labels[:sample.Rows], nil }, seeded(1))
	if err != nil || !slices.Equal(s.Overlap, []float64{1, 1, 1, 1, 1}) {
		t.Errorf("got %v and %v, want overlaps of 1", s.Overlap, err)
	}
}

// The first ten rows rate column 0 higher and column 1 lower, and they alone rate column 3.
func TestPortraits(t *testing.T) {
	m, labels := NewMatrix(30, 4), make([]int, 30)
	for i := range labels {
		copy(m.Row(i), []float32{0.9, 0.1, 0.5, 0.5})
		if i >= 10 {
			copy(m.Row(i), []float32{0.4, 0.6, 0.5, gap})
			labels[i] = 1
		}
	}
	got, err := Portraits(Observed(m), labels, 3, 3)
	want := []Portrait{
		{Rows: 10, Cells: 40, Mean: 0.5, Higher: []Mark{{0, 0.9, 0.4, 0}}, Lower: []Mark{{1, 0.1, 0.6, 0}}, Commoner: []Mark{{3, 1, 0, 0}}},
		{Rows: 20, Cells: 60, Mean: 0.5, Higher: []Mark{{1, 0.6, 0.1, 0}}, Lower: []Mark{{0, 0.4, 0.9, 0}}},
		{Mean: math.NaN()},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateNaNs(), cmpopts.IgnoreUnexported(Mark{})); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

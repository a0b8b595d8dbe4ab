package algos

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// This file has the k-means tests' data, and the plain algorithm they compare with.

var gap = float32(math.NaN())

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func tableOf(rows ...[]float32) *Matrix {
	return &Matrix{Rows: len(rows), Cols: len(rows[0]), Data: slices.Concat(rows...)}
}

// blobs returns rows that lie within 0.2 of one of the given number of centres,
// or anywhere in the unit cube if that is 0.
func blobs(rng *rand.Rand, rows, cols, groups int) *Matrix {
	m := NewMatrix(rows, cols)
	for p := range m.Data {
		m.Data[p] = rng.Float32()
	}
	if groups > 0 {
		centres := blobs(rng, groups, cols, 0)
		for i := range rows {
			for j, v := range centres.Row(i * groups / rows) {
				m.Row(i)[j] = min(max(v+float32(0.4*(m.Row(i)[j]-0.5)), 0), 1)
			}
		}
	}
	return m
}

func withGaps(rng *rand.Rand, m *Matrix, missing float64) *Matrix {
	out := &Matrix{m.Rows, m.Cols, slices.Clone(m.Data)}
	for p := range out.Data {
		if rng.Float64() < missing {
			out.Data[p] = gap
		}
	}
	return out
}

func optionsFor(k int, d Distance) ClusterOptions {
	o := DefaultClusterOptions()
	o.K, o.Distance = k, d
	return o
}

// plainDistance follows the definitions, in float64. A hole is NaN.
func plainDistance(a, b []float32, o ClusterOptions) float64 {
	var ab, aa, bb, ownA, ownB, squares, shared float64
	for j := range a {
		x, y := float64(a[j]), float64(b[j])
		if !math.IsNaN(x) {
			ownA += x * x
		}
		if !math.IsNaN(y) {
			ownB += y * y
		}
		if !math.IsNaN(x + y) {
			ab, aa, bb, squares, shared = ab+x*y, aa+x*x, bb+y*y, squares+(x-y)*(x-y), shared+1
		}
	}
	if o.EDCNorm == OwnNorm {
		aa, bb = ownA, ownB
	}
	switch {
	case o.Distance == Euclidean && shared > 0:
		return squares / shared
	case o.Distance == Cosine && aa*bb > 0:
		return 1 - ab/math.Sqrt(aa*bb)
	}
	return 1
}

// plainLloyd is one run with no short cuts. decided is false if a choice came so
// near to a tie that rounding could decide it.
func plainLloyd(m, centres *Matrix, o ClusterOptions) (fit *Fit, decided bool) {
	fit, decided = &Fit{Centroids: centres}, true
	for range o.MaxIter {
		labels, near, sizes := make([]int, m.Rows), make([]float64, m.Rows), make([]int, o.K)
		for i := range labels {
			dist := []float64{}
			for c := range o.K {
				dist = append(dist, plainDistance(m.Row(i), fit.Centroids.Row(c), o))
			}
			near[i] = slices.Min(dist)
			labels[i] = slices.Index(dist, near[i])
			sizes[labels[i]]++
			slices.Sort(dist)
			decided = decided && (o.K == 1 || dist[1]-dist[0] > 2e-6)
		}
		for c := range sizes {
			if sizes[c] > 0 {
				continue
			}
			far := -1
			for i := range labels {
				if sizes[labels[i]] > 1 && (far < 0 || near[i] > near[far]) {
					far = i
				}
			}
			for i := range labels {
				decided = decided && (i == far || math.Abs(near[i]-near[far]) > 2e-6)
			}
			sizes[labels[far]]--
			labels[far], sizes[c] = c, 1
		}
		if slices.Equal(labels, fit.Labels) {
			break
		}
		fit.Labels, fit.Centroids = labels, NewMatrix(o.K, m.Cols)
		sums := make([]cellSum, o.K*m.Cols)
		for p, v := range m.Data {
			if s := &sums[labels[p/m.Cols]*m.Cols+p%m.Cols]; !math.IsNaN(float64(v)) {
				s.total, s.count = s.total+float64(v), s.count+1
			}
		}
		for p, s := range sums {
			fit.Centroids.Data[p] = float32(s.total / s.count)
		}
	}
	for i, c := range fit.Labels {
		fit.Objective += plainDistance(m.Row(i), fit.Centroids.Row(c), o) / float64(m.Rows)
	}
	return fit, decided
}

func fitDiff(want, got *Fit) string { return cmp.Diff(want, got, cmpopts.EquateApprox(1e-5, 1e-6)) }

// lloydCase draws rows, options and a start that often leaves a cluster empty.
func lloydCase(t *rapid.T) (rng *rand.Rand, m, start *Matrix, o ClusterOptions) {
	rng = seeded(rapid.Uint64().Draw(t, "seed"))
	rows := rapid.OneOf(rapid.IntRange(20, 70), rapid.IntRange(20, 70), rapid.IntRange(470, 500)).Draw(t, "rows")
	m = blobs(rng, rows, rapid.IntRange(8, 35).Draw(t, "cols"), rapid.IntRange(1, 9).Draw(t, "groups"))
	o = optionsFor(rapid.IntRange(1, 18).Draw(t, "k"), rapid.SampledFrom([]Distance{Cosine, Euclidean}).Draw(t, "distance"))
	o.MaxIter = rapid.SampledFrom([]int{1, 3, 12}).Draw(t, "max_iter")
	return rng, m, blobs(rng, o.K, m.Cols, 0), o
}

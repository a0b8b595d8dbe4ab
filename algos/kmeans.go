package algos

import (
	"math"
	"math/rand/v2"
	"slices"
)

// KMeans clusters the rows of a complete matrix by Lloyd's algorithm, and keeps
// the best of o.Restarts runs.
func KMeans(m *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	return kmeansFrom(m, nil, o, rng)
}

// kmeansFrom is KMeans, or one run from start if that is not nil.
func kmeansFrom(m, start *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	return clusterObserved(Observed(m), start, o, rng)
}

// clusterFilled is kmeansFrom on x with its holes filled.
func clusterFilled(x *Sparse, f filling, start *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	return kmeansFrom(f.complete(x), start, o, rng)
}

// clusterObserved is kmeansFrom on the observed cells. Holes in centroids are NaN.
func clusterObserved(x *Sparse, start *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.check(x.Rows, x.Cols); err != nil {
		return nil, err
	}
	if start != nil {
		return lloydRun(x, start, o), nil
	}
	var best *Fit
	for range o.Restarts {
		if fit := lloydRun(x, seedRows(x, o, rng), o); best == nil || fit.Objective < best.Objective {
			best = fit
		}
	}
	return best, nil
}

func partial(x *Sparse, i int, c []float32, o ClusterOptions) float64 {
	var ab, aa, bb, ownA, ownB, n float64
	index, value := x.Row(i)
	for p, j := range index {
		a, b := float64(value[p]), float64(c[j])
		ownA += a * a
		if !math.IsNaN(b) {
			ab, aa, bb, n = ab+a*b, aa+a*a, bb+b*b, n+1
		}
	}
	if o.Distance == Euclidean {
		if n == 0 {
			return 1
		}
		return max(0, aa+bb-2*ab) / n
	}
	if o.EDCNorm == OwnNorm {
		for _, b := range c {
			if !math.IsNaN(float64(b)) {
				ownB += float64(b) * float64(b)
			}
		}
		aa, bb = ownA, ownB
	}
	if aa*bb == 0 {
		return 1
	}
	return max(0, 1-ab/math.Sqrt(aa*bb))
}

func seedRows(x *Sparse, o ClusterOptions, rng *rand.Rand) *Matrix {
	holes := filling{shared: &Matrix{1, x.Cols, slices.Repeat([]float32{float32(math.NaN())}, x.Cols)}}
	seeds, order := NewMatrix(o.K, x.Cols), rng.Perm(x.Rows)
	near := slices.Repeat([]float64{math.Inf(1)}, x.Rows)
	row := make([]float32, x.Cols)
	for c := range o.K {
		holes.row(seeds.Row(c), x, order[c])
		if o.Init == RandomInit {
			continue
		}
		var total float64
		for _, d := range near {
			total += d
		}
		best, bestSum := near, math.Inf(1)
		for range 2 + int(math.Log(float64(o.K))) {
			pick := order[c]
			if c > 0 && total > 0 {
				u := rng.Float64() * total
				for pick = 0; pick < x.Rows-1 && u >= near[pick]; pick++ {
					u -= near[pick]
				}
			}
			holes.row(row, x, pick)
			next, sum := make([]float64, x.Rows), 0.0
			for i := range next {
				if i != pick {
					next[i] = min(near[i], partial(x, i, row, o))
					sum += next[i]
				}
			}
			if sum < bestSum {
				best, bestSum = next, sum
				copy(seeds.Row(c), row)
			}
		}
		near = best
	}
	return seeds
}

func lloydRun(x *Sparse, centroids *Matrix, o ClusterOptions) *Fit {
	var labels []int
	for range o.MaxIter {
		next, dist, size := make([]int, x.Rows), make([]float64, x.Rows), make([]int, o.K)
		for i := range next {
			for c := range o.K {
				if d := partial(x, i, centroids.Row(c), o); c == 0 || d < dist[i] {
					next[i], dist[i] = c, d
				}
			}
			size[next[i]]++
		}
		for c := range size {
			if size[c] > 0 {
				continue
			}
			far := -1
			for i := range next {
				if size[next[i]] > 1 && (far < 0 || dist[i] > dist[far]) {
					far = i
				}
			}
			size[next[far]]--
			next[far], size[c] = c, 1
		}
		if slices.Equal(next, labels) {
			break
		}
		labels, centroids = next, NewMatrix(o.K, x.Cols)
		sum, count := make([]float64, o.K*x.Cols), make([]float64, o.K*x.Cols)
		for i, c := range labels {
			index, value := x.Row(i)
			for p, j := range index {
				sum[c*x.Cols+int(j)] += float64(value[p])
				count[c*x.Cols+int(j)]++
			}
		}
		for p := range sum {
			centroids.Data[p] = float32(sum[p] / count[p])
		}
	}
	fit := &Fit{Labels: labels, Centroids: centroids}
	for i, c := range labels {
		fit.Objective += partial(x, i, centroids.Row(c), o) / float64(x.Rows)
	}
	return fit
}

package algos

import (
	"math"
	"math/rand/v2"
)

// EM fits an equal-weight mixture of o.K spherical Gaussians with one variance
// to the observed cells, by expectation-maximisation. It keeps the likeliest of
// o.Restarts runs, fills each hole with its expected value, and clusters.
func EM(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.checkOn(x); err != nil {
		return nil, err
	}
	columns := ColumnMeans(x)
	var best filling
	var likeliest float64
	for run := range o.Restarts {
		if f, likelihood := emRun(x, columns, rng.Perm(x.Rows)[:o.K], o.MaxIter); run == 0 || likelihood > likeliest {
			best, likeliest = f, likelihood
		}
	}
	return x.joinTwins(clusterFilled(x, best, nil, o, rng))
}

// emRun runs EM from the seed rows, their holes filled with the column means. It
// returns the expected cells and the log-likelihood, up to a constant.
func emRun(x *Sparse, columns []float32, seeds []int, steps int) (filling, float64) {
	const (
		columnWeight  = 1e-6 // keeps a mean defined where a component has seen nothing
		leastVariance = 1e-4
		tolerance     = 1e-6 // of the log-likelihood, for each cell
	)
	// The tables hold column j of component c at j·k + c, so that one observed
	// cell meets consecutive memory.
	k, cells := len(seeds), float64(max(1, len(x.Value)))
	means, sum, count := make([]float64, x.Cols*k), make([]float64, x.Cols*k), make([]float64, x.Cols*k)
	row := make([]float32, x.Cols)
	for c, seed := range seeds {
		filling{shared: &Matrix{Rows: 1, Cols: x.Cols, Data: columns}}.row(row, x, seed)
		for j, v := range row {
			means[j*k+c] = float64(v)
		}
	}
	var squares, variance float64
	for p, j := range x.Index {
		v, d := float64(x.Value[p]), float64(x.Value[p]-columns[j])
		squares, variance = squares+float64(v*v), variance+float64(d*d)/cells
	}

	weights, share := NewMatrix(x.Rows, k), make([]float64, k)
	likelihood := math.Inf(-1)
	for range steps {
		variance = max(variance, leastVariance)
		before := likelihood
		likelihood = float64(-0.5 * cells * math.Log(variance))
		clear(sum)
		clear(count)
		for i := range x.Rows {
			index, value := x.Row(i)
			clear(share)
			for p, j := range index {
				for c, mean := range means[int(j)*k:][:len(share)] {
					d := float64(value[p]) - mean
					share[c] += float64(d * d)
				}
			}
			for c := range share {
				share[c] *= -0.5 / variance
			}
			likelihood += softmaxInPlace(share)
			for c, r := range share {
				weights.Row(i)[c] = float32(r)
				if r < 1e-12 { // too little to matter beside columnWeight
					continue
				}
				for p, j := range index {
					sum[int(j)*k+c] += float64(r * float64(value[p]))
					count[int(j)*k+c] += r
				}
			}
		}
		residual := squares // Σ r·(x − mean)², expanded
		for at := range means {
			mean := (sum[at] + float64(columnWeight*float64(columns[at/k]))) / (count[at] + columnWeight)
			means[at] = mean
			residual += float64(mean * (float64(count[at]*mean) - 2*sum[at]))
		}
		variance = residual / cells
		if math.Abs(likelihood-before) < tolerance*cells {
			break
		}
	}
	shared := NewMatrix(k, x.Cols)
	for at, mean := range means {
		shared.Row(at % k)[at/k] = float32(mean)
	}
	return filling{shared: shared, weights: weights}, likelihood
}

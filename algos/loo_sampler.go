package algos

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// centred is a table less its mean and its rows' offsets, with what is known of
// its variance before any clustering.
type centred struct {
	*Sparse
	between float64 // the variance of the columns' means
	within  float64 // the variance inside a column
	deepest int     // the most cells in one column
}

// newCentred centres the table to which the offsets were fitted.
func newCentred(offsets *offsetModel) *centred {
	y := &centred{between: offsets.cols.priorVariance[columnOffset], within: offsets.noise,
		Sparse: offsets.rows.cells.minus(func(i, _ int) float32 { return float32(offsets.mean) + offsets.ofRow(i) })}
	for j := range y.Cols {
		index, _ := offsets.cols.cells.Row(j)
		y.deepest = max(y.deepest, len(index))
	}
	return y
}

// looSampler is a collapsed Gibbs sampler of the mixture
//
//	y(i, j) ~ Normal(centre(label(i), j), noise)
//	centre(c, j) ~ Normal(base(j), spread)
//
// With the centres integrated out, a row is judged against the other rows of
// each cluster. If n of those have column j, and λ = noise/spread, its cell is
// Normal(mean, noise·(1 + 1/(n + λ))), with mean = (Σy + λ·base)/(n + λ).
type looSampler struct {
	y       *centred
	k       int
	labels  []int
	squares float64 // of all the cells

	noise, spread float64
	seen          []tally   // column j of cluster c is at j·k + c
	pull          []float64 // λ·base, for each column

	byCount []countTerms
	// A cell's log density is quadratic in y. Its three coefficients lie at 3j,
	// 3j+1 and 3j+2, so that one sparse product scores a row against all clusters.
	density kernel.Panels
}

// tally holds the cells of one cluster in one column. The sum includes the pull.
type tally struct {
	sum   float64
	count int32
}

// countTerms is what a cell's log density needs from n: it is
// −precision·(y − sum·inverse)² − logWidth, up to a constant.
type countTerms struct{ inverse, precision, logWidth float64 }

func newLOOSampler(y *centred, labels []int, k int) *looSampler {
	s := &looSampler{y: y, k: k, labels: labels,
		seen: make([]tally, y.Cols*k), pull: make([]float64, y.Cols),
		byCount: make([]countTerms, y.deepest+1),
		density: kernel.Panels{Depth: 3 * y.Cols, Data: make([]float32, 3*y.Cols*kernel.Pad(k))}}
	for i, c := range labels {
		index, value := y.Row(i)
		for p, j := range index {
			s.seen[int(j)*k+c].sum += float64(value[p])
			s.seen[int(j)*k+c].count++
			s.squares += float64(value[p]) * float64(value[p])
		}
	}
	return s
}

// relabelled returns a sampler of y with other labels and the same variances.
func (s *looSampler) relabelled(y *centred, labels []int) *looSampler {
	next := newLOOSampler(y, labels, slices.Max(labels)+1)
	next.setVariances(s.noise, s.spread)
	return next
}

// assume takes the given share of the variance inside a column to be noise.
func (s *looSampler) assume(share float64) {
	s.setVariances(share*s.y.within, (1-share)*s.y.within)
}

// learn moves the two variances to MacKay's fixed point for the present labels.
func (s *looSampler) learn() {
	lambda := s.noise / s.spread
	errors, deviations, determined := s.squares, 0.0, 0.0
	for j, pull := range s.pull {
		for at := j * s.k; at < (j+1)*s.k; at++ {
			n, inverse := float64(s.seen[at].count), s.byCount[s.seen[at].count].inverse
			mean := s.seen[at].sum * inverse
			d := mean - pull/lambda
			errors += float64(mean * (float64(n*mean) - 2*(s.seen[at].sum-pull)))
			deviations += float64(d * d)
			determined += float64(n * inverse)
		}
	}
	s.setVariances(errors/max(1, float64(len(s.y.Value))-determined), deviations/max(1, determined))
}

// setVariances sets the variances, and all that follows from them.
func (s *looSampler) setVariances(noise, spread float64) {
	s.noise = max(noise, 1e-3*s.y.within)
	s.spread = max(spread, 1e-3*s.y.within)
	lambda := s.noise / s.spread
	for n := range s.byCount {
		inverse := 1 / (float64(n) + lambda)
		s.byCount[n] = countTerms{inverse, 0.5 / (s.noise * (1 + inverse)), 0.5 * math.Log(1+inverse)}
	}
	// The mean of k centres varies even if the bases do not.
	bases := max(s.y.between-s.spread/float64(s.k), 1e-6*s.y.within)
	for j, before := range s.pull {
		// A cluster's mean is evidence on the base, with variance spread + noise/n.
		evidence, weight := 0.0, s.spread/bases
		for at := j * s.k; at < (j+1)*s.k; at++ {
			inverse := s.byCount[s.seen[at].count].inverse
			evidence += float64((s.seen[at].sum - before) * inverse)
			weight += float64(float64(s.seen[at].count) * inverse)
		}
		s.pull[j] = lambda * evidence / weight
		for c := range s.k {
			s.change(j, c, s.pull[j]-before, 0)
		}
	}
}

// change adds to the sum and count of one cluster in one column.
func (s *looSampler) change(j, c int, sum float64, count int32) {
	at := j*s.k + c
	sum, count = sum+s.seen[at].sum, count+s.seen[at].count
	s.seen[at].sum, s.seen[at].count = sum, count
	t := &s.byCount[count]
	mean := sum * t.inverse
	weighted := t.precision * mean
	to := (*[2*kernel.Lanes + 1]float32)(s.density.Data[(int(uint(c)/kernel.Lanes)*s.density.Depth+3*j)*kernel.Lanes+c&(kernel.Lanes-1):])
	to[0], to[kernel.Lanes], to[2*kernel.Lanes] = float32(-t.precision), float32(2*weighted), float32(-t.logWidth-float64(weighted*mean))
}

// centre returns the posterior mean of a cluster's centre in one column.
func (s *looSampler) centre(c, j int) float64 {
	return s.seen[j*s.k+c].sum * s.byCount[s.seen[j*s.k+c].count].inverse
}

// sweep draws each row's label in turn, and adds its chances to its row of
// chances, unless that is nil. It returns the leave-one-out log-likelihood and
// the number of rows that could be expected to move.
func (s *looSampler) sweep(chances *Matrix, rng *rand.Rand) (likelihood, doubt float64) {
	powers := kernel.Sparse{Start: []int{0, 0}}
	scores, chance := make([]float32, s.density.Width()), make([]float64, s.k)
	for i, own := range s.labels {
		index, value := s.y.Row(i)
		n := 3 * len(index)
		powers.Start[1], powers.Index, powers.Value = n, slices.Grow(powers.Index[:0], n)[:n], slices.Grow(powers.Value[:0], n)[:n]
		without := 0.0 // the row's score in its own cluster, with itself left out
		for p, j := range index {
			y, at := value[p], int(j)*s.k+own
			rows, terms := (*[3]int32)(powers.Index[3*p:]), (*[3]float32)(powers.Value[3*p:])
			rows[0], rows[1], rows[2] = 3*j, 3*j+1, 3*j+2
			terms[0], terms[1], terms[2] = y*y, y, 1
			t := &s.byCount[s.seen[at].count-1]
			d := float64(y) - float64((s.seen[at].sum-float64(y))*t.inverse)
			without -= float64(t.precision*d*d) + t.logWidth
		}
		powers.Product(scores, []int32{0}, s.density)
		for c := range chance {
			chance[c] = float64(scores[c])
		}
		chance[own] = without
		likelihood += softmaxInPlace(chance)
		doubt += 1 - chance[own]
		label, left := own, rng.Float64()
		for c, r := range chance {
			if chances != nil {
				chances.Row(i)[c] += float32(r)
			}
			if left >= 0 && left < r {
				label = c
			}
			left -= r
		}
		if label != own {
			for p, j := range index {
				s.change(int(j), own, -float64(value[p]), -1)
				s.change(int(j), label, float64(value[p]), 1)
			}
			s.labels[i] = label
		}
	}
	return likelihood - float64(0.5*float64(len(s.y.Value))*math.Log(s.noise)), doubt
}

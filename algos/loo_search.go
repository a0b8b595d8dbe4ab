package algos

import (
	"math"
	"math/rand/v2"
)

// The search's schedule, chosen on seeds from 1000 up. The numbers of sweeps are
// those for a small, sparse table; see sweeps.
const (
	looChains    = 4   // annealed from random labels
	looAnnealing = 120 // sweeps of each chain
	looBurnIn    = 20  // further sweeps, in which it learns the variances
	looAveraging = 100 // sweeps of the best chain, for the answer

	looHot, looCold = 0.35, 0.2 // the share of noise in the variance as annealing starts and ends
	looAgreement    = 0.75      // the adjusted Rand index at which two chains have found the same clusters

	manyCells = 1_500_000 // beyond this a sweep is slow enough to economise
)

// sweeps cuts a number of sweeps down for a table with many cells, which says
// more about each row and so converges sooner, and for one with few rows to place.
func (y *centred) sweeps(most int) int {
	return max(4, most/10, min(most, most*2000/max(1, len(y.Value)), most*y.Rows/150))
}

// startMixture starts a chain from the labels of EDC, and burns it in.
func startMixture(y *centred, o ClusterOptions, rng *rand.Rand) (s *looSampler, likelihood, doubt float64, err error) {
	o.Distance, o.MaxIter = Euclidean, min(o.MaxIter, 10)
	start, err := edc(y.Sparse, nil, o, rng)
	if err != nil {
		return nil, 0, 0, err
	}
	s = newLOOSampler(y, start.Labels, o.K)
	s.assume(looCold)
	likelihood, doubt = s.burnIn(rng)
	return s, likelihood, doubt, nil
}

// searchMixture returns the likeliest chain of o.K clusters. Where rows share
// many cells EDC finds the clusters at once. Where they share few, any greedy
// method sticks, and chains that are cooled slowly from random labels do not.
func searchMixture(y *centred, o ClusterOptions, rng *rand.Rand) (*looSampler, error) {
	best, likeliest, doubt, err := startMixture(y, o, rng)
	if err != nil || doubt < 0.01*float64(y.Rows) {
		return best, err
	}
	if len(y.Value) > manyCells && best.noise > best.spread { // overlapping clusters, which no search would part
		return best, nil
	}
	for range looChains {
		labels := make([]int, y.Rows)
		for i := range labels {
			labels[i] = rng.IntN(o.K)
		}
		s := newLOOSampler(y, labels, o.K)
		s.anneal(rng)
		likelihood, _ := s.burnIn(rng)
		agreement, _ := AdjustedRand(s.labels, best.labels) // the lengths are equal
		if likelihood > likeliest {
			best, likeliest = s, likelihood
		}
		if agreement > looAgreement {
			break
		}
	}
	return best, nil
}

// The variances change slowly, and a new value costs a pass over every centre.
const sweepsPerVariance = 4

func (s *looSampler) anneal(rng *rand.Rand) {
	sweeps := s.y.sweeps(looAnnealing)
	for t := range sweeps {
		if t%sweepsPerVariance == 0 {
			s.assume(looHot + (looCold-looHot)*float64(t)/float64(sweeps))
		}
		s.sweep(nil, rng)
	}
}

// burnIn samples while it learns the variances. It returns the means of what
// sweep returns, over the later half of the sweeps.
func (s *looSampler) burnIn(rng *rand.Rand) (likelihood, doubt float64) {
	half := s.y.sweeps(looBurnIn) / 2
	for range half {
		s.learn()
		s.sweep(nil, rng)
	}
	s.learn()
	for range half {
		l, d := s.sweep(nil, rng)
		likelihood, doubt = likelihood+l/float64(half), doubt+d/float64(half)
	}
	return likelihood, doubt
}

// average returns the posterior means of the centres, plus level, and of each
// row's chances of belonging to them.
func (s *looSampler) average(sweeps int, level float64, rng *rand.Rand) filling {
	f := filling{shared: NewMatrix(s.k, s.y.Cols), weights: NewMatrix(s.y.Rows, s.k)}
	samples := 0
	// Once no row is likely to move, further samples would all be the same.
	for doubt := math.Inf(1); doubt > 0.01 && samples < s.y.sweeps(sweeps); samples++ {
		if samples%sweepsPerVariance == 0 {
			s.learn()
		}
		_, doubt = s.sweep(f.weights, rng)
		for c := range s.k {
			centre := f.shared.Row(c)
			for j := range centre {
				centre[j] += float32(level + s.centre(c, j))
			}
		}
	}
	for _, m := range []*Matrix{f.shared, f.weights} {
		for p := range m.Data {
			m.Data[p] /= float32(samples)
		}
	}
	return f
}

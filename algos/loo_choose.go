package algos

import (
	"math"
	"math/rand/v2"
	"slices"
)

// chooseMixture chooses the number of clusters by validation. It sets a tenth of
// the cells aside, starts from o.K clusters, and merges them step by step. It
// keeps the fewest clusters that predict those cells as well as the best, to
// within 0.2% and one standard error. Of a large table it uses a sample of the rows.
func chooseMixture(y *centred, o ClusterOptions, rng *rand.Rand) (*looSampler, error) {
	stride := max(1, min(len(y.Value)/manyCells, y.Rows/(100*o.K)))
	train := *y
	var aside *Sparse
	train.Sparse, aside = y.setAside(stride, 0.1, rng)
	o.Restarts = min(o.Restarts, 3) // the spare clusters make up for a poor start
	s, _, _, err := startMixture(&train, o, rng)
	if err != nil {
		return nil, err
	}
	var chosen *looSampler
	var best []float32
	tolerance := 1.0 // in standard errors
	for {
		errors := aside.minus(s.average(looBurnIn, 0, rng).mixed).Value
		if best == nil || excessError(errors, best, 1) <= 0 {
			best = errors
		}
		if excessError(errors, best, 1.002) <= tolerance {
			chosen = s
		}
		if s.k == 1 || excessError(errors, best, 1.05) > 2 { // fewer still would only be worse
			break
		}
		labels, peak := s.merged()
		tolerance = 1
		if peak { // the model favours this number of clusters, so only a clearly worse error may reject it
			tolerance = 3
		}
		s = s.relabelled(&train, labels)
		s.burnIn(rng)
	}
	labels := make([]int, y.Rows)
	for i := range labels {
		labels[i] = chosen.labels[i/stride]
		if i%stride != 0 {
			labels[i] = rng.IntN(chosen.k)
		}
	}
	s = chosen.relabelled(y, labels)
	s.sweep(nil, rng) // the other rows find their clusters before they can sway the variances
	s.sweep(nil, rng)
	s.burnIn(rng)
	return s, nil
}

// excessError returns by how many standard errors the squares of errors exceed
// allowance times those of best, cell by cell.
func excessError(errors, best []float32, allowance float32) float64 {
	var sum, squares float64
	for p, b := range best {
		d := float64(float32(errors[p]*errors[p]) - float32(allowance*b*b))
		sum, squares = sum+d, squares+float64(d*d)
	}
	if squares == 0 {
		return 0
	}
	return sum / math.Sqrt(squares)
}

// setAside takes one row in every stride, and deals each of its cells into aside
// with the given chance, and else into rest.
func (s *Sparse) setAside(stride int, chance float64, rng *rand.Rand) (rest, aside *Sparse) {
	rows := (s.Rows + stride - 1) / stride
	rest, aside = &Sparse{Rows: rows, Cols: s.Cols, Start: []int{0}}, &Sparse{Rows: rows, Cols: s.Cols, Start: []int{0}}
	for i := 0; i < s.Rows; i += stride {
		index, value := s.Row(i)
		for p, j := range index {
			to := rest
			if rng.Float64() < chance {
				to = aside
			}
			to.Index, to.Value = append(to.Index, j), append(to.Value, value[p])
		}
		rest.Start, aside.Start = append(rest.Start, len(rest.Index)), append(aside.Start, len(aside.Index))
	}
	return rest, aside
}

// looGroup is a union of a sampler's clusters.
type looGroup struct {
	clusters []int
	rows     int
	sum      []float64 // of each column's cells, less its base
	count    []int32
}

// merged joins pairs of clusters, up to a fifth of them, and returns the new
// labels. Each time it takes the pair that leaves the data and the partition
// likeliest. It stops early where their probability peaks, so that the steps do
// not pass over a clear number of clusters.
func (s *looSampler) merged() (labels []int, peak bool) {
	lambda := s.noise / s.spread
	occam := make([]float64, len(s.byCount)) // the price of a centre that n cells have fixed
	for n := range occam {
		occam[n] = 0.5 * math.Log1p(float64(n)/lambda)
	}
	// evidence is the log probability of a and b as one cluster, under a Chinese
	// restaurant prior, without the terms that all partitions share.
	evidence := func(a, b *looGroup) float64 {
		e, _ := math.Lgamma(float64(a.rows + b.rows))
		for j := range a.sum {
			sum, n := a.sum[j]+b.sum[j], a.count[j]+b.count[j]
			e += float64(sum*sum*s.byCount[n].inverse*(0.5/s.noise)) - occam[n]
		}
		return e
	}
	groups, nobody := s.groups(), s.emptyGroup()
	rising := len(groups) < s.k // the last merge made the partition likelier
	for len(groups) > 1 {
		alone := make([]float64, len(groups))
		best, from, into := math.Inf(-1), 0, 0
		for a := range groups {
			alone[a] = evidence(groups[a], nobody)
			for b := range a {
				if gain := evidence(groups[a], groups[b]) - alone[a] - alone[b]; gain > best {
					best, from, into = gain, a, b
				}
			}
		}
		peak = rising && best <= 0
		if peak || len(groups) <= min(s.k-1, (4*s.k+4)/5) {
			break
		}
		rising = best > 0
		groups[into].absorb(groups[from])
		groups = slices.Delete(groups, from, from+1)
	}
	renamed := make([]int, s.k)
	for label, g := range groups {
		for _, c := range g.clusters {
			renamed[c] = label
		}
	}
	for _, c := range s.labels {
		labels = append(labels, renamed[c])
	}
	return labels, peak
}

func (s *looSampler) emptyGroup() *looGroup {
	return &looGroup{sum: make([]float64, s.y.Cols), count: make([]int32, s.y.Cols)}
}

// groups returns a group for each cluster that has rows.
func (s *looSampler) groups() (groups []*looGroup) {
	size, lambda := make([]int, s.k), s.noise/s.spread
	for _, c := range s.labels {
		size[c]++
	}
	for c, rows := range size {
		if rows == 0 {
			continue
		}
		g := s.emptyGroup()
		g.clusters, g.rows = []int{c}, rows
		for j, pull := range s.pull {
			g.count[j] = s.seen[j*s.k+c].count
			g.sum[j] = s.seen[j*s.k+c].sum - pull - float64(g.count[j])*pull/lambda
		}
		groups = append(groups, g)
	}
	return groups
}

func (g *looGroup) absorb(other *looGroup) {
	g.clusters, g.rows = append(g.clusters, other.clusters...), g.rows+other.rows
	for j := range g.sum {
		g.sum[j] += other.sum[j]
		g.count[j] += other.count[j]
	}
}

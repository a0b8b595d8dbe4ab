package softquery

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/factors"
	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/parallel"
)

// Mix is the aggregation for a model that [NewMix] made: the user's offset plus the
// weighted mean of the trusted memberships. It may lie a little outside [0, 1].
func Mix(p Panel, answer []float32) {
	WeightedMean(p, answer)
	for j := range answer {
		answer[j] += p.Offset
	}
}

// MostMixed is the most representatives that NewMix takes, since it holds the
// product of every two.
const MostMixed = 5000

// mixRounds is the number of times that NewMix moves the representatives.
const mixRounds = 12

// NewMix builds a soft query system within the paper's budget: o.K representatives,
// of which each user trusts a few. It stores one number more for each user, an offset.
//
// The paper's representatives are means of sparse rows, and so repeat their noise.
// These are made from latent factors instead, which have already weighed each
// rating by how much it shows. Each user is then a mixture of representatives,
// with weights that sum to 1. The representatives start as the centroids of the
// users' tastes, and move outwards to where their mixtures match the users best,
// as in archetypal analysis (Cutler and Breiman 1994).
func NewMix(model *factors.Model, trusted int, o algos.ClusterOptions, rng *rand.Rand) (*SoftModel, error) {
	if trusted < 0 || o.K > MostMixed {
		return nil, fmt.Errorf("%d representatives, of which %d are trusted; want at most %d, and 0 or more", o.K, trusted, MostMixed)
	}
	users := len(model.UserOffsets)
	points, dimensions := model.Tastes()
	tastes := &algos.Matrix{Rows: users, Cols: dimensions, Data: points}
	o.Distance = algos.Euclidean
	start, err := algos.KMeans(tastes, o, rng)
	if err != nil {
		return nil, err
	}
	// Tastes are a linear map of the users' factors. So the same steps, taken in
	// both, keep each representative's factors in line with its taste.
	own := algos.NewMatrix(users, len(model.User(0)))
	for user := range users {
		copy(own.Row(user), model.User(user))
	}
	lists := make([][]Trust, users)
	for user, cluster := range start.Labels {
		lists[user] = []Trust{{Evaluator: cluster, Closeness: 1, Confidence: 1}}
	}
	// The representatives are called corners below, since the mixtures lie between them.
	corners, cornerFactors := algos.NewMatrix(start.Centroids.Rows, dimensions), algos.NewMatrix(start.Centroids.Rows, own.Cols)
	for range mixRounds {
		moveCorners(corners, tastes, lists)
		moveCorners(cornerFactors, own, lists)
		lists = mixAll(tastes, corners, trusted, o.Workers)
	}

	items := len(model.ItemOffsets)
	m := &SoftModel{System: make([]float32, items), Stored: algos.NewMatrix(corners.Rows, items), Trust: lists, Offsets: model.UserOffsets}
	for j := range items {
		m.System[j] = float32(model.Mean) + model.ItemOffsets[j]
		for e := range corners.Rows {
			m.Stored.Row(e)[j] = m.System[j] + float32(dot(cornerFactors.Row(e), model.Item(j)))
		}
	}
	return m, nil
}

func dot(a, b []float32) float64 {
	ab, _, _ := kernel.Moments(a, b)
	return ab
}

// moveCorners moves each corner in turn to where the users' mixtures match their
// points best, by least squares. One imagined user at the origin, who trusts that
// corner alone, keeps a corner that few trust from running off.
func moveCorners(corners, points *algos.Matrix, lists [][]Trust) {
	trusting := make([][]int32, corners.Rows)
	for user, list := range lists {
		for _, t := range list {
			trusting[t.Evaluator] = append(trusting[t.Evaluator], int32(user))
		}
	}
	sum, shared := make([]float64, corners.Cols), make([]float32, corners.Rows)
	for e, users := range trusting {
		clear(sum)
		clear(shared)
		for _, user := range users {
			list := lists[user]
			weight := list[slices.IndexFunc(list, func(t Trust) bool { return t.Evaluator == e })].Confidence
			kernel.Add(sum, points.Row(int(user)), weight)
			for _, t := range list {
				shared[t.Evaluator] += float32(weight * t.Confidence)
			}
		}
		for other, weight := range shared {
			if other != e && weight != 0 {
				kernel.Add(sum, corners.Row(other), -weight)
			}
		}
		kernel.Scale(corners.Row(e), sum, 1/(1+float64(shared[e])))
	}
}

// mixAll returns, for each point, the mixture of at most so many corners that lies nearest.
func mixAll(points, corners *algos.Matrix, trusted, workers int) [][]Trust {
	k := corners.Rows
	gram := make([]float64, k*k)
	for e := range k {
		for other := range e + 1 {
			product := dot(corners.Row(e), corners.Row(other))
			gram[e*k+other], gram[other*k+e] = product, product
		}
	}
	const chunk = 256
	lists := make([][]Trust, points.Rows)
	parallel.For(workers, (points.Rows+chunk-1)/chunk, func(_, task int) {
		m := mixer{gram: gram, products: make([]float64, k), pull: make([]float64, k)}
		for user := task * chunk; user < min(points.Rows, (task+1)*chunk); user++ {
			for e := range k {
				m.products[e] = dot(points.Row(user), corners.Row(e))
			}
			lists[user] = m.mix(trusted)
		}
	})
	return lists
}

// mixer finds one point's mixture, from products alone.
type mixer struct {
	gram     []float64 // of every two corners
	products []float64 // of the point and each corner
	pull     []float64 // of each corner and the mixture

	chosen  []int
	weights []float64
}

// mix starts at the nearest corner, and then adds the corner towards which a step
// gains most, as the Frank-Wolfe method does. After each it balances the weights.
func (m *mixer) mix(trusted int) []Trust {
	if trusted == 0 {
		return nil
	}
	k, nearest := len(m.products), 0
	for e := range k {
		if m.gram[e*k+e]/2-m.products[e] < m.gram[nearest*k+nearest]/2-m.products[nearest] {
			nearest = e
		}
	}
	m.chosen, m.weights = append(m.chosen[:0], nearest), append(m.weights[:0], 1)
	copy(m.pull, m.gram[nearest*k:])
	for len(m.chosen) < trusted {
		best := m.bestNewCorner()
		if best < 0 {
			break
		}
		m.chosen, m.weights = append(m.chosen, best), append(m.weights, 0)
		m.balance()
	}
	list := make([]Trust, 0, len(m.chosen))
	for i, e := range m.chosen {
		if weight := float32(m.weights[i]); weight > 0 {
			list = append(list, Trust{Evaluator: e, Closeness: weight, Confidence: weight})
		}
	}
	slices.SortStableFunc(list, func(a, b Trust) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return list
}

// bestNewCorner returns -1 if no corner would bring the mixture nearer.
func (m *mixer) bestNewCorner() int {
	var square, toward float64 // the mixture's products with itself and with the point
	for i, e := range m.chosen {
		square += float64(m.weights[i] * m.pull[e])
		toward += float64(m.weights[i] * m.products[e])
	}
	best, most, k := -1, 0.0, len(m.products)
	for e := range k {
		slope, length := m.products[e]-m.pull[e]-toward+square, m.gram[e*k+e]-m.pull[e]-m.pull[e]+square
		if slope <= 0 || length <= 0 || slices.Contains(m.chosen, e) {
			continue
		}
		step := min(1, slope/length)
		if gain := step * (slope + slope - float64(step*length)); gain > most {
			best, most = e, gain
		}
	}
	return best
}

// balance moves weight from the chosen corner that is least use to the one that is
// most, by the best step each time, until they are of equal use.
func (m *mixer) balance() {
	k := len(m.products)
	use := func(i int) float64 { return m.products[m.chosen[i]] - m.pull[m.chosen[i]] }
	for range 4 * len(m.chosen) {
		from, to := -1, 0
		for i, weight := range m.weights {
			if weight > 0 && (from < 0 || use(i) < use(from)) {
				from = i
			}
			if use(i) > use(to) {
				to = i
			}
		}
		a, b := m.gram[m.chosen[from]*k:][:k], m.gram[m.chosen[to]*k:][:k]
		length := a[m.chosen[from]] + b[m.chosen[to]] - a[m.chosen[to]] - a[m.chosen[to]]
		if length <= 0 || use(to)-use(from) <= 1e-6*length {
			return
		}
		step := min(m.weights[from], (use(to)-use(from))/length)
		m.weights[from] -= step
		m.weights[to] += step
		for e := range m.pull {
			m.pull[e] += float64(step * (b[e] - a[e]))
		}
	}
}

package factors

import (
	"math"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// A Model predicts the rating of user i for item j, on the ratings' own scale, as
//
//	Mean + UserOffsets[i] + ItemOffsets[j] + User(i)·Item(j)
//
// The last term averages zero over the items, each counted once for each of its
// ratings, so a user's offset is that user's level. A Model is safe for
// concurrent use.
type Model struct {
	Mean                     float64
	UserOffsets, ItemOffsets []float32

	users, items matrix
	itemWeights  []float32 // each item's share of the ratings
	noise        float64   // the usual standard deviation of a rating about its prediction
	ranker       *ranker
}

// User returns a user's factors, which the caller must not change. They are as
// many as an item's, and none if all the ratings were equal.
func (m *Model) User(i int) []float32 { return m.users.row(i) }

// Item returns an item's factors, which the caller must not change.
func (m *Model) Item(j int) []float32 { return m.items.row(j) }

// Predict returns the expected rating. It may lie a little outside the scale.
func (m *Model) Predict(user, item int) float32 {
	taste, _, _ := kernel.Moments(m.User(user), m.Item(item))
	return float32(m.Mean + float64(m.UserOffsets[user]) + float64(m.ItemOffsets[item]) + taste)
}

// Rank sets out[r·stride + j] to a score of how likely user users[r] is to rate
// item j. The stride is at least the number of items, rounded up to a multiple of 16.
func (m *Model) Rank(out []float32, stride int, users []int32) { m.ranker.score(out, stride, users) }

// RankAbove is Rank by how likely the user is to rate the item above the bar: the
// score of Rank, times the chance that the prediction plus its noise exceeds the bar.
func (m *Model) RankAbove(bar float32) func(out []float32, stride int, users []int32) {
	if m.noise == 0 { // all the ratings were equal
		return m.Rank
	}
	return func(out []float32, stride int, users []int32) {
		m.Rank(out, stride, users)
		for r, user := range users {
			scores := out[r*stride:][:len(m.ItemOffsets)]
			for j, score := range scores {
				if score > 0 {
					scores[j] *= float32(math.Erfc(float64(bar-m.Predict(int(user), j))/(math.Sqrt2*m.noise)) / 2)
				}
			}
		}
	}
}

// centre moves the mean of the items' factors into the users' offsets, which
// changes no prediction.
func (m *Model) centre() {
	sum, mean := make([]float64, m.items.cols), make([]float32, m.items.cols)
	for j, weight := range m.itemWeights {
		kernel.Add(sum, m.Item(j), weight)
	}
	kernel.Scale(mean, sum, 1)
	for j := range m.items.rows {
		item := m.Item(j)
		for f := range item {
			item[f] -= mean[f]
		}
	}
	for i := range m.UserOffsets {
		level, _, _ := kernel.Moments(m.User(i), mean)
		m.UserOffsets[i] += float32(level)
	}
}

// Tastes returns a point for each user, row by row, in which to cluster or compare
// them. The distance between two points is the root mean square difference of
// those users' predictions, without their offsets, with each item counted once for
// each of its ratings. If all the ratings were equal, the points instead have
// length 1 and tell which items the users rated.
func (m *Model) Tastes() (points []float32, dimensions int) {
	n := m.users.cols
	if n == 0 {
		return m.ranker.directions().data, patternWidth
	}
	weighted := m.items.clone()
	for j, weight := range m.itemWeights {
		scale(weighted.row(j), float32(math.Sqrt(float64(weight))))
	}
	gram := weighted.cross(weighted, 1)
	root := fromFloat64(gram, n) // root·rootᵀ will be gram
	root.multiply(fromFloat64(inverseRoot(gram, n), n), 1)
	tastes := m.users.clone()
	tastes.multiply(root, 1)
	return tastes.data, n
}

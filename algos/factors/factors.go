// Package factors predicts ratings and ranks items by latent factors. It needs no
// tuning, because every variance and weight is learnt from the ratings.
//
// Predictions come from Bayesian matrix factorisation, sampled by Gibbs sweeps
// (Salakhutdinov and Mnih 2008). Who rated what, whatever the values, informs each
// user's and item's prior; Rendle, Zhang and Koren (2019) show how much that gains.
// Rankings start from who rated what, since a user seldom meets the items with the
// highest predicted ratings.
//
// The package follows the conventions of package algos.
package factors

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/sparse"
)

// Ratings is a table with a row for each user and a column for each item. It has
// the fields and the rules of algos.Sparse, so (*factors.Ratings)(x) converts one.
type Ratings struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []float32
}

// Options configures [Fit]. The zero value is the default.
type Options struct {
	// Factors is their number, up to MostFactors. With 0 it is 31 if the users and
	// items have 32 ratings each on average, and otherwise 15.
	Factors int
	// Sweeps is the number of Gibbs sweeps, from LeastSweeps up. With 0 it is 160,
	// falling to 80 as the ratings grow from 2 to 4 million.
	Sweeps int
	// ValuesOnly keeps who rated what out of the predictions.
	ValuesOnly bool
	Workers    int // goroutines that share the fit; 0 means 1
}

// The limits of Options.
const (
	MostFactors = 63
	LeastSweeps = windows + 1
)

// windows is the number of runs of sweeps that are averaged apart. The factors
// drift as they are sampled, so one long average would blur them, while keeping
// every sweep would take too much memory. One more run comes first, as the burn-in.
const windows = 4

// resolved returns o with its automatic values chosen for a table of this size.
func (o Options) resolved(users, items, ratings int) Options {
	if o.Factors == 0 {
		o.Factors = lanes - 1
		if ratings >= 2*lanes*(users+items) {
			o.Factors = 2*lanes - 1
		}
	}
	if o.Sweeps == 0 {
		o.Sweeps = min(160, max(80, 320_000_000/max(1, ratings)))
	}
	return o
}

// Bytes returns about the most memory that a fit of this size holds at once.
func (o Options) Bytes(users, items, ratings int) float64 {
	width := kernel.Pad(1 + o.resolved(users, items, ratings).Factors)
	return 28*float64(ratings) + 4*float64(users+items)*float64(4*patternWidth+(3+windows)*width)
}

// Fit learns a model of the ratings, which may be on any scale. A user or an item
// may have none.
func Fit(x *Ratings, o Options, rng *rand.Rand) (*Model, error) {
	table := (*sparse.Table)(x)
	if err := table.Validate(); err != nil {
		return nil, err
	}
	o = o.resolved(x.Rows, x.Cols, len(x.Value))
	switch {
	case x.Rows < 1 || x.Cols < 1:
		return nil, errors.New("there are no users or no items")
	case o.Factors < 1 || o.Factors > MostFactors:
		return nil, fmt.Errorf("factors is %d; want 1 to %d, or 0 to choose", o.Factors, MostFactors)
	case o.Sweeps < LeastSweeps:
		return nil, fmt.Errorf("sweeps is %d; want %d or more, or 0 to choose", o.Sweeps, LeastSweeps)
	}
	mean, variance := table.Moments()
	deviation := math.Sqrt(variance)
	byUser := standardised(table, mean, deviation)
	byItem := byUser.Transposed()
	p, ranker := learnPattern(byUser, byItem, o.Workers, rng)
	m := &Model{Mean: mean, UserOffsets: make([]float32, x.Rows), ItemOffsets: make([]float32, x.Cols), ranker: ranker,
		users: newMatrix(x.Rows, 0), items: newMatrix(x.Cols, 0)}
	if deviation > 0 { // otherwise the mean is every rating
		m.sample(newSide(byUser, p.users, o, rng), newSide(byItem, p.items, o, rng), deviation, o, rng)
	}
	return m, nil
}

func standardised(t *sparse.Table, mean, deviation float64) *sparse.Table {
	out := *t
	out.Value = make([]float32, len(t.Value))
	if deviation > 0 {
		for p, v := range t.Value {
			out.Value[p] = float32((float64(v) - mean) / deviation)
		}
	}
	return &out
}

// sample runs the sampler, and sets the model's terms to the means of its windows.
// They lie side by side, so that one dot product averages the windows' predictions.
func (m *Model) sample(users, items *side, deviation float64, o Options, rng *rand.Rand) {
	width := users.draws.cols
	m.users, m.items = newMatrix(m.users.rows, windows*width), newMatrix(m.items.rows, windows*width)
	spaces := newWorkspaces(width, o.Workers)
	for run := range 1 + windows {
		sweeps := (o.Sweeps + run) / (1 + windows)
		clear(users.total.data)
		clear(items.total.data)
		for range sweeps {
			users.sweep(items, spaces, rng)
			users.learnNoise()
			items.sweep(users, spaces, rng)
		}
		if run > 0 {
			users.keep(m.users, m.UserOffsets, run-1, sweeps, deviation/windows)
			items.keep(m.items, m.ItemOffsets, run-1, sweeps, deviation/windows)
		}
	}
	m.noise = deviation / math.Sqrt(users.usual)
	m.itemWeights = make([]float32, m.items.rows)
	for j := range m.itemWeights {
		m.itemWeights[j] = float32(count(items.cells, j)) / float32(len(items.cells.Value))
	}
	m.centre()
}

// keep stores the mean terms of one window, whose prediction has the given weight.
func (s *side) keep(factors matrix, offsets []float32, window, sweeps int, weight float64) {
	for i := range offsets {
		total, kept := s.total.row(i), factors.row(i)[window*s.total.cols:][:s.total.cols]
		offsets[i] += float32(total[0] * float32(weight/float64(sweeps)))
		copy(kept[1:], total[1:])
		scale(kept, float32(math.Sqrt(weight)/float64(sweeps)))
	}
}

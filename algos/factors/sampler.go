package factors

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/parallel"
	"github.com/cbirlab/cbirlab/internal/sparse"
)

// A side is the users or the items, as the Gibbs sampler sees them. The terms of
// each row are its offset and then its factors, padded to a multiple of lanes.
type side struct {
	cells *sparse.Table // the standardised ratings, with this side as the rows
	terms int           // without the padding
	prior *prior

	draws matrix // the present terms; zero for a row without ratings
	total matrix // of the terms' conditional means, over the sweeps since it was cleared

	// The noise of a rating has the variance 1/(the user's precision · the item's),
	// so an erratic user counts for less. usual is the mean of their gamma prior.
	precision []float32
	usual     float64

	// What the other side regresses on: 1 and the factors, and the offset to take
	// from each rating, all times the root of the row's precision.
	regressors matrix
	shifts     []float32
}

func newSide(cells *sparse.Table, embedding matrix, o Options, rng *rand.Rand) *side {
	rows, width := cells.Rows, kernel.Pad(1+o.Factors)
	s := &side{cells: cells, terms: 1 + o.Factors, prior: newPrior(cells, embedding, width, o),
		draws: newMatrix(rows, width), total: newMatrix(rows, width),
		precision: slices.Repeat([]float32{1}, rows), usual: 1,
		regressors: newMatrix(rows, width), shifts: make([]float32, rows)}
	size := float32(math.Sqrt(float64(rows) / firstPrecision))
	for i := range rows {
		for f := 1; f < s.terms; f++ { // each factor starts as a feature, which is a better guess than chance
			s.draws.row(i)[f] = float32(size*s.prior.features.row(i)[f]) + float32(0.01*rng.NormFloat64())
		}
		s.publish(i)
	}
	return s
}

// publish shows a row's terms and precision to the other side.
func (s *side) publish(i int) {
	root, terms, z := float32(math.Sqrt(float64(s.precision[i]))), s.draws.row(i), s.regressors.row(i)
	for f, term := range terms {
		z[f] = root * term
	}
	z[0], s.shifts[i] = root, z[0]
}

// A workspace is one worker's room to draw a group of rows.
type workspace struct {
	group
	byRow  matrix // each row's sums, before they are turned into lanes
	source rand.PCG
}

func newWorkspaces(width, workers int) (spaces []*workspace) {
	for range max(1, workers) {
		spaces = append(spaces, &workspace{group: newGroup(width), byRow: newMatrix(lanes, (width+2)*width)})
	}
	return spaces
}

// sweep draws every row's terms and precision given the other side, and then
// learns this side's prior from them. Each group of rows has its own random stream.
func (s *side) sweep(other *side, spaces []*workspace, rng *rand.Rand) {
	seed := rng.Uint64()
	parallel.For(len(spaces), blocks(s.cells.Rows, lanes), func(worker, block int) {
		const spread = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio, which parts neighbouring seeds
		spaces[worker].source.Seed(seed, uint64(block)*spread)
		s.drawGroup(block*lanes, other, spaces[worker])
	})
	s.prior.learn(s.draws, s.terms, len(spaces), rng)
}

// drawGroup draws the rows that start at from. Given the other side, a row's
// terms are those of a Bayesian linear regression.
func (s *side) drawGroup(from int, other *side, w *workspace) {
	rows := min(lanes, s.cells.Rows-from)
	for r := range rows {
		index, value := s.cells.Row(from + r)
		kernel.NormalEquations(w.byRow.row(r), w.width, index, value, other.regressors.data, other.shifts)
	}
	kernel.Transpose(w.sums, lanes, w.byRow.data, w.byRow.cols, lanes, w.byRow.cols)
	var precision [lanes]float32
	copy(precision[:], s.precision[from:])
	s.prior.start(&w.group, from, rows)
	kernel.MulAdd(w.system, w.sums, precision[:])
	for p := range w.draw {
		w.draw[p] = nearlyNormal(w.source.Uint64())
	}
	w.solve()

	squares := w.squaredErrors()
	for r := range rows {
		i := from + r
		terms, total := s.draws.row(i)[:s.terms], s.total.row(i)
		for f := range terms {
			terms[f] = w.draw[f*lanes+r]
			total[f] += w.mean[f*lanes+r]
		}
		if count(s.cells, i) == 0 {
			clear(terms)
			continue
		}
		s.drawPrecision(i, squares[r], nearlyNormal(w.source.Uint64()))
		s.publish(i)
	}
}

// nearlyNormal turns random bits into the sum of four uniform numbers, with mean 0
// and variance 1. The sampler's averages cannot tell it from a normal number,
// which takes three times as long.
func nearlyNormal(bits uint64) float32 {
	const root3 = 1.7320508075688772
	sum := int32(uint16(bits)) + int32(uint16(bits>>16)) + int32(uint16(bits>>32)) + int32(bits>>48)
	return float32(sum-2*math.MaxUint16) * (root3 / (1 << 16))
}

const (
	imaginedRatings = 50   // of the usual precision, which the gamma prior adds to each row
	leastNoise      = 1e-3 // the smallest variance granted to a standardised rating
)

// drawPrecision samples a row's precision from its gamma posterior, by the
// approximation of Wilson and Hilferty (1931).
func (s *side) drawPrecision(row int, squaredErrors, normal float32) {
	ratings := float64(count(s.cells, row))
	shape := (imaginedRatings + ratings) / 2
	rate := (imaginedRatings/s.usual + max(float64(squaredErrors), leastNoise*ratings)) / 2
	root := 1 - 1/(9*shape) + float64(normal)/(3*math.Sqrt(shape))
	s.precision[row] = float32(root * root * root * shape / rate)
}

// learnNoise sets the usual precision to the mean of the rows that have ratings.
// One side is enough, because only the product of the two sides' precisions counts.
func (s *side) learnNoise() {
	sum := 0.0
	for i, precision := range s.precision {
		if count(s.cells, i) > 0 {
			sum += float64(precision)
		}
	}
	s.usual = sum / float64(s.prior.rated)
}

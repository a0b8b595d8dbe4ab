package algos

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/parallel"
)

// offsetModel explains a cell as
//
//	x(i, j) = mean + Σ_f rows(i, f)·cols(j, f) + Gaussian noise
//
// Term 0 is the row's offset: its column side is fixed at 1. Term 1 is the
// column's offset, which each row may scale. LOO takes the rows' offsets out before
// it clusters, and adds one latent factor to test its errors for a pattern.
//
// It is fitted by variational Bayes with a Gaussian for each number, so it has
// no penalty to tune: the prior variances and the noise come from the data, and
// a factor that the data does not need shrinks to nothing.
type offsetModel struct {
	mean, noise float64
	rows, cols  offsetSide
}

// The terms that every offsetModel has.
const (
	rowOffset = iota
	columnOffset
	offsetTerms
)

// leastNoise is the smallest variance that LOO grants to cells from 0 to 1.
const leastNoise = 1e-5

// offsetSide holds one side's numbers: a row for each row or column of the table.
type offsetSide struct {
	cells          *Sparse // the table, with this side as its rows
	mean, variance *Matrix // of each number's posterior
	// Each term's prior. With a variance of 0 the term stays at its mean.
	priorMean, priorVariance []float64
}

// fitOffsets fits the two offsets and the given number of latent factors.
func fitOffsets(x *Sparse, factors, workers int, rng *rand.Rand) *offsetModel {
	const rounds = 8
	mean, variance := x.moments()
	variance = max(variance, leastNoise)
	m := &offsetModel{mean: mean, noise: variance,
		rows: newOffsetSide(x, offsetTerms+factors, 1), cols: newOffsetSide(x.transposed(), offsetTerms+factors, variance/100)}
	m.rows.begin(rowOffset, 0, variance/4)
	m.cols.begin(rowOffset, 1, 0)
	m.rows.begin(columnOffset, 1, 0)
	m.cols.begin(columnOffset, 0, variance/4)
	for j := range x.Cols {
		for f := offsetTerms; f < offsetTerms+factors; f++ {
			m.cols.mean.Row(j)[f] = float32(rng.NormFloat64() * math.Sqrt(m.cols.priorVariance[f]))
		}
	}
	if factors > 0 {
		m.rows.priorVariance[columnOffset] = 0.1
	}
	for round := range rounds {
		m.update(&m.rows, &m.cols, workers)
		squares := m.update(&m.cols, &m.rows, workers)
		m.noise = max(squares/float64(max(1, len(x.Value))), leastNoise)
		if round >= rounds/4 { // any sooner, and terms would vanish before they had found their use
			m.rows.learnPriors()
			m.cols.learnPriors()
		}
	}
	return m
}

func newOffsetSide(cells *Sparse, terms int, variance float64) offsetSide {
	return offsetSide{cells: cells, mean: NewMatrix(cells.Rows, kernel.Lanes), variance: NewMatrix(cells.Rows, kernel.Lanes),
		priorMean: make([]float64, terms), priorVariance: slices.Repeat([]float64{variance}, terms)}
}

// begin sets a term's prior, and starts the term at the prior's mean.
func (s *offsetSide) begin(term int, mean, variance float64) {
	s.priorMean[term], s.priorVariance[term] = mean, variance
	for i := range s.mean.Rows {
		s.mean.Row(i)[term] = float32(mean)
	}
}

// update refits one side given the other. It returns the expected sum of the
// squared errors.
func (m *offsetModel) update(s, other *offsetSide, workers int) (squares float64) {
	const block = 256
	parts := make([]float64, (s.cells.Rows+block-1)/block)
	parallel.For(workers, len(parts), func(_, b int) {
		parts[b] = m.updateRows(s, other, b*block, min(s.cells.Rows, (b+1)*block))
	})
	for _, part := range parts {
		squares += part
	}
	return squares
}

// learnPriors moves each prior variance to MacKay's fixed point: the squared
// deviations over the number of them that the data determines. That reaches zero
// far sooner than EM does.
func (s *offsetSide) learnPriors() {
	for f, prior := range s.priorVariance {
		if prior == 0 {
			continue
		}
		var deviations, determined float64
		for i := range s.mean.Rows {
			d := float64(s.mean.Row(i)[f]) - s.priorMean[f]
			deviations += float64(d * d)
			determined += 1 - float64(s.variance.Row(i)[f])/prior
		}
		s.priorVariance[f] = max(deviations/max(determined, 1), 1e-12)
	}
}

// updateRows improves each term of each row in turn.
func (m *offsetModel) updateRows(s, other *offsetSide, from, to int) (squares float64) {
	var e rowEquations
	for i := from; i < to; i++ {
		index, value := s.cells.Row(i)
		e.collect(index, value, float32(m.mean), other)
		mean, variance := (*termVector)(s.mean.Row(i)), (*termVector)(s.variance.Row(i))
		// slope[f] is the sum over the cells of the error times the other side's term f.
		slope := e.cross
		move := func(f int, step float32) {
			for g, x := range e.gram[f][:len(s.priorVariance)] {
				slope[g] -= float32(step * x)
			}
		}
		for f := range s.priorVariance {
			move(f, mean[f])
		}
		for f, prior := range s.priorVariance {
			if prior > 0 {
				pull := float32(m.noise / prior)
				weight := e.gram[f][f] + e.doubt[f] + pull
				step := (slope[f] - float32(mean[f]*e.doubt[f]) + float32(pull*(float32(s.priorMean[f])-mean[f]))) / weight
				move(f, step)
				mean[f], variance[f] = mean[f]+step, float32(m.noise)/weight
			}
		}
		squares += e.squares
		for f := range s.priorVariance {
			u := mean[f]
			squares += float64(float32(u*(float32(u*e.doubt[f])-e.cross[f]-slope[f])) + float32(variance[f]*(e.gram[f][f]+e.doubt[f])))
		}
	}
	return squares
}

// termVector holds one number for each term. It is as wide as one vector of the kernels.
type termVector = [kernel.Lanes]float32

// rowEquations holds the sums over one row's cells y, and the other side's
// terms v that they meet, from which the row's own terms follow.
type rowEquations struct {
	gram    [kernel.Lanes]termVector // Σ v·vᵀ
	cross   termVector               // Σ y·v
	doubt   termVector               // Σ variance of v
	squares float64                  // Σ y²

	// Room for a chunk of cells, small enough to stay in the first cache.
	met, factors [rowChunk * kernel.Lanes]float32
	y, ones      [rowChunk]float32
	part         [kernel.Lanes * kernel.Lanes]float32
}

const rowChunk = 128

func (e *rowEquations) collect(index []int32, value []float32, mean float32, other *offsetSide) {
	const lanes = kernel.Lanes
	used := len(other.priorVariance)
	all := []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	clear(e.gram[:used])
	e.cross, e.doubt, e.squares = termVector{}, termVector{}, 0
	add := func(sum *termVector, part []float32) {
		for f, x := range part[:used] {
			sum[f] += x
		}
	}
	for len(index) > 0 {
		n := min(len(index), rowChunk)
		for p, x := range value[:n] {
			e.y[p], e.ones[p] = x-mean, 1
			e.squares += float64(e.y[p]) * float64(e.y[p])
		}
		// These come first because they fetch many rows from memory at once.
		cells := kernel.Sparse{Start: []int{0, n}, Index: index, Value: e.y[:]}
		cells.Product(e.part[:], all[:1], kernel.Panels{Depth: other.mean.Rows, Data: other.mean.Data})
		add(&e.cross, e.part[:])
		cells.Value = e.ones[:]
		cells.Product(e.part[:], all[:1], kernel.Panels{Depth: other.mean.Rows, Data: other.variance.Data})
		add(&e.doubt, e.part[:])

		for p, j := range index[:n] {
			terms := termVector(other.mean.Data[int(j)*lanes:]) // a copy that cannot overlap needs no call
			*(*termVector)(e.met[p*lanes:]) = terms
		}
		kernel.Transpose(e.factors[:], n, e.met[:], lanes, n, used)
		kernel.Product(e.part[:], lanes, e.factors[:used*n], all[:used], kernel.Panels{Depth: n, Data: e.met[:n*lanes]})
		for f := range used {
			add(&e.gram[f], e.part[f*lanes:])
		}
		index, value = index[n:], value[n:]
	}
}

func (m *offsetModel) ofRow(i int) float32 { return m.rows.mean.Row(i)[rowOffset] }

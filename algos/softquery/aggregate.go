package softquery

import (
	"math"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// Trust is one user's trust in one evaluator.
type Trust struct {
	Evaluator int
	// Closeness is the similarity of the two, and Confidence, the paper's π, is
	// the same in the user's own terms. Both lie from 0 to 1.
	Closeness, Confidence float32
}

// Panel is all that is known in answering one user's query.
type Panel struct {
	System []float32 // the system profile
	Trust  []Trust   // the evaluators that the user trusts
	Offset float32   // the user's level above the others', which Mix adds
	// Cells returns an evaluator's memberships, with the system profile's in
	// place of holes. The slice is valid until the next call.
	Cells func(evaluator int) []float32
}

// NewPanel returns the panel of evaluators who state their own memberships: the
// rows of x, which has a column for each cell of the system profile.
func NewPanel(system []float32, x *algos.Sparse, trust []Trust) Panel {
	cells := make([]float32, len(system))
	return Panel{System: system, Trust: trust, Cells: func(evaluator int) []float32 {
		copy(cells, system)
		index, value := x.Row(evaluator)
		for p, j := range index {
			cells[j] = value[p]
		}
		return cells
	}}
}

// Over returns the panel for the given cells only. Aggregating it takes time for
// those cells alone, however long the rows are.
func (p Panel) Over(columns []int32) Panel {
	gather := func(to, from []float32) []float32 {
		for i, j := range columns {
			to[i] = from[j]
		}
		return to
	}
	few, cells := p, make([]float32, 2*len(columns))
	few.System = gather(cells[len(columns):], p.System)
	few.Cells = func(evaluator int) []float32 { return gather(cells[:len(columns)], p.Cells(evaluator)) }
	return few
}

// Aggregation sets answer, which is as long as the system profile, to the
// memberships that it predicts for the panel's user. A user who trusts nobody
// gets the system profile.
type Aggregation func(p Panel, answer []float32)

// CIR is conventional image retrieval: every user gets the system profile.
func CIR(p Panel, answer []float32) { copy(answer, p.System) }

// Eq1 is the soft query of Shahabi & Chen, Eq. 1: the largest confidence times
// membership among the trusted evaluators. The paper first groups them by
// confidence, which gives the same maximum.
func Eq1(p Panel, answer []float32) {
	if len(p.Trust) == 0 {
		CIR(p, answer)
		return
	}
	clear(answer)
	for _, t := range p.Trust {
		kernel.MaxScaled(answer, p.Cells(t.Evaluator), t.Confidence)
	}
}

// WeightedMean is the mean of the trusted memberships, weighted by confidence.
func WeightedMean(p Panel, answer []float32) {
	p.mean(answer, func(t Trust) float64 { return float64(t.Confidence) })
}

// mean sets answer to the weighted mean of the trusted memberships, or to the
// system profile if no weight is positive.
func (p Panel) mean(answer []float32, weight func(Trust) float64) {
	total := 0.0
	for _, t := range p.Trust {
		total += weight(t)
	}
	if total == 0 {
		CIR(p, answer)
		return
	}
	clear(answer)
	for _, t := range p.Trust {
		kernel.AddScaled(answer, p.Cells(t.Evaluator), float32(weight(t)/total))
	}
}

// DefaultTemperature is the temperature of [Softmax].
const DefaultTemperature = 0.04

// Softmax is [SoftmaxAt] the default temperature.
func Softmax(p Panel, answer []float32) { SoftmaxAt(DefaultTemperature)(p, answer) }

// SoftmaxAt returns the mean of the trusted memberships with weights
// exp(closeness/temperature). A representative of the user's own kind then
// outweighs all others, while several of that kind average their noise away.
func SoftmaxAt(temperature float64) Aggregation {
	return func(p Panel, answer []float32) {
		var closest float32
		for _, t := range p.Trust {
			closest = max(closest, t.Closeness)
		}
		p.mean(answer, func(t Trust) float64 { return math.Exp(float64(t.Closeness-closest) / temperature) })
	}
}

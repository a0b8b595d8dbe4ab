// Package softquery holds the soft query system of Shahabi and Chen (2001): whom
// each user trusts, the words in which grades are stated, and the aggregations
// that turn trusted grades into an answer.
package softquery

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// MaxTerms is the most terms that a perception standard may have.
const MaxTerms = 100

// SoftOptions says how users come to trust representatives, and in what terms
// both speak.
type SoftOptions struct {
	// A user knows the share Selectivity of the representatives, drawn at random
	// but never fewer than Trusted, and trusts the closest Trusted of them.
	Trusted     int
	Selectivity float64
	// Terms is the number of words, such as low and high, in which memberships
	// and confidence are stated. With 0 they stay exact.
	Terms int
}

// DefaultSoftOptions returns the settings behind the paper's Figure 3.
func DefaultSoftOptions() SoftOptions { return SoftOptions{Trusted: 3, Selectivity: 1, Terms: 5} }

// SoftModel is all that the soft query system of Shahabi and Chen stores.
type SoftModel struct {
	System []float32     // the system profile
	Stored *algos.Matrix // each representative's memberships, in its own terms
	Trust  [][]Trust     // the representatives that each user trusts, closest first
	// Offsets has a level for each user, if NewMix made the model.
	Offsets []float32
}

// NewSoftModel draws a perception standard for every user and representative,
// and decides whom each user trusts.
func NewSoftModel(system []float32, r *algos.Representatives, o SoftOptions, rng *rand.Rand) (*SoftModel, error) {
	switch {
	case len(system) != r.Cells.Cols || r.Closeness.Cols != r.Cells.Rows:
		return nil, fmt.Errorf("%d representatives of %d cells do not fit closeness to %d and a system profile of %d cells",
			r.Cells.Rows, r.Cells.Cols, r.Closeness.Cols, len(system))
	case o.Trusted < 0:
		return nil, fmt.Errorf("trusted is %d; want 0 or more", o.Trusted)
	case !(o.Selectivity >= 0 && o.Selectivity <= 1):
		return nil, fmt.Errorf("selectivity is %v; want 0 to 1", o.Selectivity)
	case o.Terms < 0 || o.Terms > MaxTerms:
		return nil, fmt.Errorf("terms is %d; want 0 to %d", o.Terms, MaxTerms)
	}
	// Users draw first, so that their standards are the same for every k.
	users := drawStandards(r.Closeness.Rows, o.Terms, rng)
	representatives := drawStandards(r.Cells.Rows, o.Terms, rng)
	return &SoftModel{System: system, Stored: inTerms(r.Cells, representatives), Trust: chooseTrust(r.Closeness, users, o, rng)}, nil
}

// Panel returns what an [Aggregation] needs to answer a user.
func (m *SoftModel) Panel(user int) Panel {
	p := Panel{System: m.System, Trust: m.Trust[user], Cells: m.Stored.Row}
	if m.Offsets != nil {
		p.Offset = m.Offsets[user]
	}
	return p
}

// drawStandards returns a perception standard in each row: the rising values
// that one person means by the terms. Term t lies in the t-th of equal bands.
func drawStandards(people, terms int, rng *rand.Rand) *algos.Matrix {
	standards := algos.NewMatrix(people, terms)
	for p := range standards.Data {
		standards.Data[p] = float32((float64(p%terms) + rng.Float64()) / float64(terms))
	}
	return standards
}

// inTerms returns m with each row put through the same row of standards.
func inTerms(m, standards *algos.Matrix) *algos.Matrix {
	out := algos.NewMatrix(m.Rows, m.Cols)
	for i := range m.Rows {
		roundToTerms(out.Row(i), m.Row(i), standards.Row(i))
	}
	return out
}

// roundToTerms sets dst to the term of the standard nearest each value, the
// lower one in a tie. An empty standard leaves the values as they are.
func roundToTerms(dst, values, standard []float32) {
	if len(standard) == 0 {
		copy(dst, values)
	}
	edge := float32(math.Inf(-1))
	for t, term := range standard {
		if t > 0 {
			edge = (standard[t-1] + term) / 2
		}
		kernel.SetAbove(dst, values, edge, term)
	}
}

// chooseTrust returns each user's closest known representatives, with the
// closeness put through the user's standard.
func chooseTrust(closeness, standards *algos.Matrix, o SoftOptions, rng *rand.Rand) [][]Trust {
	k := closeness.Cols
	trusted := min(k, o.Trusted)
	known := max(trusted, algos.CeilShare(o.Selectivity, k))
	lists, exact, confidence := make([][]Trust, closeness.Rows), make([]float32, trusted), make([]float32, trusted)
	for u := range lists {
		list, unmet := make([]Trust, 0, trusted+1), known
		for e, c := range closeness.Row(u) {
			// Selection sampling (Knuth's Algorithm S) meets the known ones in
			// rising order, so a tie goes to the lowest index.
			if unmet < k-e && rng.IntN(k-e) >= unmet {
				continue
			}
			unmet--
			c = min(max(c, 0), 1)
			at := len(list)
			for at > 0 && list[at-1].Closeness < c {
				at--
			}
			if at < trusted {
				list = slices.Insert(list, at, Trust{Evaluator: e, Closeness: c})[:min(len(list)+1, trusted)]
			}
		}
		for i, t := range list {
			exact[i] = t.Closeness
		}
		roundToTerms(confidence, exact, standards.Row(u))
		for i := range list {
			list[i].Confidence = confidence[i]
		}
		lists[u] = list
	}
	return lists
}

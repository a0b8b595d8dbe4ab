package factors

import (
	"math"
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/parallel"
	"github.com/cbirlab/cbirlab/internal/sparse"
)

// A ranker scores an item by how likely a user is to rate it. The score is the
// table of who rated what, rebuilt from its pattern without the weak directions,
// plus a multiple of the item's popularity, which takes the last column.
type ranker struct {
	users   matrix
	items   kernel.Panels
	squares []float64
	weights [patternWidth]float32 // of each column
}

func newRanker(p pattern, byUser, byItem *sparse.Table) *ranker {
	users, items := p.users.clone(), p.items.clone()
	for i := range users.rows {
		scale(users.row(i), damping(byUser, i))
		users.row(i)[patternWidth-1] = 1
	}
	for j := range byItem.Rows {
		item := items.row(j)
		scale(item, damping(byItem, j))
		item[patternWidth-1] = float32(count(byItem, j)) / float32(byUser.Rows)
	}
	return &ranker{users: users, squares: p.squares,
		items: kernel.Pack(make([]float32, kernel.Pad(byItem.Rows)*patternWidth), items.data, patternWidth)}
}

// A filter says how far a ranker trusts each of its signals.
type filter struct {
	cutoff     int // the first direction that is left out; the stronger ones shrink by its size
	popularity float32
}

// cutoffs are those that a filter may have, with the most cautious first.
var cutoffs = []int{0, 3, 7, 15, 31, patternWidth - 1}

func (r *ranker) apply(f filter) {
	clear(r.weights[:])
	for c, square := range r.squares[:f.cutoff] {
		if square > 0 {
			r.weights[c] = float32(1 - r.squares[f.cutoff]/square)
		}
	}
	r.weights[patternWidth-1] = f.popularity
}

func (r *ranker) score(out []float32, stride int, users []int32) {
	var weighted [lanes * patternWidth]float32
	for from := 0; from < len(users); from += lanes {
		part := users[from:min(from+lanes, len(users))]
		for p, user := range part {
			for c, x := range r.users.row(int(user)) {
				weighted[p*patternWidth+c] = x * r.weights[c]
			}
		}
		kernel.Product(out[from*stride:], stride, weighted[:], counting[:len(part)], r.items)
	}
}

// directions returns each user's place in the pattern, at length 1.
func (r *ranker) directions() matrix {
	m := r.users.clone()
	for i := range m.rows {
		row := m.row(i)
		row[patternWidth-1] = 0
		if _, square, _ := kernel.Moments(row, row); square > kernel.Tiny {
			scale(row, float32(1/math.Sqrt(square)))
		}
	}
	return m
}

// learnPattern returns the pattern of a table and a ranker of its items. It sets
// one rating of some users aside, and keeps the filter that ranks those highest.
func learnPattern(byUser, byItem *sparse.Table, workers int, rng *rand.Rand) (pattern, *ranker) {
	const firstRounds, furtherRounds = 4, 2
	v := setAside(byUser, rng)
	restByItem := v.rest.Transposed()
	p := findPattern(v.rest, restByItem, randomBasis(byItem.Rows, rng), firstRounds, workers)
	chosen := v.bestFilter(newRanker(p, v.rest, restByItem), workers)
	p = findPattern(byUser, byItem, p.items, furtherRounds, workers)
	r := newRanker(p, byUser, byItem)
	r.apply(chosen)
	return p, r
}

// A validation is a table less one rating of each of some users.
type validation struct {
	rest         *sparse.Table
	users, items []int32 // of the ratings set aside
}

func setAside(t *sparse.Table, rng *rand.Rand) validation {
	wanted := min(2000, max(200, 100_000_000/t.Cols)) // users; each costs a score for every item
	eligible := 0
	for i := range t.Rows {
		if count(t, i) >= 2 {
			eligible++
		}
	}
	rest := &sparse.Table{Rows: t.Rows, Cols: t.Cols, Start: make([]int, t.Rows+1), Index: make([]int32, 0, len(t.Index))}
	v := validation{rest: rest}
	for i := range t.Rows {
		index, _ := t.Row(i)
		if len(index) >= 2 && rng.IntN(eligible) < wanted {
			p := rng.IntN(len(index))
			v.users, v.items = append(v.users, int32(i)), append(v.items, index[p])
			rest.Index = append(rest.Index, index[:p]...)
			index = index[p+1:]
		}
		rest.Index = append(rest.Index, index...)
		rest.Start[i+1] = len(rest.Index)
	}
	rest.Value = t.Value[:len(rest.Index)] // a pattern never reads them
	return v
}

// bestFilter chooses the cutoff first, and then the weight of popularity.
func (v validation) bestFilter(r *ranker, workers int) (best filter) {
	highest := math.Inf(-1)
	try := func(f filter) {
		r.apply(f)
		if gain := v.gain(r, workers); gain > highest {
			best, highest = f, gain
		}
	}
	// Popularity always has some weight, so that it serves users without ratings. In
	// a dense table it has more: there the pattern rebuilds the very holes that are
	// to be ranked, and so says little about which of them the user would fill.
	density := float32(len(v.rest.Index)) / float32(v.rest.Rows) / float32(v.rest.Cols)
	least := max(0.1, 2*density)
	for _, cutoff := range cutoffs {
		try(filter{cutoff, least})
	}
	for _, times := range []float32{3, 10} {
		try(filter{best.cutoff, times * least})
	}
	return best
}

// gain returns the discounted cumulative gain of the ratings set aside, each
// among the items that its user has not rated.
func (v validation) gain(r *ranker, workers int) (total float64) {
	stride, gains := r.items.Width(), make([]float64, len(v.users))
	buffers := newMatrix(max(1, workers), lanes*stride)
	parallel.For(workers, blocks(len(v.users), lanes), func(worker, block int) {
		from := block * lanes
		users := v.users[from:min(from+lanes, len(v.users))]
		r.score(buffers.row(worker), stride, users)
		for p, user := range users {
			scores := buffers.row(worker)[p*stride:][:v.rest.Cols]
			rated, _ := v.rest.Row(int(user))
			for _, j := range rated {
				scores[j] = float32(math.Inf(-1))
			}
			gains[from+p] = 1 / math.Log(float64(1+atLeast(scores, scores[v.items[from+p]])))
		}
	})
	for _, gain := range gains {
		total += gain
	}
	return total
}

func atLeast(scores []float32, least float32) (n int) {
	for _, score := range scores {
		if score >= least {
			n++
		}
	}
	return n
}

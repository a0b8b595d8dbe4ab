package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
)

// Hiding says which cells are more likely to stay observed.
type Hiding string

// The ways of hiding, each with the weight w of a cell.
const (
	HideUniform Hiding = "uniform" // w = 1
	HidePopular Hiding = "popular" // w = rank^-skew, for a random ranking of the columns
	HideValue   Hiding = "value"   // w = exp(3·skew·cell), so high values are seen more
)

// MaxSkew is the largest skew of a way of hiding.
const MaxSkew = 100

// HideOptions describes the holes of a table.
type HideOptions struct {
	Missing float64 // the share of cells to hide, from 0 to below 1
	Hiding  Hiding
	Skew    float64
}

// Hide returns m, whose cells lie in [0, 1], with exactly round(Missing·cells)
// holes. Each cell draws the key Exp(1)/w and the smallest keys stay, which is
// weighted sampling without replacement. The draws do not depend on the options,
// so from equal random sources a larger Missing only adds holes.
func Hide(m *algos.Matrix, o HideOptions, rng *rand.Rand) (*algos.Sparse, error) {
	keys := drawKeys(len(m.Data), rng)
	if err := o.markKept(keys, m.Data, func(cell int) int { return cell % m.Cols }, func() []int { return rng.Perm(m.Cols) }); err != nil {
		return nil, err
	}
	kept := len(keys) - shareOf(o.Missing, len(keys))

	// Every cell is written, and only a kept one advances n: a branch here would
	// be mispredicted half of the time. Hence the spare place at the end.
	start, index, value := make([]int, m.Rows+1), make([]int32, kept+1), make([]float32, kept+1)
	n := 0
	for i := range m.Rows {
		marks := keys[i*m.Cols:][:m.Cols]
		for j, x := range m.Row(i) {
			index[n], value[n] = int32(j), x
			n += int(marks[j])
		}
		start[i+1] = n
	}
	return &algos.Sparse{Rows: m.Rows, Cols: m.Cols, Start: start, Index: index[:n], Value: value[:n]}, nil
}

// Thin drops exactly round(Missing·cells) of real ratings, whose cells lie in
// [0, 1], as Hide does from a complete table. Under HidePopular the columns are
// ranked by how many ratings they have in x, not at random.
func Thin(x Ratings, o HideOptions, rng *rand.Rand) (Ratings, error) {
	cells := x.Cells
	keys := drawKeys(len(cells.Value), rng)
	err := o.markKept(keys, cells.Value, func(cell int) int { return int(cells.Index[cell]) }, func() []int { return popularityRanks(cells, rng) })
	if err != nil {
		return Ratings{}, err
	}
	return x.marked(keys, stays), nil
}

// popularityRanks gives each column its place, from 0 for the one with the most
// cells. Ties fall at random.
func popularityRanks(x *algos.Sparse, rng *rand.Rand) []int {
	counts, ranks, order := make([]int, x.Cols), make([]int, x.Cols), rng.Perm(x.Cols)
	for _, j := range x.Index {
		counts[j]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return counts[b] - counts[a] })
	for rank, j := range order {
		ranks[j] = rank
	}
	return ranks
}

// markKept turns the uniform key of each cell into 1 if the cell stays observed
// and 0 if not. Only HidePopular asks for the cells' columns and their ranks.
func (o HideOptions) markKept(keys []uint32, values []float32, column func(cell int) int, rankColumns func() []int) error {
	if !(o.Missing >= 0 && o.Missing < 1 && o.Skew >= 0 && o.Skew <= MaxSkew) {
		return fmt.Errorf("hiding needs a missing share from 0 to below 1 and a skew from 0 to %d, not %+v", MaxSkew, o)
	}
	switch o.Hiding {
	case HideUniform: // Exp(1) rises with the uniform draw, so the order is already right
	case HidePopular:
		ranks := rankColumns()
		rarity := make([]float64, len(ranks))
		for j, rank := range ranks {
			rarity[j] = o.Skew * math.Log(float64(rank+1))
		}
		weighKeys(keys, o.Skew*math.Log(float64(len(ranks))), func(cell int) float64 { return rarity[column(cell)] })
	case HideValue:
		weighKeys(keys, 3*o.Skew, func(cell int) float64 { return 3 * o.Skew * float64(1-clampCell(values[cell])) })
	default:
		return fmt.Errorf("unknown way of hiding %q: use %s, %s or %s", o.Hiding, HideUniform, HidePopular, HideValue)
	}
	markSmallest(keys, len(keys)-shareOf(o.Missing, len(keys)))
	return nil
}

func shareOf(share float64, n int) int { return int(math.RoundToEven(share * float64(n))) }

// drawKeys returns n uniform keys.
func drawKeys(n int, rng *rand.Rand) []uint32 {
	source := rand.NewPCG(rng.Uint64(), rng.Uint64())
	keys := make([]uint32, n+1)
	for i := 0; i < n; i += 2 {
		bits := source.Uint64()
		keys[i], keys[i+1] = uint32(bits>>32), uint32(bits)
	}
	return keys[:n]
}

// weighKeys turns each uniform key into log(Exp(1)/w), in fixed point. rarity
// gives -log w, from 0 to most. Logarithms keep a steep skew from overflowing.
func weighKeys(keys []uint32, most float64, rarity func(cell int) float64) {
	const lowest, highest = -23, 4 // log Exp(1) from 32 random bits lies between these
	scale := math.MaxUint32 / (highest - lowest + most)
	for cell, key := range keys {
		exp := -math.Log1p(-(float64(key) + 0.5) / (1 << 32))
		keys[cell] = uint32((math.Log(exp) - lowest + rarity(cell)) * scale)
	}
}

// markSmallest replaces the n smallest keys by 1 and the others by 0, ties going
// to the lowest index. A histogram of the leading bits decides all the keys but
// those of one bin, so only that bin is sorted.
func markSmallest(keys []uint32, n int) {
	const shift = 22
	var bins [1 << (32 - shift)]int
	for _, key := range keys {
		bins[key>>shift]++
	}
	edge := uint32(0)
	for ; n > bins[edge]; edge++ {
		n -= bins[edge]
	}
	undecided := make([]uint64, 0, bins[edge]) // the rest of the key, then the index
	for i, key := range keys {
		if key>>shift == edge {
			undecided = append(undecided, uint64(key)<<(64-shift)|uint64(i))
		}
		keys[i] = (key>>shift - edge) >> 31
	}
	slices.Sort(undecided)
	for _, entry := range undecided[:n] {
		keys[entry&(1<<(64-shift)-1)] = 1
	}
}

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
	if !(o.Missing >= 0 && o.Missing < 1 && o.Skew >= 0 && o.Skew <= MaxSkew) {
		return nil, fmt.Errorf("hiding needs a missing share from 0 to below 1 and a skew from 0 to %d, not %+v", MaxSkew, o)
	}
	keys := drawKeys(len(m.Data), rng)
	switch o.Hiding {
	case HideUniform: // Exp(1) rises with the uniform draw, so the order is already right
	case HidePopular:
		rarity := make([]float64, m.Cols)
		for j, rank := range rng.Perm(m.Cols) {
			rarity[j] = o.Skew * math.Log(float64(rank+1))
		}
		weighKeys(keys, o.Skew*math.Log(float64(m.Cols)), func(cell int) float64 { return rarity[cell%m.Cols] })
	case HideValue:
		weighKeys(keys, 3*o.Skew, func(cell int) float64 { return 3 * o.Skew * float64(1-clampCell(m.Data[cell])) })
	default:
		return nil, fmt.Errorf("unknown way of hiding %q: use %s, %s or %s", o.Hiding, HideUniform, HidePopular, HideValue)
	}
	kept := len(keys) - shareOf(o.Missing, len(keys))
	markSmallest(keys, kept)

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

// Split takes round(share·cells) of the observed cells of x, uniformly, and
// returns the rest and those taken. It serves to hold cells out and to thin what
// is left. From equal random sources a larger share only takes more cells.
func Split(x *algos.Sparse, share float64, rng *rand.Rand) (rest, taken *algos.Sparse, err error) {
	if !(share >= 0 && share < 1) {
		return nil, nil, fmt.Errorf("the share of cells to take must be from 0 to below 1, not %v", share)
	}
	keys := drawKeys(len(x.Value), rng)
	kept := len(keys) - shareOf(share, len(keys))
	markSmallest(keys, kept)
	part := func(mark uint32, size int) *algos.Sparse {
		p := &algos.Sparse{Rows: x.Rows, Cols: x.Cols, Start: make([]int, x.Rows+1),
			Index: make([]int32, 0, size), Value: make([]float32, 0, size)}
		for i := range x.Rows {
			for at := x.Start[i]; at < x.Start[i+1]; at++ {
				if keys[at] == mark {
					p.Index, p.Value = append(p.Index, x.Index[at]), append(p.Value, x.Value[at])
				}
			}
			p.Start[i+1] = len(p.Index)
		}
		return p
	}
	return part(1, kept), part(0, len(keys)-kept), nil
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
// to the lowest index. A histogram of the leading bits settles all the keys but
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

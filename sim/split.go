package sim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
)

// Ratings is a table of users by items, with the time of each rating if known.
type Ratings struct {
	Cells *algos.Sparse
	Times []float64 // one for each of Cells.Value, or nil
}

// SplitKind says which ratings are held out.
type SplitKind string

// The kinds of split.
const (
	SplitRandom   SplitKind = "random"   // a share of all ratings, drawn uniformly
	SplitKFold    SplitKind = "kfold"    // one of several equal parts
	SplitUser     SplitKind = "user"     // the same share of each user's ratings
	SplitTemporal SplitKind = "temporal" // the latest ratings of all
	SplitCold     SplitKind = "cold"     // all but a few ratings of a share of the users
)

// SplitKinds lists the kinds of split.
var SplitKinds = []SplitKind{SplitRandom, SplitKFold, SplitUser, SplitTemporal, SplitCold}

// SplitOptions describes a split. Each kind reads only the fields that name it.
type SplitOptions struct {
	Kind SplitKind
	// Holdout is the share of the ratings to hold out or, for SplitCold, the share
	// of the users. SplitKFold does not read it.
	Holdout float64
	// SplitKFold holds out part number Fold, counted from 0, of Folds parts. The
	// folds of one partition need equal random sources.
	Folds, Fold int
	// Known is how many ratings a user who is made cold by SplitCold keeps.
	Known int
}

// The marks that a split gives to each rating.
const (
	heldOut = 0
	stays   = 1
)

// SplitRatings divides x into a training and a test part, both of x's size in
// users and items. It never looks at the values of the ratings. Splitting the
// training part again gives a validation split of the same kind. It is an error
// for either part to be empty.
func SplitRatings(x Ratings, o SplitOptions, rng *rand.Rand) (train, test Ratings, err error) {
	marks, err := o.mark(x, rng)
	if err != nil {
		return train, test, err
	}
	train, test = x.marked(marks, stays), x.marked(marks, heldOut)
	if len(train.Cells.Value) == 0 || len(test.Cells.Value) == 0 {
		return Ratings{}, Ratings{}, fmt.Errorf("it holds out %d of the %d ratings; it must leave some on each side", len(test.Cells.Value), len(marks))
	}
	return train, test, nil
}

func (o SplitOptions) mark(x Ratings, rng *rand.Rand) ([]uint32, error) {
	n := len(x.Cells.Value)
	if o.Kind != SplitKFold && !(o.Holdout > 0 && o.Holdout < 1) {
		return nil, fmt.Errorf("the share to hold out must be above 0 and below 1, not %v", o.Holdout)
	}
	switch o.Kind {
	case SplitRandom:
		return markAtRandom(n, o.Holdout, rng), nil
	case SplitKFold:
		return markFold(n, o.Fold, o.Folds, rng)
	case SplitUser:
		return markInRows(x.Cells, rng, func(_, count int) int { return max(1, count-shareOf(o.Holdout, count)) }), nil
	case SplitTemporal:
		if len(x.Times) != n || n == 0 {
			return nil, errors.New("the ratings have no times")
		}
		return markLatest(x.Times, o.Holdout)
	case SplitCold:
		return markCold(x.Cells, o.Holdout, o.Known, rng)
	}
	return nil, fmt.Errorf("unknown split %q: use one of %v", o.Kind, SplitKinds)
}

// markFold holds out one run of the ratings in a random order.
func markFold(n, fold, folds int, rng *rand.Rand) ([]uint32, error) {
	if folds < 2 || folds > n || fold < 0 || fold >= folds {
		return nil, fmt.Errorf("%d ratings have no fold %d of %d; there must be at least 2 folds, and a rating for each", n, fold+1, folds)
	}
	before := drawKeys(n, rng)
	through := slices.Clone(before)
	markSmallest(before, fold*n/folds)
	markSmallest(through, (fold+1)*n/folds)
	for i := range before {
		before[i] |= 1 - through[i]
	}
	return before, nil
}

// markInRows lets keep(user, count) of each user's count ratings stay, at random.
func markInRows(x *algos.Sparse, rng *rand.Rand, keep func(user, count int) int) []uint32 {
	marks := make([]uint32, len(x.Value))
	for user := range x.Rows {
		row := marks[x.Start[user]:x.Start[user+1]]
		wanted := keep(user, len(row))
		for i := range row { // selection sampling: Knuth's Algorithm S
			if rng.IntN(len(row)-i) < wanted {
				row[i] = stays
				wanted--
			}
		}
	}
	return marks
}

// markLatest holds out every rating from some time on. Ratings of one time stay
// together, so it picks the time that comes nearest to the share.
func markLatest(times []float64, share float64) ([]uint32, error) {
	sorted := slices.Sorted(slices.Values(times))
	n := len(sorted)
	if sorted[0] == sorted[n-1] {
		return nil, fmt.Errorf("all %d ratings have the same time", n)
	}
	wanted := min(n-shareOf(share, n), n-1)
	first, _ := slices.BinarySearch(sorted, sorted[wanted])
	next := wanted
	for next < n && sorted[next] == sorted[wanted] {
		next++
	}
	if next < n && (first == 0 || next-wanted < wanted-first) {
		first = next
	}
	marks := make([]uint32, n)
	for i, time := range times {
		if time < sorted[first] {
			marks[i] = stays
		}
	}
	return marks, nil
}

// markCold draws a share of the users who have more than known ratings, and
// holds out all but known of each one's.
func markCold(x *algos.Sparse, share float64, known int, rng *rand.Rand) ([]uint32, error) {
	var eligible []int
	for _, user := range rng.Perm(x.Rows) {
		if x.Start[user+1]-x.Start[user] > known {
			eligible = append(eligible, user)
		}
	}
	count := shareOf(share, len(eligible))
	if count == 0 || known < 0 {
		return nil, fmt.Errorf("%d users have more than %d ratings, and a share of %v of them is none", len(eligible), known, share)
	}
	cold := make([]bool, x.Rows)
	for _, user := range eligible[:count] {
		cold[user] = true
	}
	return markInRows(x, rng, func(user, count int) int {
		if cold[user] {
			return known
		}
		return count
	}), nil
}

// marked returns the ratings that have the given mark.
func (x Ratings) marked(marks []uint32, mark uint32) Ratings {
	size := 0
	for _, m := range marks {
		size += int(1 ^ m ^ mark)
	}
	all := x.Cells
	cells := &algos.Sparse{Rows: all.Rows, Cols: all.Cols, Start: make([]int, all.Rows+1), Index: make([]int32, 0, size), Value: make([]float32, 0, size)}
	var times []float64
	if x.Times != nil {
		times = make([]float64, 0, size)
	}
	for user := range all.Rows {
		for at := all.Start[user]; at < all.Start[user+1]; at++ {
			if marks[at] != mark {
				continue
			}
			cells.Index, cells.Value = append(cells.Index, all.Index[at]), append(cells.Value, all.Value[at])
			if times != nil {
				times = append(times, x.Times[at])
			}
		}
		cells.Start[user+1] = len(cells.Index)
	}
	return Ratings{cells, times}
}

// Split takes round(share·cells) of the observed cells of x, uniformly, and
// returns the rest and those taken. From equal random sources a larger share only
// takes more cells.
func Split(x *algos.Sparse, share float64, rng *rand.Rand) (rest, taken *algos.Sparse, err error) {
	if !(share >= 0 && share < 1) {
		return nil, nil, fmt.Errorf("the share of cells to take must be from 0 to below 1, not %v", share)
	}
	marks := markAtRandom(len(x.Value), share, rng)
	return Ratings{Cells: x}.marked(marks, stays).Cells, Ratings{Cells: x}.marked(marks, heldOut).Cells, nil
}

func markAtRandom(n int, share float64, rng *rand.Rand) []uint32 {
	keys := drawKeys(n, rng)
	markSmallest(keys, n-shareOf(share, n))
	return keys
}

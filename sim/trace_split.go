package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos/retrieval"
)

// Trace is a query log, with the time of each pattern if known.
type Trace struct {
	Patterns []retrieval.Pattern
	Times    []float64 // one for each pattern, or nil
}

// TraceSplitKinds lists the kinds of split that apply to a query log.
var TraceSplitKinds = []SplitKind{SplitRandom, SplitKFold, SplitTemporal}

// SplitTrace divides a log into patterns to learn from and patterns to test.
// SplitRandom and SplitKFold hold out query images with all their patterns, so that
// no query is on both sides. SplitTemporal holds out the latest patterns. A pattern
// of one image has nothing to find, so it is never a test. Splitting the training
// part again gives a validation split of the same kind.
func SplitTrace(log Trace, o SplitOptions, rng *rand.Rand) (train, test Trace, err error) {
	held, err := o.holdPatterns(log, rng)
	if err != nil {
		return train, test, err
	}
	for k, p := range log.Patterns {
		side := &train
		if held[k] {
			side = &test
		}
		if held[k] && len(p.Images) == 1 {
			continue
		}
		side.Patterns = append(side.Patterns, p)
		if log.Times != nil {
			side.Times = append(side.Times, log.Times[k])
		}
	}
	if len(test.Patterns) == 0 {
		return Trace{}, Trace{}, errors.New("none of the queries that it holds out lists another image, so there is nothing to test")
	}
	return train, test, nil
}

func (o SplitOptions) holdPatterns(log Trace, rng *rand.Rand) ([]bool, error) {
	if !slices.Contains(TraceSplitKinds, o.Kind) {
		return nil, fmt.Errorf("a query log has no split %q: use one of %v", o.Kind, TraceSplitKinds)
	}
	if o.Kind != SplitKFold && !(o.Holdout > 0 && o.Holdout < 1) {
		return nil, fmt.Errorf("the share to hold out must be above 0 and below 1, not %v", o.Holdout)
	}
	held := make([]bool, len(log.Patterns))
	if o.Kind == SplitTemporal {
		if len(log.Times) != len(held) || len(held) == 0 {
			return nil, errors.New("the queries have no times")
		}
		if slices.Min(log.Times) == slices.Max(log.Times) {
			return nil, fmt.Errorf("all %d queries have the same time", len(held))
		}
		marks, err := markLatest(log.Times, o.Holdout)
		for k, mark := range marks {
			held[k] = mark == heldOut
		}
		return held, err
	}
	queries, err := o.holdQueryImages(log.Patterns, rng)
	for k, p := range log.Patterns {
		_, held[k] = slices.BinarySearch(queries, p.Query)
	}
	return held, err
}

// holdQueryImages returns, in rising order, some of the query images that list others.
func (o SplitOptions) holdQueryImages(patterns []retrieval.Pattern, rng *rand.Rand) ([]int, error) {
	var queries []int
	for _, p := range patterns {
		if len(p.Images) > 1 {
			queries = append(queries, p.Query)
		}
	}
	slices.Sort(queries)
	queries = slices.Compact(queries)
	n := len(queries)
	if n < 2 {
		return nil, errors.New("the trace needs two or more query images that list other images: one to learn from and one to test")
	}
	from, to := 0, max(1, min(int(math.Round(o.Holdout*float64(n))), n-1))
	if o.Kind == SplitKFold {
		if o.Folds < 2 || o.Folds > n || o.Fold < 0 || o.Fold >= o.Folds {
			return nil, fmt.Errorf("%d query images have no fold %d of %d; there must be at least 2 folds, and a query image for each", n, o.Fold+1, o.Folds)
		}
		from, to = o.Fold*n/o.Folds, (o.Fold+1)*n/o.Folds
	}
	rng.Shuffle(n, func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	slices.Sort(queries[from:to])
	return queries[from:to], nil
}

// MergePatterns returns each distinct pattern once, where it first appears, with
// the sum of its frequencies.
func MergePatterns(patterns []retrieval.Pattern) (merged []retrieval.Pattern) {
	seen := map[string]int{}
	var key []byte
	for _, p := range patterns {
		key = binary.AppendUvarint(key[:0], uint64(p.Query))
		for _, i := range p.Images {
			key = binary.AppendUvarint(key, uint64(i))
		}
		if k, ok := seen[string(key)]; ok {
			merged[k].Freq += p.Freq
		} else {
			seen[string(key)], merged = len(merged), append(merged, p)
		}
	}
	return merged
}

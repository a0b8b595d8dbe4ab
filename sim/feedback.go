package sim

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
)

// maxShownImages is the most images that all the rounds of a trace may show.
const maxShownImages = 200_000_000

// TraceOptions describes simulated users.
type TraceOptions struct {
	Train, Test int  // numbers of queries
	WarmTests   bool // test only images that some training pattern holds
	// The database of rank r, in a random ranking, draws queries in proportion
	// to r^-Popularity.
	Popularity float64
	// A user is shown the Shown nearest images, and marks each with probability
	// Hit if it has the query's concept and Noise if not.
	Shown      int
	Hit, Noise float64
	// The query of rank r is issued ceil(MaxFreq / r^Zipf) times.
	MaxFreq int
	Zipf    float64
}

// Check reports whether NewTrace accepts the options for a corpus of that size.
func (o TraceOptions) Check(images int) error {
	switch {
	case o.Train < 0 || o.Test < 0 || o.Train > images-o.Test:
		return fmt.Errorf("train_queries is %d and test_queries %d, but each query is a different one of %d images", o.Train, o.Test, images)
	case o.Shown < 0 || (o.Train+o.Test)*min(o.Shown, images) > maxShownImages:
		return fmt.Errorf("shown is %d; over %d queries, 0 to %d images in all are allowed", o.Shown, o.Train+o.Test, maxShownImages)
	case !(o.Hit >= 0 && o.Hit <= 1 && o.Noise >= 0 && o.Noise <= 1):
		return fmt.Errorf("p_hit is %g and p_noise %g; 0 to 1 is allowed", o.Hit, o.Noise)
	case !(o.Popularity >= 0 && o.Popularity <= 10 && o.Zipf >= 0 && o.Zipf <= 10):
		return fmt.Errorf("popularity is %g and zipf %g; 0 to 10 is allowed", o.Popularity, o.Zipf)
	case o.MaxFreq < 1:
		return fmt.Errorf("max_freq is %d; it must be at least 1", o.MaxFreq)
	}
	return nil
}

// NewTrace simulates one round of relevance feedback for each of a number of
// distinct query images. A pattern is the query and the images that its user
// marks. With WarmTests there may be fewer tests than asked for.
func NewTrace(index *retrieval.ImageIndex, concept []int, o TraceOptions, rng *rand.Rand) (train, test []retrieval.Pattern, err error) {
	if len(concept) != len(index.Database) {
		return nil, nil, fmt.Errorf("there are %d concepts for %d images", len(concept), len(index.Database))
	}
	if err := o.Check(len(concept)); err != nil {
		return nil, nil, err
	}
	urn := newQueryUrn(index, o.Popularity, rng)
	if train, err = o.rounds(index, concept, urn.draw(o.Train, rng), rng); err != nil {
		return nil, nil, err
	}
	for k, rank := range rng.Perm(len(train)) {
		train[k].Freq = math.Ceil(float64(o.MaxFreq) / math.Pow(float64(1+rank), o.Zipf))
	}
	if o.WarmTests {
		warm := make([]bool, len(concept))
		for _, p := range train {
			for _, i := range p.Images {
				warm[i] = true
			}
		}
		for d := range urn.left {
			urn.left[d] = slices.DeleteFunc(urn.left[d], func(i int) bool { return !warm[i] })
		}
	}
	test, err = o.rounds(index, concept, urn.draw(o.Test, rng), rng)
	return train, test, err
}

func (o TraceOptions) rounds(index *retrieval.ImageIndex, concept, queries []int, rng *rand.Rand) ([]retrieval.Pattern, error) {
	shown, err := index.Neighbours(queries, o.Shown)
	if err != nil {
		return nil, err
	}
	patterns := make([]retrieval.Pattern, len(queries))
	var marked []int
	for k, q := range queries {
		marked = append(marked[:0], q)
		for _, i := range shown[k] {
			chance := o.Noise
			if concept[i] == concept[q] {
				chance = o.Hit
			}
			if rng.Float64() < chance {
				marked = append(marked, int(i))
			}
		}
		slices.Sort(marked)
		patterns[k] = retrieval.Pattern{Query: q, Images: slices.Clone(marked), Freq: 1}
	}
	return patterns, nil
}

// queryUrn draws images without replacement. An image weighs its database's
// popularity over its size.
type queryUrn struct {
	left   [][]int // by database
	weight []float64
}

func newQueryUrn(index *retrieval.ImageIndex, popularity float64, rng *rand.Rand) *queryUrn {
	u := &queryUrn{partition.ClusterMembers(index.Database), make([]float64, index.Databases)}
	for d, rank := range rng.Perm(index.Databases) {
		u.weight[d] = math.Pow(float64(1+rank), -popularity) / float64(max(1, index.Sizes[d]))
	}
	return u
}

// draw returns n images, or all that are left.
func (u *queryUrn) draw(n int, rng *rand.Rand) []int {
	var drawn []int
	weights := make([]float64, len(u.left))
	for range n {
		for d, left := range u.left {
			weights[d] = u.weight[d] * float64(len(left))
		}
		databases := newLottery(weights)
		if databases[len(databases)-1] == 0 {
			break
		}
		d := databases.draw(rng)
		left := u.left[d]
		at := rng.IntN(len(left))
		drawn = append(drawn, left[at])
		left[at], u.left[d] = left[len(left)-1], left[:len(left)-1]
	}
	return drawn
}

// CheckHoldOut reports whether HoldOut can split the trace.
func CheckHoldOut(trace []retrieval.Pattern) error {
	first := slices.IndexFunc(trace, func(p retrieval.Pattern) bool { return len(p.Images) > 1 })
	if !slices.ContainsFunc(trace, func(p retrieval.Pattern) bool { return len(p.Images) > 1 && p.Query != trace[first].Query }) {
		return errors.New("the trace needs two or more query images that list other images: one to learn from and one to test")
	}
	return nil
}

// HoldOut splits a real trace by query image, so that no query is on both sides.
// The tests are the patterns of two or more images that belong to a random share
// of the query images that have such a pattern; there is at least one.
func HoldOut(trace []retrieval.Pattern, share float64, rng *rand.Rand) (train, test []retrieval.Pattern, err error) {
	if !(share > 0 && share < 1) {
		return nil, nil, fmt.Errorf("holdout is %g; above 0 to below 1 is allowed", share)
	}
	if err := CheckHoldOut(trace); err != nil {
		return nil, nil, err
	}
	var queries []int
	for _, p := range trace {
		if len(p.Images) > 1 {
			queries = append(queries, p.Query)
		}
	}
	slices.Sort(queries)
	queries = slices.Compact(queries)
	rng.Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	held := queries[:max(1, min(int(math.Round(share*float64(len(queries)))), len(queries)-1))]
	slices.Sort(held)
	for _, p := range trace {
		if _, isHeld := slices.BinarySearch(held, p.Query); !isHeld {
			train = append(train, p)
		} else if len(p.Images) > 1 {
			test = append(test, p)
		}
	}
	return train, test, nil
}

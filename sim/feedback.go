package sim

import (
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
	// Skew is the share of the patterns that hold the best-known image. Whatever
	// they search for, users also open well-known images: that of rank r, in a
	// random ranking, at a rate in proportion to r^-0.7. At 0 they open none.
	Skew float64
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
	case !(o.Skew >= 0 && o.Skew < 1):
		return fmt.Errorf("skew is %g; 0 to below 1 is allowed", o.Skew)
	case float64(o.Train+o.Test)*o.Opened(images) > maxShownImages:
		return fmt.Errorf("skew is %g; over %d queries that adds more than the %d images allowed", o.Skew, o.Train+o.Test, maxShownImages)
	case o.MaxFreq < 1:
		return fmt.Errorf("max_freq is %d; it must be at least 1", o.MaxFreq)
	}
	return nil
}

// NewTrace simulates one round of relevance feedback for each of a number of
// distinct query images. A pattern is the query and the images that its user
// marks. With WarmTests there may be fewer tests than asked for.
func NewTrace(index *retrieval.ImageIndex, concept []int, o TraceOptions, rng *rand.Rand) (train, test []retrieval.Pattern, err error) {
	users, err := NewUsers(index, concept, o, rng)
	if err != nil {
		return nil, nil, err
	}
	test, err = users.Tests(o.Test, o.WarmTests)
	return users.Train, test, err
}

// Users are simulated users who have issued their training queries. Several sets
// of tests can follow one training log, and each is what NewTrace would give.
type Users struct {
	Train []retrieval.Pattern

	options   TraceOptions
	index     *retrieval.ImageIndex
	concept   []int
	urn       *queryUrn
	wellKnown wellKnown
	rest      *recording // of the random stream after the training log
}

// NewUsers simulates the training queries of NewTrace. It goes on using rng.
func NewUsers(index *retrieval.ImageIndex, concept []int, o TraceOptions, rng *rand.Rand) (u *Users, err error) {
	if len(concept) != len(index.Database) {
		return nil, fmt.Errorf("there are %d concepts for %d images", len(concept), len(index.Database))
	}
	if err := o.Check(len(concept)); err != nil {
		return nil, err
	}
	u = &Users{options: o, index: index, concept: concept, rest: &recording{source: rng}}
	u.urn, u.wellKnown = newQueryUrn(index, o.Popularity, rng), o.newWellKnown(len(concept), rng)
	u.Train, err = u.rounds(u.urn.draw(o.Train, rng), rng)
	if err != nil {
		return nil, err
	}
	for k, rank := range rng.Perm(len(u.Train)) {
		u.Train[k].Freq = math.Ceil(float64(o.MaxFreq) / math.Pow(float64(1+rank), o.Zipf))
	}
	return u, nil
}

// Tests simulates up to n test queries; if warmOnly, on images that some training
// pattern holds. It is safe for concurrent use.
func (u *Users) Tests(n int, warmOnly bool) ([]retrieval.Pattern, error) {
	warm := make([]bool, len(u.concept))
	for _, p := range u.Train {
		for _, i := range p.Images {
			warm[i] = true
		}
	}
	urn := &queryUrn{weight: u.urn.weight}
	for _, left := range u.urn.left {
		urn.left = append(urn.left, slices.DeleteFunc(slices.Clone(left), func(i int) bool { return warmOnly && !warm[i] }))
	}
	rng := rand.New(&playback{recording: u.rest})
	return u.rounds(urn.draw(n, rng), rng)
}

// rounds simulates one round of feedback for each query.
func (u *Users) rounds(queries []int, rng *rand.Rand) ([]retrieval.Pattern, error) {
	o, concept := u.options, u.concept
	shown, err := u.index.Neighbours(queries, o.Shown)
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
		marked = u.wellKnown.open(marked, rng)
		slices.Sort(marked)
		patterns[k] = retrieval.Pattern{Query: q, Images: slices.Clone(slices.Compact(marked)), Freq: 1}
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
		databases := newCategorical(weights)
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

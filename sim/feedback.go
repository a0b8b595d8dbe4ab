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

	options TraceOptions
	index   *retrieval.ImageIndex
	concept []int
	urn     *queryUrn
	famous  fame
	rest    *recording // of the random stream after the training log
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
	u.urn, u.famous = newQueryUrn(index, o.Popularity, rng), o.newFame(len(concept), rng)
	u.Train, err = o.rounds(index, concept, u.famous, u.urn.draw(o.Train, rng), rng)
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
	return u.options.rounds(u.index, u.concept, u.famous, urn.draw(n, rng), rng)
}

func (o TraceOptions) rounds(index *retrieval.ImageIndex, concept []int, famous fame, queries []int, rng *rand.Rand) ([]retrieval.Pattern, error) {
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
		marked = famous.open(marked, rng)
		slices.Sort(marked)
		patterns[k] = retrieval.Pattern{Query: q, Images: slices.Clone(slices.Compact(marked)), Freq: 1}
	}
	return patterns, nil
}

// fameExponent makes a log of the paper's size, at a Skew of 0.5, leave about as few
// images unaccessed as MovieLens's does.
const fameExponent = 0.7

// Opened returns an upper bound on the mean number of well-known images that a
// user opens, among so many images.
func (o TraceOptions) Opened(images int) float64 {
	return -math.Log1p(-o.Skew) * math.Pow(float64(images), 1-fameExponent) / (1 - fameExponent)
}

// fame ranks the images by how well they are known. Its zero value has none.
type fame struct {
	images []int
	rates  lottery // at which one user opens each
}

func (o TraceOptions) newFame(images int, rng *rand.Rand) fame {
	if o.Skew == 0 {
		return fame{}
	}
	rates := make([]float64, images)
	for r := range rates {
		rates[r] = -math.Log1p(-o.Skew) * math.Pow(float64(1+r), -fameExponent)
	}
	return fame{rng.Perm(images), newLottery(rates)}
}

// open appends the images that one user opens, as the events of a Poisson process.
func (f fame) open(marked []int, rng *rand.Rand) []int {
	for at := 0.0; f.images != nil; {
		at += rng.ExpFloat64()
		r, _ := slices.BinarySearch(f.rates, at)
		if r == len(f.images) {
			break
		}
		marked = append(marked, f.images[r])
	}
	return marked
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

package retrieval

import (
	"fmt"
	"slices"
)

// Ranker names a way to order images against a query.
type Ranker string

// rankers is the table of all rankers. A new one is a file that defines its
// entry, and a line here.
var rankers = []*RankerInfo{
	&mmmRanker,
	&diffusionRanker,
	&featuresRanker,
	&l1Ranker,
	&affinityRanker,
	&cosineRanker,
	&l2Ranker,
	&popularRanker,
	&pageRankRanker,
	&manifoldRanker,
	&blendRanker,
}

// RankerInfo describes a ranker.
type RankerInfo struct {
	Name Ranker
	// Score says what a score is, in words that complete "A score is".
	Score string
	// NeedsShares is set if the ranker refuses signed vectors.
	NeedsShares bool
	// UsesLog and UsesFeatures say what the ranker reads.
	UsesLog, UsesFeatures bool

	// build does all the work that does not depend on the query.
	build func(m *MMM, o SearchOptions) ranking
}

// ranking is a ranker that has been built. It is safe for concurrent use.
type ranking interface {
	// rank returns the best images for each query, best first: top of them, which
	// is 1 or more, or all that the query may read. A query never lists itself.
	rank(queries []query, top int) [][]Hit
}

// query is an ImageQuery that has been checked.
type query struct {
	image    int       // -1 for an image from outside
	features []float32 // as they are
	within   []bool    // the databases that it may read
}

// oneByOne is the ranking of a ranker that gains nothing from a batch of queries.
// What one returns may lie in the scanner's buffers.
type oneByOne struct {
	model *MMM
	one   func(s *scanner, q query, top int) []Hit
}

func (r oneByOne) rank(queries []query, top int) [][]Hit {
	s := r.model.scanner()
	defer r.model.scratch.Put(s)
	hits := make([][]Hit, len(queries))
	for u, q := range queries {
		hits[u] = slices.Clone(r.one(s, q, top))
	}
	return hits
}

// Rankers names every ranker.
func Rankers() (names []Ranker) {
	for _, r := range rankers {
		names = append(names, r.Name)
	}
	return names
}

// Info describes the ranker. Its Name is empty if there is no such ranker.
func (r Ranker) Info() RankerInfo {
	for _, info := range rankers {
		if info.Name == r {
			return *info
		}
	}
	return RankerInfo{}
}

// SearchOptions chooses a ranker, and the reading of Eq. 7-9 for those that use them.
type SearchOptions struct {
	Ranker Ranker
	// Clamp raises the negative factors of Eq. 7-8 to 0; the paper keeps them.
	Clamp bool
	// Descending takes the query's largest features first, not in index order.
	Descending bool
	Cold       ColdRule // "" is ColdFeatures
}

// CheckRanker reports whether the ranker exists and can read the corpus.
func (x *ImageIndex) CheckRanker(r Ranker) error {
	info := r.Info()
	if info.Name == "" {
		return fmt.Errorf("the ranker is %q; allowed: %v", r, Rankers())
	}
	if info.NeedsShares && x.Signed() {
		return fmt.Errorf("%w; the rankers cosine, l2, manifold and blend take signed vectors", x.CheckShares("the ranker "+string(r)))
	}
	return nil
}

// Searcher answers queries with one ranker. It is safe for concurrent use.
type Searcher struct {
	index   *ImageIndex
	info    RankerInfo
	ranking ranking
}

// Build does the work that a ranker needs once, whatever the queries. It keeps
// nothing in the model, so it takes the same time whatever was built before.
func (m *MMM) Build(o SearchOptions) (*Searcher, error) {
	if err := m.CheckRanker(o.Ranker); err != nil {
		return nil, err
	}
	if !slices.Contains([]ColdRule{"", ColdFeatures, ColdAffinity, ColdNone}, o.Cold) {
		return nil, fmt.Errorf("the rule for ties is %q; features, affinity and none are allowed", o.Cold)
	}
	info := o.Ranker.Info()
	return &Searcher{m.ImageIndex, info, info.build(m, o)}, nil
}

// ImageQuery is an image of the corpus, or the features of one from outside.
type ImageQuery struct {
	Image    int       // -1 for an image from outside
	Features []float32 // ignored for an image of the corpus
	// Databases lists those to search; nil means all. No image of any other is read.
	Databases []int
}

// Search returns up to top images for each query, best first. A query never lists
// itself. Many queries at once are quicker than one at a time, with the same result.
func (s *Searcher) Search(queries []ImageQuery, top int) ([][]Hit, error) {
	everywhere := slices.Repeat([]bool{true}, s.index.Databases)
	checked := make([]query, len(queries))
	for u, q := range queries {
		features, err := s.featuresOf(q)
		if err != nil {
			return nil, err
		}
		checked[u] = query{q.Image, features, everywhere}
		if q.Databases != nil {
			checked[u].within = make([]bool, s.index.Databases)
		}
		for _, d := range q.Databases {
			if d < 0 || d >= s.index.Databases {
				return nil, fmt.Errorf("there is no database %d among the %d", d, s.index.Databases)
			}
			checked[u].within[d] = true
		}
	}
	if top < 1 {
		return make([][]Hit, len(queries)), nil
	}
	return s.ranking.rank(checked, min(top, len(s.index.Database))), nil
}

func (s *Searcher) readsShares() bool {
	if s.info.Name == RankBlend {
		return s.index.holdsShares()
	}
	return (s.info.NeedsShares || s.info.Name == RankManifold) && !s.index.Signed()
}

func (s *Searcher) featuresOf(q ImageQuery) ([]float32, error) {
	b := s.index.Features
	switch {
	case q.Image < -1 || q.Image >= b.Rows:
		return nil, fmt.Errorf("there is no image %d among the %d", q.Image, b.Rows)
	case q.Image >= 0:
		return b.Row(q.Image), nil
	case len(q.Features) != b.Cols || !isFinite(squaredLength(q.Features)):
		return nil, fmt.Errorf("the query needs %d features, all finite numbers", b.Cols)
	case slices.ContainsFunc(q.Features, isNegative) && s.readsShares():
		return nil, fmt.Errorf("the ranker %s reads this corpus as shares, so no feature of a query may be negative", s.info.Name)
	}
	return q.Features, nil
}

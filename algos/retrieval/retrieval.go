package retrieval

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// Ranker names a way to order images against a query.
type Ranker string

// The rankers.
const (
	RankMMM       Ranker = "mmm"       // Eq. 7-9: the transition probability times the feature score
	RankDiffusion Ranker = "diffusion" // nearness once the features have diffused over the patterns
	RankFeatures  Ranker = "features"  // the feature score of Eq. 7-9 alone
	RankL1        Ranker = "l1"        // minus the L1 distance
	RankAffinity  Ranker = "affinity"  // the transition probability alone
)

// Rankers lists every ranker.
func Rankers() []Ranker { return []Ranker{RankMMM, RankDiffusion, RankFeatures, RankL1, RankAffinity} }

// ColdRule orders the images that Eq. 7-9 score alike. Nearly all score 0, and
// all do if no pattern holds the query, so the rule carries weight.
type ColdRule string

// The rules for ties.
const (
	ColdFeatures ColdRule = "features" // by the feature score
	ColdAffinity ColdRule = "affinity" // by the transition probability, then the others by the feature score
	ColdNone     ColdRule = "none"     // by index
)

// SearchOptions controls MMM.Search.
type SearchOptions struct {
	Top    int // how many images to return at most
	Ranker Ranker
	// Clamp raises the negative factors of Eq. 7-8 to 0; the paper keeps them.
	Clamp bool
	// Descending takes the query's largest features first, not in index order.
	Descending bool
	Cold       ColdRule // "" is ColdFeatures
}

// ImageQuery is an image of the corpus, or the features of one from outside.
type ImageQuery struct {
	Image    int       // -1 for an image from outside
	Features []float32 // ignored for an image of the corpus
}

// Search ranks the images of the given databases, other than the query itself,
// best first. It reads no image of any other database; nil means all of them.
func (m *MMM) Search(q ImageQuery, databases []int, o SearchOptions) ([]Hit, error) {
	switch {
	case q.Image < -1 || q.Image >= len(m.Database):
		return nil, fmt.Errorf("there is no image %d among the %d", q.Image, len(m.Database))
	case q.Image >= 0:
		q.Features = m.Features.Row(q.Image)
	case len(q.Features) != m.Features.Cols || !areShares(q.Features):
		return nil, fmt.Errorf("the query needs %d features that are non-negative and sum to 1 or 0", m.Features.Cols)
	}
	if !slices.Contains([]ColdRule{"", ColdFeatures, ColdAffinity, ColdNone}, o.Cold) {
		return nil, fmt.Errorf("the rule for ties is %q; features, affinity and none are allowed", o.Cold)
	}
	within := slices.Repeat([]bool{databases == nil}, m.Databases)
	for _, d := range databases {
		if d < 0 || d >= m.Databases {
			return nil, fmt.Errorf("there is no database %d among the %d", d, m.Databases)
		}
		within[d] = true
	}
	o.Top = max(0, min(o.Top, len(m.Database)))
	s := m.scanner()
	defer m.scratch.Put(s)
	switch o.Ranker {
	case RankMMM, RankAffinity:
		return m.byTransition(s, q, within, o), nil
	case RankDiffusion:
		return slices.Clone(m.byDiffusion(s, q, within, o.Top)), nil
	case RankFeatures:
		return slices.Clone(m.byFeatures(s, m.newFeatureScore(q, o), q, within, o.Top)), nil
	case RankL1:
		return slices.Clone(m.nearest(s, q, within, o.Top)), nil
	}
	return nil, fmt.Errorf("the ranker is %q; allowed: %v", o.Ranker, Rankers())
}

// featureScore is Eq. 7-9 without the transition probability: the sum of the
// running products of 1 - |b(i,f) - b(q,f)| / b(q,f) over the query's non-zero
// features f.
type featureScore struct {
	features []int
	edges    []kernel.Edge
	floor    float64 // of a factor
}

func (x *ImageIndex) newFeatureScore(q ImageQuery, o SearchOptions) *featureScore {
	g := &featureScore{features: make([]int, 0, len(q.Features)), edges: make([]kernel.Edge, 0, len(q.Features))}
	if !o.Clamp {
		g.floor = math.Inf(-1)
	}
	for f, v := range q.Features {
		if v > 0 {
			g.features = append(g.features, f)
		}
	}
	if o.Descending {
		slices.SortStableFunc(g.features, func(a, b int) int { return cmp.Compare(q.Features[b], q.Features[a]) })
	}
	for _, f := range g.features {
		v := float64(q.Features[f])
		g.edges = append(g.edges, kernel.Edge{Column: f * len(x.all.image), Value: v, Inverse: 1 / v})
	}
	return g
}

// of scores one image. Products of negative factors have no bound, so the score
// saturates, and is lowest if it overflows both ways.
func (g *featureScore) of(row []float32) float64 {
	const highest = 1e150
	weight, sum := 1.0, 0.0
	for u := 0; u < len(g.edges) && weight != 0; u++ {
		weight = kernel.Step(&g.edges[u], weight, row[g.features[u]], g.floor)
		sum += weight
	}
	if math.IsNaN(sum) {
		return -highest
	}
	return max(-highest, min(sum, highest))
}

func (x *ImageIndex) byFeatures(s *scanner, g *featureScore, q ImageQuery, within []bool, k int) []Hit {
	// An exact copy of the query scores len(g.edges), and few images score more.
	columns, scale := x.columns(), kernel.MaxKey/float64(4*len(g.edges)+1)
	hits := s.hits[:0]
	for _, i := range s.scan(&x.all, within, k+1, 0, func(keys []uint16, slot int) {
		kernel.EdgeWeights(keys, columns[slot:], g.edges, g.floor, scale)
	}) {
		if int(i) != q.Image {
			hits = append(hits, Hit{Image: int(i), Score: g.of(x.Features.Row(int(i)))})
		}
	}
	s.hits = hits
	return bestHits(hits, k)
}

// byTransition ranks by Eq. 7-9, or by the transition probability alone. Only the
// images that share a pattern with q can score other than 0; the rule for ties
// picks from the rest.
func (m *MMM) byTransition(s *scanner, q ImageQuery, within []bool, o SearchOptions) []Hit {
	g := m.newFeatureScore(q, o)
	hits, total := m.affinities(s, q.Image, within)
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return h.Image == q.Image })
	positive := 0
	for u := range hits {
		if hit := &hits[u]; o.Ranker == RankMMM {
			score := g.of(m.Features.Row(hit.Image))
			switch o.Cold {
			case ColdAffinity:
				hit.tie = hit.Score
			case ColdFeatures, "":
				hit.tie = score
			}
			hit.Score *= score
		}
		if hits[u].Score > 0 {
			positive++
		}
	}
	if linked := len(hits); positive < o.Top {
		var rest []Hit
		if wanted := o.Top - positive + linked; o.Ranker == RankAffinity || o.Cold == ColdNone {
			rest = m.lowestImages(q, within, wanted)
		} else {
			rest = m.byFeatures(s, g, q, within, wanted)
		}
		slices.SortFunc(hits, func(a, b Hit) int { return a.Image - b.Image })
		for place, hit := range rest {
			if _, isLinked := slices.BinarySearchFunc(hits[:linked], hit.Image, func(h Hit, i int) int { return h.Image - i }); isLinked {
				continue
			}
			if o.Ranker == RankMMM && o.Cold == ColdAffinity {
				hit.Score = -float64(place) // in the same order, but after every affinity
			}
			hits = append(hits, Hit{Image: hit.Image, tie: hit.Score})
		}
	}
	// Dividing last keeps the order the same in every set of databases.
	hits = bestHits(hits, o.Top)
	for u := range hits {
		if hits[u].Score != 0 {
			hits[u].Score /= total
		}
	}
	return hits
}

// lowestImages returns the k images of the databases, other than q, with the
// lowest indices.
func (x *ImageIndex) lowestImages(q ImageQuery, within []bool, k int) []Hit {
	var hits []Hit
	for i := 0; i < len(x.Database) && len(hits) < k; i++ {
		if within[x.Database[i]] && i != q.Image {
			hits = append(hits, Hit{Image: i})
		}
	}
	return hits
}

package retrieval

import (
	"cmp"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// RankFeatures ranks by the feature score of Eq. 7-9 alone.
const RankFeatures Ranker = "features"

var featuresRanker = RankerInfo{
	Name: RankFeatures, UsesFeatures: true, NeedsShares: true,
	Score: "the feature score of Eq. 7-9, which is highest for a copy of the query",
	build: func(m *MMM, o SearchOptions) ranking {
		table := newFeatureTable(m.shares())
		return oneByOne{m, func(s *scanner, q query, top int) []Hit { return table.best(s, table.score(q, o), q, top, nil) }}
	},
}

// featureTable holds the shares column by column, for scans by the feature score.
type featureTable struct {
	*shareRows
	columns []float32
}

func newFeatureTable(b *shareRows) *featureTable {
	slots := len(b.layout.image)
	t := &featureTable{b, make([]float32, b.Cols*slots)}
	for slot, i := range b.layout.image {
		if i >= 0 {
			for f, v := range b.Row(int(i)) {
				t.columns[f*slots+slot] = v
			}
		}
	}
	return t
}

// featureScore is Eq. 7-9 without the transition probability: the sum of the
// running products of 1 - |b(i,f) - b(q,f)| / b(q,f) over the query's non-zero
// features f.
type featureScore struct {
	features []int
	edges    []kernel.Edge
	floor    float64 // of a factor
}

func (t *featureTable) score(q query, o SearchOptions) *featureScore {
	shares := sharesOf(q.features)
	g := &featureScore{features: make([]int, 0, len(shares)), edges: make([]kernel.Edge, 0, len(shares))}
	if !o.Clamp {
		g.floor = math.Inf(-1)
	}
	for f, v := range shares {
		if v > 0 {
			g.features = append(g.features, f)
		}
	}
	if o.Descending {
		slices.SortStableFunc(g.features, func(a, b int) int { return cmp.Compare(shares[b], shares[a]) })
	}
	for _, f := range g.features {
		v := float64(shares[f])
		g.edges = append(g.edges, kernel.Edge{Column: f * len(t.layout.image), Value: v, Inverse: 1 / v})
	}
	return g
}

// of scores one image. Products of negative factors have no bound, so the score
// saturates, and is lowest if it overflows both ways.
func (g *featureScore) of(row []float32) float64 {
	const highest = 1e150
	weight, sum := 1.0, 0.0
	for u, f := range g.features { // to stop at a weight of 0 would cost more than it saves
		weight = kernel.Step(&g.edges[u], weight, row[f], g.floor)
		sum += weight
	}
	if math.IsNaN(sum) {
		return -highest
	}
	return max(-highest, min(sum, highest))
}

// best returns the k images with the highest feature score, other than the query
// and those taken already.
func (t *featureTable) best(s *scanner, g *featureScore, q query, k int, taken []Hit) []Hit {
	// An exact copy of the query scores len(g.edges), and few images score more.
	scale := kernel.MaxKey / float64(4*len(g.edges)+1)
	shortlist := s.scan(&t.layout, q.within, k+1+len(taken), 0, func(keys []uint16, slot int) {
		kernel.EdgeWeights(keys, t.columns[slot:], g.edges, g.floor, scale)
	})
	for _, hit := range taken {
		s.mass[hit.Image] = 1
	}
	s.hits = s.hits[:0]
	for _, i := range shortlist {
		if int(i) != q.image && s.mass[i] == 0 {
			s.hits = append(s.hits, Hit{Image: int(i), Score: g.of(t.Row(int(i)))})
		}
	}
	for _, hit := range taken {
		s.mass[hit.Image] = 0
	}
	return s.ties.best(s.hits, k)
}

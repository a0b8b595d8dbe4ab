package retrieval

import "slices"

// The rankers that read the query's row of the transition matrix A.
const (
	RankMMM      Ranker = "mmm"      // Eq. 7-9 of Shyu et al. (2004)
	RankAffinity Ranker = "affinity" // the transition probability alone
)

var mmmRanker = RankerInfo{
	Name: RankMMM, UsesLog: true, UsesFeatures: true, NeedsShares: true,
	Score: "Eq. 7-9: the chance of being accessed with the query, times the feature score; it is 0 for images never accessed with it",
	build: func(m *MMM, o SearchOptions) ranking {
		r := &transitionRanker{m, o, m.inTieOrder(), newFeatureTable(m.shares())}
		return oneByOne{m, r.byEquations}
	},
}

var affinityRanker = RankerInfo{
	Name: RankAffinity, UsesLog: true,
	Score: "the image's share of all that was accessed with the query",
	build: func(m *MMM, o SearchOptions) ranking {
		r := &transitionRanker{m, o, m.inTieOrder(), nil}
		return oneByOne{m, r.byAffinity}
	},
}

// ColdRule orders the images that Eq. 7-9 score alike. Nearly all score 0, and
// all do if no pattern holds the query, so the rule carries weight.
type ColdRule string

// The rules for ties.
const (
	ColdFeatures ColdRule = "features" // by the feature score
	ColdAffinity ColdRule = "affinity" // by the transition probability, then the others by the feature score
	ColdNone     ColdRule = "none"     // by Corpus.TieRank alone
)

type transitionRanker struct {
	*MMM
	options  SearchOptions
	tieOrder []int32
	features *featureTable
}

// linkedTo returns the other images that share a pattern with q, with their
// affinities as scores, and the sum of q's row of Eq. 4.
func (r *transitionRanker) linkedTo(s *scanner, q query) (hits []Hit, total float64) {
	hits, total = r.affinities(s, q.image, q.within)
	return slices.DeleteFunc(hits, func(h Hit) bool { return h.Image == q.image }), total
}

func (r *transitionRanker) byAffinity(s *scanner, q query, top int) []Hit {
	hits, total := r.linkedTo(s, q)
	return r.fill(dividedBy(s.ties.best(hits, top), total), r.tieOrder, q, top)
}

// byEquations ranks by Eq. 7-9. Only the images that share a pattern with q can
// score other than 0; the rule for ties picks from the rest.
func (r *transitionRanker) byEquations(s *scanner, q query, top int) []Hit {
	g, cold := r.features.score(q, r.options), r.options.Cold
	hits, total := r.linkedTo(s, q)
	positive := 0
	for u := range hits {
		hit := &hits[u]
		score := g.of(r.features.Row(hit.Image))
		switch cold {
		case ColdAffinity:
			hit.tie = hit.Score
		case ColdFeatures, "":
			hit.tie = score
		}
		hit.Score *= score
		if hit.Score > 0 {
			positive++
		}
	}
	switch wanted := top - positive; {
	case wanted <= 0:
	case cold == ColdNone:
		hits = r.fill(hits, r.tieOrder, q, len(hits)+wanted)
	default:
		for place, hit := range r.features.best(s, g, q, wanted, hits) {
			if cold == ColdAffinity {
				hit.Score = -float64(place) // in the same order, but after every affinity
			}
			hits = append(hits, Hit{Image: hit.Image, tie: hit.Score})
		}
	}
	return dividedBy(s.ties.best(hits, top), total)
}

// dividedBy turns affinities into transition probabilities. Dividing after the
// hits are sorted keeps their order the same in every set of databases.
func dividedBy(hits []Hit, total float64) []Hit {
	for u := range hits {
		if hits[u].Score != 0 {
			hits[u].Score /= total
		}
	}
	return hits
}

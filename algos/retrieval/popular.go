package retrieval

import (
	"cmp"
	"slices"
)

// RankPopular lists the most accessed images, whatever the query.
const RankPopular Ranker = "popular"

var popularRanker = RankerInfo{
	Name: RankPopular, UsesLog: true,
	Score: "how often the log accessed the image, whatever the query",
	build: func(m *MMM, _ SearchOptions) ranking {
		p := m.popularity()
		return oneByOne{m, func(s *scanner, q query, top int) []Hit {
			s.hits = m.fill(s.hits[:0], p.order, q, top)
			for u, hit := range s.hits {
				s.hits[u].Score = p.accesses[hit.Image]
			}
			return s.hits
		}}
	},
}

type popularity struct {
	accesses []float64 // of each image: the summed frequencies of its patterns
	order    []int32   // all images, the most accessed first
}

func (m *MMM) popularity() popularity {
	p := popularity{make([]float64, len(m.Database)), m.imagesOf(nil)}
	for _, pattern := range m.Trace {
		for _, i := range pattern.Images {
			p.accesses[i] += pattern.Freq
		}
	}
	ties := tieRanks(m.TieRank)
	slices.SortFunc(p.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(p.accesses[b], p.accesses[a]), ties.of(int(a))-ties.of(int(b)))
	})
	return p
}

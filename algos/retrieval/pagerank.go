package retrieval

import "slices"

// RankPageRank is personalised PageRank (Haveliwala 2002) on the graph that joins
// each pattern of the log to its images.
const RankPageRank Ranker = "pagerank"

const (
	pageRankRestart = 0.5 // the chance of going back to the query before each step
	pageRankSteps   = 6   // longer walks hold 2^-7 of the mass
)

var pageRankRanker = RankerInfo{
	Name: RankPageRank, UsesLog: true,
	Score: "the share of its time that a random walk over the log, from the query, spends on the image",
	build: buildPageRank,
}

// buildPageRank makes the walk that goes from an image to one of its patterns, and
// on to one of that pattern's images, each with equal chances. Only the images
// that the log holds need a row.
func buildPageRank(m *MMM, _ SearchOptions) ranking {
	images := slices.DeleteFunc(m.imagesOf(nil), func(i int32) bool { return len(m.holders(int(i))) == 0 })
	rowOf := make([]int32, len(m.Database))
	toPatterns, toImages := newSparseRows(len(m.holder)), newSparseRows(len(m.holder))
	for row, i := range images {
		rowOf[i] = int32(row)
		for _, k := range m.holders(int(i)) {
			toImages.add(len(images)+int(k), (1-pageRankRestart)/float64(len(m.Trace[k].Images)))
		}
		toImages.endRow()
	}
	for _, p := range m.Trace {
		for _, i := range p.Images {
			toPatterns.add(int(rowOf[i]), 1/float64(len(m.holders(i))))
		}
		toPatterns.endRow()
	}
	start := func(queries []query) [][]Hit {
		seeds := make([][]Hit, len(queries))
		for u, q := range queries {
			if len(m.holders(q.image)) > 0 {
				seeds[u] = []Hit{{Image: int(rowOf[q.image]), Score: pageRankRestart}}
			}
		}
		return seeds
	}
	return &spreader{m, m.popularity(), images, pageRankSteps, toPatterns.Sparse, toImages.Sparse, start}
}

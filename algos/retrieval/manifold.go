package retrieval

import (
	"math"
	"slices"
)

// RankManifold is manifold ranking (Zhou, Weston, Gretton, Bousquet and Schölkopf
// 2004) on a graph that joins each image to its nearest neighbours, and to the
// images that the log accessed with it.
const RankManifold Ranker = "manifold"

const (
	manifoldNeighbours = 15
	manifoldAlpha      = 0.95 // the share of the mass that a step carries on
	manifoldSteps      = 20
)

var manifoldRanker = RankerInfo{
	Name: RankManifold, UsesLog: true, UsesFeatures: true,
	Score: "the mass that spreads from the query to the image, over nearest neighbours and the log",
	build: buildManifold,
}

// buildManifold makes the matrix alpha D^-½ W D^-½, where D holds the row sums of W.
// A weight of W is that of the neighbour graph, plus the number of patterns that
// hold both images. The second part stays as its two factors, so that it is no
// larger than the log.
func buildManifold(m *MMM, _ SearchOptions) ranking {
	graph := newNeighbourGraph(m)
	images, scale := len(m.Database), make([]float64, len(m.Database))
	for i := range scale {
		degree := 0.0
		for _, edge := range graph.edges[i] {
			degree += edge.Score
		}
		for _, k := range m.holders(i) {
			degree += float64(len(m.Trace[k].Images) - 1)
		}
		scale[i] = 1 / math.Sqrt(max(degree, 1e-12))
	}
	toPatterns, toImages := newSparseRows(len(m.holder)), newSparseRows(len(m.holder))
	for _, p := range m.Trace {
		for _, i := range p.Images {
			toPatterns.add(i, scale[i])
		}
		toPatterns.endRow()
	}
	for i, own := range scale {
		for _, edge := range graph.edges[i] {
			toImages.add(edge.Image, manifoldAlpha*own*edge.Score*scale[edge.Image])
		}
		for _, k := range m.holders(i) {
			if len(m.Trace[k].Images) > 1 {
				toImages.add(images+int(k), manifoldAlpha*own)
			}
		}
		// Each of those patterns hands the image its own mass back, which W does not.
		toImages.add(i, -manifoldAlpha*own*own*float64(m.links(i)))
		toImages.endRow()
	}
	return &spreader{m, m.popularity(), upTo(images), manifoldSteps, toPatterns.Sparse, toImages.Sparse, graph.start}
}

// neighbourGraph joins two images if either is among the other's nearest. An edge
// of length d weighs exp(-d²/median d²). Non-negative features are compared in the
// space that diffusion learns from the log, and signed vectors by their cosine.
type neighbourGraph struct {
	edges  [][]Hit      // of each image, with their weights as scores
	search *exactRanker // nil if the images have no features
	space  *diffusedSpace
	median float64
}

func newNeighbourGraph(m *MMM) *neighbourGraph {
	g := &neighbourGraph{edges: make([][]Hit, len(m.Database))}
	switch {
	case m.Featureless():
		return g
	case m.Signed():
		g.search = newExactRanker(m.ImageIndex, cosine)
	default:
		g.space = m.learnSpace(m.shares())
		g.search = newExactRanker(m.withFeatures(g.space.positions), euclidean)
	}
	queries := make([]query, len(m.Database))
	for i := range queries {
		queries[i] = query{image: i, features: g.search.Features.Row(i)}
	}
	near := g.search.rankAmong(queries, upTo(len(queries)), manifoldNeighbours)
	var squares []float64
	for _, hits := range near {
		for _, hit := range hits {
			squares = append(squares, g.squaredLength(hit))
		}
	}
	slices.Sort(squares)
	g.median = squares[len(squares)/2] + 1e-12
	for i, hits := range near {
		for _, hit := range hits {
			g.edges[i] = append(g.edges[i], Hit{Image: hit.Image, Score: g.weight(hit)})
			if !slices.ContainsFunc(near[hit.Image], func(back Hit) bool { return back.Image == i }) {
				g.edges[hit.Image] = append(g.edges[hit.Image], Hit{Image: i, Score: g.weight(hit)})
			}
		}
	}
	return g
}

func (g *neighbourGraph) squaredLength(edge Hit) float64 {
	if g.search.measure == cosine {
		return max(0, 2*(1-edge.Score))
	}
	return edge.Score * edge.Score
}

// weight has a floor, so that an outlier is still joined to its neighbours.
func (g *neighbourGraph) weight(edge Hit) float64 {
	return math.Exp(-min(g.squaredLength(edge)/g.median, 20))
}

// start puts the mass on the query or, for an image from outside, on its neighbours.
func (g *neighbourGraph) start(queries []query) [][]Hit {
	seeds := make([][]Hit, len(queries))
	for u, q := range queries {
		switch {
		case q.image >= 0:
			seeds[u] = []Hit{{Image: q.image, Score: 1}}
		case g.search != nil:
			if g.space != nil {
				q.features = g.space.place(q)
			}
			seeds[u] = g.search.rank([]query{q}, manifoldNeighbours)[0]
			for v, hit := range seeds[u] {
				seeds[u][v].Score = g.weight(hit)
			}
		}
	}
	return seeds
}

package retrieval

import (
	"math"
	"slices"
	"sync"
)

// RankBlend learns from the log how far to trust features, co-access and popularity.
const RankBlend Ranker = "blend"

var blendRanker = RankerInfo{
	Name: RankBlend, UsesLog: true, UsesFeatures: true,
	Score: "the nearness of the two images (their cosine, or minus a distance), plus any bonus that the log supports for co-access and popularity",
	build: buildBlend,
}

// The constants of a blended search, chosen on seeds from 1000 up.
const (
	blendNeighbours = 25 // the most images around a cold query that stand in for it
	// The log has reached a cold query if so many of those are warm, and their share
	// is at least this many times the share of all images that are warm.
	leastWarm, leastCoverage = 2, 0.5
	// A cold query moves this share of the way to its plain neighbours, and then
	// this share to the neighbours of its new position.
	firstPull, secondPull = 0.3, 0.6
	// A neighbour is a copy of a cold query if it is within this share of the last one's distance.
	copyDistance  = 0.1
	popularImages = 1024 // how many images gain from their popularity
)

// signals holds what is known about a query and an image, or a weight for each such thing.
type signals [signalCount]float64

const (
	byNearness   = iota // minus the distance in the learned space
	byOneStep           // the chance that a walk over the log ends on the image after one step
	byTwoSteps          // and after two
	byPopularity        // the image's share of all accesses
	signalCount
)

func (a *signals) dot(b *signals) (sum float64) {
	for j := range a {
		sum += float64(a[j] * b[j])
	}
	return sum
}

// blend scores an image by a weighted sum of its signals. An image is warm if some
// pattern holds it with another, and otherwise cold.
type blend struct {
	*MMM
	space    *blendSpace // nil if the images have no features
	popular  []int32     // all images, the most accessed first
	fame     []float64   // of each image: its share of the accesses, less that of the first to gain nothing
	weights  signals
	searches sync.Pool // of *blendSearch
}

func buildBlend(m *MMM, _ SearchOptions) ranking {
	var cells *cellIndex
	if !m.Featureless() && !m.holdsShares() {
		if !slices.ContainsFunc(m.Trace, joinsImages) {
			return newExactRanker(m.ImageIndex, cosine)
		}
		cells = newCellIndex(m.ImageIndex, enoughImages(m.Features))
	}
	weights := learnWeights(m, cells)
	return oneByOne{m, newBlend(m, cells, weights).best}
}

func joinsImages(p Pattern) bool { return len(p.Images) > 1 }

// newBlend reads the features as vectors if there are cells, and otherwise as shares.
func newBlend(m *MMM, cells *cellIndex, weights signals) *blend {
	p := m.popularity()
	b := &blend{MMM: m, popular: p.order, fame: make([]float64, len(p.order)), weights: weights}
	total, least := 0.0, 0.0
	for _, accesses := range p.accesses {
		total += accesses
	}
	if len(p.order) > popularImages {
		least = p.accesses[p.order[popularImages]]
	}
	for i, accesses := range p.accesses {
		if accesses > least {
			b.fame[i] = (accesses - least) / total
		}
	}
	switch {
	case cells != nil:
		b.space = newVectorSpace(m, cells)
	case !m.Featureless():
		b.space = newShareSpace(m)
	}
	b.searches.New = func() any { return &blendSearch{blend: b, walk: newShortWalk(m), seen: newMasses(len(m.Database))} }
	return b
}

// blendSearch is the state of one query.
type blendSearch struct {
	*blend
	scope
	position []float32 // in the learned space
	// trust scales the start of the walk, and popularity. It is 1 for a warm query, and
	// for a cold one the square of the share of its neighbours that are warm.
	trust  float64
	walk   *shortWalk
	copies []Hit  // of a cold query, with minus their plain distances
	seen   masses // the images that have been scored
}

func (b *blend) best(s *scanner, q query, k int) []Hit {
	search := b.searches.Get().(*blendSearch)
	defer b.searches.Put(search)
	if !search.start(s, q) {
		return b.space.plain(&search.scope, k)
	}
	return search.rank(k)
}

// start places the query and walks from it. It reports false, and does neither, if
// the log says nothing about the query or its surroundings.
func (b *blendSearch) start(s *scanner, q query) bool {
	b.scanner, b.query, b.trust, b.copies = s, q, 0, nil
	if b.space != nil {
		b.space.open(&b.scope)
		b.position = b.space.place(q)
	}
	var seeds []Hit
	switch {
	case b.links(q.image) > 0:
		seeds, b.trust = []Hit{{Image: q.image}}, 1
	case b.space != nil:
		if len(b.space.linked) == 0 {
			return false
		}
		// The warm images have lost their noise, which brings them nearer to everything.
		// Only the plain features can tell whether they are really the query's neighbours.
		around := b.space.plain(&b.scope, b.neighbours())
		seeds = slices.DeleteFunc(slices.Clone(around), func(hit Hit) bool { return b.links(hit.Image) == 0 })
		warm := float64(len(seeds)) / float64(len(around))
		if len(seeds) < leastWarm || warm < leastCoverage*float64(len(b.space.linked))/float64(len(b.Database)) {
			return false
		}
		b.trust, b.copies = warm*warm, b.space.copiesAmong(around)
		b.space.pull(b.position, around, firstPull)
		b.space.pull(b.position, b.space.nearest(&b.scope, b.position, b.neighbours()), secondPull)
	}
	b.walk.from(seeds, b.trust, q.within)
	return true
}

// neighbours returns how many images stand in for a cold query. In a small corpus
// they are fewer, or they would span its topics.
func (b *blend) neighbours() int {
	return min(blendNeighbours, int(math.Ceil(math.Sqrt(float64(len(b.Database))))))
}

// bonuses returns an image's signals, but for its nearness. None is negative.
func (b *blendSearch) bonuses(image int) signals {
	return signals{
		byOneStep:    evidence(b.walk.one.at[image]),
		byTwoSteps:   evidence(b.walk.two.at[image]),
		byPopularity: evidence(b.trust * b.fame[image]),
	}
}

// evidence is 0 for a chance of 0, and grows as the logarithm of one above walkUnit.
func evidence(chance float64) float64 { return math.Log1p(chance / walkUnit) }

func (b *blendSearch) nearness(image int) float64 {
	if b.space == nil {
		return 0
	}
	return b.space.nearness(b.position, b.space.positions.Row(image))
}

// rank scores the k nearest images and those with a bonus. No other can be among the
// best. A copy gets every bonus in full, since the query has been pulled away from it.
func (b *blendSearch) rank(k int) []Hit {
	top := topHits{k: k, ties: b.TieRank}
	b.seen.reset()
	for _, hit := range b.copies {
		certain := signals{hit.Score, evidence(1), evidence(1), evidence(1)}
		b.seen.add(hit.Image, 1)
		top.offer(Hit{Image: hit.Image, Score: certain.dot(&b.weights)})
	}
	atMost := 0.0 // the nearness of any image not yet seen
	if b.space != nil {
		for _, hit := range b.space.nearest(&b.scope, b.position, k) {
			if b.seen.at[hit.Image] > 0 {
				continue
			}
			x := b.bonuses(hit.Image)
			x[byNearness], atMost = hit.Score, hit.Score
			b.seen.add(hit.Image, 1)
			top.offer(Hit{Image: hit.Image, Score: x.dot(&b.weights)})
		}
	}
	for _, list := range [][]int32{b.walk.one.places, b.walk.two.places, b.popular[:min(popularImages, len(b.popular))]} {
		for _, i := range list {
			image := int(i)
			if image == b.query.image || b.seen.at[image] > 0 || !b.query.within[b.Database[image]] {
				continue
			}
			b.seen.add(image, 1)
			x := b.bonuses(image)
			if x == (signals{}) {
				continue
			}
			x[byNearness] = atMost
			if x.dot(&b.weights) >= top.bar() {
				x[byNearness] = b.nearness(image)
				top.offer(Hit{Image: image, Score: x.dot(&b.weights)})
			}
		}
	}
	return b.fill(top.sorted(), b.popular, b.query, k)
}

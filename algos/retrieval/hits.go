package retrieval

import (
	"math"
	"slices"
)

// Hit is one image of a ranking.
type Hit struct {
	Image int
	Score float64 // higher is better
	tie   float64 // orders equal scores; Corpus.TieRank decides after that
}

// tieRanks is Corpus.TieRank. Its methods put hits in order.
type tieRanks []int

func (t tieRanks) of(image int) int {
	if t == nil {
		return image
	}
	return t[image]
}

func (t tieRanks) before(a, b *Hit) bool {
	if a.Score != b.Score {
		return a.Score > b.Score
	}
	return a.tie > b.tie || a.tie == b.tie && t.of(a.Image) < t.of(b.Image)
}

// best moves the best k hits to the front, in order, and returns them.
func (t tieRanks) best(hits []Hit, k int) []Hit {
	k = min(k, len(hits))
	if k > 256 { // insertion is quicker for fewer
		slices.SortFunc(hits, func(a, b Hit) int {
			if t.before(&a, &b) {
				return -1
			}
			return 1 // no two hits rank alike
		})
		return hits[:k]
	}
	for i, hit := range hits {
		at := min(i, k)
		for ; at > 0 && t.before(&hit, &hits[at-1]); at-- {
			hits[at] = hits[at-1]
		}
		hits[at] = hit
	}
	return hits[:k]
}

// topHits keeps the best k of the hits that it is offered, for a k of 1 or more.
type topHits struct {
	k    int
	ties tieRanks
	heap []Hit // no hit comes before its children, so the first is the worst
}

// bar returns the score that a hit must reach to have a chance.
func (t *topHits) bar() float64 {
	if len(t.heap) < t.k {
		return math.Inf(-1)
	}
	return t.heap[0].Score
}

func (t *topHits) offer(hit Hit) {
	at := len(t.heap)
	switch {
	case at < t.k:
		t.heap = append(t.heap, hit)
		for ; at > 0 && t.ties.before(&t.heap[(at-1)/2], &hit); at = (at - 1) / 2 {
			t.heap[at] = t.heap[(at-1)/2]
		}
	case t.ties.before(&hit, &t.heap[0]):
		at = 0
		for child := 1; child < t.k; child = 2*at + 1 {
			if child+1 < t.k && t.ties.before(&t.heap[child], &t.heap[child+1]) {
				child++
			}
			if !t.ties.before(&hit, &t.heap[child]) {
				break
			}
			t.heap[at], at = t.heap[child], child
		}
	default:
		return
	}
	t.heap[at] = hit
}

// sorted returns the hits, best first. None may be offered afterwards.
func (t *topHits) sorted() []Hit {
	slices.Reverse(t.heap) // nearly the right order, which is quickest to sort
	return t.ties.best(t.heap, t.k)
}

// fill appends images of the list, with a score of 0, until there are k hits. It
// passes over the query, the images that it may not read and those already there.
func (x *ImageIndex) fill(hits []Hit, list []int32, q query, k int) []Hit {
	if len(hits) >= k {
		return hits
	}
	taken := map[int]bool{q.image: true}
	for _, hit := range hits {
		taken[hit.Image] = true
	}
	for u := 0; u < len(list) && len(hits) < k; u++ {
		if i := int(list[u]); q.within[x.Database[i]] && !taken[i] {
			hits = append(hits, Hit{Image: i})
		}
	}
	return hits
}

// inTieOrder lists all images as they would rank if all scored the same.
func (x *ImageIndex) inTieOrder() []int32 {
	images := x.imagesOf(nil)
	if x.TieRank != nil {
		slices.SortFunc(images, func(a, b int32) int { return x.TieRank[a] - x.TieRank[b] })
	}
	return images
}

package ranking

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// Scorer sets out[r·stride + item] to the score of every item for users[r].
// The stride is at least the number of items, rounded up to a multiple of 16,
// and the scorer may write anything to the spare places.
type Scorer func(out []float32, stride int, users []int32) error

// blockScores is how many scores are held at once. They fit in the cache of a
// core, and are enough to make a call to another process worth its cost.
const blockScores = 1 << 17

// Recommend gives each of the users in turn to visit, with the depth items that
// score highest among those that the user has not rated. The list is valid only
// during the call. Each user's ties fall in an order of their own, drawn from seed.
func Recommend(score Scorer, rated *algos.Sparse, users []int32, depth int, seed uint64, visit func(user int32, items []int32)) error {
	stride := kernel.Pad(max(rated.Cols, 1))
	size := max(1, blockScores/stride)
	scores := make([]float32, min(size, len(users))*stride)
	var selector Selector
	for block := range slices.Chunk(users, size) {
		if err := score(scores[:len(block)*stride], stride, block); err != nil {
			return err
		}
		for r, user := range block {
			excluded, _ := rated.Row(int(user))
			visit(user, selector.Top(scores[r*stride:][:rated.Cols], excluded, depth, scramble(seed, user)))
		}
	}
	return nil
}

// Selector finds the highest of many scores. Its zero value is ready to use, and
// it keeps its storage from one call to the next.
type Selector struct {
	heap []candidate // the worst is first
	list []int32
}

type candidate struct {
	key   uint64 // the greater is better; 0 is an empty place
	score float32
	index int32
}

// newCandidate packs the score, and below it the lot that decides a tie, into a
// key that rises with both.
func newCandidate(score float32, index int32, seed uint64) candidate {
	if math.IsNaN(float64(score)) {
		score = lowest
	}
	pattern := math.Float32bits(score + 0) // -0 becomes 0
	pattern ^= uint32(int32(pattern)>>31) | 1<<31
	return candidate{uint64(pattern)<<32 | scramble(seed, index)>>32, score, index}
}

var lowest = float32(math.Inf(-1))

// Top returns the indices of the depth highest scores, the highest first, valid
// until the next call. It passes over the excluded indices, which are in rising
// order. NaN counts as minus infinity.
//
// Equal scores fall in a random order that depends only on seed and the indices.
// The order of the indices would not do: ids often follow age or popularity, so
// a method that says nothing would gain from them.
func (s *Selector) Top(scores []float32, excluded []int32, depth int, seed uint64) []int32 {
	s.heap = s.heap[:0]
	for range min(depth, len(scores)) {
		s.heap = append(s.heap, candidate{score: lowest, index: -1})
	}
	if len(s.heap) == 0 {
		return nil
	}
	for at := 0; at < len(scores); at = skipBelow(scores, at+1, s.heap[0].score) {
		index := int32(at)
		for len(excluded) > 0 && excluded[0] < index {
			excluded = excluded[1:]
		}
		if len(excluded) > 0 && excluded[0] == index {
			continue
		}
		if c := newCandidate(scores[at], index, seed); c.key > s.heap[0].key {
			replaceWorst(s.heap, c)
		}
	}
	s.list = s.list[:0]
	for last, leaf := range slices.Backward(s.heap) {
		if worst := s.heap[0]; worst.index >= 0 {
			s.list = append(s.list, worst.index)
		}
		if last > 0 {
			replaceWorst(s.heap[:last], leaf)
		}
	}
	slices.Reverse(s.list)
	return s.list
}

// skipBelow returns the first position from at onward whose score is not below
// bar, or len(scores). Nearly all the time of a selection is spent here.
func skipBelow(scores []float32, at int, bar float32) int {
	for ; at+4 <= len(scores); at += 4 {
		if x := (*[4]float32)(scores[at:]); !(x[0] < bar && x[1] < bar && x[2] < bar && x[3] < bar) {
			break
		}
	}
	for at < len(scores) && scores[at] < bar {
		at++
	}
	return at
}

// replaceWorst puts c in the place of the heap's first entry, and lets it sink.
func replaceWorst(heap []candidate, c candidate) {
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) { // a branch on the keys would be mispredicted half of the time
			_, rightIsWorse := bits.Sub64(heap[child+1].key, heap[child].key, 0)
			child += int(rightIsWorse)
		}
		if heap[child].key >= c.key {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = c
}

// scramble returns number n of the SplitMix64 sequence that starts at seed
// (Steele, Lea and Flood 2014).
func scramble(seed uint64, n int32) uint64 {
	x := seed + uint64(n+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

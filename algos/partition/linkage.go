package partition

import (
	"cmp"
	"container/heap"
	"slices"
)

// SingleLink merges the two clusters with the most similar pair of databases,
// for as long as the result can still be packed into ceil(D / capacity) clusters.
func (s Links) SingleLink(capacity int) ([]int, error) {
	return s.agglomerate(capacity, false, func(a, b float64) float64 { return max(a, b) })
}

// CompleteLink is SingleLink, judging two clusters by their least similar pair.
func (s Links) CompleteLink(capacity int) ([]int, error) {
	return s.agglomerate(capacity, false, func(a, b float64) float64 { return min(a, b) })
}

// AverageLink is SingleLink, judging two clusters by their mean similarity.
func (s Links) AverageLink(capacity int) ([]int, error) {
	return s.agglomerate(capacity, true, func(a, b float64) float64 { return a + b })
}

// merger is a possible merge of two clusters, each named by its lowest member.
// It is out of date once either has changed size.
type merger struct {
	link         float64
	a, b         int16 // a < b
	sizeA, sizeB int16
}

// mergers is a heap with the best merge on top.
type mergers []merger

func (h mergers) Len() int      { return len(h) }
func (h mergers) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h mergers) Less(i, j int) bool {
	return h[i].link > h[j].link || h[i].link == h[j].link && cmp.Or(h[i].a-h[j].a, h[i].b-h[j].b) < 0
}
func (h *mergers) Push(m any) { *h = append(*h, m.(merger)) }
func (h *mergers) Pop() any   { *h = (*h)[:len(*h)-1]; return nil }

// agglomerate merges clusters in O(D² log D). join gives a merged cluster's link
// from those of its parts, and mean divides a link by its number of pairs.
func (s Links) agglomerate(capacity int, mean bool, join func(a, b float64) float64) ([]int, error) {
	if err := s.check(capacity); err != nil || len(s) == 0 {
		return nil, err
	}
	capacity = min(capacity, len(s))
	bins := (len(s) + capacity - 1) / capacity
	link, root, size := NewLinks(len(s)), make([]int, len(s)), slices.Repeat([]int{1}, len(s))
	queue := make(mergers, 0, len(s)*len(s)/2)
	for a := range s {
		root[a] = a
		copy(link[a], s[a])
		for b := a + 1; b < len(s); b++ {
			queue = append(queue, merger{s[a][b], int16(a), int16(b), 1, 1})
		}
	}
	heap.Init(&queue)
	refused := map[[2]int]bool{} // sizes that cannot merge at present
	for clusters := len(s); clusters > bins && len(queue) > 0; {
		m := queue[0]
		heap.Pop(&queue)
		a, b := int(m.a), int(m.b)
		sizes := [2]int{size[a], size[b]}
		if sizes != [2]int{int(m.sizeA), int(m.sizeB)} || size[a]+size[b] > capacity || refused[sizes] {
			continue
		}
		// A refusal is final: later merges only make packing harder.
		size[a], size[b] = size[a]+size[b], 0
		if packClusters(size, bins, capacity) == nil {
			size[a], size[b], refused[sizes] = sizes[0], sizes[1], true
			continue
		}
		clear(refused)
		clusters--
		for c := range s {
			if root[c] == b {
				root[c] = a
			}
			if c == a || size[c] == 0 || size[a]+size[c] > capacity {
				continue
			}
			value := join(link[a][c], link[b][c])
			link[a][c], link[c][a] = value, value
			if mean {
				value /= float64(size[a] * size[c])
			}
			low, high := min(a, c), max(a, c)
			heap.Push(&queue, merger{value, int16(low), int16(high), int16(size[low]), int16(size[high])})
		}
	}
	// Each cluster now has a bin of its own, unless a search for a packing gave up
	// on the way. The clusters that share a bin then make the remaining merges.
	bin := binsOf(size, bins, capacity)
	labels := make([]int, len(s))
	var seen []int
	for d := range labels {
		if !slices.Contains(seen, bin[root[d]]) {
			seen = append(seen, bin[root[d]])
		}
		labels[d] = slices.Index(seen, bin[root[d]])
	}
	return labels, nil
}

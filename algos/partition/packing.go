package partition

import (
	"encoding/binary"
	"slices"
)

// binsOf returns the bin of each cluster, for sizes that packClusters can pack.
func binsOf(size []int, bins, capacity int) []int {
	before := packClusters(size, bins, capacity)
	room, bin := slices.Repeat([]int{capacity}, bins), make([]int, len(size))
	for _, c := range largestFirst(size) {
		bin[c] = slices.Index(room, before[c])
		room[bin[c]] -= size[c]
	}
	return bin
}

// largestFirst returns the clusters that have members, by falling size.
func largestFirst(size []int) []int {
	bySize := ClusterMembers(size)[1:]
	slices.Reverse(bySize)
	return slices.Concat(bySize...)
}

// packClusters fits clusters of the given sizes into bins, and returns the room
// in each cluster's bin before it went in. Its first try is best fit decreasing.
// It returns nil if there is no packing, or none within a bounded search.
func packClusters(size []int, bins, capacity int) []int {
	order, before := largestFirst(size), make([]int, len(size))
	withRoom := make([]uint16, capacity+1) // the number of bins, by their room
	withRoom[capacity] = uint16(bins)
	const mostDeadEnds = 2000
	dead := map[string]bool{}
	state := func() string {
		key, _ := binary.Append(nil, binary.LittleEndian, withRoom) // fails only on types of no fixed size
		return string(key)
	}
	var place func(u int) bool
	place = func(u int) bool {
		if u == len(order) {
			return true
		}
		if len(dead) >= mostDeadEnds || len(dead) > 0 && dead[state()] {
			return false
		}
		c := order[u]
		for room := size[c]; room <= capacity; room++ {
			if withRoom[room] == 0 {
				continue
			}
			withRoom[room]--
			withRoom[room-size[c]]++
			before[c] = room
			if place(u + 1) {
				return true
			}
			withRoom[room]++
			withRoom[room-size[c]]--
			if room == size[c] {
				break // nothing packs better than a perfect fit
			}
		}
		dead[state()] = true
		return false
	}
	if !place(0) {
		return nil
	}
	return before
}

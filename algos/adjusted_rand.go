package algos

import "fmt"

// AdjustedRand returns the adjusted Rand index of two labellings of the same
// items (Hubert and Arabie 1985): 1 if they are the same partition, whatever its
// numbering, and about 0 if they are unrelated.
func AdjustedRand(a, b []int) (float64, error) {
	if len(a) != len(b) {
		return 0, fmt.Errorf("the labellings have %d and %d items", len(a), len(b))
	}
	// Each item makes a pair with every earlier item of its cluster.
	sizeA, sizeB, sizeBoth := map[int]int{}, map[int]int{}, map[[2]int]int{}
	var inA, inB, inBoth, pairs int
	for i := range a {
		both := [2]int{a[i], b[i]}
		inA, inB, inBoth, pairs = inA+sizeA[a[i]], inB+sizeB[b[i]], inBoth+sizeBoth[both], pairs+i
		sizeA[a[i]]++
		sizeB[b[i]]++
		sizeBoth[both]++
	}
	if inA == inB && inBoth == inA { // this covers the partitions for which the formula is 0/0
		return 1, nil
	}
	chance := float64(inA) * float64(inB) / float64(pairs)
	return (float64(inBoth) - chance) / (float64(inA+inB)/2 - chance), nil
}

package mmm

import (
	"cmp"
	"math"
)

// spearman returns the rank correlation of a and b, giving ties their mean rank.
// It is NaN if either is constant.
func spearman(a, b []float64) float64 {
	// Twice a rank's distance from the mean rank is a whole number, so the sums are exact.
	centredRanks := func(values []float64) []int {
		ranks := make([]int, len(values))
		for i, v := range values {
			for _, other := range values {
				ranks[i] += cmp.Compare(v, other)
			}
		}
		return ranks
	}
	var ab, aa, bb int
	ranksB := centredRanks(b)
	for i, rank := range centredRanks(a) {
		ab, aa, bb = ab+rank*ranksB[i], aa+rank*rank, bb+ranksB[i]*ranksB[i]
	}
	return float64(ab) / math.Sqrt(float64(aa)*float64(bb))
}

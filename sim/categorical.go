package sim

import (
	"math/rand/v2"
	"slices"
)

// categorical is a distribution over indices, held as the running sums of their weights.
type categorical []float64

// newCategorical overwrites the weights.
func newCategorical(weights []float64) categorical {
	for i := 1; i < len(weights); i++ {
		weights[i] += weights[i-1]
	}
	return weights
}

// draw returns an index with probability in proportion to its weight.
func (c categorical) draw(rng *rand.Rand) int {
	i, _ := slices.BinarySearch(c, (1-rng.Float64())*c[len(c)-1])
	return i
}

package sim

import (
	"math"
	"math/rand/v2"
	"slices"
)

// skewExponent makes a log of the paper's size, at a Skew of 0.5, leave about as few
// images unaccessed as MovieLens's does.
const skewExponent = 0.7

// Opened returns an upper bound on the mean number of well-known images that a
// user opens, among so many images.
func (o TraceOptions) Opened(images int) float64 {
	return -math.Log1p(-o.Skew) * math.Pow(float64(images), 1-skewExponent) / (1 - skewExponent)
}

// wellKnown ranks the images by how well they are known. Its zero value has none.
type wellKnown struct {
	images []int
	rates  categorical // at which one user opens each
}

func (o TraceOptions) newWellKnown(images int, rng *rand.Rand) wellKnown {
	if o.Skew == 0 {
		return wellKnown{}
	}
	rates := make([]float64, images)
	for r := range rates {
		rates[r] = -math.Log1p(-o.Skew) * math.Pow(float64(1+r), -skewExponent)
	}
	return wellKnown{rng.Perm(images), newCategorical(rates)}
}

// open appends the images that one user opens, as the events of a Poisson process.
func (f wellKnown) open(marked []int, rng *rand.Rand) []int {
	if f.images == nil {
		return marked
	}
	for at := rng.ExpFloat64(); at <= f.rates[len(f.rates)-1]; at += rng.ExpFloat64() {
		r, _ := slices.BinarySearch(f.rates, at)
		marked = append(marked, f.images[r])
	}
	return marked
}

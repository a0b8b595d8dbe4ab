package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestVotes(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (out []float32) {
		for n := range 70 {
			row := noise(rng, n+1)
			sum, largest, set := noise(rng, n+Lanes), noise(rng, n+Lanes), noise(rng, n+Lanes) // the ends must stay
			AddScaled(sum, row[:n], 0.3)
			MaxScaled(largest, row[:n], 0.7)
			SetAbove(set, row[:n], row[0], 5) // row[0] is a tie
			out = append(append(append(out, sum...), largest...), set...)
		}
		return out
	})
}

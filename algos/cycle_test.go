package algos

import (
	"math"
	"testing"
)

// In one column every row has the same direction, so under the cosine distance
// rows trade places without end. The cap is so high that only seeing the cycle ends this test.
func TestFitsThatGoRoundInCirclesStop(t *testing.T) {
	for seed := range uint64(200) {
		rng, m := seeded(seed), NewMatrix(12, 1)
		for i := range m.Data {
			m.Data[i] = rng.Float32()
			if rng.IntN(2) == 0 {
				m.Data[i] = gap
			}
		}
		o := optionsFor(5, Cosine)
		o.Restarts, o.MaxIter = 1, math.MaxInt32
		for _, o.Init = range []Init{GreedyInit, RandomInit} {
			if _, err := KPOD(Observed(m), o, rng); err != nil {
				t.Fatal(err)
			}
			if _, err := EDC(Observed(m), o, rng); err != nil {
				t.Fatal(err)
			}
		}
	}
}

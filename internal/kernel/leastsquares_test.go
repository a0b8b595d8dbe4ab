package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNormalEquations(t *testing.T) {
	regressors, out := make([]float32, 2*Lanes), make([]float32, (Lanes+2)*Lanes)
	regressors[0], regressors[1], regressors[Lanes], regressors[Lanes+1] = 1, 2, 2, -3
	NormalEquations(out, Lanes, []int32{0, 1}, []float32{5, 4}, regressors, []float32{1, 2}) // the targets are 4 and 6
	got := []float32{out[0], out[1], out[Lanes], out[Lanes+1], out[Lanes*Lanes], out[Lanes*Lanes+1], out[(Lanes+1)*Lanes]}
	if want := []float32{5, -4, -4, 13, 16, -10, 52}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	eachPath(t, func(rng *rand.Rand) (all []float32) {
		for n := range 20 {
			width := (1 + n%3) * Lanes
			out := noise(rng, (width+3)*width)
			NormalEquations(out, width, picks(rng, n, 9), noise(rng, n), noise(rng, 9*width), noise(rng, 9))
			all = append(all, out...)
		}
		return all
	})
}

func TestMulAdd(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (all []float32) {
		for n := 0; n <= 3*Lanes; n += Lanes {
			dst := noise(rng, n+Lanes)
			MulAdd(dst[:n], noise(rng, n), noise(rng, Lanes))
			all = append(all, dst...)
		}
		return all
	})
}

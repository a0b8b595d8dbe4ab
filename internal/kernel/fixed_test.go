package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFixedProductIsTheProductOfTheRoundedVectors(t *testing.T) {
	t.Run("as the processor allows", testFixedProduct)
	defer func(has bool) { vnni = has }(vnni)
	vnni = false
	t.Run("without VNNI", testFixedProduct)
}

func testFixedProduct(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (all []float32) {
		for range 30 {
			cols, rows, vectors := 1+rng.IntN(70), 1+rng.IntN(20), 1+rng.IntN(70)
			depth := FixedDepth(cols)
			rounded := make([]int16, (rows+vectors)*depth)
			for i := range rows + vectors {
				row := noise(rng, cols)
				_, squares, _ := Moments(row, row)
				scale := float32(FixedLength / math.Sqrt(squares))
				Round(rounded[i*depth:], row, scale)
				for j, x := range row {
					if got := rounded[i*depth+j]; math.Abs(float64(got)-float64(scale*x)) > 0.51 {
						t.Fatalf("%s: %v is rounded to %d", Name(), scale*x, got)
					}
				}
			}
			b := NewFixedPanels(vectors, depth)
			for c := range vectors {
				b.Set(c, rounded[(rows+c)*depth:])
			}
			chosen, out := picks(rng, rows, rows), make([]int32, rows*b.Width())
			FixedProduct(out, rounded, chosen, b)
			for r, i := range chosen {
				for c := range vectors {
					want := 0
					for j := range depth {
						want += int(rounded[int(i)*depth+j]) * int(rounded[(rows+c)*depth+j])
					}
					if got := out[r*b.Width()+c]; int(got) != want {
						t.Fatalf("%s: row %d, vector %d: got %d, want %d", Name(), i, c, got, want)
					}
				}
			}
			found := make([]int32, len(out))
			for _, c := range found[:Reaching(found, out, noise(rng, len(out)), noise(rng, len(out)), 5, 1e-9, 0.25)] {
				all = append(all, float32(c))
			}
		}
		return all
	})
}

package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomKeys(rng *rand.Rand, n, below int) []uint16 {
	keys := make([]uint16, n)
	for i := range keys {
		keys[i] = uint16(rng.IntN(below))
	}
	return keys
}

func appendKeys(out []float32, keys []uint16) []float32 {
	for _, key := range keys {
		out = append(out, float32(key))
	}
	return out
}

func TestOverlap(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (out []float32) {
		for features := range 21 {
			keys := randomKeys(rng, ScanTile*(1+features%3), MaxKey)
			table, query := randomKeys(rng, len(keys)+99, MaxKey/max(1, features)+1), make([]Bin, features)
			for f := range query {
				query[f] = Bin{rng.IntN(100), uint16(rng.IntN(MaxKey>>rng.IntN(6) + 1))}
			}
			Overlap(keys, table, query)
			for i, got := range keys {
				var want uint16
				for _, bin := range query {
					want += min(bin.Value, table[bin.Column+i])
				}
				if got != want {
					t.Fatalf("%s: key %d is %d, want %d", Name(), i, got, want)
				}
			}
			out = appendKeys(out, keys)
		}
		return out
	})
}

func TestEdgeWeights(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (out []float32) {
		for round := range 60 {
			keys, query := make([]uint16, ScanTile*(1+round%3)), make([]Edge, round%20)
			table := noise(rng, len(keys)+99)
			for i, x := range table {
				table[i] = max(0, x+float32(round%7))
				if i/64%3 == round%4 { // so that whole vectors end early
					table[i] = 0
				}
			}
			for f := range query {
				value := float64(rng.Float32()*9) + 0.01
				if round >= 50 {
					value = 1e-44 // so that weights overflow, and sums are NaN
				}
				query[f] = Edge{rng.IntN(100), value, 1 / value}
			}
			EdgeWeights(keys, table, query, []float64{math.Inf(-1), 0}[round%2], 3000)
			out = appendKeys(out, keys)
		}
		return out
	})
}

func TestSelectingKeys(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (out []float32) {
		for round := range 30 {
			keys := randomKeys(rng, ScanTile*(1+round%5), []int{3, 500, MaxKey + 1}[round%3])
			k, most, found := 1+rng.IntN(len(keys)>>rng.IntN(6)), make([]uint16, ScanTile), make([]int32, len(keys))
			least := slices.Sorted(slices.Values(keys))[len(keys)-k]
			var want []int32
			wantMost := make([]uint16, ScanTile)
			for i, key := range keys {
				wantMost[i%ScanTile] = max(wantMost[i%ScanTile], key)
				if key >= least {
					want = append(want, int32(i))
				}
			}
			Peaks(most, keys)
			found = found[:AtLeast(found, keys, least)]
			if KthLargest(keys, k) != int(least) || !slices.Equal(found, want) || !slices.Equal(most, wantMost) {
				t.Fatalf("%s, round %d: kth %d, want %d; found %v, want %v", Name(), round, KthLargest(keys, k), least, found, want)
			}
			out = appendKeys(out, most)
		}
		return out
	})
}

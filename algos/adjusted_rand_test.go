package algos

import (
	"math"
	"testing"
)

// The expected values are those of scikit-learn's adjusted_rand_score.
func TestAdjustedRand(t *testing.T) {
	for _, c := range []struct {
		a, b []int
		want float64
	}{
		{[]int{0, 0, 1, 1, 2, 2}, []int{1, 1, 0, 2, 2, 2}, 4.0 / 9},
		{[]int{0, 0, 1, 1}, []int{1, 1, 0, 0}, 1},
		{[]int{0, 0, 1, 1}, []int{0, 1, 0, 1}, -0.5},
		{[]int{0, 0, 0}, []int{0, 1, 2}, 0},
		{[]int{0, 0, 0}, []int{7, 7, 7}, 1},
		{[]int{0, 1, 2}, []int{2, 1, 0}, 1},
		{nil, nil, 1},
	} {
		if got, err := AdjustedRand(c.a, c.b); err != nil || !(math.Abs(got-c.want) < 1e-12) {
			t.Errorf("AdjustedRand(%v, %v) = %v, %v; want %v", c.a, c.b, got, err, c.want)
		}
	}
	if _, err := AdjustedRand([]int{0}, nil); err == nil {
		t.Error("labellings of different lengths were accepted")
	}
}

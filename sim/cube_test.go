package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos"
)

func ExampleHide() {
	cube, _ := NewCube(CubeOptions{Clusters: 6, UsersPerCluster: 30, Images: 60, Classes: 3, Spread: 0.2}, Stream(1, 0, "cube"))
	x, _ := Hide(cube.Cells, HideOptions{Missing: 0.6, Hiding: HideUniform}, Stream(1, 0, "holes"))
	fmt.Println(x.Rows, "users,", len(x.Value), "of", len(cube.Cells.Data), "cells observed")
	// Output: 180 users, 12960 of 32400 cells observed
}

func drawCube(t testing.TB, clusters, users int) *Cube {
	cube, err := NewCube(CubeOptions{Clusters: clusters, UsersPerCluster: users, Images: 67, Classes: 3, Spread: 0.2}, Stream(1, 0, "cube"))
	if err != nil {
		t.Fatal(err)
	}
	return cube
}

func TestCubeContainsTheSmallerOne(t *testing.T) {
	small, large := drawCube(t, 2, 3), drawCube(t, 4, 5)
	for user, cluster := range small.Labels {
		if !slices.Equal(small.Cells.Row(user), large.Cells.Row(cluster*5+user%3)) {
			t.Errorf("user %d differs", user)
		}
	}
}

func TestCubeFillsItsSpread(t *testing.T) {
	cells := drawCube(t, 1, 500).Cells
	widest, mean := float32(0), 0.0
	for j := range cells.Cols {
		low, high := float32(1), float32(0)
		for i := range cells.Rows {
			low, high = min(low, cells.Row(i)[j]), max(high, cells.Row(i)[j])
		}
		widest, mean = max(widest, high-low), mean+float64(low+high)/2/float64(cells.Cols)
	}
	if widest < 0.39 || widest > 0.4 || math.Abs(mean-0.5) > 0.08 || slices.Min(cells.Data) != 0 || slices.Max(cells.Data) != 1 {
		t.Errorf("widest column %v, want 0.4; mean %v, want 0.5; or the cells are not clamped", widest, mean)
	}
}

func TestNoisySharesItsDraws(t *testing.T) {
	m := &algos.Matrix{Rows: 1, Cols: 4000, Data: slices.Repeat([]float32{0.5}, 4000)}
	low, high := Noisy(m, 0.02, Stream(1, 0, "noise")), Noisy(m, 0.04, Stream(1, 0, "noise"))
	var squares float64
	for i := range m.Data {
		d := float64(low.Data[i] - 0.5)
		if squares += d * d; math.Abs(float64(high.Data[i]-0.5)-2*d) > 1e-6 {
			t.Fatalf("cell %d is %v and %v", i, low.Data[i], high.Data[i])
		}
	}
	if sigma := math.Sqrt(squares / 4000); math.Abs(sigma-0.02) > 0.001 {
		t.Errorf("sigma = %v, want 0.02", sigma)
	}
}

func TestMarkSmallestEqualsAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOf(rapid.Uint32()).Draw(t, "keys")
		n := rapid.IntRange(0, len(keys)).Draw(t, "n")
		order, want := make([]int, len(keys)), make([]uint32, len(keys))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		for _, i := range order[:n] {
			want[i] = 1
		}
		if markSmallest(keys, n); !slices.Equal(keys, want) {
			t.Fatalf("got %v, want %v", keys, want)
		}
	})
}

// cellsOf returns the observed cells of x by their place in the whole table.
func cellsOf(x *algos.Sparse) map[int]float32 {
	cells := map[int]float32{}
	for i := range x.Rows {
		index, value := x.Row(i)
		for at, j := range index {
			cells[i*x.Cols+int(j)] = value[at]
		}
	}
	return cells
}

func TestHideIsExactAndNested(t *testing.T) {
	m := drawCube(t, 2, 5).Cells
	for _, hiding := range []Hiding{HideUniform, HidePopular, HideValue} {
		before := cellsOf(algos.Observed(m))
		for _, c := range []struct {
			missing float64
			kept    int
		}{{0, 2010}, {0.3, 1407}, {0.9, 201}, {0.9999, 0}} {
			x, err := Hide(m, HideOptions{c.missing, hiding, MaxSkew}, Stream(1, 0, "holes"))
			if err != nil {
				t.Fatal(err)
			}
			now := cellsOf(x)
			if len(now) != c.kept {
				t.Errorf("%s at %v keeps %d cells, want %d", hiding, c.missing, len(now), c.kept)
			}
			for cell, value := range now {
				if was, ok := before[cell]; !ok || was != value {
					t.Fatalf("%s at %v shows cell %d, which was hidden or had another value", hiding, c.missing, cell)
				}
			}
			before = now
		}
	}
}

// When few cells stay, a cell's chance is proportional to its weight.
func TestHideFollowsTheWeights(t *testing.T) {
	m := &algos.Matrix{Rows: 200_000, Cols: 2, Data: slices.Repeat([]float32{0.5, 1}, 200_000)}
	for hiding, want := range map[Hiding]float64{HideUniform: 1, HidePopular: 2, HideValue: math.Exp(1.5)} {
		x, _ := Hide(m, HideOptions{0.98, hiding, 1}, Stream(1, 0, "holes"))
		var seen [2]float64
		for _, j := range x.Index {
			seen[j]++
		}
		if hiding == HidePopular {
			slices.Sort(seen[:])
		}
		if got := seen[1] / seen[0]; math.Abs(got/want-1) > 0.1 {
			t.Errorf("%s: the columns are seen in the ratio %v, want %v", hiding, got, want)
		}
	}
}

func TestSplitPartitionsTheCells(t *testing.T) {
	x := algos.Observed(drawCube(t, 2, 5).Cells)
	rest, taken, err := Split(x, 0.2, Stream(1, 0, "holdout"))
	if err != nil || len(taken.Value) != 402 || len(rest.Value) != 1608 {
		t.Fatalf("%d and %d cells, %v; want 1608 and 402", len(rest.Value), len(taken.Value), err)
	}
	a, b := cellsOf(rest), cellsOf(taken)
	for cell, value := range cellsOf(x) {
		if a[cell]+b[cell] != value {
			t.Fatalf("cell %d is %v and %v, want %v once", cell, a[cell], b[cell], value)
		}
	}
}

func TestCubeAndHolesRefuseBadOptions(t *testing.T) {
	rng, m := Stream(1, 0, ""), algos.NewMatrix(1, 1)
	for _, o := range []CubeOptions{{}, {1, 1, 1, 1, math.NaN()}, {1 << 30, 1 << 30, 1 << 30, 1 << 30, 0}} {
		if _, err := NewCube(o, rng); err == nil {
			t.Errorf("NewCube accepted %+v", o)
		}
	}
	for _, o := range []HideOptions{{1, HideUniform, 1}, {math.NaN(), HideUniform, 1}, {0.5, "rare", 1}, {0.5, HideValue, -1}} {
		if _, err := Hide(m, o, rng); err == nil {
			t.Errorf("Hide accepted %+v", o)
		}
	}
	if _, _, err := Split(algos.Observed(m), -0.1, rng); err == nil {
		t.Error("Split accepted a negative share")
	}
}

func BenchmarkCubeWithHoles(b *testing.B) {
	for _, users := range []int{30, 3000} {
		b.Run(fmt.Sprint(users), func(b *testing.B) {
			for b.Loop() {
				if _, err := Hide(drawCube(b, 6, users).Cells, HideOptions{0.6, HideUniform, 1}, Stream(1, 0, "holes")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

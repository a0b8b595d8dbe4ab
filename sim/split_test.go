package sim

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
)

// someRatings gives user u about u ratings, more of the first items. No two have
// the same time, so a time names a rating.
func someRatings() Ratings {
	rng := rand.New(rand.NewPCG(1, 2))
	cells := &algos.Sparse{Rows: 60, Cols: 120, Start: []int{0}}
	for user := range cells.Rows {
		for item := range cells.Cols {
			if rng.IntN(cells.Cols*cells.Rows) < user*(cells.Cols-item) {
				cells.Index, cells.Value = append(cells.Index, int32(item)), append(cells.Value, rng.Float32())
			}
		}
		cells.Start = append(cells.Start, len(cells.Index))
	}
	x := Ratings{Cells: cells}
	for _, time := range rng.Perm(len(cells.Value)) {
		x.Times = append(x.Times, float64(time))
	}
	return x
}

func mustSplit(t *testing.T, x Ratings, o SplitOptions) (train, test Ratings) {
	t.Helper()
	train, test, err := SplitRatings(x, o, Stream(1, 0, "holdout"))
	if err != nil {
		t.Fatalf("%+v: %v", o, err)
	}
	return train, test
}

func rowLength(x Ratings, user int) int { return x.Cells.Start[user+1] - x.Cells.Start[user] }

func TestEverySplitIsAPartitionThatIgnoresValues(t *testing.T) {
	byTime := func(parts ...Ratings) (ratings map[float64][3]float32, count int) {
		ratings = map[float64][3]float32{}
		for _, x := range parts {
			for user := range x.Cells.Rows {
				for at := x.Cells.Start[user]; at < x.Cells.Start[user+1]; at++ {
					ratings[x.Times[at]] = [3]float32{float32(user), float32(x.Cells.Index[at]), x.Cells.Value[at]}
					count++
				}
			}
		}
		return ratings, count
	}
	x, blank := someRatings(), someRatings()
	clear(blank.Cells.Value)
	want, total := byTime(x)
	for _, kind := range SplitKinds {
		o := SplitOptions{Kind: kind, Holdout: 0.2, Folds: 5, Fold: 2, Known: 3}
		train, test := mustSplit(t, x, o)
		fit, validation := mustSplit(t, train, o)
		if got, count := byTime(fit, validation, test); count != total || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the three parts are not the %d ratings", kind, total)
		}
		if _, other := mustSplit(t, blank, o); !slices.Equal(other.Times, test.Times) {
			t.Errorf("%s: the values changed the split", kind)
		}
	}
}

func TestFoldsTestEachRatingOnce(t *testing.T) {
	x := someRatings()
	var tested []float64
	for fold := range 7 {
		_, test := mustSplit(t, x, SplitOptions{Kind: SplitKFold, Folds: 7, Fold: fold})
		if extra := len(test.Times) - len(x.Times)/7; extra < 0 || extra > 1 {
			t.Errorf("fold %d has %d of %d ratings", fold, len(test.Times), len(x.Times))
		}
		tested = append(tested, test.Times...)
	}
	slices.Sort(tested)
	if !slices.Equal(tested, slices.Sorted(slices.Values(x.Times))) {
		t.Error("the folds are not a partition")
	}
}

func TestUserSplitTakesTheShareOfEach(t *testing.T) {
	x := someRatings()
	for _, share := range []float64{0.25, 0.99} {
		_, test := mustSplit(t, x, SplitOptions{Kind: SplitUser, Holdout: share})
		for user := range x.Cells.Rows {
			n := rowLength(x, user)
			if got, want := rowLength(test, user), min(shareOf(share, n), max(n-1, 0)); got != want {
				t.Errorf("share %v: user %d has %d of %d held out, want %d", share, user, got, n, want)
			}
		}
	}
}

func TestColdUsersKeepAFew(t *testing.T) {
	x := someRatings()
	for _, known := range []int{0, 3} {
		train, test := mustSplit(t, x, SplitOptions{Kind: SplitCold, Holdout: 0.25, Known: known})
		cold, eligible := 0, 0
		for user := range x.Cells.Rows {
			if rowLength(x, user) > known {
				eligible++
			}
			if rowLength(test, user) > 0 {
				cold++
				if rowLength(train, user) != known {
					t.Errorf("cold user %d keeps %d ratings, want %d", user, rowLength(train, user), known)
				}
			}
		}
		if cold != shareOf(0.25, eligible) {
			t.Errorf("%d of %d users are cold", cold, eligible)
		}
	}
}

func oneUser(times ...float64) Ratings {
	n := len(times)
	return Ratings{&algos.Sparse{Rows: 1, Cols: n, Start: []int{0, n}, Index: make([]int32, n), Value: make([]float32, n)}, times}
}

func TestTemporalSplitKeepsATimeTogether(t *testing.T) {
	for _, c := range []struct{ times, want []float64 }{
		{[]float64{9, 1, 2, 3, 8, 4, 5, 6}, []float64{9, 8}},
		{[]float64{1, 2, 3, 4, 5, 7, 7, 7}, []float64{7, 7, 7}},
		{[]float64{1, 5, 5, 5, 5, 5, 5, 9}, []float64{9}},
		{[]float64{1, 5, 5, 5, 5, 5, 5, 5}, []float64{5, 5, 5, 5, 5, 5, 5}},
		{[]float64{-2, -1}, []float64{-1}},
	} {
		if _, test := mustSplit(t, oneUser(c.times...), SplitOptions{Kind: SplitTemporal, Holdout: 0.25}); !slices.Equal(test.Times, c.want) {
			t.Errorf("a quarter of %v: got %v, want %v", c.times, test.Times, c.want)
		}
	}
}

func TestImpossibleSplitsSayWhy(t *testing.T) {
	x := oneUser(4, 4)
	for want, o := range map[string]SplitOptions{
		"holds out 0 of the 2": {Kind: SplitRandom, Holdout: 0.1},
		"holds out 2 of the 2": {Kind: SplitRandom, Holdout: 0.9},
		"at least 2 folds":     {Kind: SplitKFold, Folds: 1},
		"a rating for each":    {Kind: SplitKFold, Folds: 3},
		"the same time":        {Kind: SplitTemporal, Holdout: 0.5},
		"more than 2 ratings":  {Kind: SplitCold, Holdout: 0.9, Known: 2},
		"above 0":              {Kind: SplitUser},
		"unknown split":        {Holdout: 0.5},
	} {
		if _, _, err := SplitRatings(x, o, Stream(1, 0, "holdout")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
	_, _, err := SplitRatings(Ratings{Cells: x.Cells}, SplitOptions{Kind: SplitTemporal, Holdout: 0.5}, nil)
	if err == nil || !strings.Contains(err.Error(), "no times") {
		t.Errorf("got %v", err)
	}
}

func TestThinningFollowsTheWayOfHiding(t *testing.T) {
	x := someRatings()
	means := func(hiding Hiding) (item, value float64) {
		kept, err := Thin(x, HideOptions{Missing: 0.7, Hiding: hiding, Skew: 1}, Stream(1, 0, "holes"))
		if err != nil || len(kept.Times) != len(x.Times)-shareOf(0.7, len(x.Times)) {
			t.Fatalf("%s kept %d of %d: %v", hiding, len(kept.Times), len(x.Times), err)
		}
		for at, j := range kept.Cells.Index {
			item, value = item+float64(j), value+float64(kept.Cells.Value[at])
		}
		return item / float64(len(kept.Times)), value / float64(len(kept.Times))
	}
	item, value := means(HideUniform)
	if popular, _ := means(HidePopular); popular > 0.7*item {
		t.Errorf("the mean item is %.1f under popular hiding, and %.1f under uniform", popular, item)
	}
	if _, high := means(HideValue); high < value+0.1 {
		t.Errorf("the mean rating is %.2f under value hiding, and %.2f under uniform", high, value)
	}
}

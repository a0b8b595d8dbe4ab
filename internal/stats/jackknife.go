package stats

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/table"
)

// Of returns the mean of a sample over its repeats, with an interval that covers
// the sampling of users if the sample has left-out values, and otherwise the
// variation among repeats.
//
// Repeats on real data only split one file again, so their spread says nothing of
// how another set of users would do. The delete-a-group jackknife (Kott 2001) does:
// it averages the figure over the repeats with each group of users left out, and
// takes the standard error from the spread of those averages.
func Of(sample table.Sample) Summary {
	s := Summarise(sample.Values)
	if sample.LeftOut == nil || s.N == 0 {
		return s
	}
	shifts := make([]float64, table.Groups) // of the mean, without each group
	for repeat, x := range sample.Values {
		if !defined(x) {
			continue
		}
		if sample.LeftOut[repeat] == nil {
			return s
		}
		for group, without := range sample.LeftOut[repeat] {
			shifts[group] += (without - x) / float64(s.N)
		}
	}
	shifts = withoutEmptyGroups(shifts)
	groups, se := len(shifts), math.NaN()
	if spread := Summarise(shifts); spread.N == groups {
		se = spread.SE * float64(groups-1)
	}
	return estimate(s.N, s.Mean, se, groups, Users)
}

// withoutEmptyGroups drops the groups that do not move the mean at all, as long
// as others do. With few users some groups have none, and they would count as
// degrees of freedom that the data does not have.
func withoutEmptyGroups(shifts []float64) []float64 {
	const rounding = 1e-9
	largest := max(slices.Max(shifts), -slices.Min(shifts))
	moving := slices.DeleteFunc(slices.Clone(shifts), func(x float64) bool { return math.Abs(x) <= rounding*largest })
	if len(moving) < 2 {
		return shifts
	}
	return moving
}

// Difference returns the summary of a − b, paired by repeat and by group of users.
func Difference(a, b table.Sample) Summary {
	if a.LeftOut == nil {
		return Paired(a.Values, b.Values)
	}
	return Of(a.Minus(b))
}

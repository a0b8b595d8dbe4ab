// Package stats summarises results and compares methods on paired trials.
//
// An interval rests on independent units: the repeats of simulated data, or the
// groups of users of real data. Of and Difference pick the right ones.
//
// NaN stands for "undefined" in both directions: such a value is left out of a
// summary, and a figure that cannot be had is NaN. No result is infinite.
package stats

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the level of every test; intervals cover 1 − Alpha.
const Alpha = 0.05

// Summary is the mean of some repeats, with its uncertainty.
type Summary struct {
	N         int     // the repeats in which the value is defined
	Mean      float64 // NaN if N is 0
	SE        float64 // the standard error of the mean; NaN with fewer than two units
	Low, High float64 // the 95% t interval; NaN with fewer than two units
	Over      Over    // what the interval covers

	units int // repeats or groups of users; one more than the degrees of freedom
}

// Summarise returns the summary of the defined values, taken as independent repeats.
func Summarise(values []float64) Summary {
	// Welford's update needs no copy without the holes, and gives equal values
	// their exact mean and a variance of exactly 0.
	var n, mean, squares float64
	for _, x := range values {
		if defined(x) {
			n++
			step := x - mean
			mean += step / n
			squares += float64(step * (x - mean))
		}
	}
	var over Over
	if n > 1 {
		over = Repeats
	}
	return estimate(int(n), mean, math.Sqrt(squares/(n-1)/n), int(n), over)
}

// estimate returns the summary of a figure from n repeats whose standard error is known.
func estimate(n int, mean, se float64, units int, over Over) Summary {
	nan := math.NaN()
	if n == 0 || !defined(mean) {
		return Summary{Mean: nan, SE: nan, Low: nan, High: nan}
	}
	s := Summary{N: n, Mean: mean, SE: nan, Low: nan, High: nan, Over: over, units: units}
	if units > 1 {
		if half := float64(Critical(units) * se); defined(math.Abs(mean) + half) {
			s.SE, s.Low, s.High = se, mean-half, mean+half
		}
	}
	return s
}

// Paired returns the summary of a − b over the repeats in which both are defined.
func Paired(a, b []float64) Summary {
	differences := make([]float64, 0, 64) // the usual number of repeats stays on the stack
	for i := range min(len(a), len(b)) {
		differences = append(differences, a[i]-b[i])
	}
	return Summarise(differences)
}

// P returns the two-sided p value of the t test that the true mean is mu. It is
// NaN with fewer than two units. Without variance it is 1 at mu and 0 elsewhere.
func (s Summary) P(mu float64) float64 { return PValue(s.units, s.t(mu)) }

// t returns the t statistic against mu; see Evidence.T.
func (s Summary) t(mu float64) float64 {
	if s.Mean == mu && defined(s.SE) {
		return 0
	}
	return (s.Mean - mu) / s.SE
}

// PValue returns the two-sided p value of a t statistic from n units.
func PValue(n int, t float64) float64 {
	if math.IsNaN(t) {
		return t
	}
	if !defined(t * t) {
		return 0
	}
	return 2 * student(n-1).CDF(-math.Abs(t))
}

// Remark says why the summary has no ordinary interval, or is "" if it has one.
func (s Summary) Remark() string {
	switch {
	case s.N == 0:
		return "undefined"
	case s.Over == Users && !defined(s.SE):
		return "too few users"
	case s.units == 1:
		return "one repeat"
	case s.SE == 0:
		return "no variance"
	}
	return ""
}

func defined(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func student(df int) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: float64(df)} }

// criticals remembers Critical: a quantile costs as much as a hundred summaries.
var criticals sync.Map

// Critical returns the half-width of the 95% t interval from n ≥ 2 units, in
// standard errors.
func Critical(n int) float64 {
	if t, ok := criticals.Load(n); ok {
		return t.(float64)
	}
	t := CriticalAt(n, Alpha)
	criticals.Store(n, t)
	return t
}

// CriticalAt returns the size beyond which a t statistic from n ≥ 2 repeats has a
// two-sided p value below the level.
func CriticalAt(n int, level float64) float64 { return student(n - 1).Quantile(1 - level/2) }

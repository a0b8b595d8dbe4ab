package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/cbirlab/cbirlab/internal/table"
)

// Evidence is an estimate together with a test of where its true value lies.
type Evidence struct {
	N                int     // the independent units: repeats, or groups of users
	Over             Over    // which of those they are
	Value, Low, High float64 // with its 95% interval; NaN where undefined
	// T returns the t statistic, on N − 1 degrees of freedom, of the true value
	// against x. It is positive if the estimate lies above x, and beyond
	// ±Critical(N) exactly if the interval excludes x. Without variance it is
	// infinite, or 0 at the estimate itself. It is NaN if nothing can be tested.
	T func(x float64) float64
}

// Mean returns the evidence on the mean of the defined values.
func Mean(sample table.Sample) Evidence {
	s := Of(sample)
	return Evidence{N: s.units, Over: s.Over, Value: s.Mean, Low: s.Low, High: s.High, T: s.t}
}

// Ratio returns the evidence on mean(a)/mean(b), over the repeats in which both
// are defined. The interval is Fieller's (1954): the ratios r for which the mean
// of a − r·b could be 0. It is undefined while the mean of b could be 0. So is
// the ratio unless that mean is positive, since "at most half" would turn round.
func Ratio(a, b table.Sample) Evidence {
	ifBothDefined := func(x, y float64) float64 {
		if !defined(y) {
			return math.NaN()
		}
		return x
	}
	top, bottom := Of(a.Combine(b, ifBothDefined)), Of(b.Combine(a, ifBothDefined))
	e := Evidence{N: max(top.units, bottom.units), Over: top.Over, Value: top.Mean / bottom.Mean, Low: math.NaN(), High: math.NaN()}
	if !defined(e.Value) || bottom.Mean < 0 {
		return Mean(table.Sample{})
	}
	excess := func(r float64) Summary {
		return Of(a.Combine(b, func(x, y float64) float64 { return x - float64(r*y) }))
	}
	positive := bottom.t(0)
	bounded := e.N > 1 && positive > Critical(e.N)
	e.T = func(r float64) float64 {
		t := excess(r).t(0)
		if bounded {
			return t
		}
		return max(-positive, min(positive, t))
	}
	if bounded {
		// With r = Value + d, the ends solve (d·mean b)² = t²·(vₑ − 2d·cov + d²·v_b),
		// where e = a − Value·b, and variances are those of means.
		square := func(x float64) float64 { return float64(x * x) }
		t2, ve, vb := square(Critical(e.N)), square(excess(e.Value).SE), square(bottom.SE)
		cov := (square(excess(e.Value-1).SE) - ve - vb) / 2
		lead := square(bottom.Mean) - float64(t2*vb)
		root := math.Sqrt(square(t2*cov) + float64(lead*t2*ve))
		if low, high := e.Value+(-t2*cov-root)/lead, e.Value+(-t2*cov+root)/lead; defined(high - low) {
			e.Low, e.High = low, high
		}
	}
	return e
}

// Spread returns the evidence on the coefficient of variation, sd/|mean|. The
// interval is a t interval on its logarithm. The standard error is the
// jackknife's, which follows heavy tails, but never below that of normal data.
// It is a figure of the repeats themselves, so it covers those on any data.
func Spread(values []float64) Evidence {
	s := Summarise(values)
	n := float64(s.N)
	squares := float64(s.SE*s.SE) * n * (n - 1)
	cv := s.SE * math.Sqrt(n) / math.Abs(s.Mean)
	if s.SE == 0 && s.Mean != 0 {
		return Mean(table.Sample{Values: make([]float64, s.N)})
	}
	if !defined(cv) {
		return Evidence{N: s.N, Value: math.NaN(), Low: math.NaN(), High: math.NaN(), T: Mean(table.Sample{}).T}
	}
	var without []float64 // the coefficient without each repeat
	for _, x := range values {
		if d := x - s.Mean; defined(d) {
			without = append(without, math.Sqrt(max(0, squares-d*d*n/(n-1))/(n-2))/math.Abs(s.Mean-d/(n-1)))
		}
	}
	se := math.Sqrt((0.5 + float64(cv*cv)) / (n - 1))
	if jackknife := Summarise(without).SE * (n - 1) / cv; s.N > 2 && jackknife > se {
		se = jackknife
	}
	logs := estimate(s.N, math.Log(cv), se, s.N, Repeats)
	return Evidence{N: s.N, Over: Repeats, Value: cv, Low: math.Exp(logs.Low), High: min(math.Exp(logs.High), math.MaxFloat64),
		T: func(x float64) float64 { return logs.t(math.Log(max(0, x))) }}
}

// RepeatsNeeded returns about how many repeats give a two-sided test at the
// level an 80% chance of being significant, if the effect is as large as the t
// statistic of n repeats suggests. It is +Inf if t is 0.
func RepeatsNeeded(n int, t, level float64) float64 {
	// The normal approximation, with Guenther's (1981) correction for the t test.
	z := distuv.UnitNormal.Quantile(1 - level/2)
	ratio := (z + distuv.UnitNormal.Quantile(0.8)) / t
	return max(float64(n+1), math.Ceil(float64(n)*ratio*ratio+z*z/2))
}

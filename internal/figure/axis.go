package figure

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
)

// axis is the range and spacing of one side of a part's panels. It is a
// plot.Normalizer that, unlike plot.LogScale, takes any number.
type axis struct {
	label     string
	low, high float64
	log       bool
	knee      float64   // if not 0, the log axis turns linear within it, and passes through 0
	names     []string  // of the categories at 0, 1, ...
	stops     []float64 // the swept values, if they are few enough to be the ticks
}

// forward returns the position of x, in units of the axis's own.
func (a *axis) forward(x float64) float64 {
	switch {
	case a.knee > 0:
		return math.Asinh(x / a.knee)
	case a.log:
		return math.Log(x)
	}
	return x
}

func (a *axis) inverse(x float64) float64 {
	switch {
	case a.knee > 0:
		return a.knee * math.Sinh(x)
	case a.log:
		return math.Exp(x)
	}
	return x
}

// Normalize maps the range to [0, 1]. What lies far outside is brought nearer.
func (a *axis) Normalize(_, _, x float64) float64 {
	if a.log && a.knee == 0 && x <= 0 {
		return -0.02 // just off the axis
	}
	return min(1e3, max(-1e3, (a.forward(x)-a.forward(a.low))/(a.forward(a.high)-a.forward(a.low))))
}

// axes returns the x and y axes that the part's panels share.
func (p *part) axes() (x, y *axis) {
	var xs, ys []stats.Summary
	for _, pan := range p.panels {
		for _, c := range pan.curves {
			for _, pt := range c.points {
				if pt.defined() {
					ys = append(ys, pt.y)
				}
				if pt.x.N > 0 && (pt.defined() || len(p.spec.XMetric) == 0) {
					xs = append(xs, pt.x)
				}
			}
		}
	}
	// Errors and costs get a log axis if they span decades. Times always do, since
	// their intervals are wide and would reach below zero.
	byRatio := func(metric int, sorted []float64) bool {
		return p.table.IsSeconds(metric) || p.table.Config.Study.Metrics[metric].Better == study.Lower && spansDecades(sorted)
	}
	isLog := func(asked config.Scale, fits bool) bool { return asked == config.Log || asked == "" && fits }

	y = fit(ys, isLog(p.spec.YScale, byRatio(p.spec.Y[0], means(ys))))
	if r := p.spec.YRange; r != [2]float64{} {
		y = &axis{low: r[0], high: r[1], log: y.log && r[0] > 0}
	}
	switch swept := slices.Compact(means(xs)); {
	case p.categorical:
		x = &axis{low: -0.5, high: float64(len(p.steps)) - 0.5, names: p.steps}
	case len(p.spec.XMetric) > 0:
		x = fit(xs, isLog(p.spec.XScale, byRatio(p.spec.XMetric[0], swept)))
	default:
		x = fit(xs, isLog(p.spec.XScale, isGeometric(swept)))
		if len(swept) <= 11 {
			x.stops = swept
		}
	}
	x.label, y.label = p.xLabel, p.yLabel
	return x, y
}

// means returns the means in rising order.
func means(values []stats.Summary) []float64 {
	all := make([]float64, len(values))
	for i, v := range values {
		all[i] = v.Mean
	}
	slices.Sort(all)
	return all
}

// spansDecades reports whether a linear axis would crush the small values.
func spansDecades(sorted []float64) bool {
	if len(sorted) < 2 {
		return false
	}
	low, high := sorted[0], sorted[len(sorted)-1]
	return low > -high/20 && slices.ContainsFunc(sorted, func(x float64) bool { return x > high*1e-6 && x < high/40 })
}

// isGeometric reports whether swept values are more evenly spaced by ratio than by difference.
func isGeometric(sorted []float64) bool {
	n := len(sorted)
	if n < 3 || sorted[0] <= 0 || sorted[n-1] < 10*sorted[0] {
		return false
	}
	median := (sorted[(n-1)/2] + sorted[n/2]) / 2
	return math.Abs(median-math.Sqrt(sorted[0]*sorted[n-1])) < math.Abs(median-(sorted[0]+sorted[n-1])/2)
}

// fit returns an axis that holds the values and their intervals, with a margin.
func fit(values []stats.Summary, log bool) *axis {
	if len(values) == 0 {
		return &axis{high: 1}
	}
	const limit = 1e150 // so that no difference or ratio overflows
	sorted := means(values)
	a := &axis{low: sorted[0], high: sorted[len(sorted)-1]}
	largest := min(limit, max(-a.low, a.high))
	a.log = log && largest > 1/limit
	if a.log && a.low <= largest*1e-9 {
		smallest := largest
		for _, x := range sorted {
			if math.Abs(x) > largest*1e-6 {
				smallest = min(smallest, math.Abs(x))
			}
		}
		a.knee = math.Pow10(magnitude(smallest)) / 2
	}
	for _, v := range values {
		if v.N > 1 && a.log && v.Mean >= 0 {
			// An interval that reaches zero would squeeze all else; it runs off the axis.
			a.low, a.high = min(a.low, max(v.Low, v.Mean/10)), max(a.high, v.High)
		} else if v.N > 1 {
			a.low, a.high = min(a.low, v.Low), max(a.high, v.High)
		}
	}
	low, high := a.forward(min(limit, max(a.low, -limit))), a.forward(min(limit, max(a.high, -limit)))
	margin := 0.06 * (high - low)
	if margin <= 1e-10*max(-low, high) || margin < 1/limit { // flat
		margin = 0.1 * math.Abs(high)
		if a.log || margin < 1/limit {
			margin = 1
		}
	}
	a.low, a.high = a.inverse(low-margin), a.inverse(high+margin)
	return a
}

// ticks returns the ticks for an axis of that length, with labels about room apart.
func (a *axis) ticks(length, room vg.Length) []plot.Tick {
	var ticks []plot.Tick
	count := max(4, float64(length/room))
	switch {
	case a.names != nil:
		for i, name := range a.names {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: cmp.Or(name, " ")})
		}
	case a.stops != nil:
		for _, x := range a.stops {
			ticks = append(ticks, plot.Tick{Value: x, Label: tickLabel(x)})
		}
	case a.knee > 0 || a.log && a.high > 4*a.low:
		ticks = a.logTicks(count)
	default:
		rough := (a.high - a.low) / count
		step := math.Pow10(magnitude(rough))
		for _, factor := range []float64{2, 2.5, 2} { // to 2, 5 and 10 times the power of ten
			if 1.3*step < rough {
				step *= factor
			}
		}
		first := math.Ceil(a.low / step)
		for i := 0.0; (first+i)*step <= a.high && i < 4*count; i++ {
			x := (first+i)*step + 0 // never -0
			label := tickLabel(x)
			if step < 1 && step >= 1e-5 && math.Abs(x) < 1e7 { // 0.90 beside 0.95
				label = strings.ReplaceAll(strconv.FormatFloat(x, 'f', -magnitude(1.01*step), 64), "-", "−")
			}
			ticks = append(ticks, plot.Tick{Value: x, Label: label})
		}
	}
	return ticks
}

// logTicks labels the powers of ten, with 2 and 5 if there is room, or only some if there is none.
func (a *axis) logTicks(count float64) []plot.Tick {
	var ticks []plot.Tick
	add := func(x float64, labelled bool) {
		switch {
		case x < a.low || x > a.high:
		case labelled:
			ticks = append(ticks, plot.Tick{Value: x, Label: tickLabel(x)})
		default:
			ticks = append(ticks, plot.Tick{Value: x})
		}
	}
	first := magnitude(max(a.low, a.knee))
	if a.knee > 0 {
		first = int(math.Round(math.Log10(2 * a.knee)))
	}
	decades := (a.forward(a.high) - a.forward(a.low)) / math.Ln10
	every := int(math.Ceil(decades / (1.5 * count)))
	add(0, true)
	for power := first; math.Pow10(power) <= max(a.high, -a.low); power++ {
		for digit := 1.0; digit < 10 && (digit == 1 || every == 1); digit++ {
			labelled := digit == 1 && power%every == 0 || (digit == 2 || digit == 5) && decades < max(1.6, count/2.5)
			add(digit*math.Pow10(power), labelled)
			add(-digit*math.Pow10(power), labelled)
		}
	}
	slices.SortFunc(ticks, func(s, t plot.Tick) int { return cmp.Compare(s.Value, t.Value) })
	return ticks
}

// tickLabel spells x without the noise of binary fractions, and with a true minus sign.
func tickLabel(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	format := byte('f')
	if size := math.Abs(x); size >= 1e7 || size > 0 && size < 1e-5 {
		format = 'g'
	}
	return strings.ReplaceAll(strconv.FormatFloat(x+0, format, -1, 64), "-", "−")
}

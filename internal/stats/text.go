package stats

import (
	"fmt"
	"math"
	"strconv"
)

// Text returns an estimate and its interval as "7.86 [7.13, 8.58]", with as many
// digits as the interval's width calls for.
func Text(value, low, high float64) string {
	switch {
	case math.IsNaN(value):
		return "undefined"
	case math.IsNaN(low):
		return fmt.Sprintf("%.4g (no interval)", value)
	case high-low <= 1e-9*math.Abs(value):
		return fmt.Sprintf("%.6g in every repeat", value)
	}
	// Two digits of the shorter arm; but an end near 0 must show its side.
	decimals := max(0, 1-math.Floor(math.Log10(min(value-low, high-value))))
	number := func(x float64) string {
		switch size := math.Abs(x); {
		case !(decimals <= 7) || size >= 1e9:
			return strconv.FormatFloat(x, 'g', 4, 64)
		case x != 0 && size < math.Pow(10, -decimals):
			return strconv.FormatFloat(x, 'g', 1, 64)
		}
		return strconv.FormatFloat(x, 'f', int(decimals), 64)
	}
	return fmt.Sprintf("%s [%s, %s]", number(value), number(low), number(high))
}

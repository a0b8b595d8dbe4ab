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
	// The scale is the width, unless a lopsided interval dwarfs the estimate.
	decimals := 1 - int(math.Floor(math.Log10(min(high-low, 4*(value-low), 4*(high-value)))))
	number := func(x float64) string {
		if decimals > 7 || math.Abs(x) >= 1e9 {
			return strconv.FormatFloat(x, 'g', 3, 64)
		}
		return strconv.FormatFloat(x, 'f', max(0, decimals), 64)
	}
	return fmt.Sprintf("%s [%s, %s]", number(value), number(low), number(high))
}

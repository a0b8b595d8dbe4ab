package figure

import (
	"math"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
)

// Number spells a mean with the half-width of its interval, as in "24.2 ± 0.5".
// The mean keeps the digits that the interval warrants, and at least three. An
// undefined one is a dash.
func Number(s stats.Summary) string {
	half := s.High - s.Mean
	switch size := math.Abs(s.Mean); {
	case s.N == 0:
		return "–"
	case math.IsNaN(half):
		return digits(s.Mean, 4)
	case half <= size*1e-6:
		return digits(s.Mean, 4) + " ± " + digits(half, 1)
	case max(size, half) >= 1e9 || max(size, half) < 1e-5:
		return digits(s.Mean, 3) + " ± " + digits(half, 2)
	default:
		// One digit of the half-width is enough, unless that digit is 1 or 2.
		decimals := max(0, -magnitude(half/3), 2-magnitude(max(size, half)))
		return strconv.FormatFloat(s.Mean, 'f', decimals, 64) + " ± " + strconv.FormatFloat(half, 'f', decimals, 64)
	}
}

// NumberKey says how to read Numbers whose intervals cover over.
func NumberKey(c *config.Config, over stats.Over) string {
	return over.Key(c, "± half the 95% interval")
}

// magnitude returns the power of ten of x's first digit.
func magnitude(x float64) int { return int(math.Floor(math.Log10(x))) }

// digits spells x to n significant digits, but does not round a whole number of a usual size.
func digits(x float64, n int) string {
	if size := math.Abs(x); size >= 1 && size < 1e9 {
		n = max(n, magnitude(size)+1)
	}
	return strconv.FormatFloat(x+0, 'g', n, 64)
}

// decimalsFor returns how many decimals, up to 8, show so many digits of a number of that size.
func decimalsFor(size float64, digits int) int {
	if size == 0 {
		return 0
	}
	return max(0, min(8, digits-1-magnitude(size)))
}

// fixedPoint spells x with so many decimals and a true minus sign, which a value that rounds to 0 lacks.
func fixedPoint(x float64, decimals int) string {
	if math.Abs(x) >= 1e12 {
		return digits(x, 4)
	}
	text := strconv.FormatFloat(math.Abs(x), 'f', decimals, 64)
	if x < 0 && strings.ContainsAny(text, "123456789") {
		return "−" + text
	}
	return text
}

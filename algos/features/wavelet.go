package features

import (
	"math"

	"github.com/cbirlab/cbirlab/internal/pixels"
)

// The low-pass filter of Daubechies' wavelet with four taps (db2).
const (
	tap0 = -0.12940952255126037
	tap1 = 0.2241438680420134
	tap2 = 0.8365163037378079
	tap3 = 0.48296291314453416
)

// greyScale turns 299 R + 587 G + 114 B into a grey from 0 to 4. That gain gives
// texture about 30% of a photo's features.
const greyScale = 4.0 / 255 / 1000

// lowPass and highPass filter four neighbours, given in rising order.
func lowPass(a, b, c, d float64) float64 {
	return (float64(tap3*a) + float64(tap2*b)) + (float64(tap1*c) + float64(tap0*d))
}

func highPass(a, b, c, d float64) float64 {
	return (float64(tap0*a) - float64(tap1*b)) + (float64(tap2*c) - float64(tap3*d))
}

// mirrored extends the indices 0 to n-1 both ways, repeating each end.
func mirrored(i, n int) int {
	i = (i + 2*n) % (2 * n)
	if i >= n {
		return 2*n - 1 - i
	}
	return i
}

// waveletSums takes an image's rows from the top, and sums the three detail
// bands of one level of the transform that PyWavelets calls
// dwt2(grey, "db2", "symmetric").
type waveletSums struct {
	width, height int
	grey          [4][]float64 // the last rows, by y mod 4
	low, high     []float64    // those rows filtered along y, from x = -2
	rows          int          // of coefficients, so far
	bands         [3]moments   // horizontal, vertical, diagonal
}

type moments struct{ sum, sizes, squares float64 }

func (m moments) with(x float64) moments {
	return moments{m.sum + x, m.sizes + math.Abs(x), m.squares + float64(x*x)}
}

// coefficients is how many coefficients n samples give.
func coefficients(n int) int { return (n + 3) / 2 }

func newWaveletSums(width, height int) *waveletSums {
	padded := 2*coefficients(width) + 2
	w := &waveletSums{width: width, height: height, low: make([]float64, padded), high: make([]float64, padded)}
	for i := range w.grey {
		w.grey[i] = make([]float64, width)
	}
	return w
}

// add takes row y, and sums each row of coefficients that it completes. Row k
// needs the image's rows 2k-2 to 2k+1.
func (w *waveletSums) add(rgb []pixels.RGB, y int) {
	grey := w.grey[y%4][:len(rgb)]
	for x, p := range rgb {
		grey[x] = float64(299*int32(p.R) + 587*int32(p.G) + 114*int32(p.B))
	}
	for ; w.rows < coefficients(w.height) && min(2*w.rows+1, w.height-1) <= y; w.rows++ {
		w.filterDown(2 * w.rows)
		w.filterAcross()
	}
}

func (w *waveletSums) filterDown(y int) {
	row := func(y int) []float64 { return w.grey[mirrored(y, w.height)%4] }
	a := row(y - 2)
	b, c, d := row(y - 1)[:len(a)], row(y)[:len(a)], row(y + 1)[:len(a)]
	low, high := w.low[2:][:len(a)], w.high[2:][:len(a)]
	for x := range a {
		low[x], high[x] = lowPass(a[x], b[x], c[x], d[x]), highPass(a[x], b[x], c[x], d[x])
	}
	for _, x := range [...]int{-2, -1, w.width, w.width + 1, len(w.low) - 3} {
		w.low[x+2], w.high[x+2] = low[mirrored(x, w.width)], high[mirrored(x, w.width)]
	}
}

func (w *waveletSums) filterAcross() {
	var horizontal, vertical, diagonal moments
	for v := w.high; len(v) >= 4; v = v[2:] {
		horizontal = horizontal.with(lowPass(v[0], v[1], v[2], v[3]))
		diagonal = diagonal.with(highPass(v[0], v[1], v[2], v[3]))
	}
	for v := w.low; len(v) >= 4; v = v[2:] {
		vertical = vertical.with(highPass(v[0], v[1], v[2], v[3]))
	}
	for i, row := range [...]moments{horizontal, vertical, diagonal} {
		all := &w.bands[i]
		*all = moments{all.sum + row.sum, all.sizes + row.sizes, all.squares + row.squares}
	}
}

// features returns each band's mean absolute value and variance. What is only
// rounding, as in a flat image, becomes 0.
func (w *waveletSums) features() []float64 {
	n := float64(w.rows * coefficients(w.width))
	var f []float64
	for _, band := range w.bands {
		mean := band.sum / n
		f = append(f, band.sizes/n*greyScale, (band.squares/n-float64(mean*mean))*greyScale*greyScale)
	}
	for i, x := range f {
		if x < 1e-12 {
			f[i] = 0
		}
	}
	return f
}

package kernel

// The product of two float32 is exact in float64, so in this file it does not
// matter whether a multiplication and an addition are fused.

// Add adds weight·row to the start of sum.
func Add(sum []float64, row []float32, weight float32) {
	add(sum[:len(row)], row, float64(weight))
}

func addGo(sum []float64, row []float32, weight float64) {
	for j, x := range row {
		sum[j] += weight * float64(x)
	}
}

// Scale sets dst[j] to factor·sum[j].
func Scale(dst []float32, sum []float64, factor float64) {
	scale(dst, sum[:len(dst)], factor)
}

func scaleGo(dst []float32, sum []float64, factor float64) {
	for j, s := range sum {
		dst[j] = float32(s * factor)
	}
}

// Moments returns Σab, Σa² and Σb² over the cells of a.
func Moments(a, b []float32) (ab, aa, bb float64) {
	return moments(a, b[:len(a)])
}

func momentsGo(a, b []float32) (ab, aa, bb float64) {
	var xy, xx, yy [Lanes]float64
	whole := len(a) &^ (Lanes - 1)
	for j := range whole {
		x, y, lane := float64(a[j]), float64(b[j]), j%Lanes
		xy[lane] += x * y
		xx[lane] += x * x
		yy[lane] += y * y
	}
	ab, aa, bb = fold(&xy), fold(&xx), fold(&yy)
	for j := whole; j < len(a); j++ {
		x, y := float64(a[j]), float64(b[j])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab, aa, bb
}

// fold adds the upper half of the lanes to the lower until one is left.
func fold(sums *[Lanes]float64) float64 {
	for n := Lanes / 2; n > 0; n /= 2 {
		for p := range n {
			sums[p] += sums[p+n]
		}
	}
	return sums[0]
}

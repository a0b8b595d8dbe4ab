package kernel

// Each of these routines changes dst cell by cell. The assembly takes the whole
// groups of [Lanes], and the portable version the rest.

// AddScaled adds weight·row to the start of dst.
func AddScaled(dst, row []float32, weight float32) {
	n := len(row) &^ (Lanes - 1)
	addScaled(dst[:n], row[:n], weight)
	addScaledGo(dst[n:], row[n:], weight)
}

func addScaledGo(dst, row []float32, weight float32) {
	for j, x := range row {
		dst[j] += float32(weight * x)
	}
}

// MaxScaled raises dst[j] to weight·row[j] wherever that is more.
func MaxScaled(dst, row []float32, weight float32) {
	n := len(row) &^ (Lanes - 1)
	maxScaled(dst[:n], row[:n], weight)
	maxScaledGo(dst[n:], row[n:], weight)
}

func maxScaledGo(dst, row []float32, weight float32) {
	for j, x := range row {
		dst[j] = max(dst[j], weight*x)
	}
}

// SetAbove sets dst[j] to value wherever row[j] is above edge.
func SetAbove(dst, row []float32, edge, value float32) {
	n := len(row) &^ (Lanes - 1)
	setAbove(dst[:n], row[:n], edge, value)
	setAboveGo(dst[n:], row[n:], edge, value)
}

func setAboveGo(dst, row []float32, edge, value float32) {
	for j, x := range row {
		if x > edge {
			dst[j] = value
		}
	}
}

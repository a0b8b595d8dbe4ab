package kernel

// NormalEquations forms the sums of a least-squares problem in width unknowns, a
// multiple of Lanes. Cell p has the regressors z = regressors[j·width:][:width],
// where j is index[p], and the target y = value[p]·z[0] − shifts[j].
//
// out has width + 2 rows of width values: Σ z·zᵀ, then Σ y·z, and then Σ y² in
// every place. Of Σ z·zᵀ only the diagonal and what lies above it are sure to be
// written. It trusts that every index is below len(shifts).
func NormalEquations(out []float32, width int, index []int32, value, regressors, shifts []float32) {
	need(width%Lanes == 0 && len(regressors) >= width*len(shifts))
	for top := 0; top < width; top += Lanes {
		for left := top; left < width; left += Lanes {
			normalTile(out[:(width+2)*width], width, top, left, index, value[:len(index)], regressors, shifts)
		}
	}
}

func normalTileGo(out []float32, width, top, left int, index []int32, value, regressors, shifts []float32) {
	var gram [Lanes][Lanes]float32
	var cross [Lanes]float32
	var squares float32
	for p, j := range index {
		z := regressors[int(j)*width:]
		y, across := float32(value[p]*z[0])-shifts[j], (*[Lanes]float32)(z[left:])
		for f, x := range (*[Lanes]float32)(z[top:]) {
			for g, w := range across {
				gram[f][g] = fma(x, w, gram[f][g])
			}
			cross[f] = fma(across[f], y, cross[f])
		}
		squares = fma(y, y, squares)
	}
	for f := range Lanes {
		copy(out[(top+f)*width+left:], gram[f][:])
		out[width*width+left+f], out[(width+1)*width+left+f] = cross[f], squares
	}
}

// MulAdd adds src[i]·factor[i%Lanes] to each dst[i]. With one problem in each
// lane, it is a step of Lanes eliminations at once.
func MulAdd(dst, src, factor []float32) {
	need(len(dst)%Lanes == 0)
	mulAdd(dst, src[:len(dst)], factor[:Lanes])
}

func mulAddGo(dst, src, factor []float32) {
	for i, x := range src {
		dst[i] = fma(x, factor[i%Lanes], dst[i])
	}
}

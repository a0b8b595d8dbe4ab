package kernel

// Panels holds vectors of one length side by side, [Lanes] to a panel, so that
// one load reads the same cell of many.
type Panels struct {
	Depth int       // cells in a vector
	Data  []float32 // cell j of vector c is at (c/Lanes·Depth + j)·Lanes + c%Lanes
}

// Pack stores vectors, which lie end to end, in storage of at least
// Pad(their number)·depth values. Spare lanes are zero.
func Pack(storage, vectors []float32, depth int) Panels {
	n := len(vectors) / depth
	p := Panels{depth, storage[:Pad(n)*depth]}
	clear(p.Data[(n&^(Lanes-1))*depth:])
	for c := 0; c < n; c += Lanes {
		Transpose(p.Data[c*depth:], Lanes, vectors[c*depth:], depth, min(Lanes, n-c), depth)
	}
	return p
}

// Width returns the number of vectors, spare lanes included.
func (p Panels) Width() int { return len(p.Data) / p.Depth }

// Product sets out[r·stride + c] to the dot product of row rows[r] of data with
// vector c, for every c below b.Width(). A row of data has b.Depth cells.
func Product(out []float32, stride int, data []float32, rows []int32, b Panels) {
	width := b.Width()
	if len(rows) == 0 || width == 0 {
		return
	}
	need(stride >= width && len(out) >= (len(rows)-1)*stride+width && within(rows, len(data)/b.Depth))
	if active == neon {
		productNEON(out, stride, data, b.Depth, rows, b.Data, width/Lanes)
	} else {
		product(out, stride, data, b.Depth, rows, b.Data, width/Lanes)
	}
}

func within(rows []int32, n int) bool {
	for _, i := range rows {
		if uint(i) >= uint(n) {
			return false
		}
	}
	return true
}

func productGo(out []float32, stride int, data []float32, depth int, rows []int32, panels []float32, count int) {
	for r, i := range rows {
		for p := range count {
			var sums [Lanes]float32
			for j, x := range data[int(i)*depth:][:depth] {
				for c, y := range (*[Lanes]float32)(panels[(p*depth+j)*Lanes:]) {
					sums[c] = fma(x, y, sums[c])
				}
			}
			copy(out[r*stride+p*Lanes:], sums[:])
		}
	}
}

// Transpose sets dst[j·dstStride + i] to src[i·srcStride + j] for i below rows
// and j below cols. It is fastest when both are multiples of 8.
func Transpose(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	need(dstStride >= rows && srcStride >= cols && len(dst) >= (cols-1)*dstStride+rows && len(src) >= (rows-1)*srcStride+cols)
	r, c := rows&^7, cols&^7
	transpose(dst, dstStride, src, srcStride, r, c)
	if c < cols {
		transposeGo(dst[c*dstStride:], dstStride, src[c:], srcStride, r, cols-c)
	}
	if r < rows {
		transposeGo(dst[r:], dstStride, src[r*srcStride:], srcStride, rows-r, cols)
	}
}

func transposeGo(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	for i := range rows {
		for j, x := range src[i*srcStride:][:cols] {
			dst[j*dstStride+i] = x
		}
	}
}

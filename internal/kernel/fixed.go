package kernel

import (
	"math"

	"golang.org/x/sys/cpu"
)

// These routines work on vectors rounded to 16 bits, whose products take half the
// time of those in float32. They find the few pairs of vectors that may be close,
// which the caller then scores exactly.

// FixedLength is the greatest Euclidean length of a vector before it is rounded.
// It keeps every dot product within an int32.
const FixedLength = 32000

// vnni lets the AVX-512 path multiply and add in one instruction.
var vnni = cpu.X86.HasAVX512VNNI

// FixedDepth returns the number of cells that n values take once rounded: it must be even.
func FixedDepth(n int) int { return n + n&1 }

// Round sets dst[j] to the whole number nearest to scale·row[j], which must fit.
func Round(dst []int16, row []float32, scale float32) {
	n := len(row) &^ (Lanes - 1)
	round(dst[:n], row[:n], scale)
	roundGo(dst[n:], row[n:], scale)
}

func roundGo(dst []int16, row []float32, scale float32) {
	for j, x := range row {
		dst[j] = int16(math.RoundToEven(float64(float32(scale * x))))
	}
}

// FixedPanels is [Panels] for rounded vectors, with two neighbouring cells of a
// vector where Panels has one.
type FixedPanels struct {
	Depth int // cells in a vector; even
	Data  []int16
}

// NewFixedPanels returns room for n vectors, all zero.
func NewFixedPanels(n, depth int) FixedPanels {
	need(depth > 0 && depth%2 == 0)
	return FixedPanels{depth, make([]int16, Pad(n)*depth)}
}

// Set stores vector c.
func (p FixedPanels) Set(c int, vector []int16) {
	lane := p.Data[c/Lanes*Lanes*p.Depth+2*(c%Lanes):]
	for j := 0; j < p.Depth; j += 2 {
		lane[j*Lanes], lane[j*Lanes+1] = vector[j], vector[j+1]
	}
}

// Width returns the number of vectors, spare lanes included.
func (p FixedPanels) Width() int { return len(p.Data) / p.Depth }

// FixedProduct sets out[r·b.Width() + c] to the dot product of row rows[r] of
// data with vector c.
func FixedProduct(out []int32, data []int16, rows []int32, b FixedPanels) {
	width := b.Width()
	if len(rows) == 0 || width == 0 {
		return
	}
	need(len(out) >= len(rows)*width && within(rows, len(data)/b.Depth))
	fixedProduct(out, width, data, b.Depth/2, rows, b.Data, width/Lanes, vnni)
}

func fixedProductGo(out []int32, stride int, data []int16, depth int, rows []int32, panels []int16, count int, _ bool) {
	for r, i := range rows {
		row := data[int(i)*2*depth:]
		for p := range count {
			var sums [Lanes]int32
			for j := range depth {
				x, y, cells := int32(row[2*j]), int32(row[2*j+1]), (*[2 * Lanes]int16)(panels[(p*depth+j)*2*Lanes:])
				for c := range sums {
					sums[c] += x*int32(cells[2*c]) + y*int32(cells[2*c+1])
				}
			}
			copy(out[r*stride+p*Lanes:], sums[:])
		}
	}
}

// Reaching writes to found each c, in rising order, for which
// (dots[c] + slack)·scale·weights[c] + bias is not below bars[c], and returns how
// many there are. The length of dots must be a multiple of [Lanes].
func Reaching(found, dots []int32, weights, bars []float32, slack, scale, bias float32) int {
	n := len(dots)
	need(n%Lanes == 0)
	return reaching(found[:n], dots, weights[:n], bars[:n], slack, scale, bias)
}

func reachingGo(found, dots []int32, weights, bars []float32, slack, scale, bias float32) int {
	n := 0
	for c, dot := range dots {
		if !(float32((float32(dot)+slack)*scale*weights[c])+bias < bars[c]) {
			found[n] = int32(c)
			n++
		}
	}
	return n
}

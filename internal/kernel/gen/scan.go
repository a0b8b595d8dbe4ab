package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The constants of package kernel, and the sizes of its Bin and Edge in bytes.
const (
	scanTile = 128
	binSize  = 16
	edgeSize = 24
)

// at16 addresses p[i+offset] in a slice of keys.
func at16(p, i Register, offset int) Mem { return Mem{Base: p, Index: i, Scale: 2, Disp: 2 * offset} }

// keys is the number of keys in a register.
func (v isa) keys() int { return 2 * v.lanes }

func (v isa) broadcast64(m Mem) VecVirtual {
	r := v.reg()
	VBROADCASTSD(m, r)
	return r
}

// spilled puts a constant on the stack, where it takes no register.
func spilled(x float64) Mem {
	bits, m := GP64(), AllocLocal(8)
	MOVQ(U64(math.Float64bits(x)), bits)
	MOVQ(bits, m)
	return m
}

// testAll sets the zero flag if no register has any of the mask's bits.
func (v isa) testAll(regs []VecVirtual, mask VecVirtual) {
	union := v.reg()
	VORPD(regs[0], regs[1], union)
	for _, r := range regs[2:] {
		VORPD(r, union, union)
	}
	if v == avx512 {
		lanes := K()
		VPTESTMQ(mask, union, lanes)
		KORTESTB(lanes, lanes)
		return
	}
	VPTEST(mask, union)
}

// eachFeature emits a loop over the query, whose items have the given size and
// start with a column. body gets the item, and the address of the column in a
// table of cells of the given width.
func eachFeature(size int, width uint8, body func(item Mem, column Register)) {
	table, query, n, j := base("table"), base("query"), length("query"), counter()
	loop("features", j, n, 1, func() {
		column := GP64()
		MOVQ(Mem{Base: query}, column)
		LEAQ(Mem{Base: table, Index: column, Scale: width}, column)
		body(Mem{Base: query}, column)
		ADDQ(U8(size), query)
	})
}

var _ = routine("overlap", "func(keys, table []uint16, query []struct{Column int; Value uint16})", func(v isa) {
	keys, n, i := base("keys"), length("keys"), counter()
	loop("tiles", i, n, scanTile, func() {
		sums := v.zeros(scanTile / v.keys())
		eachFeature(binSize, 2, func(bin Mem, column Register) {
			value := v.reg()
			VPBROADCASTW(bin.Offset(8), value)
			for r, sum := range sums {
				least := v.reg()
				VPMINUW(at16(column, i, r*v.keys()), value, least)
				VPADDW(least, sum, sum)
			}
		})
		for r, sum := range sums {
			VMOVUPS(sum, at16(keys, i, r*v.keys()))
		}
	})
})

var _ = routine("edgeWeights", "func(keys []uint16, table []float32, query []struct{Column int; Value, Inverse float64}, floor, scale float64)", func(v isa) {
	const together = 4 // registers
	keys, n, i, per := base("keys"), length("keys"), counter(), v.lanes/2
	floor, magnitude, one, highest := v.broadcast64(argument("floor")), v.reg(), spilled(1), spilled(1<<15-1)
	VPSRLQ(U8(1), v.bits(1<<32-1), magnitude)
	loop("groups", i, n, together*per, func() {
		weights, sums := make([]VecVirtual, together), v.zeros(together)
		for r := range weights {
			weights[r] = v.broadcast64(one)
		}
		eachFeature(edgeSize, 4, func(edge Mem, column Register) {
			value, inverse := v.broadcast64(edge.Offset(8)), v.broadcast64(edge.Offset(16))
			for r, w := range weights {
				x := v.widen(at32(column, i, r*per))
				VSUBPD(value, x, x)
				VANDPD(magnitude, x, x)
				VSUBPD(x, value, x)
				VMULPD(inverse, x, x)
				VMAXPD(floor, x, x)
				VMULPD(x, w, w)
				VADDPD(w, sums[r], sums[r])
			}
			v.testAll(weights, magnitude)
			JZ(LabelRef("features_end"))
		})
		scale, zero, highest := v.broadcast64(argument("scale")), v.zero(), v.broadcast64(highest)
		for r, sum := range sums {
			VMULPD(scale, sum, sum)
			VMAXPD(zero, sum, sum) // gives zero for NaN
			VMINPD(highest, sum, sum)
			if v == avx512 {
				VCVTTPD2DQ(sum, sum.AsY())
				VPMOVDW(sum.AsY(), at16(keys, i, r*per))
			} else {
				VCVTTPD2DQY(sum, sum.AsX())
				VPACKUSDW(sum.AsX(), sum.AsX(), sum.AsX())
				VMOVQ(sum.AsX(), at16(keys, i, r*per))
			}
		}
	})
})

var _ = routine("peaks", "func(most, keys []uint16)", func(v isa) {
	most, keys, n, i, maxima := base("most"), base("keys"), length("keys"), counter(), v.zeros(scanTile/v.keys())
	loop("tiles", i, n, scanTile, func() {
		for r, m := range maxima {
			VPMAXUW(at16(keys, i, r*v.keys()), m, m)
		}
	})
	for r, m := range maxima {
		VMOVUPS(m, Mem{Base: most, Disp: 2 * r * v.keys()})
	}
})

// above returns a bit for each of the 32 keys at m that is larger than bar.
func (v isa) above(m Mem, bar VecVirtual) GPVirtual {
	bits, low := GP64(), v.load(m)
	if v == avx512 {
		mask := K()
		VPCMPGTW(bar, low, mask)
		KMOVD(mask, bits.As32())
		return bits
	}
	high := v.load(m.Offset(32))
	VPCMPGTW(bar, low, low)
	VPCMPGTW(bar, high, high)
	VPACKSSWB(high, low, low)
	VPERMQ(U8(0b11_01_10_00), low, low) // packing interleaves the halves
	VPMOVMSKB(low, bits.As32())
	return bits
}

var _ = routine("above", "func(found []int32, keys []uint16, bar int16) int", func(v isa) {
	found, keys, n, i, count, bar := base("found"), base("keys"), length("keys"), counter(), counter(), v.reg()
	VPBROADCASTW(argument("bar"), bar)
	loop("groups", i, n, 64, func() {
		bits, high, at := v.above(at16(keys, i, 0), bar), v.above(at16(keys, i, 32), bar), GP64()
		SHLQ(U8(32), high)
		ORQ(high, bits)
		JZ(LabelRef("none"))
		listBits(found, count, i, bits, at)
		Label("none")
	})
	Store(count, ReturnIndex(0))
})

// listBits appends to found, which holds count values, i plus the place of each
// bit that is set. There must be one. It overwrites bits and at.
func listBits(found, count, i Register, bits, at GPVirtual) {
	Label("bit")
	BSFQ(bits, at)
	ADDQ(i, at)
	MOVL(at.As32(), at32(found, count, 0))
	INCQ(count)
	LEAQ(Mem{Base: bits, Disp: -1}, at)
	ANDQ(at, bits)
	JNZ(LabelRef("bit"))
}

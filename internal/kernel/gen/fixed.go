package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

var _ = routine("round", "func(dst []int16, row []float32, scale float32)", func(v isa) {
	dst, row, n, i, scale := base("dst"), base("row"), length("row"), counter(), v.broadcast(argument("scale"))
	whole := func(offset int) VecVirtual {
		x := v.reg()
		VMULPS(at32(row, i, offset), scale, x)
		VCVTPS2DQ(x, x)
		return x
	}
	loop("groups", i, n, group, func() {
		x := whole(0)
		if v == avx512 {
			VPMOVDW(x, at16(dst, i, 0))
			return
		}
		VPACKSSDW(whole(v.lanes), x, x)
		VPERMQ(U8(0b11_01_10_00), x, x) // packing interleaves the halves
		VMOVUPS(x, at16(dst, i, 0))
	})
})

// A cell is a pair of int16, and depth counts pairs.
var _ = routine("fixedProduct", "func(out []int32, stride int, data []int16, depth int, rows []int32, panels []int16, count int, vnni bool)", func(v isa) {
	if v == avx512 {
		CMPB(argument("vnni"), U8(0))
		JE(LabelRef("plain"))
		tiledProduct(v, "vnni_", func(a, b, sum VecVirtual) { VPDPWSSD(a, b, sum) })
		VZEROUPPER()
		RET()
		Label("plain")
	}
	tiledProduct(v, "", func(a, b, sum VecVirtual) {
		pair := v.reg()
		VPMADDWD(a, b, pair)
		VPADDD(pair, sum, sum)
	})
})

var _ = routine("reaching", "func(found, dots []int32, weights, bars []float32, slack, scale, bias float32) int", func(v isa) {
	found, dots, weights, bars, n := base("found"), base("dots"), base("weights"), base("bars"), length("dots")
	slack, scale, bias := v.broadcast(argument("slack")), v.broadcast(argument("scale")), v.broadcast(argument("bias"))
	i, count := counter(), counter()
	loop("groups", i, n, v.lanes, func() {
		const notLess = U8(0x15)
		x, bits, at := v.reg(), GP64(), GP64()
		VCVTDQ2PS(at32(dots, i, 0), x)
		VADDPS(slack, x, x)
		VMULPS(scale, x, x)
		VMULPS(at32(weights, i, 0), x, x)
		VADDPS(bias, x, x)
		if v == avx512 {
			mask := K()
			VCMPPS(notLess, at32(bars, i, 0), x, mask)
			KMOVW(mask, bits.As32())
		} else {
			VCMPPS(notLess, at32(bars, i, 0), x, x)
			VMOVMSKPS(x, bits.As32())
		}
		TESTQ(bits, bits)
		JZ(LabelRef("none"))
		listBits(found, count, i, bits, at)
		Label("none")
	})
	Store(count, ReturnIndex(0))
})

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// widen loads half a register of float32 as a whole register of float64.
func (v isa) widen(m Mem) VecVirtual {
	r := v.reg()
	VCVTPS2PD(m, r)
	return r
}

// widenOne loads one float32 as a float64.
func widenOne(m Mem) VecVirtual {
	r := XMM()
	VMOVSS(m, r)
	VCVTSS2SD(r, r, r)
	return r
}

var _ = routine("add", "func(sum []float64, row []float32, weight float64)", func(v isa) {
	sum, row, n, i, weight := base("sum"), base("row"), length("row"), counter(), v.reg()
	VBROADCASTSD(argument("weight"), weight)
	loop("groups", i, n, group, func() {
		for p := 0; p < group; p += v.lanes / 2 {
			x := v.widen(at32(row, i, p))
			VFMADD213PD(at64(sum, i, p), weight, x)
			VMOVUPD(x, at64(sum, i, p))
		}
	})
	loop("tail", i, n, 1, func() {
		x := widenOne(at32(row, i, 0))
		VFMADD213SD(at64(sum, i, 0), weight.AsX(), x)
		VMOVSD(x, at64(sum, i, 0))
	})
})

var _ = routine("scale", "func(dst []float32, sum []float64, factor float64)", func(v isa) {
	dst, sum, n, i, factor := base("dst"), base("sum"), length("dst"), counter(), v.reg()
	VBROADCASTSD(argument("factor"), factor)
	loop("groups", i, n, group, func() {
		for p := 0; p < group; p += v.lanes / 2 {
			x := v.reg()
			VMULPD(at64(sum, i, p), factor, x)
			if v == avx512 {
				VCVTPD2PS(x, v.half(x))
			} else {
				VCVTPD2PSY(x, v.half(x))
			}
			VMOVUPS(v.half(x), at32(dst, i, p))
		}
	})
	loop("tail", i, n, 1, func() {
		x := XMM()
		VMULSD(at64(sum, i, 0), factor.AsX(), x)
		VCVTSD2SS(x, x, x)
		VMOVSS(x, at32(dst, i, 0))
	})
})

var _ = routine("moments", "func(a, b []float32) (ab, aa, bb float64)", func(v isa) {
	a, b, n, i, per := base("a"), base("b"), length("a"), counter(), 2*group/v.lanes
	ab, aa, bb := v.zeros(per), v.zeros(per), v.zeros(per)
	loop("groups", i, n, group, func() {
		for p := range per {
			x, y := v.widen(at32(a, i, p*v.lanes/2)), v.widen(at32(b, i, p*v.lanes/2))
			VFMADD231PD(x, y, ab[p])
			VFMADD231PD(x, x, aa[p])
			VFMADD231PD(y, y, bb[p])
		}
	})
	totals := []Register{v.fold(ab), v.fold(aa), v.fold(bb)}
	loop("tail", i, n, 1, func() {
		x, y := widenOne(at32(a, i, 0)), widenOne(at32(b, i, 0))
		VFMADD231SD(x, y, totals[0])
		VFMADD231SD(x, x, totals[1])
		VFMADD231SD(y, y, totals[2])
	})
	for r, total := range totals {
		VMOVSD(total, must(ReturnIndex(r).Resolve()).Addr)
	}
})

// fold adds the upper half of a group of float64 to the lower until one is left.
func (v isa) fold(sums []VecVirtual) Register {
	for n := len(sums) / 2; n > 0; n /= 2 {
		for p := range n {
			VADDPD(sums[p+n], sums[p], sums[p])
		}
	}
	s, upper := sums[0], YMM()
	if v == avx512 {
		VEXTRACTF64X4(U8(1), s, upper)
		VADDPD(upper, s.AsY(), s.AsY())
	}
	VEXTRACTF128(U8(1), s.AsY(), upper.AsX())
	VADDPD(upper.AsX(), s.AsX(), s.AsX())
	VUNPCKHPD(s.AsX(), s.AsX(), upper.AsX())
	VADDSD(upper.AsX(), s.AsX(), s.AsX())
	return s.AsX()
}

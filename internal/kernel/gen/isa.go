package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set. Its methods hide the places where AVX2 and
// AVX-512 differ by more than the width of a register.
type isa struct {
	name  string
	lanes int // float32 values in a register
}

var avx2, avx512 = isa{"AVX2", 8}, isa{"AVX512", 16}

// group is the number of values that every path treats as one vector. A sum
// across lanes keeps this many partial sums, so the width cannot change it.
const group = 16

func (v isa) reg() VecVirtual {
	if v == avx512 {
		return ZMM()
	}
	return YMM()
}

// half returns the half of r that holds as many float32 as r holds float64.
func (v isa) half(r VecVirtual) Register {
	if v == avx512 {
		return r.AsY()
	}
	return r.AsX()
}

func (v isa) zero() VecVirtual {
	r := v.reg()
	VXORPS(r, r, r)
	return r
}

func (v isa) zeros(n int) []VecVirtual {
	regs := make([]VecVirtual, n)
	for i := range regs {
		regs[i] = v.zero()
	}
	return regs
}

func (v isa) load(m Mem) VecVirtual {
	r := v.reg()
	VMOVUPS(m, r)
	return r
}

// broadcast fills a register with the four bytes at m.
func (v isa) broadcast(m Mem) VecVirtual {
	r := v.reg()
	VBROADCASTSS(m, r)
	return r
}

// bits fills a register with a bit pattern.
func (v isa) bits(pattern uint32) VecVirtual {
	scalar, r := GP32(), v.reg()
	MOVL(U32(pattern), scalar)
	VMOVD(scalar, r.AsX())
	VPBROADCASTD(r.AsX(), r)
	return r
}

func (v isa) constant(x float32) VecVirtual { return v.bits(math.Float32bits(x)) }

// whereLess sets dst to x in the lanes where a < b.
func (v isa) whereLess(a, b, x, dst VecVirtual) {
	const less = U8(0x11)
	if v == avx512 {
		mask := K()
		VCMPPS(less, b, a, mask)
		VBLENDMPS(x, dst, mask, dst)
		return
	}
	mask := v.reg()
	VCMPPS(less, b, a, mask)
	VBLENDVPS(mask, x, dst, dst)
}

// unlessSame sets dst to zero in the lanes where a and b have the same bits,
// and to x elsewhere. dst must not be x.
func (v isa) unlessSame(a, b, x, dst VecVirtual) {
	if v == avx512 {
		const differ = U8(4)
		mask := K()
		VPCMPD(differ, b, a, mask)
		VMOVAPS_Z(x, mask, dst)
		return
	}
	VPCMPEQD(b, a, dst)
	VANDNPS(x, dst, dst)
}

// base, length and integer load a slice's address, its length and an int argument.
func base(name string) Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) Register  { return Load(Param(name).Len(), GP64()) }
func integer(name string) Register { return Load(Param(name), GP64()) }

// argument returns where a scalar argument lies.
func argument(name string) Mem { return must(Param(name).Resolve()).Addr }

func counter() Register {
	i := GP64()
	XORQ(i, i)
	return i
}

// at32 and at64 address p[i+offset] in a slice of 4-byte or 8-byte values.
func at32(p, i Register, offset int) Mem { return Mem{Base: p, Index: i, Scale: 4, Disp: 4 * offset} }
func at64(p, i Register, offset int) Mem { return Mem{Base: p, Index: i, Scale: 8, Disp: 8 * offset} }

// loop emits "for ; i+step <= n; i += step { body }". The label must be unique
// in its routine.
func loop(label string, i Register, n Op, step int, body func()) {
	test := func() {
		next := GP64()
		LEAQ(Mem{Base: i, Disp: step}, next)
		CMPQ(next, n)
	}
	test()
	JG(LabelRef(label + "_end"))
	Label(label)
	body()
	ADDQ(U32(step), i)
	test()
	JLE(LabelRef(label))
	Label(label + "_end")
}

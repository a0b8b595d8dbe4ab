package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	sparseArguments = "out []float32, stride int, start []int, index []int32, value []float32, rows []int32, panel []float32"
	holeBits        = 1 << 31 // kernel.Hole
	tiny            = 1e-30   // kernel.Tiny
)

// sparseRows emits the loop over rows and cells that the sparse routines share.
// Each lane keeps count sums, in two sets that take the cells by turns so that
// their additions overlap. cell is given a row's value and returns the code for
// one register of the panel; finish turns the sums into the result.
func sparseRows(v isa, count int, cell func(x VecVirtual) func(c VecVirtual, sums []VecVirtual), finish func(sums []VecVirtual) VecVirtual) {
	out, stride, start, index, value := base("out"), integer("stride"), base("start"), base("index"), base("value")
	rows, panel, r, per := base("rows"), base("panel"), counter(), group/v.lanes
	loop("rows", r, length("rows"), 1, func() {
		p, end := GP64(), GP64()
		MOVLQSX(at32(rows, r, 0), p)
		MOVQ(at64(start, p, 1), end)
		MOVQ(at64(start, p, 0), p)
		sets := [][]VecVirtual{v.zeros(per * count), v.zeros(per * count)}
		take := func(turn int) {
			j := GP64()
			MOVLQSX(at32(index, p, turn), j)
			SHLQ(U8(6), j)
			step := cell(v.broadcast(at32(value, p, turn)))
			for h := range per {
				step(v.load(Mem{Base: panel, Index: j, Scale: 1, Disp: 4 * h * v.lanes}), sets[turn][h*count:])
			}
		}
		loop("pairs", p, end, 2, func() { take(0); take(1) })
		loop("odd", p, end, 1, func() { take(0) })
		for s, sum := range sets[0] {
			VADDPS(sets[1][s], sum, sum)
		}
		for h := range per {
			VMOVUPS(finish(sets[0][h*count:]), Mem{Base: out, Disp: 4 * h * v.lanes})
		}
		LEAQ(at32(out, stride, 0), out)
	})
}

var _ = routine("sparseProduct", "func("+sparseArguments+")", func(v isa) {
	sparseRows(v, 1, func(x VecVirtual) func(VecVirtual, []VecVirtual) {
		return func(c VecVirtual, sums []VecVirtual) { VFMADD231PS(x, c, sums[0]) }
	}, func(sums []VecVirtual) VecVirtual { return sums[0] })
})

var _ = routine("partialCosine", "func("+sparseArguments+")", func(v isa) {
	hole := v.bits(holeBits)
	sparseRows(v, 3, func(x VecVirtual) func(VecVirtual, []VecVirtual) {
		square := v.reg()
		VMULPS(x, x, square)
		return func(c VecVirtual, sums []VecVirtual) {
			VFMADD231PS(x, c, sums[0])
			VFMADD231PS(c, c, sums[1])
			v.unlessSame(c, hole, square, c)
			VADDPS(c, sums[2], sums[2])
		}
	}, func(sums []VecVirtual) VecVirtual {
		d, norm, one := sums[0], sums[1], v.constant(1)
		VSQRTPS(sums[1], sums[1])
		VSQRTPS(sums[2], sums[2])
		VMULPS(sums[2], sums[1], norm)
		VDIVPS(norm, d, d)
		VSUBPS(d, one, d)
		VMAXPS(v.zero(), d, d)
		v.whereLess(norm, v.constant(tiny), one, d)
		return d
	})
})

var _ = routine("partialEuclidean", "func("+sparseArguments+", worst float32)", func(v isa) {
	hole, one := v.bits(holeBits), v.constant(1)
	sparseRows(v, 2, func(x VecVirtual) func(VecVirtual, []VecVirtual) {
		return func(c VecVirtual, sums []VecVirtual) {
			diff := v.reg()
			VSUBPS(c, x, diff)
			v.unlessSame(c, hole, one, c)
			VMULPS(c, diff, diff)
			VFMADD231PS(diff, diff, sums[0])
			VADDPS(c, sums[1], sums[1])
		}
	}, func(sums []VecVirtual) VecVirtual {
		VDIVPS(sums[1], sums[0], sums[0])
		v.whereLess(sums[1], one, v.broadcast(argument("worst")), sums[0])
		return sums[0]
	})
})

package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// In Go's operand order VMINPS(a, b, dst) is "b if b < a, else a", and VMAXPS
// is "b if b > a, else a".

var _ = routine("affine", "func(dst, dots, scales, biases []float32, scale, bias float32)", func(v isa) {
	dst, dots, scales, biases, i := base("dst"), base("dots"), base("scales"), base("biases"), counter()
	scale, bias, zero := v.broadcast(argument("scale")), v.broadcast(argument("bias")), v.zero()
	loop("groups", i, length("dst"), group, func() {
		for p := 0; p < group; p += v.lanes {
			x, y := v.reg(), v.reg()
			VMULPS(at32(dots, i, p), scale, x)
			VMULPS(at32(scales, i, p), x, x)
			VADDPS(at32(biases, i, p), bias, y)
			VADDPS(y, x, x)
			VMAXPS(zero, x, x)
			VMOVUPS(x, at32(dst, i, p))
		}
	})
})

var _ = routine("nearest", "func(labels []int32, best, second, dist []float32, k int)", func(v isa) {
	labels, best, second, dist := base("labels"), base("best"), base("second"), base("dist")
	n, k, i, per := length("labels"), integer("k"), counter(), group/v.lanes
	one, infinity := v.bits(1), v.constant(float32(math.Inf(1)))
	loop("groups", i, n, group, func() {
		label, low, next, index := v.zeros(per), v.zeros(per), v.zeros(per), v.zero()
		for _, r := range append(append([]VecVirtual{}, low...), next...) {
			VMOVAPS(infinity, r)
		}
		row := GP64()
		LEAQ(at32(dist, i, 0), row)
		loop("centres", counter(), k, 1, func() {
			for p := range per {
				d, loser := v.load(Mem{Base: row, Disp: 4 * p * v.lanes}), v.reg()
				v.whereLess(d, low[p], index, label[p])
				VMAXPS(d, low[p], loser)
				VMINPS(next[p], loser, next[p])
				VMINPS(low[p], d, low[p])
			}
			VPADDD(one, index, index)
			LEAQ(at32(row, n, 0), row)
		})
		for p := range per {
			VMOVUPS(label[p], at32(labels, i, p*v.lanes))
			VMOVUPS(low[p], at32(best, i, p*v.lanes))
			VMOVUPS(next[p], at32(second, i, p*v.lanes))
		}
	})
})

var _ = routine("minSums", "func(sums *[16]float32, near, dist []float32)", func(v isa) {
	near, dist, i, sums := base("near"), base("dist"), counter(), v.zeros(group/v.lanes)
	loop("groups", i, length("near"), group, func() {
		for p, sum := range sums {
			d := v.load(at32(dist, i, p*v.lanes))
			VMINPS(at32(near, i, p*v.lanes), d, d)
			VADDPS(d, sum, sum)
		}
	})
	out := integer("sums")
	for p, sum := range sums {
		VMOVUPS(sum, Mem{Base: out, Disp: 4 * p * v.lanes})
	}
})

var _ = routine("closer", "func(labels []int32, near, dist []float32, label int32)", func(v isa) {
	labels, near, dist, i, label := base("labels"), base("near"), base("dist"), counter(), v.broadcast(argument("label"))
	loop("lanes", i, length("near"), v.lanes, func() {
		d, low, old := v.load(at32(dist, i, 0)), v.load(at32(near, i, 0)), v.load(at32(labels, i, 0))
		v.whereLess(d, low, label, old)
		VMINPS(low, d, low)
		VMOVUPS(low, at32(near, i, 0))
		VMOVUPS(old, at32(labels, i, 0))
	})
})

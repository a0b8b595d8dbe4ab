package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/reg"
)

// update emits a loop that changes dst by the cells of row, in whole groups.
func (v isa) update(change func(dst, row VecVirtual)) {
	dst, row, n, i := base("dst"), base("row"), length("row"), counter()
	loop("groups", i, n, group, func() {
		for p := 0; p < group; p += v.lanes {
			x := v.load(at32(dst, i, p))
			change(x, v.load(at32(row, i, p)))
			VMOVUPS(x, at32(dst, i, p))
		}
	})
}

var _ = routine("addScaled", "func(dst, row []float32, weight float32)", func(v isa) {
	weight := v.broadcast(argument("weight"))
	v.update(func(dst, row VecVirtual) {
		VMULPS(weight, row, row)
		VADDPS(row, dst, dst)
	})
})

var _ = routine("maxScaled", "func(dst, row []float32, weight float32)", func(v isa) {
	weight := v.broadcast(argument("weight"))
	v.update(func(dst, row VecVirtual) {
		VMULPS(weight, row, row)
		VMAXPS(dst, row, dst)
	})
})

var _ = routine("setAbove", "func(dst, row []float32, edge, value float32)", func(v isa) {
	edge, value := v.broadcast(argument("edge")), v.broadcast(argument("value"))
	v.update(func(dst, row VecVirtual) { v.whereLess(edge, row, value, dst) })
})

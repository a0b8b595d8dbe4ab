package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// AVX-512 keeps a whole tile of sums in registers. AVX2 passes over the cells four
// times, for four of the tile's rows each time.
var _ = routine("normalTile", "func(out []float32, width, top, left int, index []int32, value, regressors, shifts []float32)", func(v isa) {
	index, value, regressors, shifts := base("index"), base("value"), base("regressors"), base("shifts")
	width, top, left := integer("width"), integer("top"), integer("left")
	per, height := group/v.lanes, 4
	if v == avx512 {
		height = group
	}
	// store writes sums to the tile's columns of the row numbered row + offset.
	store := func(row Register, offset int, sums []VecVirtual) {
		at := GP64()
		LEAQ(Mem{Base: row, Disp: offset}, at)
		IMULQ(width, at)
		ADDQ(left, at)
		out := base("out")
		for h, sum := range sums {
			VMOVUPS(sum, at32(out, at, h*v.lanes))
		}
	}
	for first := 0; first < group; first += height {
		gram, p := v.zeros(height*per), counter()
		var cross, squares []VecVirtual
		if first == 0 {
			cross, squares = v.zeros(per), v.zeros(1)
		}
		loop(fmt.Sprint("cells", first), p, length("index"), 1, func() {
			j, row, down := GP64(), GP64(), GP64()
			MOVLQSX(at32(index, p, 0), j)
			MOVQ(j, row)
			IMULQ(width, row)
			LEAQ(at32(regressors, row, 0), row)
			LEAQ(at32(row, top, 0), down)
			var z []VecVirtual
			for h := range per {
				z = append(z, v.load(at32(row, left, h*v.lanes)))
			}
			if first == 0 {
				y := v.broadcast(at32(value, p, 0))
				VMULPS(v.broadcast(Mem{Base: row}), y, y)
				VSUBPS(v.broadcast(at32(shifts, j, 0)), y, y)
				for h := range per {
					VFMADD231PS(z[h], y, cross[h])
				}
				VFMADD231PS(y, y, squares[0])
			}
			for f := range height {
				x := v.broadcast(Mem{Base: down, Disp: 4 * (first + f)})
				for h := range per {
					VFMADD231PS(z[h], x, gram[f*per+h])
				}
			}
		})
		for f := range height {
			store(top, first+f, gram[f*per:][:per])
		}
		if first == 0 {
			store(width, 0, cross)
			store(width, 1, slices.Repeat(squares, per))
		}
	}
})

var _ = routine("mulAdd", "func(dst, src, factor []float32)", func(v isa) {
	dst, src, factor, i := base("dst"), base("src"), base("factor"), counter()
	var factors []VecVirtual
	for p := 0; p < group; p += v.lanes {
		factors = append(factors, v.load(Mem{Base: factor, Disp: 4 * p}))
	}
	loop("groups", i, length("dst"), group, func() {
		for h, f := range factors {
			sum := v.load(at32(dst, i, h*v.lanes))
			VFMADD231PS(at32(src, i, h*v.lanes), f, sum)
			VMOVUPS(sum, at32(dst, i, h*v.lanes))
		}
	})
})

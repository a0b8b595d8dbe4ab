package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

var _ = routine("product", "func(out []float32, stride int, data []float32, depth int, rows []int32, panels []float32, count int)", func(v isa) {
	tiledProduct(v, "", func(a, b, sum VecVirtual) { VFMADD231PS(a, b, sum) })
})

// tiledProduct emits a product of cells of four bytes, which multiplyAdd combines.
// Its labels start with the prefix.
// A tile is as many rows and panels as keep the multipliers busy from
// registers: 6 by 1 on AVX2, and 8 by 2, then 8 by 1, on AVX-512.
func tiledProduct(v isa, prefix string, multiplyAdd func(a, b, sum VecVirtual)) {
	height := 6
	if v == avx512 {
		height = 8
	}
	// The tile needs nearly every general register, so the outer loops use the stack.
	t := tile{v: v, prefix: prefix, multiplyAdd: multiplyAdd, first: AllocLocal(8), panel: AllocLocal(8), pace: AllocLocal(8)}
	MOVQ(U32(0), t.first)
	// While one tile meets all the panels, fetch the rows of the next.
	MOVQ(U32(4*height), RAX)
	XORQ(RDX, RDX)
	DIVQ(argument("count"))
	MOVQ(RAX, t.pace)

	Label(prefix + "tile")
	for r := range height {
		t.rows = append(t.rows, t.row(r))
	}
	t.ahead = t.row(height)
	t.b = base("panels")
	MOVQ(U32(0), t.panel)
	if v == avx512 {
		t.across(2)
	}
	t.across(1)
	ADDQ(U8(height), t.first)
	CMPQ(length("rows"), t.first)
	JG(LabelRef(prefix + "tile"))
}

type tile struct {
	v                  isa
	prefix             string
	multiplyAdd        func(a, b, sum VecVirtual)
	first, panel, pace Mem
	rows               []Register
	ahead, b           Register
}

// row returns the address of the tile's row r. Past the end it repeats the last.
func (t tile) row(r int) Register {
	i, last := GP64(), length("rows")
	DECQ(last)
	MOVQ(t.first, i)
	ADDQ(U8(r), i)
	CMPQ(i, last)
	CMOVQGT(last, i)
	MOVLQSX(at32(base("rows"), i, 0), i)
	IMULQ(argument("depth"), i)
	LEAQ(at32(base("data"), i, 0), i)
	return i
}

// across multiplies the tile by width panels at a time, while that many remain.
func (t tile) across(width int) {
	label := func(name string) string { return fmt.Sprint(t.prefix, name, width) }
	v, per := t.v, width*group/t.v.lanes

	Label(label("panel"))
	left := integer("count")
	SUBQ(t.panel, left)
	CMPQ(left, U8(width))
	JL(LabelRef(label("done")))

	sums, j, size := v.zeros(len(t.rows)*per), counter(), integer("depth")
	SHLQ(U8(6), size) // bytes in a panel
	Label(label("column"))
	b := []VecVirtual{v.load(Mem{Base: t.b})}
	if width == 2 {
		b = append(b, v.load(Mem{Base: t.b, Index: size, Scale: 1}))
	} else if per == 2 {
		b = append(b, v.load(Mem{Base: t.b, Disp: 4 * v.lanes}))
	}
	for r, row := range t.rows {
		x := v.broadcast(at32(row, j, 0))
		for p := range per {
			t.multiplyAdd(b[p], x, sums[r*per+p])
		}
	}
	PREFETCHT1(Mem{Base: t.ahead})
	for range width {
		ADDQ(t.pace, t.ahead)
	}
	ADDQ(U8(4*group), t.b)
	INCQ(j)
	CMPQ(j, argument("depth"))
	JL(LabelRef(label("column")))
	if width == 2 {
		ADDQ(size, t.b)
	}

	out, offset := GP64(), GP64()
	MOVQ(t.first, out)
	IMULQ(argument("stride"), out)
	MOVQ(t.panel, offset)
	SHLQ(U8(4), offset)
	ADDQ(offset, out)
	LEAQ(at32(base("out"), out, 0), out)
	stride, rows := integer("stride"), length("rows")
	SUBQ(t.first, rows)
	ADDQ(U8(width), t.panel)
	for r := range t.rows {
		for p := range per {
			VMOVUPS(sums[r*per+p], Mem{Base: out, Disp: 4 * p * v.lanes})
		}
		LEAQ(at32(out, stride, 0), out)
		DECQ(rows)
		JE(LabelRef(label("panel")))
	}
	JMP(LabelRef(label("panel")))
	Label(label("done"))
}

// transpose moves blocks of 8 by 8. Wider registers would gain little.
var _ = routine("transpose", "func(dst []float32, dstStride int, src []float32, srcStride, rows, cols int)", func(isa) {
	dstStride, srcStride, i := integer("dstStride"), integer("srcStride"), counter()
	loop("rows", i, argument("rows"), 8, func() {
		from, to, j := GP64(), GP64(), counter()
		MOVQ(i, from)
		IMULQ(srcStride, from)
		LEAQ(at32(base("src"), from, 0), from)
		LEAQ(at32(base("dst"), i, 0), to)
		loop("cols", j, argument("cols"), 8, func() {
			// Rows r and r+4 share registers, which leaves two transposes of 4 by 4.
			var halves [2][4]VecVirtual
			row := GP64()
			LEAQ(at32(from, j, 0), row)
			for r := range 8 {
				for h := range halves {
					if m := (Mem{Base: row, Disp: 16 * h}); r < 4 {
						halves[h][r] = YMM()
						VMOVUPS(m, halves[h][r].AsX())
					} else {
						VINSERTF128(U8(1), m, halves[h][r-4], halves[h][r-4])
					}
				}
				LEAQ(at32(row, srcStride, 0), row)
			}
			for _, x := range halves {
				for _, unpack := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
					upper, lower := YMM(), YMM()
					unpack(x[1], x[0], upper)
					unpack(x[3], x[2], lower)
					for _, pairs := range []U8{0x44, 0xee} {
						column := YMM()
						VSHUFPS(pairs, lower, upper, column)
						VMOVUPS(column, Mem{Base: to})
						LEAQ(at32(to, dstStride, 0), to)
					}
				}
			}
		})
	})
})

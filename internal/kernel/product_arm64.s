#include "textflag.h"

#define CLEAR(a, b, c, d) \
	VEOR a.B16, a.B16, a.B16; \
	VEOR b.B16, b.B16, b.B16; \
	VEOR c.B16, c.B16, c.B16; \
	VEOR d.B16, d.B16, d.B16

// STEP adds a row's next cell, times the 16 lanes in V16 to V19, to a, b, c and d.
#define STEP(row, x, a, b, c, d) \
	VLD1R.P 4(row), [x.S4];     \
	VFMLA   V16.S4, x.S4, a.S4; \
	VFMLA   V17.S4, x.S4, b.S4; \
	VFMLA   V18.S4, x.S4, c.S4; \
	VFMLA   V19.S4, x.S4, d.S4

// func tileNEON(out, rows *[4]*float32, panel *float32, depth int)
TEXT ·tileNEON(SB), NOSPLIT, $0-32
	MOVD out+0(FP), R0
	MOVD rows+8(FP), R1
	MOVD panel+16(FP), R2
	MOVD depth+24(FP), R3
	LDP  (R1), (R4, R5)
	LDP  16(R1), (R6, R7)
	CLEAR(V0, V1, V2, V3)
	CLEAR(V4, V5, V6, V7)
	CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15)

column:
	VLD1.P 64(R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	STEP(R4, V20, V0, V1, V2, V3)
	STEP(R5, V21, V4, V5, V6, V7)
	STEP(R6, V22, V8, V9, V10, V11)
	STEP(R7, V23, V12, V13, V14, V15)
	SUBS   $1, R3
	BNE    column

	LDP  (R0), (R4, R5)
	LDP  16(R0), (R6, R7)
	VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R4)
	VST1 [V4.S4, V5.S4, V6.S4, V7.S4], (R5)
	VST1 [V8.S4, V9.S4, V10.S4, V11.S4], (R6)
	VST1 [V12.S4, V13.S4, V14.S4, V15.S4], (R7)
	RET

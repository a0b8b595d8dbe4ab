#include "textflag.h"

// func overlapNEON(keys, table []uint16, query []Bin)
// V0 to V3 sum 32 keys at a time.
TEXT ·overlapNEON(SB), NOSPLIT, $0-72
	MOVD keys_base+0(FP), R0
	MOVD keys_len+8(FP), R1
	MOVD table_base+24(FP), R2
	CBZ  R1, done

keys:
	MOVD query_base+48(FP), R3
	MOVD query_len+56(FP), R4
	VEOR V0.B16, V0.B16, V0.B16
	VEOR V1.B16, V1.B16, V1.B16
	VEOR V2.B16, V2.B16, V2.B16
	VEOR V3.B16, V3.B16, V3.B16
	CBZ  R4, store

bins:
	MOVD.P  8(R3), R5
	VLD1R.P 2(R3), [V8.H8]
	ADD     $6, R3
	ADD     R5<<1, R2, R5
	VLD1    (R5), [V4.H8, V5.H8, V6.H8, V7.H8]
	VUMIN   V8.H8, V4.H8, V4.H8
	VUMIN   V8.H8, V5.H8, V5.H8
	VUMIN   V8.H8, V6.H8, V6.H8
	VUMIN   V8.H8, V7.H8, V7.H8
	VADD    V4.H8, V0.H8, V0.H8
	VADD    V5.H8, V1.H8, V1.H8
	VADD    V6.H8, V2.H8, V2.H8
	VADD    V7.H8, V3.H8, V3.H8
	SUB     $1, R4
	CBNZ    R4, bins

store:
	VST1.P [V0.H8, V1.H8, V2.H8, V3.H8], 64(R0)
	ADD    $64, R2
	SUB    $32, R1
	CBNZ   R1, keys

done:
	RET

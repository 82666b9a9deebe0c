//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// WEIGHTS widens the next two weights of 16 outputs: the first into V6 and V7,
// the second into V8 and V9.
#define WEIGHTS \
	VLD2.P 32(R10), [V4.B16, V5.B16]; \
	SXTL(4, 6); \
	SXTL2(4, 7); \
	SXTL(5, 8); \
	SXTL2(5, 9)

// ROW adds the products of one input and its weights to a row's sums.
#define ROW(x, lane, w, sums) \
	SMLAL(x, lane, w, sums); \
	SMLAL2(x, lane, w, sums+1); \
	SMLAL(x, lane, w+1, sums+2); \
	SMLAL2(x, lane, w+1, sums+3)

#define FOUR_ROWS(lane, w) \
	ROW(0, lane, w, 16); \
	ROW(1, lane, w, 20); \
	ROW(2, lane, w, 24); \
	ROW(3, lane, w, 28)

#define SCALE(sums, i) \
	SCVTF4(sums+i, sums+i); \
	FMUL4(0, sums+i, sums+i); \
	FMLA4(12+i, sums+i, 4+i)

// FINISH scales and stores a row's sums, and moves on to the next row.
#define FINISH(sums) \
	VLD1R.P 4(R3), [V0.S4]; \
	VLD1    (R8), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	SCALE(sums, 0); \
	SCALE(sums, 1); \
	SCALE(sums, 2); \
	SCALE(sums, 3); \
	VST1    [V4.S4, V5.S4, V6.S4, V7.S4], (R0); \
	ADD     R1<<2, R0; \
	ADD     R6, R2; \
	SUB     $1, R4

// func panelVector(dst []float32, stride int, x []int16, rowScales []float32, weights []int8, scales, bias *[Block]float32)
TEXT ·panelVector(SB), NOSPLIT, $0-120
	MOVD dst_base+0(FP), R0
	MOVD stride+24(FP), R1
	MOVD x_base+32(FP), R2
	MOVD rowScales_base+56(FP), R3
	MOVD rowScales_len+64(FP), R4  // rows left
	MOVD weights_base+80(FP), R5
	MOVD weights_len+88(FP), R6
	ADD  R6, R5, R9                // the end of the weights
	LSR  $3, R6                    // bytes in a row of x
	MOVD scales+104(FP), R7
	VLD1 (R7), [V12.S4, V13.S4, V14.S4, V15.S4]
	MOVD bias+112(FP), R8

next:
	CBZ  R4, done
	MOVD R5, R10
	MOVD R2, R11
	CLEAR(16)
	CMP  $4, R4
	BLT  one
	ADD  R6, R11, R12
	ADD  R6, R12, R13
	ADD  R6, R13, R14
	CLEAR(20)
	CLEAR(24)
	CLEAR(28)

four:
	FMOVD.P 8(R11), F0
	FMOVD.P 8(R12), F1
	FMOVD.P 8(R13), F2
	FMOVD.P 8(R14), F3
	WEIGHTS
	FOUR_ROWS(0, 6)
	FOUR_ROWS(1, 8)
	WEIGHTS
	FOUR_ROWS(2, 6)
	FOUR_ROWS(3, 8)
	CMP     R9, R10
	BNE     four
	FINISH(16)
	FINISH(20)
	FINISH(24)
	FINISH(28)
	B       next

one:
	FMOVS.P 4(R11), F0
	WEIGHTS
	ROW(0, 0, 6, 16)
	ROW(0, 1, 8, 16)
	CMP     R9, R10
	BNE     one
	FINISH(16)
	B       next

done:
	RET

// func dotRowsVector(dst []int32, query, rows []int8, stride int)
TEXT ·dotRowsVector(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD query_base+24(FP), R2
	MOVD query_len+32(FP), R3
	MOVD rows_base+48(FP), R4
	MOVD stride+72(FP), R5
	SUB  R3, R5                // bytes to skip after a row
	ADD  R2, R3                // the end of the query

row:
	ZERO(4)
	ZERO(5)
	MOVD R2, R6

block:
	VLD1.P 16(R6), [V0.B16]
	VLD1.P 16(R4), [V1.B16]
	SMULL8(0, 1, 2)
	SMULL8_2(0, 1, 3)
	SADALP(2, 4)
	SADALP(3, 5)
	CMP    R3, R6
	BNE    block

	VADD    V5.S4, V4.S4, V4.S4
	VADDV   V4.S4, V4
	FMOVS.P F4, 4(R0)
	ADD     R5, R4
	SUBS    $1, R1
	BNE     row
	RET

//go:build !purego

#include "textflag.h"
#include "constants.h"
#include "neon_arm64.h"

// ACROSS leaves the sum or maximum of all the lanes of V0 in each.
#define ACROSS(op) op(0, 0, 0); op(0, 0, 0)

// ROW_BOUNDS turns a row's address in R0 and length in R1 into its start and end,
// and points R2 at the start.
#define ROW_BOUNDS \
	ADD  R1<<2, R0, R1; \
	MOVD R0, R2

// NEXT repeats the loop until R2 is at the end of the row, and then rewinds it.
#define NEXT(loop) \
	CMP  R1, R2; \
	BNE  loop; \
	MOVD R0, R2

// CONSTANTS spreads a table of eight over V16 to V23.
#define CONSTANTS(table) \
	MOVD    $table(SB), R3; \
	VLD4R.P 16(R3), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	VLD4R   (R3), [V20.S4, V21.S4, V22.S4, V23.S4]

// HORNER sets d to c + sum·V1.
#define HORNER(c, sum, d) COPY(c, d); FMLA4(1, sum, d)

// func narrowVector(dst []int16, x []float32, limit float32) float32
TEXT ·narrowVector(SB), NOSPLIT, $0-60
	MOVD x_base+24(FP), R0
	MOVD x_len+32(FP), R1
	ROW_BOUNDS
	MOVW $LEAST_PEAK, R3
	VDUP R3, V0.S4

peak:
	VLD1.P 32(R2), [V1.S4, V2.S4]
	FABS4(1, 1)
	FABS4(2, 2)
	FMAX4(2, 1, 1)
	FMAX4(1, 0, 0)
	NEXT(peak)
	ACROSS(FMAXP4)

	FMOVS limit+48(FP), F3
	FDIVS F3, F0, F1
	FMOVS F1, ret+56(FP)
	FDIVS F0, F3, F3
	VDUP  V3.S[0], V3.S4
	MOVD  dst_base+0(FP), R3

round:
	VLD1.P 32(R2), [V1.S4, V2.S4]
	FMUL4(3, 1, 1)
	FMUL4(3, 2, 2)
	FCVTNS4(1, 1)
	FCVTNS4(2, 2)
	SQXTN(1, 1)
	SQXTN2(2, 1)
	VST1.P [V1.H8], 16(R3)
	NEXT(round)
	RET

#define ROW(a, sums) \
	VLD1R.P 4(a), [V4.S4]; \
	FMLA4(4, 0, sums); \
	FMLA4(4, 1, sums+1); \
	FMLA4(4, 2, sums+2); \
	FMLA4(4, 3, sums+3)

// func stripVector(dst []float32, dstStride int, a []float32, aStride int, b []float32, bStride, inner, cols int)
TEXT ·stripVector(SB), NOSPLIT, $0-112
	MOVD dst_base+0(FP), R0
	MOVD dstStride+24(FP), R1
	LSL  $2, R1
	MOVD aStride+56(FP), R2
	MOVD b_base+64(FP), R3
	MOVD bStride+88(FP), R4
	LSL  $2, R4
	MOVD cols+104(FP), R5

tile:
	CLEAR(16)
	CLEAR(20)
	CLEAR(24)
	CLEAR(28)
	MOVD a_base+32(FP), R10
	ADD  R2<<2, R10, R11
	ADD  R2<<2, R11, R12
	ADD  R2<<2, R12, R13
	MOVD R3, R6
	MOVD inner+96(FP), R7

term:
	VLD1.P (R6)(R4), [V0.S4, V1.S4, V2.S4, V3.S4]
	ROW(R10, 16)
	ROW(R11, 20)
	ROW(R12, 24)
	ROW(R13, 28)
	SUBS   $1, R7
	BNE    term

	MOVD   R0, R6
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], (R6)(R1)
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], (R6)(R1)
	VST1.P [V24.S4, V25.S4, V26.S4, V27.S4], (R6)(R1)
	VST1   [V28.S4, V29.S4, V30.S4, V31.S4], (R6)
	ADD    $64, R0
	ADD    $64, R3
	SUBS   $16, R5
	BNE    tile
	RET

// func geluVector(x []float32)
TEXT ·geluVector(SB), NOSPLIT, $0-24
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R1
	ROW_BOUNDS
	CONSTANTS(gelu<>)
	ZERO(7)

loop:
	VLD1   (R2), [V0.S4]
	FABS4(0, 1)
	FMIN4(23, 1, 1)
	HORNER(21, 22, 2)
	HORNER(20, 2, 3)
	HORNER(19, 3, 2)
	HORNER(18, 2, 3)
	HORNER(17, 3, 2)
	HORNER(16, 2, 3)
	FMUL4(3, 3, 3)
	FMUL4(3, 3, 3)
	FMUL4(3, 3, 3)
	FMUL4(3, 3, 3)
	FDIV4(3, 1, 1)
	FMAX4(7, 0, 0)
	FSUB4(1, 0, 0)
	VST1.P [V0.S4], 16(R2)
	NEXT(loop)
	RET

// func softmaxVector(x []float32, scale float32)
// It takes powers of two; the caller's scale makes up for that.
TEXT ·softmaxVector(SB), NOSPLIT, $0-28
	MOVD  x_base+0(FP), R0
	MOVD  x_len+8(FP), R1
	ROW_BOUNDS
	CONSTANTS(exp<>)
	FMOVS scale+24(FP), F6
	VDUP  V6.S[0], V6.S4
	VLD1  (R2), [V0.S4]

peak:
	VLD1.P 16(R2), [V1.S4]
	FMAX4(1, 0, 0)
	NEXT(peak)
	ACROSS(FMAXP4)
	COPY(0, 7)
	ZERO(0)

power:
	VLD1   (R2), [V1.S4]
	FSUB4(7, 1, 1)
	FMUL4(6, 1, 1)
	FMAX4(22, 1, 1)
	FCVTNS4(1, 4)              // the whole part
	SCVTF4(4, 2)
	FSUB4(2, 1, 1)             // the fraction
	HORNER(20, 21, 2)
	HORNER(19, 2, 3)
	HORNER(18, 3, 2)
	HORNER(17, 2, 3)
	HORNER(16, 3, 2)
	VSHL   $23, V4.S4, V4.S4
	VADD   V4.S4, V2.S4, V2.S4 // the whole part joins the exponent
	FADD4(2, 0, 0)
	VST1.P [V2.S4], 16(R2)
	NEXT(power)
	ACROSS(FADDP4)
	FDIV4(0, 16, 0)

share:
	VLD1   (R2), [V1.S4]
	FMUL4(0, 1, 1)
	VST1.P [V1.S4], 16(R2)
	NEXT(share)
	RET

// func addNormVector(x, y, gain, bias []float32, epsilon float32)
TEXT ·addNormVector(SB), NOSPLIT, $0-100
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R1
	VDUP R1, V7.S4
	SCVTF4(7, 7)
	ROW_BOUNDS
	MOVD y_base+24(FP), R3
	MOVD gain_base+48(FP), R4
	MOVD bias_base+72(FP), R5
	ZERO(0)

add:
	VLD1   (R2), [V1.S4]
	VLD1.P 16(R3), [V2.S4]
	FADD4(2, 1, 1)
	FADD4(1, 0, 0)
	VST1.P [V1.S4], 16(R2)
	NEXT(add)
	ACROSS(FADDP4)
	FDIV4(7, 0, 6)         // the mean
	ZERO(0)

centre:
	VLD1   (R2), [V1.S4]
	FSUB4(6, 1, 1)
	FMLA4(1, 1, 0)
	VST1.P [V1.S4], 16(R2)
	NEXT(centre)
	ACROSS(FADDP4)

	FDIV4(7, 0, 0)
	FMOVS  epsilon+96(FP), F1
	FADDS  F1, F0
	FSQRTS F0, F0
	FMOVS  $1.0, F1
	FDIVS  F0, F1, F0         // one over the deviation
	VDUP   V0.S[0], V0.S4

scale:
	VLD1   (R2), [V1.S4]
	VLD1.P 16(R4), [V2.S4]
	VLD1.P 16(R5), [V3.S4]
	FMUL4(0, 1, 1)
	FMLA4(2, 1, 3)
	VST1.P [V3.S4], 16(R2)
	NEXT(scale)
	RET

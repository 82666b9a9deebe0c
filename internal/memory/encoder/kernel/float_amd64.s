//go:build !purego

#include "textflag.h"
#include "constants.h"

// ACROSS leaves the sum or maximum of all the lanes of Y0 in each. It uses Y1.
#define ACROSS(op) \
	VPERM2F128 $1, Y0, Y0, Y1; \
	op         Y1, Y0, Y0; \
	VPERMILPS  $0x4e, Y0, Y1; \
	op         Y1, Y0, Y0; \
	VPERMILPS  $0xb1, Y0, Y1; \
	op         Y1, Y0, Y0

// NEXT advances the index AX by n, and repeats the loop until it reaches CX.
#define NEXT(n, loop) \
	ADDQ $n, AX; \
	CMPQ AX, CX; \
	JNE  loop; \
	XORQ AX, AX

// SIGN_MASK fills y with all bits but the sign.
#define SIGN_MASK(y) \
	VPCMPEQD y, y, y; \
	VPSRLD   $1, y, y

// CONSTANTS spreads a table of eight over Y8 to Y15.
#define CONSTANTS(table) \
	VBROADCASTSS table+0(SB), Y8; \
	VBROADCASTSS table+4(SB), Y9; \
	VBROADCASTSS table+8(SB), Y10; \
	VBROADCASTSS table+12(SB), Y11; \
	VBROADCASTSS table+16(SB), Y12; \
	VBROADCASTSS table+20(SB), Y13; \
	VBROADCASTSS table+24(SB), Y14; \
	VBROADCASTSS table+28(SB), Y15

// func narrowVector(dst []int16, x []float32, limit float32) float32
TEXT ·narrowVector(SB), NOSPLIT, $0-60
	MOVQ         dst_base+0(FP), DI
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), CX
	MOVL         $LEAST_PEAK, AX
	VMOVD        AX, X0
	VBROADCASTSS X0, Y0
	SIGN_MASK(Y3)
	XORQ         AX, AX

peak:
	VANDPS (SI)(AX*4), Y3, Y1
	VANDPS 32(SI)(AX*4), Y3, Y2
	VMAXPS Y1, Y2, Y2
	VMAXPS Y2, Y0, Y0
	NEXT(16, peak)
	ACROSS(VMAXPS)

	VBROADCASTSS limit+48(FP), Y3
	VDIVSS       X3, X0, X1
	VMOVSS       X1, ret+56(FP)
	VDIVPS       Y0, Y3, Y3

round:
	VMULPS    (SI)(AX*4), Y3, Y1
	VMULPS    32(SI)(AX*4), Y3, Y2
	VCVTPS2DQ Y1, Y1
	VCVTPS2DQ Y2, Y2
	VPACKSSDW Y2, Y1, Y1
	VPERMQ    $0xd8, Y1, Y1
	VMOVDQU   Y1, (DI)(AX*2)
	NEXT(16, round)
	VZEROUPPER
	RET

#define ROW(factor, lo, hi) \
	VBROADCASTSS factor, Y10; \
	VFMADD231PS  Y8, Y10, lo; \
	VFMADD231PS  Y9, Y10, hi

#define CLEAR(lo, hi) \
	VXORPS lo, lo, lo; \
	VXORPS hi, hi, hi

#define STORE(lo, hi) \
	VMOVUPS lo, (DX); \
	VMOVUPS hi, 32(DX); \
	LEAQ    (DX)(R8*4), DX

// func stripVector(dst []float32, dstStride int, a []float32, aStride int, b []float32, bStride, inner, cols int)
TEXT ·stripVector(SB), NOSPLIT, $0-112
	MOVQ dst_base+0(FP), DI
	MOVQ dstStride+24(FP), R8
	MOVQ aStride+56(FP), R9
	SHLQ $2, R9
	LEAQ (R9)(R9*2), R12
	MOVQ b_base+64(FP), R13
	MOVQ bStride+88(FP), R10
	MOVQ cols+104(FP), CX
	XORQ AX, AX

tile:
	CLEAR(Y0, Y1)
	CLEAR(Y2, Y3)
	CLEAR(Y4, Y5)
	CLEAR(Y6, Y7)
	MOVQ a_base+32(FP), SI
	LEAQ (R13)(AX*4), BX
	MOVQ inner+96(FP), R11

term:
	VMOVUPS (BX), Y8
	VMOVUPS 32(BX), Y9
	ROW((SI), Y0, Y1)
	ROW((SI)(R9*1), Y2, Y3)
	ROW((SI)(R9*2), Y4, Y5)
	ROW((SI)(R12*1), Y6, Y7)
	ADDQ    $4, SI
	LEAQ    (BX)(R10*4), BX
	DECQ    R11
	JNE     term

	LEAQ (DI)(AX*4), DX
	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	NEXT(16, tile)
	VZEROUPPER
	RET

// func geluVector(x []float32)
TEXT ·geluVector(SB), NOSPLIT, $0-24
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	CONSTANTS(gelu<>)
	SIGN_MASK(Y7)
	VXORPS       Y6, Y6, Y6
	XORQ         AX, AX

loop:
	VMOVUPS     (SI)(AX*4), Y0
	VANDPS      Y7, Y0, Y1
	VMINPS      Y15, Y1, Y1
	VMOVAPS     Y14, Y2
	VFMADD213PS Y13, Y1, Y2
	VFMADD213PS Y12, Y1, Y2
	VFMADD213PS Y11, Y1, Y2
	VFMADD213PS Y10, Y1, Y2
	VFMADD213PS Y9, Y1, Y2
	VFMADD213PS Y8, Y1, Y2
	VMULPS      Y2, Y2, Y2
	VMULPS      Y2, Y2, Y2
	VMULPS      Y2, Y2, Y2
	VMULPS      Y2, Y2, Y2
	VDIVPS      Y2, Y1, Y1
	VMAXPS      Y6, Y0, Y0
	VSUBPS      Y1, Y0, Y0
	VMOVUPS     Y0, (SI)(AX*4)
	NEXT(8, loop)
	VZEROUPPER
	RET

// func softmaxVector(x []float32, scale float32)
// It takes powers of two; the caller's scale makes up for that.
TEXT ·softmaxVector(SB), NOSPLIT, $0-28
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	CONSTANTS(exp<>)
	VBROADCASTSS scale+24(FP), Y15
	VMOVUPS      (SI), Y0
	XORQ         AX, AX

peak:
	VMAXPS  (SI)(AX*4), Y0, Y0
	NEXT(8, peak)
	ACROSS(VMAXPS)
	VMOVAPS Y0, Y7
	VXORPS  Y0, Y0, Y0

power:
	VMOVUPS     (SI)(AX*4), Y1
	VSUBPS      Y7, Y1, Y1
	VMULPS      Y15, Y1, Y1
	VMAXPS      Y14, Y1, Y1
	VCVTPS2DQ   Y1, Y2         // the whole part
	VCVTDQ2PS   Y2, Y3
	VSUBPS      Y3, Y1, Y1     // the fraction
	VMOVAPS     Y13, Y3
	VFMADD213PS Y12, Y1, Y3
	VFMADD213PS Y11, Y1, Y3
	VFMADD213PS Y10, Y1, Y3
	VFMADD213PS Y9, Y1, Y3
	VFMADD213PS Y8, Y1, Y3
	VPSLLD      $23, Y2, Y2
	VPADDD      Y2, Y3, Y3     // the whole part joins the exponent
	VADDPS      Y3, Y0, Y0
	VMOVUPS     Y3, (SI)(AX*4)
	NEXT(8, power)
	ACROSS(VADDPS)
	VDIVPS      Y0, Y8, Y0

share:
	VMULPS  (SI)(AX*4), Y0, Y1
	VMOVUPS Y1, (SI)(AX*4)
	NEXT(8, share)
	VZEROUPPER
	RET

// func addNormVector(x, y, gain, bias []float32, epsilon float32)
TEXT ·addNormVector(SB), NOSPLIT, $0-100
	MOVQ         x_base+0(FP), DI
	MOVQ         x_len+8(FP), CX
	MOVQ         y_base+24(FP), SI
	MOVQ         gain_base+48(FP), BX
	MOVQ         bias_base+72(FP), DX
	VXORPS       Y0, Y0, Y0
	VCVTSI2SSQ   CX, X0, X7
	VBROADCASTSS X7, Y7
	XORQ         AX, AX

add:
	VMOVUPS (DI)(AX*4), Y1
	VADDPS  (SI)(AX*4), Y1, Y1
	VMOVUPS Y1, (DI)(AX*4)
	VADDPS  Y1, Y0, Y0
	NEXT(8, add)
	ACROSS(VADDPS)
	VDIVPS  Y7, Y0, Y6         // the mean
	VXORPS  Y0, Y0, Y0

centre:
	VMOVUPS     (DI)(AX*4), Y1
	VSUBPS      Y6, Y1, Y1
	VMOVUPS     Y1, (DI)(AX*4)
	VFMADD231PS Y1, Y1, Y0
	NEXT(8, centre)
	ACROSS(VADDPS)

	VDIVPS       Y7, Y0, Y0
	VBROADCASTSS epsilon+96(FP), Y1
	VADDPS       Y1, Y0, Y0
	VSQRTPS      Y0, Y0             // the deviation

scale:
	VMOVUPS     (DI)(AX*4), Y1
	VDIVPS      Y0, Y1, Y1
	VMOVUPS     (BX)(AX*4), Y2
	VFMADD213PS (DX)(AX*4), Y2, Y1
	VMOVUPS     Y1, (DI)(AX*4)
	NEXT(8, scale)
	VZEROUPPER
	RET

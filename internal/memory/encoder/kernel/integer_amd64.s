//go:build !purego

#include "textflag.h"

// WEIGHTS widens the next two weights of 16 outputs into Y12 and Y13.
#define WEIGHTS(offset) \
	VPMOVSXBW offset(BX), Y12; \
	VPMOVSXBW (offset+16)(BX), Y13

// ROW adds their products with a row's next two inputs to the row's sums.
#define ROW(pair, lo, hi) \
	VPBROADCASTD pair, Y14; \
	VPMADDWD     Y14, Y12, Y15; \
	VPMADDWD     Y14, Y13, Y14; \
	VPADDD       Y15, lo, lo; \
	VPADDD       Y14, hi, hi

#define SIX_ROWS(offset) \
	ROW(offset(AX), Y0, Y1); \
	ROW(offset(AX)(R8*1), Y2, Y3); \
	ROW(offset(AX)(R8*2), Y4, Y5); \
	ROW(offset(DX), Y6, Y7); \
	ROW(offset(DX)(R8*1), Y8, Y9); \
	ROW(offset(DX)(R8*2), Y10, Y11)

#define CLEAR(lo, hi) \
	VPXOR lo, lo, lo; \
	VPXOR hi, hi, hi

// FINISH scales and stores a row's sums, and moves on to the next row.
#define FINISH(lo, hi) \
	VBROADCASTSS (R10), Y14; \
	VCVTDQ2PS    lo, lo; \
	VCVTDQ2PS    hi, hi; \
	VMULPS       Y14, lo, lo; \
	VMULPS       Y14, hi, hi; \
	VMOVUPS      (R12), Y12; \
	VMOVUPS      32(R12), Y13; \
	VFMADD213PS  (R13), Y12, lo; \
	VFMADD213PS  32(R13), Y13, hi; \
	VMOVUPS      lo, (DI); \
	VMOVUPS      hi, 32(DI); \
	ADDQ         R9, DI; \
	ADDQ         R8, SI; \
	ADDQ         $4, R10; \
	DECQ         CX

// func panelVector(dst []float32, stride int, x []int16, rowScales []float32, weights []int8, scales, bias *[Block]float32)
TEXT ·panelVector(SB), NOSPLIT, $0-120
	MOVQ dst_base+0(FP), DI
	MOVQ stride+24(FP), R9
	SHLQ $2, R9                     // bytes in a row of dst
	MOVQ x_base+32(FP), SI
	MOVQ rowScales_base+56(FP), R10
	MOVQ rowScales_len+64(FP), CX   // rows left
	MOVQ weights_len+88(FP), R8
	MOVQ weights_base+80(FP), R11
	ADDQ R8, R11                    // the end of the weights
	SHRQ $3, R8                     // bytes in a row of x
	MOVQ scales+104(FP), R12
	MOVQ bias+112(FP), R13

next:
	MOVQ weights_base+80(FP), BX
	MOVQ SI, AX
	CLEAR(Y0, Y1)
	CLEAR(Y2, Y3)
	CMPQ CX, $1
	JLT  done
	JEQ  one
	CMPQ CX, $6
	JLT  two
	LEAQ (AX)(R8*2), DX
	ADDQ R8, DX
	CLEAR(Y4, Y5)
	CLEAR(Y6, Y7)
	CLEAR(Y8, Y9)
	CLEAR(Y10, Y11)
	PCALIGN $32

six:
	PREFETCHT1 (BX)(R8*8) // the next panel
	WEIGHTS(0)
	SIX_ROWS(0)
	WEIGHTS(32)
	SIX_ROWS(4)
	ADDQ $8, AX
	ADDQ $8, DX
	ADDQ $64, BX
	CMPQ BX, R11
	JNE  six
	FINISH(Y0, Y1)
	FINISH(Y2, Y3)
	FINISH(Y4, Y5)
	FINISH(Y6, Y7)
	FINISH(Y8, Y9)
	FINISH(Y10, Y11)
	JMP  next

two:
	WEIGHTS(0)
	ROW((AX), Y0, Y1)
	ROW((AX)(R8*1), Y2, Y3)
	WEIGHTS(32)
	ROW(4(AX), Y0, Y1)
	ROW(4(AX)(R8*1), Y2, Y3)
	ADDQ $8, AX
	ADDQ $64, BX
	CMPQ BX, R11
	JNE  two
	FINISH(Y0, Y1)
	FINISH(Y2, Y3)
	JMP  next

one:
	WEIGHTS(0)
	ROW((AX), Y0, Y1)
	WEIGHTS(32)
	ROW(4(AX), Y0, Y1)
	ADDQ $8, AX
	ADDQ $64, BX
	CMPQ BX, R11
	JNE  one
	FINISH(Y0, Y1)

done:
	VZEROUPPER
	RET

// func dotRowsVector(dst []int32, query, rows []int8, stride int)
TEXT ·dotRowsVector(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ query_base+24(FP), BX
	MOVQ query_len+32(FP), DX
	MOVQ rows_base+48(FP), SI

row:
	VPXOR Y0, Y0, Y0
	XORQ  AX, AX
	PCALIGN $32

block:
	VPMOVSXBW (BX)(AX*1), Y1
	VPMOVSXBW (SI)(AX*1), Y2
	VPMADDWD  Y1, Y2, Y2
	VPADDD    Y2, Y0, Y0
	ADDQ      $16, AX
	CMPQ      AX, DX
	JNE       block

	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPADDD       X1, X0, X0
	VMOVD        X0, (DI)
	ADDQ         $4, DI
	ADDQ         stride+72(FP), SI
	DECQ         CX
	JNE          row
	VZEROUPPER
	RET

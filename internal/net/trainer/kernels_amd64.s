// The kernels of kernels.go in AVX2. A row is 128 bytes, or four registers.
// Nothing here checks bounds: every active feature must be a row of the table.

//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define LOAD_ROW(p) \
	VMOVUPS (p), Y0; VMOVUPS 32(p), Y1; VMOVUPS 64(p), Y2; VMOVUPS 96(p), Y3

#define STORE_ROW(p) \
	VMOVUPS Y0, (p); VMOVUPS Y1, 32(p); VMOVUPS Y2, 64(p); VMOVUPS Y3, 96(p)

// ADD_TO_ROW adds Y0 to Y3 to the row at p.
#define ADD_TO_ROW(p) \
	VADDPS (p), Y0, Y4; VADDPS 32(p), Y1, Y5; VADDPS 64(p), Y2, Y6; VADDPS 96(p), Y3, Y7; \
	VMOVUPS Y4, (p); VMOVUPS Y5, 32(p); VMOVUPS Y6, 64(p); VMOVUPS Y7, 96(p)

// OPEN_VIEW puts the table in SI, the active features in DI and their number in
// CX, the bias in R8, the sums in R9, the output weights in R10, 0 in Y14 and 1 in Y13.
#define OPEN_VIEW(v) \
	MOVQ view_table(v), SI; MOVQ view_active(v), DI; MOVQ (view_active+8)(v), CX; \
	MOVQ view_bias(v), R8; MOVQ view_sums(v), R9; MOVQ view_outputs(v), R10; \
	VXORPS Y14, Y14, Y14; VBROADCASTSS one<>(SB), Y13

// NEXT_ROW points DX at the row of the next active feature.
#define NEXT_ROW \
	MOVWQZX (DI), DX; ADDQ $2, DI; SHLQ $7, DX; ADDQ SI, DX

// SUM_ROWS adds the rows of the active features to Y0 to Y3.
#define SUM_ROWS \
	TESTQ CX, CX; JZ summed; \
gather: \
	NEXT_ROW; \
	VADDPS (DX), Y0, Y0; VADDPS 32(DX), Y1, Y1; VADDPS 64(DX), Y2, Y2; VADDPS 96(DX), Y3, Y3; \
	DECQ CX; JNZ gather; \
summed:

// ADD_TO_ROWS adds Y0 to Y3 to the rows of the active features.
#define ADD_TO_ROWS \
	TESTQ CX, CX; JZ scattered; \
scatter: \
	NEXT_ROW; ADD_TO_ROW(DX); \
	DECQ CX; JNZ scatter; \
scattered:

#define CLIP_AND_SQUARE(y) \
	VMINPS Y13, y, y; VMULPS y, y, y

DATA one<>+0(SB)/4, $0x3f800000
GLOBL one<>(SB), RODATA|NOPTR, $4

// func forwardAVX2(v *view) float32
TEXT ·forwardAVX2(SB), NOSPLIT, $0-12
	MOVQ v+0(FP), AX
	OPEN_VIEW(AX)
	LOAD_ROW(R8)
	SUM_ROWS
	STORE_ROW(R9)
	VMAXPS Y14, Y0, Y0
	VMAXPS Y14, Y1, Y1
	VMAXPS Y14, Y2, Y2
	VMAXPS Y14, Y3, Y3
	CMPB   view_squared(AX), $0
	JEQ    activated
	CLIP_AND_SQUARE(Y0)
	CLIP_AND_SQUARE(Y1)
	CLIP_AND_SQUARE(Y2)
	CLIP_AND_SQUARE(Y3)

activated:
	VMULPS (R10), Y0, Y0
	VMULPS 32(R10), Y1, Y1
	VMULPS 64(R10), Y2, Y2
	VMULPS 96(R10), Y3, Y3

	// Fold the upper half onto the lower, five times.
	VADDPS       Y2, Y0, Y0
	VADDPS       Y3, Y1, Y1
	VADDPS       Y1, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VMOVHLPS     X0, X0, X1
	VADDPS       X1, X0, X0
	VMOVSHDUP    X0, X1
	VADDSS       X1, X0, X0
	VMOVSS       X0, ret+8(FP)
	VZEROUPPER
	RET

// The BACK macros take eight sums in y and leave their gradients there. The
// slope is in Y12 and the output weights' gradients are at BX. Comparison 1 is "less".
#define ADD_OUTPUT_GRADIENT(at) \
	VMULPS Y12, Y4, Y4; VADDPS at(BX), Y4, Y4; VMOVUPS Y4, at(BX)

#define BACK_RELU(at, y) \
	VMAXPS Y14, y, Y4; ADD_OUTPUT_GRADIENT(at); \
	VCMPPS $1, y, Y14, Y5; VMULPS at(R10), Y12, y; VANDPS Y5, y, y

#define BACK_SQUARED(at, y) \
	VMAXPS Y14, y, Y4; CLIP_AND_SQUARE(Y4); ADD_OUTPUT_GRADIENT(at); \
	VCMPPS $1, y, Y14, Y5; VCMPPS $1, Y13, y, Y6; VANDPS Y6, Y5, Y5; \
	VADDPS y, y, y; VMULPS at(R10), Y12, Y6; VMULPS Y6, y, y; VANDPS Y5, y, y

// func backwardAVX2(v *view, outputGradients *row, slope float32)
TEXT ·backwardAVX2(SB), NOSPLIT, $0-20
	MOVQ         v+0(FP), AX
	MOVQ         outputGradients+8(FP), BX
	VBROADCASTSS slope+16(FP), Y12
	OPEN_VIEW(AX)
	LOAD_ROW(R9)
	CMPB         view_squared(AX), $0
	JEQ          relu
	BACK_SQUARED(0, Y0)
	BACK_SQUARED(32, Y1)
	BACK_SQUARED(64, Y2)
	BACK_SQUARED(96, Y3)
	JMP          bias

relu:
	BACK_RELU(0, Y0)
	BACK_RELU(32, Y1)
	BACK_RELU(64, Y2)
	BACK_RELU(96, Y3)

bias:
	ADD_TO_ROW(R8)
	ADD_TO_ROWS
	VZEROUPPER
	RET

// func drainAVX2(to, from []row)
TEXT ·drainAVX2(SB), NOSPLIT, $0-48
	MOVQ   to_base+0(FP), DI
	MOVQ   to_len+8(FP), CX
	MOVQ   from_base+24(FP), SI
	SHLQ   $7, CX
	XORQ   AX, AX
	VXORPS Y14, Y14, Y14
	JMP    test

next:
	VMOVUPS (DI)(AX*1), Y0
	VADDPS  (SI)(AX*1), Y0, Y0
	VMOVUPS Y0, (DI)(AX*1)
	VMOVUPS Y14, (SI)(AX*1)
	ADDQ    $32, AX

test:
	CMPQ AX, CX
	JLT  next
	VZEROUPPER
	RET

// func collectAVX2(to *row, table []row, members []uint16)
TEXT ·collectAVX2(SB), NOSPLIT, $0-56
	MOVQ   to+0(FP), R8
	MOVQ   table_base+8(FP), SI
	MOVQ   members_base+32(FP), DI
	MOVQ   members_len+40(FP), CX
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	SUM_ROWS
	STORE_ROW(R8)
	VZEROUPPER
	RET

// func spreadAVX2(from *row, table []row, members []uint16)
TEXT ·spreadAVX2(SB), NOSPLIT, $0-56
	MOVQ from+0(FP), R8
	MOVQ table_base+8(FP), SI
	MOVQ members_base+32(FP), DI
	MOVQ members_len+40(FP), CX
	LOAD_ROW(R8)
	ADD_TO_ROWS
	VZEROUPPER
	RET

// func adamAVX2(weights, means, squares, gradients []row, s *adamStep)
TEXT ·adamAVX2(SB), NOSPLIT, $0-104
	MOVQ         weights_base+0(FP), DI
	MOVQ         weights_len+8(FP), CX
	MOVQ         means_base+24(FP), R8
	MOVQ         squares_base+48(FP), R9
	MOVQ         gradients_base+72(FP), SI
	MOVQ         s+96(FP), AX
	VBROADCASTSS adamStep_beta1(AX), Y4
	VBROADCASTSS adamStep_rest1(AX), Y5
	VBROADCASTSS adamStep_beta2(AX), Y6
	VBROADCASTSS adamStep_rest2(AX), Y7
	VBROADCASTSS adamStep_rate(AX), Y8
	VBROADCASTSS adamStep_epsilon(AX), Y9
	VBROADCASTSS adamStep_keep(AX), Y10
	VBROADCASTSS adamStep_low(AX), Y11
	VBROADCASTSS adamStep_high(AX), Y12
	VBROADCASTSS adamStep_tiny(AX), Y13
	VXORPS       Y14, Y14, Y14
	SHLQ         $7, CX
	XORQ         AX, AX
	JMP          test

next:
	VMOVUPS (SI)(AX*1), Y0
	VMOVUPS Y14, (SI)(AX*1)

	// The mean, in Y1.
	VMULPS  (R8)(AX*1), Y4, Y1
	VMULPS  Y0, Y5, Y3
	VADDPS  Y3, Y1, Y1
	VADDPS  Y13, Y1, Y1
	VSUBPS  Y13, Y1, Y1
	VMOVUPS Y1, (R8)(AX*1)

	// The mean square, in Y2.
	VMULPS  (R9)(AX*1), Y6, Y2
	VMULPS  Y0, Y0, Y3
	VMULPS  Y3, Y7, Y3
	VADDPS  Y3, Y2, Y2
	VADDPS  Y13, Y2, Y2
	VMOVUPS Y2, (R9)(AX*1)

	// The weight.
	VSQRTPS Y2, Y2
	VADDPS  Y9, Y2, Y2
	VMULPS  Y8, Y1, Y1
	VDIVPS  Y2, Y1, Y1
	VMULPS  (DI)(AX*1), Y10, Y0
	VSUBPS  Y1, Y0, Y0
	VMAXPS  Y11, Y0, Y0
	VMINPS  Y12, Y0, Y0
	VMOVUPS Y0, (DI)(AX*1)
	ADDQ    $32, AX

test:
	CMPQ AX, CX
	JLT  next
	VZEROUPPER
	RET

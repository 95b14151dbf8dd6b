// One view of Leorik's net in AVX2, sixteen neurons to a register. Nothing here checks bounds:
// every active feature must be a row of the table, and there must be at least one.

//go:build !purego

#include "textflag.h"

// NEXT_ROW points DX at the present neurons in the row of the next active feature.
#define NEXT_ROW \
	MOVWQZX (R12), DX; ADDQ $2, R12; IMULQ R10, DX; ADDQ SI, DX

// OUTPUT clips a register of sums to a, and adds a × (a × weight) to the lanes in Y15.
#define OUTPUT(sums, offset) \
	VPMAXSW Y13, sums, sums; VPMINSW Y14, sums, sums; VPMULLW offset(R9), sums, Y4; VPMADDWD Y4, sums, sums; VPADDD sums, Y15, Y15

#define ADVANCE(bytes) \
	ADDQ $bytes, SI; ADDQ $bytes, R8; ADDQ $bytes, R9; SUBQ $bytes, CX

// func viewAVX2(lanes *[8]int32, features, biases, outputs []int16, active []uint16, qa int64)
TEXT ·viewAVX2(SB), NOSPLIT, $0-112
	MOVQ         features_base+8(FP), SI
	MOVQ         biases_base+32(FP), R8
	MOVQ         outputs_base+56(FP), R9
	MOVQ         biases_len+40(FP), R10
	SHLQ         $1, R10                  // the bytes in a row
	MOVQ         R10, CX                  // those still to do
	MOVQ         active_base+80(FP), DI
	MOVQ         active_len+88(FP), R11
	LEAQ         (DI)(R11*2), R11         // the end of the active features
	MOVQ         qa+104(FP), AX
	VMOVD        AX, X14
	VPBROADCASTW X14, Y14
	VPXOR        Y13, Y13, Y13
	VPXOR        Y15, Y15, Y15

wide:
	CMPQ    CX, $128
	JB      narrow
	VMOVDQU (R8), Y0
	VMOVDQU 32(R8), Y1
	VMOVDQU 64(R8), Y2
	VMOVDQU 96(R8), Y3
	MOVQ    DI, R12

wideRows:
	NEXT_ROW
	VPADDW (DX), Y0, Y0
	VPADDW 32(DX), Y1, Y1
	VPADDW 64(DX), Y2, Y2
	VPADDW 96(DX), Y3, Y3
	CMPQ   R12, R11
	JB     wideRows
	OUTPUT(Y0, 0)
	OUTPUT(Y1, 32)
	OUTPUT(Y2, 64)
	OUTPUT(Y3, 96)
	ADVANCE(128)
	JMP    wide

narrow:
	TESTQ   CX, CX
	JZ      done
	VMOVDQU (R8), Y0
	MOVQ    DI, R12

narrowRows:
	NEXT_ROW
	VPADDW (DX), Y0, Y0
	CMPQ   R12, R11
	JB     narrowRows
	OUTPUT(Y0, 0)
	ADVANCE(32)
	JMP    narrow

done:
	MOVQ    lanes+0(FP), AX
	VMOVDQU Y15, (AX)
	VZEROUPPER
	RET

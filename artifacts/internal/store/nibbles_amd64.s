//go:build !purego

#include "textflag.h"

#define REPEATED(value, x, y) \
	MOVL         $value, AX; \
	VMOVD        AX, x;      \
	VPBROADCASTW x, y

// LOOK adds to Y1 the indexes of the bytes in Y0 that have one high nibble. The others saturate, and find 0.
#define LOOK(high, indexes) \
	VPXOR    high, Y0, Y2;    \
	VPADDUSB Y3, Y2, Y2;      \
	VPSHUFB  Y2, indexes, Y2; \
	VPOR     Y2, Y1, Y1

// func packAVX2(dst, data []byte, alphabet *[alphabetSize]byte, highs *[4]byte, indexes *[4][16]byte) bool
TEXT ·packAVX2(SB), NOSPLIT, $0-73
	MOVQ           dst_base+0(FP), DI
	MOVQ           data_base+24(FP), SI
	MOVQ           data_len+32(FP), CX
	REPEATED(0x7070, X3, Y3)
	REPEATED(0x1001, X4, Y4)
	MOVQ           alphabet+48(FP), AX
	VBROADCASTI128 (AX), Y5
	MOVQ           highs+56(FP), AX
	VPBROADCASTB   (AX), Y6
	VPBROADCASTB   1(AX), Y7
	VPBROADCASTB   2(AX), Y8
	VPBROADCASTB   3(AX), Y9
	MOVQ           indexes+64(FP), AX
	VBROADCASTI128 (AX), Y10
	VBROADCASTI128 16(AX), Y11
	VBROADCASTI128 32(AX), Y12
	VBROADCASTI128 48(AX), Y13
	VPXOR          Y14, Y14, Y14

next:
	SUBQ    $32, CX
	JLT     done
	VMOVDQU (SI), Y0
	VPXOR   Y1, Y1, Y1
	LOOK(Y6, Y10)
	LOOK(Y7, Y11)
	LOOK(Y8, Y12)
	LOOK(Y9, Y13)

	// Y14 gathers how the indexes fail to give the bytes back.
	VPSHUFB    Y1, Y5, Y2
	VPXOR      Y0, Y2, Y2
	VPOR       Y2, Y14, Y14
	VPMADDUBSW Y4, Y1, Y1
	VPACKUSWB  Y1, Y1, Y1
	VPERMQ     $8, Y1, Y1
	VMOVDQU    X1, (DI)
	ADDQ       $32, SI
	ADDQ       $16, DI
	JMP        next

done:
	VPTEST Y14, Y14
	SETEQ  ret+72(FP)
	VZEROUPPER
	RET

//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define LANES(name, a, b, c, d) \
	DATA name<>+0(SB)/8, $a;  \
	DATA name<>+8(SB)/8, $b;  \
	DATA name<>+16(SB)/8, $c; \
	DATA name<>+24(SB)/8, $d; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

#define ALL 0xffffffffffffffff
#define NOT_A 0xfefefefefefefefe
#define NOT_H 0x7f7f7f7f7f7f7f7f
#define NOT_AB 0xfcfcfcfcfcfcfcfc
#define NOT_GH 0x3f3f3f3f3f3f3f3f

// A lane is a direction, with its opposite. The masks hold the squares that a
// step up or down the board can reach without wrapping around an edge.
LANES(step1, 1, 8, 7, 9)
LANES(step2, 2, 16, 14, 18)
LANES(step4, 4, 32, 28, 36)
LANES(stepUp, NOT_A, ALL, NOT_H, NOT_A)
LANES(stepDown, NOT_H, ALL, NOT_A, NOT_H)
LANES(jump, 6, 10, 15, 17)
LANES(jumpUp, NOT_GH, NOT_AB, NOT_H, NOT_A)
LANES(jumpDown, NOT_AB, NOT_GH, NOT_A, NOT_H)

// FILL leaves in out the squares attacked in four directions, by a Kogge-Stone
// fill of the sliders in Y2 past the occupied squares in Y1. The pieces in Y3
// and pawns join for the last step, and the knights in Y4 jump.
#define FILL(SHIFT, steps, jumps, pawns, out) \
	VPANDN steps<>(SB), Y1, Y5; \
	SHIFT  Y13, Y2, Y6;         \
	VPAND  Y5, Y6, Y6;          \
	VPOR   Y2, Y6, out;         \
	SHIFT  Y13, Y5, Y6;         \
	VPAND  Y6, Y5, Y5;          \
	SHIFT  Y14, out, Y6;        \
	VPAND  Y5, Y6, Y6;          \
	VPOR   Y6, out, out;        \
	SHIFT  Y14, Y5, Y6;         \
	VPAND  Y6, Y5, Y5;          \
	SHIFT  Y12, out, Y6;        \
	VPAND  Y5, Y6, Y6;          \
	VPOR   pawns, out, out;     \
	VPOR   Y6, out, out;        \
	SHIFT  Y13, out, out;       \
	VPAND  steps<>(SB), out, out; \
	SHIFT  jump<>(SB), Y4, Y6;  \
	VPAND  jumps<>(SB), Y6, Y6; \
	VPOR   Y6, out, out

// func attacksAVX2(b *board) set
TEXT ·attacksAVX2(SB), NOSPLIT, $0-16
	MOVQ         b+0(FP), AX
	VPBROADCASTQ board_us(AX), Y0
	VPBROADCASTQ board_them(AX), Y1
	VPOR         Y0, Y1, Y1
	VPBROADCASTQ board_orth(AX), Y2
	VPBROADCASTQ board_diag(AX), Y3
	VPBLENDD     $0xf0, Y3, Y2, Y2
	VPAND        Y0, Y2, Y2
	VPBROADCASTQ board_kings(AX), Y3
	VPBROADCASTQ board_knights(AX), Y4
	VPAND        Y0, Y4, Y4
	VPBROADCASTQ board_pawns(AX), Y5
	VPOR         Y3, Y5, Y5
	VPBLENDD     $0xf0, Y5, Y3, Y5
	VPAND        Y0, Y5, Y5
	VPAND        Y0, Y3, Y3
	VPBROADCASTQ board_black(AX), Y6
	VPANDN       Y5, Y6, Y7
	VPAND        Y5, Y6, Y8
	VPOR         Y3, Y7, Y7
	VPOR         Y3, Y8, Y8
	VMOVDQU      step1<>(SB), Y13
	VMOVDQU      step2<>(SB), Y14
	VMOVDQU      step4<>(SB), Y12
	FILL(VPSLLVQ, stepUp, jumpUp, Y7, Y9)
	FILL(VPSRLVQ, stepDown, jumpDown, Y8, Y10)
	VPOR         Y9, Y10, Y0
	VEXTRACTI128 $1, Y0, X1
	VPOR         X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPOR         X1, X0, X0
	VMOVQ        X0, ret+8(FP)
	VZEROUPPER
	RET

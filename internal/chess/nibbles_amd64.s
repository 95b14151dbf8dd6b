//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define KIND(k) (Position_byKind+8*k)(SI)

// VIEW mirrors the ranks of a set if the view, in DI, is Black's.
#define VIEW(set) \
	MOVQ    set, CX; \
	BSWAPQ  CX;      \
	TESTQ   DI, DI;  \
	CMOVQNE CX, set

// GATHER adds a plane's bit of each piece to the nibbles in R12 and R13. DX has that bit of every nibble, and moves on.
#define GATHER(plane) \
	VIEW(plane);             \
	PEXTQ AX, plane, plane;  \
	PDEPQ DX, plane, CX;     \
	ORQ   CX, R12;           \
	SHRQ  $16, plane;        \
	PDEPQ DX, plane, CX;     \
	ORQ   CX, R13;           \
	ADDQ  DX, DX

// func gatherBMI2(p *Position, view uint64) (occupied Bitboard, low, high uint64)
TEXT ·gatherBMI2(SB), NOSPLIT, $0-40
	MOVQ p+0(FP), SI
	MOVQ view+8(FP), DI
	MOVQ KIND(const_Rook), R8
	MOVQ KIND(const_King), R10
	MOVQ R8, R9
	ORQ  R10, R8
	ORQ  KIND(const_Knight), R8
	ORQ  KIND(const_Bishop), R9
	ORQ  KIND(const_Queen), R10
	MOVQ Position_byColor(SI), AX
	ORQ  (Position_byColor+8)(SI), AX
	MOVQ AX, R11
	XORQ Position_byColor(SI)(DI*8), R11
	VIEW(AX)
	MOVQ $0x1111111111111111, DX
	XORL R12, R12
	XORL R13, R13
	GATHER(R8)
	GATHER(R9)
	GATHER(R10)
	GATHER(R11)
	MOVQ AX, occupied+16(FP)
	MOVQ R12, low+24(FP)
	MOVQ R13, high+32(FP)
	RET

// SCATTER is the reverse of GATHER.
#define SCATTER(plane) \
	PEXTQ DX, R12, BX;       \
	PEXTQ DX, R13, CX;       \
	SHLQ  $16, CX;           \
	ORQ   CX, BX;            \
	PDEPQ AX, BX, BX;        \
	MOVQ  BX, (8*plane)(DI); \
	ADDQ  DX, DX

// func scatterBMI2(occupied Bitboard, low, high uint64, bit *planes)
TEXT ·scatterBMI2(SB), NOSPLIT, $0-32
	MOVQ occupied+0(FP), AX
	MOVQ low+8(FP), R12
	MOVQ high+16(FP), R13
	MOVQ bit+24(FP), DI
	MOVQ $0x1111111111111111, DX
	SCATTER(0)
	SCATTER(1)
	SCATTER(2)
	SCATTER(3)
	RET

// Each square's rank, for half of the board.
DATA  ranks<>+0(SB)/8, $0
DATA  ranks<>+8(SB)/8, $0x0101010101010101
DATA  ranks<>+16(SB)/8, $0x0202020202020202
DATA  ranks<>+24(SB)/8, $0x0303030303030303
GLOBL ranks<>(SB), RODATA|NOPTR, $32

DATA  files<>+0(SB)/8, $0x8040201008040201
GLOBL files<>(SB), RODATA|NOPTR, $8

// SPREAD shifts the bits of 32 squares into their bytes in half, where a match counts -1.
#define SPREAD(offset, half) \
	VPBROADCASTD offset(SI), Y4; \
	VPSHUFB      Y2, Y4, Y4;     \
	VPAND        Y3, Y4, Y4;     \
	VPCMPEQB     Y3, Y4, Y4;     \
	VPADDB       half, half, half; \
	VPSUBB       Y4, half, half

// func spreadAVX2(bit *planes, board *[64]Piece)
TEXT ·spreadAVX2(SB), NOSPLIT, $0-16
	MOVQ         bit+0(FP), SI
	MOVQ         board+8(FP), DI
	VMOVDQU      ranks<>(SB), Y2
	VPBROADCASTQ files<>(SB), Y3
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1
	SPREAD(24, Y0)
	SPREAD(28, Y1)
	SPREAD(16, Y0)
	SPREAD(20, Y1)
	SPREAD(8, Y0)
	SPREAD(12, Y1)
	SPREAD(0, Y0)
	SPREAD(4, Y1)
	VMOVDQU      Y0, (DI)
	VMOVDQU      Y1, 32(DI)
	VZEROUPPER
	RET

// PLANE moves one bit of every square to the top of its byte, where VPMOVMSKB collects it.
#define PLANE(shift, offset) \
	VPSLLW    $shift, Y0, Y2; \
	VPSLLW    $shift, Y1, Y3; \
	VPMOVMSKB Y2, AX;         \
	VPMOVMSKB Y3, BX;         \
	SHLQ      $32, BX;        \
	ORQ       BX, AX;         \
	MOVQ      AX, offset(DI)

// func planesAVX2(board *[64]Piece, bit *planes)
TEXT ·planesAVX2(SB), NOSPLIT, $0-16
	MOVQ    board+0(FP), SI
	MOVQ    bit+8(FP), DI
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	PLANE(7, 0)
	PLANE(6, 8)
	PLANE(5, 16)
	PLANE(4, 24)
	VZEROUPPER
	RET

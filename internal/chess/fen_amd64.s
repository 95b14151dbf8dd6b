//go:build !purego

#include "textflag.h"

// The place of each byte in half of the text.
DATA  places<>+0(SB)/8, $0x0706050403020100
DATA  places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA  places<>+16(SB)/8, $0x1716151413121110
DATA  places<>+24(SB)/8, $0x1f1e1d1c1b1a1918
GLOBL places<>(SB), RODATA|NOPTR, $32

// A bit for each square of the digits 1 to 8, in the upper half.
DATA  digitSquares<>+0(SB)/8, $0
DATA  digitSquares<>+8(SB)/8, $0xff7f3f1f0f070301
GLOBL digitSquares<>(SB), RODATA|NOPTR, $16

DATA  letters<>+0(SB)/12, $" pnbrqk/1\x01\x78\x7f"
GLOBL letters<>(SB), RODATA|NOPTR, $12

#define SPACE letters<>+0(SB)
#define SLASH letters<>+7(SB)
#define DIGIT_ONE letters<>+8(SB)
#define LOW_BIT letters<>+9(SB)
#define TABLE_HALF letters<>+10(SB)
#define LOW_BITS letters<>+11(SB)

// The frame holds three bytes for each character, and then the five masks that HALF collects.
#define SQUARES 0
#define PIECES 64
#define RANK_ENDS 128
#define MASKS 192

// IS marks the letters in Y1 that name one kind of piece.
#define IS(kind, marks) \
	VPBROADCASTB letters<>+1+kind(SB), marks; \
	VPCMPEQB     Y1, marks, marks

#define MASK(marks, n, offset) \
	VPMOVMSKB marks, AX; \
	MOVL      AX, (MASKS+8*n+offset/8)(SP)

// HALF sorts 32 characters, of which Y15 marks those of the board. It gives each a byte with a bit for every square that
// it covers, one with the bit of its piece, and one with the bit of its last square if a slash follows. R8 gets
// the characters that belong in a board, and R9 the slashes.
#define HALF(offset) \
	VMOVDQU      offset(SI), Y0;                \
	VPAND        Y15, Y0, Y0;                   \
	VPOR         Y14, Y0, Y1;                   \
	IS(0, Y2);                                  \
	IS(1, Y3);                                  \
	IS(2, Y4);                                  \
	IS(3, Y5);                                  \
	IS(4, Y6);                                  \
	IS(5, Y7);                                  \
	VPOR         Y5, Y3, Y3;                    \
	VPOR         Y7, Y3, Y3;                    \
	VPOR         Y5, Y4, Y4;                    \
	VPOR         Y7, Y6, Y6;                    \
	VPSLLW       $2, Y0, Y7;                    \
	MASK(Y3, 0, offset);                        \
	MASK(Y4, 1, offset);                        \
	MASK(Y6, 2, offset);                        \
	MASK(Y7, 3, offset);                        \
	VPOR         Y3, Y2, Y2;                    \
	VPOR         Y6, Y4, Y4;                    \
	VPOR         Y4, Y2, Y2;                    \
	MASK(Y2, 4, offset);                        \
	VPBROADCASTB LOW_BIT, Y3;                   \
	VPAND        Y3, Y2, Y2;                    \
	VMOVDQU      Y2, (PIECES+offset)(SP);       \
	VPBROADCASTB DIGIT_ONE, Y3;                 \
	VPSUBB       Y3, Y0, Y3;                    \
	VPBROADCASTB TABLE_HALF, Y4;                \
	VPADDUSB     Y4, Y3, Y3;                    \
	VPSHUFB      Y3, Y12, Y3;                   \
	VPOR         Y3, Y2, Y2;                    \
	VMOVDQU      Y2, (SQUARES+offset)(SP);      \
	VPSRLW       $1, Y2, Y3;                    \
	VPBROADCASTB LOW_BITS, Y4;                  \
	VPAND        Y4, Y3, Y3;                    \
	VPXOR        Y2, Y3, Y3;                    \
	VPCMPEQB     (offset+1)(SI), Y13, Y4;       \
	VPAND        Y4, Y3, Y3;                    \
	VMOVDQU      Y3, (RANK_ENDS+offset)(SP);    \
	VPSLLW       $7, Y2, Y2;                    \
	VPMOVMSKB    Y2, AX;                        \
	SHLQ         $offset, AX;                   \
	ORQ          AX, R8;                        \
	VPCMPEQB     Y0, Y13, Y0;                   \
	VPMOVMSKB    Y0, AX;                        \
	SHLQ         $offset, AX;                   \
	ORQ          AX, R9

// EXPAND appends the squares of eight characters to the occupied ones in R10 and the ends of ranks in R11. CX counts them.
#define EXPAND(offset) \
	MOVQ    (SQUARES+offset)(SP), DX;   \
	MOVQ    (PIECES+offset)(SP), AX;    \
	PEXTQ   DX, AX, AX;                 \
	SHLXQ   CX, AX, AX;                 \
	ORQ     AX, R10;                    \
	MOVQ    (RANK_ENDS+offset)(SP), AX; \
	PEXTQ   DX, AX, AX;                 \
	SHLXQ   CX, AX, AX;                 \
	ORQ     AX, R11;                    \
	POPCNTQ DX, DX;                     \
	ADDQ    DX, CX

// LOAD joins the halves of a mask. One load would have to wait for both stores to reach the cache.
#define LOAD(n, mask) \
	MOVL (MASKS+8*n)(SP), mask; \
	MOVL (MASKS+8*n+4)(SP), R12; \
	SHLQ $32, R12;              \
	ORQ  R12, mask

// PLANE moves one bit of each letter, which DX marks, to its square. A FEN starts with the eighth rank.
#define PLANE(n) \
	LOAD(n, AX);       \
	PEXTQ  DX, AX, AX;  \
	PDEPQ  R10, AX, AX; \
	BSWAPQ AX;          \
	MOVQ   AX, (8*n)(DI)

// func readBoardAVX2(text *[boardWindow]byte, length int, bit *planes) (occupied Bitboard, size int)
TEXT ·readBoardAVX2(SB), NOSPLIT, $232-40
	MOVQ           text+0(FP), SI
	MOVQ           bit+16(FP), DI
	VPBROADCASTB   SPACE, Y14
	VPBROADCASTB   SLASH, Y13
	VBROADCASTI128 digitSquares<>(SB), Y12

	// The board ends at the first space, which must lie within the text.
	VPCMPEQB  (SI), Y14, Y0
	VPCMPEQB  32(SI), Y14, Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, BX
	SHLQ      $32, BX
	ORQ       AX, BX
	JZ        fail
	TZCNTQ    BX, BX
	CMPQ      BX, length+8(FP)
	JGE       fail

	XORL         R8, R8
	XORL         R9, R9
	VMOVD        BX, X11
	VPBROADCASTB X11, Y11
	VPCMPGTB     places<>(SB), Y11, Y15
	HALF(0)
	VPSUBB       Y14, Y11, Y11
	VPCMPGTB     places<>(SB), Y11, Y15
	HALF(32)

	XORL CX, CX
	XORL R10, R10
	XORL R11, R11
	EXPAND(0)
	EXPAND(8)
	EXPAND(16)
	EXPAND(24)
	EXPAND(32)
	EXPAND(40)
	EXPAND(48)
	EXPAND(56)

	ORQ     R9, R8
	POPCNTQ R8, R8
	CMPQ    R8, BX
	JNE     fail
	POPCNTQ R9, R9
	CMPQ    R9, $7
	JNE     fail
	CMPQ    CX, $64
	JNE     fail
	MOVQ    $0x0080808080808080, AX
	CMPQ    R11, AX
	JNE     fail

	LOAD(4, DX)
	PLANE(0)
	PLANE(1)
	PLANE(2)
	PLANE(3)
	BSWAPQ R10
	MOVQ   R10, occupied+24(FP)
	MOVQ   BX, size+32(FP)
	VZEROUPPER
	RET

fail:
	MOVQ $0, occupied+24(FP)
	MOVQ $0, size+32(FP)
	VZEROUPPER
	RET

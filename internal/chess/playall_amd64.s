//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define KIND(k) (Position_byKind+8*k)(SI)

#define OWN R8
#define THEIRS R9
#define SIDE R10 // 8 if Black is to move, as in a Piece
#define COUNT R11
#define CASTLING R12
#define TO R13
#define FROM R14
#define MOVER R15 // its kind

DATA  endRanks<>+0(SB)/8, $0xff000000000000ff
GLOBL endRanks<>(SB), RODATA|NOPTR, $8

// PATHS points BX at a square's row of paths.
#define PATHS(square) \
	IMUL3Q $(8*65), square, BX; \
	LEAQ   ·paths(SB), AX;      \
	ADDQ   AX, BX

// SNIPER takes a slider from those in CX, if one is left, and stops if none of the pieces in DX is in its way.
#define SNIPER \
	TZCNTQ CX, AX;         \
	TESTQ  DX, (BX)(AX*8); \
	JEQ    done;           \
	BLSRQ  CX, CX

// func playBMI(p *Position, written []Notation, played []Move) (count int)
TEXT ·playBMI(SB), NOSPLIT, $0-64
	MOVQ    p+0(FP), SI
	MOVQ    written_base+8(FP), DI
	MOVBLZX Position_turn(SI), SIDE
	SHLL    $3, SIDE
	MOVQ    Position_byColor(SI)(SIDE*1), OWN
	MOVQ    Position_byColor(SI), THEIRS
	ORQ     (Position_byColor+8)(SI), THEIRS
	XORQ    OWN, THEIRS
	MOVQ    Position_castling(SI), CASTLING
	XORL    COUNT, COUNT

next:
	CMPQ    COUNT, written_len+16(FP)
	JGE     done
	CMPB    Notation_form(DI), $const_ordinary
	JNE     done
	MOVBLZX Notation_to(DI), TO
	MOVBLZX Notation_kind(DI), MOVER
	ANDL    $63, TO
	ANDL    $7, MOVER

	// Of at most two pieces that fit, exactly one must have a clear path.
	LEAL    (MOVER)(SIDE*1), AX
	SHLL    $6, AX
	ADDL    TO, AX
	LEAQ    ·origins(SB), CX
	MOVQ    (CX)(AX*8), CX
	ANDQ    Notation_from(DI), CX
	ANDQ    OWN, CX
	ANDQ    Position_byKind(SI)(MOVER*8), CX
	PATHS(TO)
	TZCNTQ  CX, FROM
	BLSRQ   CX, CX
	TZCNTQ  CX, DX
	BLSRQ   CX, CX
	JNE     done
	LEAQ    (OWN)(THEIRS*1), CX
	TESTQ   CX, (BX)(DX*8)
	SETNE   AX
	TESTQ   CX, (BX)(FROM*8)
	SETNE   CX
	CMOVQNE DX, FROM
	CMPB    AX, CX
	JEQ     done

	// A pawn changes the parity of its file if and only if it captures.
	LEAL (FROM)(TO*1), AX
	ANDL $1, AX
	NEGQ AX
	XORQ THEIRS, AX
	ORQ  endRanks<>(SB), AX
	LEAQ -1(MOVER), CX
	SARQ $63, CX
	ANDQ CX, AX
	ORQ  OWN, AX
	BTQ  TO, AX
	JCS  done

	// The king, on AX, must be safe afterwards.
	MOVQ    KIND(const_King), AX
	ANDQ    OWN, AX
	TZCNTQ  AX, AX
	CMPL    MOVER, $const_King
	CMOVLEQ TO, AX
	ANDL    $63, AX
	IMUL3L  $sight__size, AX, BX
	LEAQ    ·sights(SB), CX
	ADDQ    CX, BX
	MOVQ    sight_pawns(BX)(SIDE*1), CX
	ANDQ    KIND(const_Pawn), CX
	MOVQ    sight_knights(BX), DX
	ANDQ    KIND(const_Knight), DX
	ORQ     DX, CX
	MOVQ    sight_kings(BX), DX
	ANDQ    KIND(const_King), DX
	ORQ     DX, CX
	BTRQ    TO, CX
	TESTQ   THEIRS, CX
	JNE     done
	MOVQ    KIND(const_Queen), CX
	MOVQ    CX, DX
	ORQ     KIND(const_Bishop), CX
	ORQ     KIND(const_Rook), DX
	ANDQ    sight_diagonal(BX), CX
	ANDQ    sight_upright(BX), DX
	ORQ     DX, CX
	ANDQ    THEIRS, CX
	BTRQ    TO, CX
	PATHS(AX)
	LEAQ    (OWN)(THEIRS*1), DX
	BTRQ    FROM, DX
	BTSQ    TO, DX

snipers:
	SNIPER
	SNIPER
	JNE snipers

	// DX is the target, and BX both squares.
	XORL    DX, DX
	BTSQ    TO, DX
	MOVQ    DX, BX
	BTSQ    FROM, BX
	MOVBLZX Position_board(SI)(TO*1), AX
	ANDL    $7, AX
	ANDNQ   Position_byKind(SI)(AX*8), DX, CX
	MOVQ    CX, Position_byKind(SI)(AX*8)
	XORQ    BX, Position_byKind(SI)(MOVER*8)
	LEAL    (MOVER)(SIDE*1), CX
	MOVB    $const_NoPiece, Position_board(SI)(FROM*1)
	MOVB    CX, Position_board(SI)(TO*1)
	ANDNQ   CASTLING, BX, CASTLING
	XORQ    OWN, BX
	ANDNQ   THEIRS, DX, OWN
	MOVQ    BX, THEIRS
	LEAQ    ·rightsLost(SB), DX
	MOVQ    (DX)(CX*8), DX
	ANDNQ   CASTLING, DX, CASTLING

	// The clock starts again after a pawn's move, or if the victim in AX is a piece.
	MOVWLZX Position_halfmove(SI), CX
	XORL    DX, DX
	INCL    CX
	CMPL    AX, $const_NoKind
	CMOVLNE DX, CX
	TESTL   MOVER, MOVER
	CMOVLEQ DX, CX
	MOVW    CX, Position_halfmove(SI)

	SHLL $6, TO
	ORL  FROM, TO
	MOVQ played_base+32(FP), AX
	MOVW TO, (AX)(COUNT*2)
	XORL $8, SIDE
	ADDQ $Notation__size, DI
	INCQ COUNT
	JMP  next

done:
	MOVQ CASTLING, Position_castling(SI)
	MOVQ OWN, Position_byColor(SI)(SIDE*1)
	XORL $8, SIDE
	MOVQ THEIRS, Position_byColor(SI)(SIDE*1)
	MOVQ COUNT, count+56(FP)
	RET

//go:build !purego

#include "textflag.h"

// ONE writes the run that ends at the first one left in AX. If there is none
// it writes the empty run, so that the count of pieces needs no branch.
#define ONE \
	TZCNTQ  AX, CX;          \
	CMOVQCS R8, CX;          \
	MOVQ    CX, DX;          \
	SUBQ    R8, DX;          \
	MOVQ    CX, R8;          \
	MOVQ    (R9)(DX*8), DX;  \
	MOVL    DX, (DI);        \
	SHRQ    $32, DX;         \
	ADDQ    DX, DI;          \
	BLSRQ   AX, AX

#define TWO ONE; ONE
#define EIGHT TWO; TWO; TWO; TWO

// PLANE goes round again only for more pieces than a side starts with.
#define PLANE(index, label, USUAL) \
	MOVQ (8*index)(SI), AX; \
label:                      \
	USUAL;                  \
	JNE  label;             \
	SUBQ $64, R8

// func writeBMI(p *Planes, text *[room + 4]byte) (size, last int)
TEXT ·writeBMI(SB), NOSPLIT, $0-32
	MOVQ p+0(FP), SI
	MOVQ text+8(FP), DI
	LEAQ ·runs(SB), R9
	MOVQ $-1, R8
	LEAQ 96(SI), R10

side:
	PLANE(0, pawns, EIGHT)
	PLANE(1, knights, TWO)
	PLANE(2, bishops, TWO)
	PLANE(3, rooks, TWO)
	PLANE(4, queens, ONE)
	PLANE(5, kings, ONE)
	ADDQ $48, SI
	CMPQ SI, R10
	JNE  side
	SUBQ text+8(FP), DI
	MOVQ DI, size+16(FP)
	MOVQ R8, last+24(FP)
	RET

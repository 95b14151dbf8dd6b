//go:build !purego

#include "textflag.h"

// SAME adds to AX a bit for each of sixteen bytes that are equal.
#define SAME(at) \
	MOVOU    at(SI), X0; \
	MOVOU    at(DI), X1; \
	PCMPEQB  X1, X0;     \
	PMOVMSKB X0, BX;     \
	SHLQ     $at, BX;    \
	ORQ      BX, AX

// func differences(x, y *[window]byte) uint64
TEXT ·differences(SB), NOSPLIT, $0-24
	MOVQ x+0(FP), SI
	MOVQ y+8(FP), DI
	XORL AX, AX
	SAME(0)
	SAME(16)
	SAME(32)
	SAME(48)
	NOTQ AX
	MOVQ AX, ret+16(FP)
	RET

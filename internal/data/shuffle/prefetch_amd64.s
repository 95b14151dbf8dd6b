//go:build !purego

#include "textflag.h"

// func prefetch(data []byte, at int)
TEXT ·prefetch(SB), NOSPLIT, $0-32
	MOVQ       data_base+0(FP), AX
	ADDQ       at+24(FP), AX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	RET

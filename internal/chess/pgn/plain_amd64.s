//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// These follow chess.Mover and chess.Notation, whose fields this package cannot name.
// A test reads every usual word both ways.
#define MOVER_FROM knownMover_mover
#define MOVER_KIND (knownMover_mover+8)
#define NO_PROMOTION 0x060000

#define AT BX
#define COUNT R9

// func readUsualBMI(text []byte, at int, run *run, count, room int) (end, newCount int)
TEXT ·readUsualBMI(SB), NOSPLIT, $0-72
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), R8
	SUBQ $16, R8
	MOVQ at+24(FP), AT
	MOVQ run+32(FP), DI
	MOVQ count+40(FP), COUNT
	MOVQ room+48(FP), R10
	LEAQ ·movers(SB), R11
	MOVQ $0x0101010101010101, R12
	MOVQ $-0x2121212121212121, R13
	MOVQ $0x8080808080808080, R14

more:
	CMPQ COUNT, R10
	JGE  done

next:
	CMPQ AT, R8
	JGT  done
	MOVQ (SI)(AT*1), AX
	CMPB AX, $'A'
	JCS  between

	// CX becomes the size of the word, and R15 the bits before its target square.
	LEAQ    (AX)(R13*1), CX
	ANDNQ   CX, AX, CX
	ANDQ    R14, CX
	JEQ     done
	TZCNTQ  CX, CX
	SHRL    $3, CX
	ADDQ    AT, CX
	MOVBLZX -1(SI)(CX*1), DX
	LEAQ    -2(CX), R15
	XORL    $'+', DX
	CMPL    DX, $1
	SBBQ    AT, R15
	CMPQ    R15, $4
	JCC     done
	SHLL    $3, R15
	BZHIQ   R15, AX, DX
	SHRXQ   R15, AX, AX
	SUBL    $('1'<<8|'a'), AX
	TESTL   $0xf8f8, AX
	JNE     done
	IMUL3L  $const_moverFactor, DX, R15
	SHRL    $(32-const_moverBits), R15
	IMUL3L  $knownMover__size, R15, R15
	CMPQ    DX, knownMover_text(R11)(R15*1)
	JNE     done

	MOVQ    AT, run_starts(DI)(COUNT*8)
	LEAQ    1(CX), AT
	ANDL    $0x0707, AX
	SHLXQ   AX, R12, DX                 // The file, from which a pawn is pushed.
	MOVQ    MOVER_FROM(R11)(R15*1), CX
	TESTQ   CX, CX
	CMOVQEQ DX, CX
	MOVL    AX, DX
	SHRL    $5, DX
	ORL     DX, AX
	ANDL    $63, AX
	MOVBLZX MOVER_KIND(R11)(R15*1), DX
	SHLL    $8, DX
	LEAL    NO_PROMOTION(AX)(DX*1), AX
	LEAQ    (COUNT)(COUNT*1), DX
	MOVQ    CX, run_written(DI)(DX*8)
	MOVQ    AX, (run_written+8)(DI)(DX*8)
	INCQ    COUNT
	JMP     more

	// Each case steps by a constant, which need not wait for the text to load.
between:
	MOVBLZX AX, CX
	SUBL    $'1', CX
	CMPL    CX, $9
	JCC     space
	MOVL    AX, DX
	SHRL    $8, DX
	CMPB    DX, $'.'
	JEQ     oneDigit
	SUBL    $('.'<<8|'0'), DX
	CMPW    DX, $10
	JCC     done
	ADDQ    $3, AT
	JMP     next

oneDigit:
	TESTL CX, CX // Move 1 may start the next game.
	JEQ   done
	ADDQ  $2, AT
	JMP   next

space:
	CMPB AX, $' '
	JEQ  step
	CMPB AX, $'\n'
	JEQ  step
	CMPB AX, $'\r'
	JEQ  step
	CMPB AX, $'.'
	JNE  done

step:
	INCQ AT
	JMP  next

done:
	MOVQ AT, end+56(FP)
	MOVQ COUNT, newCount+64(FP)
	RET

#include "textflag.h"

// SPREAD copies the low byte of AX to all 16 of x.
#define SPREAD(x) \
	MOVD      AX, x \
	PUNPCKLBW x, x  \
	PUNPCKLBW x, x  \
	PSHUFL    $0, x, x

// WINDOW adds to DX the 16 places from offset on, or else the last 16. It has no branch for lengths to mislead.
#define WINDOW(offset) \
	MOVQ     $offset, CX    \
	CMPQ     CX, BX         \
	CMOVQGT  BX, CX         \
	MOVOU    (SI)(CX*1), X2 \
	MOVOU    (DI)(CX*1), X3 \
	PCMPEQB  X0, X2         \
	PCMPEQB  X1, X3         \
	PAND     X3, X2         \
	PMOVMSKB X2, AX         \
	SHLQ     CX, AX         \
	ORQ      AX, DX

// func pairs(s string, count, gap int, first, last byte) uint64
// It needs only SSE2, which every amd64 processor has.
TEXT ·pairs(SB), NOSPLIT, $0-48
	MOVQ    s_base+0(FP), SI
	MOVQ    count+16(FP), BX
	MOVQ    gap+24(FP), DI
	ADDQ    SI, DI
	SUBQ    $16, BX
	MOVBLZX first+32(FP), AX
	SPREAD(X0)
	MOVBLZX last+33(FP), AX
	SPREAD(X1)
	XORL    DX, DX
	WINDOW(0)
	WINDOW(16)
	WINDOW(32)
	WINDOW(48)
	MOVQ    DX, ret+40(FP)
	RET

#include "textflag.h"

// Throughout, SI walks the values, DI the output, and CX counts down what is left of the output.

#define WIDEN(loop, load, size) \
loop: \
	load    (SI), Y1;          \
	load    (4*size)(SI), Y2;  \
	VPADDQ  Y0, Y1, Y1;        \
	VPADDQ  Y0, Y2, Y2;        \
	VMOVDQU Y1, (DI);          \
	VMOVDQU Y2, 32(DI);        \
	ADDQ    $(8*size), SI;     \
	ADDQ    $64, DI;           \
	SUBQ    $8, CX;            \
	JNZ     loop;              \
	VZEROUPPER;                \
	RET

// BY_SIZE jumps by the size in AX, and goes on for 8.
#define BY_SIZE \
	CMPQ AX, $2; \
	JLT  size1;  \
	JEQ  size2;  \
	CMPQ AX, $4; \
	JEQ  size4

TEXT ·widenAVX2(SB), NOSPLIT, $0-48
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         values+24(FP), SI
	MOVQ         size+32(FP), AX
	VPBROADCASTQ base+40(FP), Y0
	BY_SIZE
	WIDEN(size8, VMOVDQU, 8)
	WIDEN(size4, VPMOVZXDQ, 4)
	WIDEN(size2, VPMOVZXWQ, 2)
	WIDEN(size1, VPMOVZXBQ, 1)

// EACH_WORD ands each word of the mask with the bits that a test leaves in AX, for so many rows at a time. The values of
// a word that is already empty are not even read.
#define EACH_WORD(word, step, skip, test, rows, size) \
word: \
	LEAQ (64*size)(SI), DX; \
	CMPQ (DI), $0;          \
	JEQ  skip;              \
	XORQ BX, BX;            \
step: \
	test;                   \
	ORQ  AX, BX;            \
	RORQ $rows, BX;         \
	ADDQ $(rows*size), SI;  \
	CMPQ SI, DX;            \
	JNE  step;              \
	ANDQ BX, (DI);          \
skip: \
	MOVQ DX, SI;            \
	ADDQ $8, DI;            \
	DECQ CX;                \
	JNZ  word;              \
	VZEROUPPER;             \
	RET

// A value is within the width in Y1, from the start in Y0, if its distance is the lesser of the two.
#define WITHIN(offset, subtract, least, equal, to) \
	VMOVDQU  offset(SI), Y2; \
	subtract Y0, Y2, Y2;     \
	least    Y1, Y2, to;     \
	equal    Y2, to, to

#define WITHIN1 WITHIN(0, VPSUBB, VPMINUB, VPCMPEQB, Y3); VPMOVMSKB Y3, AX

#define WITHIN2 \
	WITHIN(0, VPSUBW, VPMINUW, VPCMPEQW, Y3);  \
	WITHIN(32, VPSUBW, VPMINUW, VPCMPEQW, Y4); \
	VPACKSSWB Y4, Y3, Y3;                      \
	VPERMQ    $0xd8, Y3, Y3;                   \
	VPMOVMSKB Y3, AX

#define WITHIN4 WITHIN(0, VPSUBD, VPMINUD, VPCMPEQD, Y3); VMOVMSKPS Y3, AX

// There is only a signed comparison of this size, so Y0 and Y1 have their signs flipped.
#define WITHIN8 \
	VMOVDQU   (SI), Y2;   \
	VPSUBQ    Y0, Y2, Y2; \
	VPCMPGTQ  Y1, Y2, Y2; \
	VMOVMSKPD Y2, AX;     \
	XORQ      $15, AX

TEXT ·withinAVX2(SB), NOSPLIT, $0-56
	MOVQ         mask_base+0(FP), DI
	MOVQ         mask_len+8(FP), CX
	MOVQ         values+24(FP), SI
	MOVQ         size+32(FP), AX
	VMOVQ        lo+40(FP), X0
	VMOVQ        width+48(FP), X1
	BY_SIZE
	VPCMPEQQ     X2, X2, X2
	VPSLLQ       $63, X2, X2
	VPXOR        X2, X0, X0
	VPXOR        X2, X1, X1
	VPBROADCASTQ X0, Y0
	VPBROADCASTQ X1, Y1
	EACH_WORD(word8, step8, skip8, WITHIN8, 4, 8)

size4:
	VPBROADCASTD X0, Y0
	VPBROADCASTD X1, Y1
	EACH_WORD(word4, step4, skip4, WITHIN4, 8, 4)

size2:
	VPBROADCASTW X0, Y0
	VPBROADCASTW X1, Y1
	EACH_WORD(word2, step2, skip2, WITHIN2, 32, 2)

size1:
	VPBROADCASTB X0, Y0
	VPBROADCASTB X1, Y1
	EACH_WORD(word1, step1, skip1, WITHIN1, 32, 1)

// AMONG fetches each value's 32 bits of the set at R8, and moves its own to the sign. Y0 is the offset, Y1 the last
// place in the set, and Y5 is 31.
#define AMONG(load) \
	load       (SI), Y2;           \
	VPADDD     Y0, Y2, Y2;         \
	VPSRLD     $5, Y2, Y3;         \
	VPMINUD    Y1, Y3, Y3;         \
	VPCMPEQD   Y6, Y6, Y6;         \
	VPXOR      Y4, Y4, Y4;         \
	VPGATHERDD Y6, (R8)(Y3*4), Y4; \
	VPANDN     Y5, Y2, Y2;         \
	VPSLLVD    Y2, Y4, Y4;         \
	VMOVMSKPS  Y4, AX

TEXT ·amongAVX2(SB), NOSPLIT, $0-56
	MOVQ         mask_base+0(FP), DI
	MOVQ         mask_len+8(FP), CX
	MOVQ         values+24(FP), SI
	MOVQ         set+40(FP), R8
	MOVL         lastHalfWord+48(FP), AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	MOVL         offset+52(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	VPCMPEQD     Y5, Y5, Y5
	VPSRLD       $27, Y5, Y5
	MOVQ         size+32(FP), AX
	BY_SIZE
	EACH_WORD(size4, step4, skip4, AMONG(VMOVDQU), 8, 4)
	EACH_WORD(size2, step2, skip2, AMONG(VPMOVZXWD), 8, 2)
	EACH_WORD(size1, step1, skip1, AMONG(VPMOVZXBD), 8, 1)

// For each byte of the mask it stores eight rows, and advances past those that count. Y0 is the byte's first row.
TEXT ·listAVX2(SB), NOSPLIT, $0-56
	MOVQ         mask_base+0(FP), SI
	MOVQ         mask_len+8(FP), CX
	MOVQ         out+24(FP), DI
	MOVQ         table+32(FP), R8
	MOVL         first+40(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	LEAQ         (SI)(CX*8), CX
	XORQ         BX, BX

next:
	MOVBQZX   (SI), AX
	VPMOVZXBD (R8)(AX*8), Y2
	VPADDD    Y0, Y2, Y2
	VMOVDQU   Y2, (DI)(BX*4)
	POPCNTL   AX, AX
	ADDQ      AX, BX
	VPADDD    Y1, Y0, Y0
	INCQ      SI
	CMPQ      SI, CX
	JNE       next
	MOVQ      BX, ret+48(FP)
	VZEROUPPER
	RET

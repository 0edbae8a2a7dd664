#include "textflag.h"
#include "stubs.h"

// R26 is the closure register; R16 carries no argument.
#define STUB(i) MOVD ·closures+(8*(i))(SB), R26; MOVD (R26), R16; JMP (R16)

TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	ALL_STUBS

TEXT ·firstStub(SB), NOSPLIT, $0-8
	MOVD $stubs<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

TEXT ·current(SB), NOSPLIT, $0-8
	MOVD g, R0
	MOVD R0, ret+0(FP)
	RET

#include "textflag.h"
#include "stubs.h"

// DX is the closure register. The jump, JMP (DX), is spelt in bytes because the
// assembler would pad it to suit the cache and so make the stubs uneven.
#define STUB(i) MOVQ ·closures+(8*(i))(SB), DX; BYTE $0xff; BYTE $0x22

TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	ALL_STUBS

TEXT ·firstStub(SB), NOSPLIT, $0-8
	LEAQ stubs<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·current(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

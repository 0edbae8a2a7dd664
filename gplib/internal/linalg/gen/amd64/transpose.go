package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpnb/gpnb/gplib/internal/simd/gen/avx"
)

// transpose works in blocks of 4×4. It is bound by memory, so AVX-512 would add little.
func transpose() {
	asm.TEXT("transposeAVX2", asm.NOSPLIT, "func(dst []float64, dstRow int, src []float64, srcRow, rows, cols int)")
	asm.Pragma("noescape")
	dstTop, srcTop, rows := avx.Copy(avx.Arg("dst")), avx.Copy(avx.Arg("src")), avx.Copy(avx.Arg("rows"))
	dstRow, srcRow := newStride("dstRow"), newStride("srcRow")
	repeat("band", rows, 4, func() {
		dst, src, cols := avx.Copy(dstTop), avx.Copy(srcTop), avx.Copy(avx.Arg("cols"))
		repeat("block", cols, 4, func() {
			for j := 0; j < 4; j += 2 {
				// Two columns of rows 0 and 2, and of rows 1 and 3.
				pairs := []reg.VecVirtual{asm.YMM(), asm.YMM()}
				for i, pair := range pairs {
					asm.VMOVUPD(srcRow.row(src, i).Offset(8*j), pair.AsX())
					asm.VINSERTF128(operand.U8(1), srcRow.row(src, i+2).Offset(8*j), pair, pair)
				}
				column := asm.YMM()
				asm.VUNPCKLPD(pairs[1], pairs[0], column)
				asm.VMOVUPD(column, dstRow.row(dst, j))
				asm.VUNPCKHPD(pairs[1], pairs[0], column)
				asm.VMOVUPD(column, dstRow.row(dst, j+1))
			}
			asm.ADDQ(operand.U8(32), src)
			asm.LEAQ(dstRow.row(dst, 4), dst)
		})
		asm.ADDQ(operand.U8(32), dstTop)
		asm.LEAQ(srcRow.row(srcTop, 4), srcTop)
	})
	asm.VZEROUPPER()
	asm.RET()
}

// A stride holds the distance in bytes to the next row, and to the third.
type stride struct{ one, three reg.Register }

func newStride(name string) stride {
	s := stride{bytes(name), asm.GP64()}
	asm.LEAQ(operand.Mem{Base: s.one, Index: s.one, Scale: 2}, s.three)
	return s
}

// row returns the address i rows on from base, for i up to 4.
func (s stride) row(base reg.Register, i int) operand.Mem {
	switch i {
	case 0:
		return operand.Mem{Base: base}
	case 3:
		return operand.Mem{Base: base, Index: s.three, Scale: 1}
	default:
		return operand.Mem{Base: base, Index: s.one, Scale: uint8(i)}
	}
}

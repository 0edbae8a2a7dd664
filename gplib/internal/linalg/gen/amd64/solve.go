package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpnb/gpnb/gplib/internal/simd/gen/avx"
)

// A sweep is the state of solve as it moves along a band of rows of T, and down the panel.
type sweep struct {
	t, tStep, x, xStep reg.Register
	offsets            []reg.Register // from the band's first row to each of the others
	left               operand.Mem    // rows still to solve, counting this band
}

// solve takes a tile's rows at a time: it sums the terms of all earlier rows as multiply
// does, then finishes the rows one by one in registers.
func solve(set avx.Set) {
	asm.TEXT("solve"+set.Name, asm.NOSPLIT, "func(t []float64, tAt, tRow, tStep int, x []float64, xAt, xStep, from, to, cols int, factor bool)")
	asm.Pragma("noescape")
	leave := flushSubnormals()
	s := sweep{tStep: bytes("tStep"), xStep: bytes("xStep"), left: asm.AllocLocal(8)}
	left := avx.Copy(avx.Arg("to"))
	asm.SUBQ(avx.Arg("from"), left)
	asm.JLE(operand.LabelRef("done"))
	asm.MOVQ(left, s.left)

	asm.Label("band")
	// Rows past the end repeat the last one, so that every read is within the triangle.
	offset := asm.GP64()
	asm.XORQ(offset, offset)
	for row := 1; row < set.Lanes; row++ {
		next := bytes("tRow")
		asm.ADDQ(offset, next)
		asm.CMPQ(s.left, operand.U8(row))
		asm.CMOVQLE(offset, next)
		s.offsets, offset = append(s.offsets, next), next
	}
	earlier := avx.Copy(avx.Arg("to"))
	asm.SUBQ(s.left, earlier)
	s.t, s.x = avx.Copy(earlier), bytes("xAt")
	asm.IMULQ(avx.Arg("tRow"), s.t)
	asm.ADDQ(avx.Arg("tAt"), s.t)
	asm.SHLQ(operand.U8(3), s.t)
	asm.ADDQ(avx.Arg("t"), s.t)
	asm.ADDQ(avx.Arg("x"), s.x)

	byWidth(set, avx.Arg("cols"), func(t tile) {
		t.zero()
		repeat(t.label("earlier"), earlier, 1, func() {
			t.loadOperands(operand.Mem{Base: s.x})
			s.advance(t, 0)
		})
		for row := range t.Lanes {
			s.finishRow(t, row)
			asm.DECQ(s.left)
			asm.JZ(operand.LabelRef("done"))
			s.advance(t, row+1)
		}
		asm.JMP(operand.LabelRef("band"))
	})
	asm.Label("done")
	leave()
}

// element returns the address of T in a row of the band and the current column.
func (s sweep) element(row int) operand.Mem {
	if row == 0 {
		return operand.Mem{Base: s.t}
	}
	return operand.Mem{Base: s.t, Index: s.offsets[row-1], Scale: 1}
}

// advance adds the terms of the solved row in the operands to the sums of the rows from
// first on, and moves to the next column of T.
func (s sweep) advance(t tile, first int) {
	for row := first; row < t.Lanes; row++ {
		t.accumulate(row, s.element(row))
	}
	asm.ADDQ(s.tStep, s.t)
	asm.ADDQ(s.xStep, s.x)
}

// finishRow solves a row whose sums are complete, and leaves it in the operands.
func (s sweep) finishRow(t tile, row int) {
	store := func() {
		for v := range t.vectors {
			asm.VMOVUPD(t.operand(v), t.at(s.x, v))
		}
	}
	ifFactor := func(name string, body func()) {
		label := t.label(fmt.Sprint(name, row, "of"))
		asm.CMPB(avx.Arg("factor"), operand.U8(0))
		asm.JE(operand.LabelRef(label))
		body()
		asm.Label(label)
	}
	t.loadOperands(operand.Mem{Base: s.x})
	for v := range t.vectors {
		asm.VSUBPD(t.sum(row, v), t.operand(v), t.operand(v))
	}
	// The row's sums are spent. Scalar instructions are kept to the first 16 registers.
	pivot, scale := t.sum(0, 0).AsX(), t.scalar().AsX()
	asm.VMOVSD(s.element(row), pivot)
	ifFactor("divide", func() {
		store()
		asm.VMOVSD(s.element(row), pivot)
		asm.VSQRTSD(pivot, pivot, pivot)
	})
	asm.VMOVSD(avx.Float(1), scale)
	asm.VDIVSD(pivot, scale, scale)
	asm.VBROADCASTSD(scale, t.scalar())
	for v := range t.vectors {
		asm.VMULPD(t.scalar(), t.operand(v), t.operand(v))
	}
	store()
	ifFactor("solved", func() { asm.VMOVSD(pivot, s.element(row)) })
}

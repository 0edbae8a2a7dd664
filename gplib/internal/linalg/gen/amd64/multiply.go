package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpnb/gpnb/gplib/internal/simd/gen/avx"
)

// A strip is the state of multiply as it moves from tile to tile.
type strip struct {
	c, cRow, b, cols reg.Register
	spill            operand.Mem // room for a tile
}

func multiply(set avx.Set) {
	asm.TEXT("multiply"+set.Name, 0, "func(c []float64, cRow, rows, cols, slope int, a, b []float64, bPanel, depth, ahead int, alpha, beta float64)")
	asm.Pragma("noescape")
	width := maxVectors * set.Lanes
	leave := flushSubnormals()
	s := strip{
		c: avx.Copy(avx.Arg("c")), cRow: bytes("cRow"), b: avx.Copy(avx.Arg("b")), cols: avx.Copy(avx.Arg("cols")),
		spill: asm.AllocLocal(8 * width * set.Lanes),
	}

	asm.Label("tile")
	widest := avx.Copy(avx.Arg("rows"))
	asm.DECQ(widest)
	asm.IMULQ(avx.Arg("slope"), widest)
	asm.ADDQ(s.cols, widest)
	byWidth(set, widest, func(t tile) {
		s.prefetch(t)
		s.sum(t)
		s.store(t)
	})
	s.storeRagged(tile{set, maxVectors})

	asm.Label("next")
	asm.ADDQ(operand.U32(8*width), s.c)
	asm.ADDQ(bytes("bPanel"), s.b)
	asm.SUBQ(operand.U8(width), s.cols)
	asm.JG(operand.LabelRef("tile"))
	leave()
}

// prefetch starts to fetch the tile of C, which is needed only after the sums.
func (s strip) prefetch(t tile) {
	c := avx.Copy(s.c)
	for range t.Lanes {
		size := 8 * t.Lanes * t.vectors
		for offset := 0; offset < size; offset += 64 {
			asm.PREFETCHT0(operand.Mem{Base: c, Disp: offset})
		}
		asm.PREFETCHT0(operand.Mem{Base: c, Disp: size - 8})
		asm.ADDQ(s.cRow, c)
	}
}

// sum fills the tile with alpha AᵀB.
func (s strip) sum(t tile) {
	a, b, depth, ahead := avx.Copy(avx.Arg("a")), avx.Copy(s.b), avx.Copy(avx.Arg("depth")), bytes("ahead")
	panelRow := 8 * maxVectors * t.Lanes
	steps := func(n int) func() {
		return func() {
			for k := range n {
				t.loadOperands(operand.Mem{Base: b, Disp: k * panelRow})
				asm.PREFETCHT1(operand.Mem{Base: a, Index: ahead, Scale: 1, Disp: k * panelRow})
				for row := range t.Lanes {
					t.accumulate(row, operand.Mem{Base: a, Disp: k*panelRow + 8*row})
				}
			}
			asm.ADDQ(operand.U32(n*panelRow), a)
			asm.ADDQ(operand.U32(n*panelRow), b)
		}
	}
	const unroll = 4
	t.zero()
	repeat(t.label("unrolled"), depth, unroll, steps(unroll))
	repeat(t.label("single"), depth, 1, steps(1))
	asm.VBROADCASTSD(avx.Arg("alpha"), t.scalar())
	for row := range t.Lanes {
		for v := range t.vectors {
			asm.VMULPD(t.scalar(), t.sum(row, v), t.sum(row, v))
		}
	}
}

// store adds beta C to a whole tile and writes it; any other it spills for storeRagged.
func (s strip) store(t tile) {
	each := func(f func(sum reg.Register, c operand.Mem)) {
		c := avx.Copy(s.c)
		for row := range t.Lanes {
			for v := range t.vectors {
				f(t.sum(row, v), t.at(c, v))
			}
			asm.ADDQ(s.cRow, c)
		}
	}
	asm.VBROADCASTSD(avx.Arg("beta"), t.scalar())
	asm.CMPQ(avx.Arg("rows"), operand.U8(t.Lanes))
	asm.JL(operand.LabelRef(t.label("spill")))
	asm.CMPQ(s.cols, operand.U8(t.vectors*t.Lanes))
	asm.JL(operand.LabelRef(t.label("spill")))
	jumpIfNoBeta(t.label("write"))
	each(func(sum reg.Register, c operand.Mem) { asm.VFMADD231PD(c, t.scalar(), sum) })
	asm.Label(t.label("write"))
	each(func(sum reg.Register, c operand.Mem) { asm.VMOVUPD(sum, c) })
	asm.JMP(operand.LabelRef("next"))

	asm.Label(t.label("spill"))
	for row := range t.Lanes {
		for v := range t.vectors {
			asm.VMOVUPD(t.sum(row, v), s.spill.Offset(8*t.Lanes*(row*maxVectors+v)))
		}
	}
	asm.JMP(operand.LabelRef("ragged"))
}

// storeRagged finishes a spilled tile that the edge or the diagonal of C cuts through.
func (s strip) storeRagged(t tile) {
	asm.Label("ragged")
	c, rows, cols, spill := avx.Copy(s.c), avx.Copy(avx.Arg("rows")), avx.Copy(s.cols), asm.GP64()
	asm.LEAQ(s.spill, spill)
	asm.Label("raggedRow")
	j := asm.GP64()
	asm.XORQ(j, j)

	asm.Label("raggedVector")
	lanes, left := avx.Copy(operand.U32(t.Lanes)), avx.Copy(cols)
	asm.SUBQ(j, left)
	asm.JLE(operand.LabelRef("raggedNext"))
	asm.CMPQ(left, lanes)
	asm.CMOVQLT(left, lanes)
	mask, sum, old, dst := t.Mask(lanes), t.Vector(), t.Vector(), operand.Mem{Base: c, Index: j, Scale: 8}
	asm.VMOVUPD(operand.Mem{Base: spill, Index: j, Scale: 8}, sum)
	jumpIfNoBeta("raggedWrite")
	t.Load(dst, mask, old)
	asm.VFMADD231PD(old, t.scalar(), sum)
	asm.Label("raggedWrite")
	t.Store(sum, mask, dst)
	asm.ADDQ(operand.U8(t.Lanes), j)
	asm.CMPQ(j, operand.U8(maxVectors*t.Lanes))
	asm.JL(operand.LabelRef("raggedVector"))

	asm.Label("raggedNext")
	asm.ADDQ(s.cRow, c)
	asm.ADDQ(operand.U32(8*maxVectors*t.Lanes), spill)
	asm.ADDQ(avx.Arg("slope"), cols)
	asm.DECQ(rows)
	asm.JG(operand.LabelRef("raggedRow"))
}

func jumpIfNoBeta(label string) {
	bits := avx.Copy(avx.Arg("beta"))
	asm.ADDQ(bits, bits) // drops the sign
	asm.JZ(operand.LabelRef(label))
}

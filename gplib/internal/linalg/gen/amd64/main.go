// Amd64 writes the AVX2 and AVX-512 kernels of package linalg. Their portable twins, in
// kernel.go, state what they do.
package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpnb/gpnb/gplib/internal/simd/gen/avx"
)

func main() {
	for _, set := range []avx.Set{avx.AVX2, avx.AVX512} {
		multiply(set)
		solve(set)
	}
	transpose()
	asm.Generate()
}

// maxVectors is the width of a panel, in registers.
const maxVectors = 3

// A tile is a block of sums held in registers. It has as many rows as a register has lanes.
type tile struct {
	avx.Set
	vectors int // registers in each row
}

func (t tile) sum(row, v int) reg.VecPhysical { return t.Register(4 + row*maxVectors + v) }
func (t tile) operand(v int) reg.VecPhysical  { return t.Register(1 + v) }
func (t tile) scalar() reg.VecPhysical        { return t.Register(0) }
func (t tile) label(name string) string       { return fmt.Sprint(name, t.vectors) }

// at returns the address of vector v of the row at base.
func (t tile) at(base reg.Register, v int) operand.Mem {
	return operand.Mem{Base: base, Disp: 8 * t.Lanes * v}
}

func (t tile) zero() {
	for row := range t.Lanes {
		for v := range t.vectors {
			asm.VXORPD(t.sum(row, v), t.sum(row, v), t.sum(row, v))
		}
	}
}

// loadOperands reads a row of a panel.
func (t tile) loadOperands(row operand.Mem) {
	for v := range t.vectors {
		asm.VMOVUPD(row.Offset(8*t.Lanes*v), t.operand(v))
	}
}

// accumulate adds the operands, times the value at a, to a row of sums.
func (t tile) accumulate(row int, a operand.Mem) {
	asm.VBROADCASTSD(a, t.scalar())
	for v := range t.vectors {
		asm.VFMADD231PD(t.operand(v), t.scalar(), t.sum(row, v))
	}
}

// byWidth emits body for each width of tile, and jumps to the narrowest that holds cols.
// body must end with a jump.
func byWidth(set avx.Set, cols operand.Op, body func(tile)) {
	for vectors := 1; vectors < maxVectors; vectors++ {
		asm.CMPQ(cols, operand.U8(vectors*set.Lanes))
		asm.JLE(operand.LabelRef(tile{set, vectors}.label("width")))
	}
	for vectors := maxVectors; vectors > 0; vectors-- {
		t := tile{set, vectors}
		asm.Label(t.label("width"))
		body(t)
	}
}

// flushSubnormals makes the processor treat subnormal inputs and results as zero, and
// returns a function that emits the return from the kernel. Assembly is never preempted,
// so no Go code runs in this mode.
func flushSubnormals() (leave func()) {
	const flushToZero, denormalsAreZero = 1 << 15, 1 << 6
	saved, changed, mode := asm.AllocLocal(8), asm.AllocLocal(8), asm.GP32()
	asm.VSTMXCSR(saved)
	asm.MOVL(saved, mode)
	asm.ORL(operand.U32(flushToZero|denormalsAreZero), mode)
	asm.MOVL(mode, changed)
	asm.VLDMXCSR(changed)
	return func() {
		asm.VLDMXCSR(saved)
		asm.VZEROUPPER()
		asm.RET()
	}
}

// bytes returns a register that holds an argument, a count of float64 values, in bytes.
func bytes(name string) reg.GPVirtual {
	r := avx.Copy(avx.Arg(name))
	asm.SHLQ(operand.U8(3), r)
	return r
}

// repeat emits a loop that runs body once for each whole step in count, which keeps the remainder.
func repeat(label string, count reg.Register, step int, body func()) {
	asm.SUBQ(operand.U8(step), count)
	asm.JL(operand.LabelRef(label + "End"))
	asm.Label(label)
	body()
	asm.SUBQ(operand.U8(step), count)
	asm.JGE(operand.LabelRef(label))
	asm.Label(label + "End")
	asm.ADDQ(operand.U8(step), count)
}

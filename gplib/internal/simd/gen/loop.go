package main

import (
	"go/token"
	"go/types"
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpnb/gpnb/gplib/internal/simd/gen/avx"
)

// vectors holds one register for each member of a group.
type vectors []operand.Op

// A group is the vectors handled by one pass of a loop. Each instruction is issued for
// all of them in turn, so that their latencies overlap.
type group struct {
	set   avx.Set
	size  int
	mask  operand.Op              // the lanes in use; nil for all
	index reg.Register            // of the first element
	args  map[string]reg.Register // slice pointers and broadcast scalars
}

func (g group) address(slice string, member int) operand.Mem {
	return operand.Mem{Base: g.args[slice], Index: g.index, Scale: 8, Disp: 8 * g.set.Lanes * member}
}

func (g group) fresh() vectors {
	v := make(vectors, g.size)
	for i := range v {
		v[i] = g.set.Vector()
	}
	return v
}

func (g group) load(slice string) vectors {
	v := g.fresh()
	for i := range v {
		g.set.Load(g.address(slice, i), g.mask, v[i])
	}
	return v
}

func (g group) same(op operand.Op) vectors { return slices.Repeat(vectors{op}, g.size) }
func (g group) scalar(name string) vectors { return g.same(g.args[name]) }
func (g group) float(v float64) vectors    { return g.same(g.set.Broadcast(avx.Float(v))) }
func (g group) bits(v uint64) vectors      { return g.same(g.set.Broadcast(avx.Bits(v))) }

// do issues an instruction for each member. Operands are in the assembler's order, so
// that VSUBPD with b, a, d is d = a - b.
func (g group) do(instruction func(...operand.Op), operands ...vectors) {
	for i := range g.size {
		var ops []operand.Op
		for _, v := range operands {
			ops = append(ops, v[i])
		}
		instruction(ops...)
	}
}

// result is do with a new destination, which it returns.
func (g group) result(instruction func(...operand.Op), operands ...vectors) vectors {
	dst := g.fresh()
	g.do(instruction, append(operands, dst)...)
	return dst
}

// addProduct adds x y to sum and returns sum.
func (g group) addProduct(sum, x, y vectors) vectors {
	g.do(asm.VFMADD231PD, x, y, sum)
	return sum
}

// elementwise defines a function that stores body's result in dst.
func elementwise(name, params string, unroll int, body func(group) vectors) {
	function(name, params, "", func(g group) {
		loop(g, "dst", unroll, func(g group) {
			for i, v := range body(g) {
				g.set.Store(v, g.mask, g.address("dst", i))
			}
		})
	})
}

// reduction defines a function that returns the total of what body adds to sum.
func reduction(name, params string, body func(g group, sum vectors)) {
	function(name, params, "float64", func(g group) {
		g.size = 4
		sum := g.fresh()
		g.do(asm.VXORPD, sum, sum, sum)
		loop(g, "x", g.size, func(g group) { body(g, sum) })
		asm.VADDPD(sum[1], sum[0], sum[0])
		asm.VADDPD(sum[3], sum[2], sum[2])
		asm.VADDPD(sum[2], sum[0], sum[0])
		total, half := sum[0].(reg.VecVirtual), asm.YMM()
		if g.set == avx.AVX512 {
			asm.VEXTRACTF64X4(operand.U8(1), total, half)
			asm.VADDPD(half, total.AsY(), total.AsY())
		}
		asm.VEXTRACTF128(operand.U8(1), total.AsY(), half.AsX())
		asm.VADDPD(half.AsX(), total.AsX(), half.AsX())
		asm.VHADDPD(half.AsX(), half.AsX(), half.AsX())
		result, _ := asm.ReturnIndex(0).Resolve()
		asm.VMOVSD(half.AsX(), result.Addr)
	})
}

// function defines nameAVX, which holds a body for each instruction set and picks one
// by its last argument.
func function(name, params, result string, body func(group)) {
	asm.TEXT(name+"AVX", asm.NOSPLIT, "func("+params+", avx512 bool) "+result)
	asm.Pragma("noescape")
	parsed, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "func("+params+")")
	if err != nil {
		panic(err)
	}
	asm.CMPB(avx.Arg("avx512"), operand.U8(0))
	asm.JNE(operand.LabelRef(avx.AVX512.Name))
	for _, set := range []avx.Set{avx.AVX2, avx.AVX512} {
		asm.Label(set.Name)
		g := group{set: set, args: map[string]reg.Register{}}
		for param := range parsed.Type.(*types.Signature).Params().Variables() {
			if _, isSlice := param.Type().(*types.Slice); isSlice {
				g.args[param.Name()] = avx.Copy(avx.Arg(param.Name()))
			} else {
				g.args[param.Name()] = set.Broadcast(avx.Arg(param.Name()))
			}
		}
		body(g)
		asm.VZEROUPPER()
		asm.RET()
	}
}

// loop covers a slice with groups of unroll vectors, then single vectors, then one masked.
func loop(g group, slice string, unroll int, body func(group)) {
	left := asm.Load(asm.Param(slice).Len(), asm.GP64())
	g.index = asm.GP64()
	asm.XORQ(g.index, g.index)
	for _, stage := range []struct {
		name string
		size int
	}{{"groups", unroll}, {"singles", 1}} {
		g.size = stage.size
		top, step := stage.name+g.set.Name, operand.U8(g.size*g.set.Lanes)
		asm.JMP(operand.LabelRef(top + "Test"))
		asm.Label(top)
		body(g)
		asm.ADDQ(step, g.index)
		asm.SUBQ(step, left)
		asm.Label(top + "Test")
		asm.CMPQ(left, step)
		asm.JGE(operand.LabelRef(top))
	}
	asm.TESTQ(left, left)
	asm.JZ(operand.LabelRef("done" + g.set.Name))
	g.mask = g.set.Mask(left)
	body(g)
	asm.Label("done" + g.set.Name)
}

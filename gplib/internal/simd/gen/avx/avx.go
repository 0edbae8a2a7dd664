// Package avx hides the differences between AVX2 and AVX-512 from the assembly generators.
package avx

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Set is a vector instruction set.
type Set struct {
	Name  string
	Lanes int // float64 values in a register
}

// The instruction sets.
var (
	AVX2   = Set{"AVX2", 4}
	AVX512 = Set{"AVX512", 8}
)

// Vector returns a new virtual register.
func (s Set) Vector() reg.VecVirtual {
	if s == AVX512 {
		return asm.ZMM()
	}
	return asm.YMM()
}

// Register returns the physical register with the given number.
func (s Set) Register(number int) reg.VecPhysical {
	size := reg.S256
	if s == AVX512 {
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(number), size).(reg.VecPhysical)
}

// Broadcast returns a new virtual register with the value at src in every lane.
func (s Set) Broadcast(src operand.Mem) reg.VecVirtual {
	v := s.Vector()
	asm.VBROADCASTSD(src, v)
	return v
}

// Mask returns a register that selects the first count lanes, for count in [0, Lanes].
func (s Set) Mask(count reg.Register) operand.Op {
	table := asm.GP64()
	if s == AVX512 {
		mask := asm.K()
		asm.LEAQ(data("laneBits", 0, 1, 3, 7, 15, 31, 63, 127, 255), table)
		asm.KMOVW(operand.Mem{Base: table, Index: count, Scale: 8}, mask)
		return mask
	}
	const on = math.MaxUint64
	mask, back := asm.YMM(), asm.GP64()
	asm.LEAQ(data("laneWindow", on, on, on, on, 0, 0, 0, 0), table)
	asm.MOVQ(count, back)
	asm.NEGQ(back)
	asm.VMOVUPD(operand.Mem{Base: table, Index: back, Scale: 8, Disp: 32}, mask)
	return mask
}

// Load reads the lanes that mask selects and zeroes the others. A nil mask selects all.
func (s Set) Load(src operand.Mem, mask, dst operand.Op) {
	switch {
	case mask == nil:
		asm.VMOVUPD(src, dst)
	case s == AVX512:
		asm.VMOVUPD_Z(src, mask, dst)
	default:
		asm.VMASKMOVPD(src, mask, dst)
	}
}

// Store writes the lanes that mask selects. A nil mask selects all.
func (s Set) Store(src, mask operand.Op, dst operand.Mem) {
	switch {
	case mask == nil:
		asm.VMOVUPD(src, dst)
	case s == AVX512:
		asm.VMOVUPD(src, mask, dst)
	default:
		asm.VMASKMOVPD(src, mask, dst)
	}
}

// ZeroBelow zeroes the lanes of v in which x < limit. It may overwrite x.
func (s Set) ZeroBelow(x, limit, v operand.Op) {
	const notLess = operand.U8(0x15) // true for NaN
	if s == AVX512 {
		keep := asm.K()
		asm.VCMPPD(notLess, limit, x, keep)
		asm.VMOVAPD_Z(v, keep, v)
		return
	}
	asm.VCMPPD(notLess, limit, x, x)
	asm.VANDPD(x, v, v)
}

// Float returns the address of a constant.
func Float(v float64) operand.Mem { return Bits(math.Float64bits(v)) }

// Bits returns the address of a constant with the given bit pattern.
func Bits(v uint64) operand.Mem { return data(fmt.Sprintf("c%016x", v), v) }

var declared = map[string]operand.Mem{}

// data declares a read-only table on its first use and returns its address.
func data(name string, words ...uint64) operand.Mem {
	if _, ok := declared[name]; !ok {
		declared[name] = asm.GLOBL(name, asm.RODATA|asm.NOPTR)
		for i, w := range words {
			asm.DATA(8*i, operand.U64(w))
		}
	}
	return declared[name]
}

// Arg returns the address of a scalar argument, or of the pointer of a slice argument.
func Arg(name string) operand.Mem {
	if base, err := asm.Param(name).Base().Resolve(); err == nil {
		return base.Addr
	}
	scalar, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return scalar.Addr
}

// Copy returns a new general-purpose register that holds src.
func Copy(src operand.Op) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVQ(src, r)
	return r
}

package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// ln 2 in two parts, the first short enough that its product with an exponent is exact.
const (
	ln2High = 0x1.62e42fefp-1
	ln2Low  = math.Ln2 - ln2High
)

const mantissaBits = 52

// exp uses eˣ = 2ⁿ⁻¹ · 2eʳ with n = round(x / ln 2), r = x - n ln 2, and the Taylor series
// of eʳ. The factor 2 keeps 2ⁿ⁻¹ finite wherever the result is.
func exp(g group) vectors {
	const (
		floor   = -300
		ceiling = 710 // overflows
		degree  = 13  // (ln 2 / 2)¹⁴ / 14! < 2⁻⁵⁷
		// Adding this rounds to an integer and leaves the biased exponent n-1 in the low bits.
		shifter = 3<<(mantissaBits-1) + 1022
	)
	x := g.load("x")
	r := g.result(asm.VMAXPD, x, g.float(floor)) // NaN in the first operand passes through
	g.do(asm.VMINPD, r, g.float(ceiling), r)
	scale := g.result(asm.VMOVAPD, g.float(shifter))
	g.addProduct(scale, r, g.float(math.Log2E))
	n := g.result(asm.VSUBPD, g.float(shifter), scale)
	g.addProduct(r, n, g.float(-ln2High))
	g.addProduct(r, n, g.float(-ln2Low))
	g.do(asm.VPSLLQ, g.same(operand.U8(mantissaBits)), scale, scale)
	for i, limit := range g.float(floor) {
		g.set.ZeroBelow(x[i], limit, scale[i])
	}
	coefficients, factorial := []float64{2}, 1.0
	for i := 1.0; i <= degree; i++ {
		factorial *= i
		coefficients = append(coefficients, 2/factorial)
	}
	return g.result(asm.VMULPD, scale, polynomial(g, r, coefficients))
}

// log1p writes u = 1 + x as 2ᵏ(1 + f) with √½ ≤ 1 + f < √2. With s = f / (2 + f),
//
//	log(1 + f) = 2 atanh s = f - s (f - s² (2/3 + 2s²/5 + ...)),
//
// and (x - (u - 1)) / u restores what rounding took from u.
func log1p(g group) vectors {
	const terms = 10 // s²² / 23 < 2⁻⁶⁰
	rootHalf := math.Float64bits(math.Sqrt2 / 2)

	x := g.load("x")
	finite := g.result(asm.VMINPD, g.float(math.MaxFloat64), x)
	u := g.result(asm.VADDPD, g.float(1), finite)
	// Where x is +Inf or NaN, so are the correction and the result.
	small := g.result(asm.VSUBPD, g.result(asm.VSUBPD, g.float(1), u), x)
	g.do(asm.VDIVPD, u, small, small)

	g.do(asm.VPADDQ, g.bits(math.Float64bits(1)-rootHalf), u, u)
	k := g.result(asm.VPSRLQ, g.same(operand.U8(mantissaBits)), u)
	g.do(asm.VORPD, g.float(1<<mantissaBits), k, k)
	g.do(asm.VSUBPD, g.float(1<<mantissaBits+1023), k, k)
	f := g.result(asm.VANDPD, g.bits(1<<mantissaBits-1), u)
	g.do(asm.VPADDQ, g.bits(rootHalf), f, f)
	g.do(asm.VSUBPD, g.float(1), f, f)

	s := g.result(asm.VDIVPD, g.result(asm.VADDPD, g.float(2), f), f)
	s2 := g.result(asm.VMULPD, s, s)
	var coefficients []float64
	for i := range terms {
		coefficients = append(coefficients, 2/float64(2*i+3))
	}
	series := polynomial(g, s2, coefficients)
	g.do(asm.VFMSUB213PD, f, s2, series)
	g.addProduct(small, k, g.float(ln2Low))
	g.addProduct(small, s, series)
	return g.addProduct(g.result(asm.VADDPD, f, small), k, g.float(ln2High))
}

// polynomial returns Σ cᵢ xⁱ by Horner's rule.
func polynomial(g group, x vectors, c []float64) vectors {
	p := g.result(asm.VMOVAPD, g.float(c[len(c)-1]))
	for i := len(c) - 2; i >= 0; i-- {
		g.do(asm.VFMADD213PD, g.float(c[i]), x, p)
	}
	return p
}

// turn returns the body of sin 2πx, whose series begins at the power 1, or of cos 2πx,
// at 0. With n = round(2x) and r = x - n/2, both are (-1)ⁿ times their value at r.
func turn(first int) func(group) vectors {
	const (
		largest = 1 << 48
		degree  = 22 // (π/2)²³ / 23! < 2⁻⁵⁹
		// Adding this rounds to a half and leaves n in the low bits.
		shifter = 3 << (mantissaBits - 2)
	)
	return func(g group) vectors {
		r := g.result(asm.VMAXPD, g.load("x"), g.float(-largest)) // NaN in the first operand passes through
		g.do(asm.VMINPD, r, g.float(largest), r)
		sign := g.result(asm.VADDPD, g.float(shifter), r)
		g.do(asm.VSUBPD, g.result(asm.VSUBPD, g.float(shifter), sign), r, r)
		g.do(asm.VPSLLQ, g.same(operand.U8(63)), sign, sign)
		var coefficients []float64
		c := math.Pow(2*math.Pi, float64(first))
		for k := first; k <= degree; k += 2 {
			coefficients = append(coefficients, c)
			c *= -4 * math.Pi * math.Pi / float64((k+1)*(k+2))
		}
		v := polynomial(g, g.result(asm.VMULPD, r, r), coefficients)
		if first == 1 {
			g.do(asm.VMULPD, r, v, v)
		}
		return g.result(asm.VXORPD, sign, v)
	}
}

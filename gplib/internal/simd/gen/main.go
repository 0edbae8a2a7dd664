// Gen writes the AVX2 and AVX-512 assembly of package simd.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
)

func main() {
	const (
		unary  = "dst, x []float64"
		binary = "dst, x, y []float64"
	)
	elementwise("exp", unary, 3, exp)
	elementwise("log1p", unary, 2, log1p)
	elementwise("sinCycles", unary, 3, turn(1))
	elementwise("cosCycles", unary, 3, turn(0))
	elementwise("sqrt", unary, 2, func(g group) vectors {
		x := g.load("x")
		g.do(asm.VSQRTPD, x, x)
		return x
	})
	elementwise("mul", binary, 4, func(g group) vectors {
		return g.result(asm.VMULPD, g.load("y"), g.load("x"))
	})
	elementwise("div", binary, 2, func(g group) vectors {
		return g.result(asm.VDIVPD, g.load("y"), g.load("x"))
	})
	elementwise("mulAdd", binary, 4, func(g group) vectors {
		return g.addProduct(g.load("dst"), g.load("x"), g.load("y"))
	})
	elementwise("affine", "dst []float64, a float64, x []float64, b float64", 4, func(g group) vectors {
		x := g.load("x")
		g.do(asm.VFMADD213PD, g.scalar("b"), g.scalar("a"), x)
		return x
	})
	elementwise("axpy", "dst []float64, a float64, x []float64", 4, func(g group) vectors {
		return g.addProduct(g.load("dst"), g.scalar("a"), g.load("x"))
	})
	elementwise("axpby", "dst []float64, a float64, x []float64, b float64, y []float64", 4, func(g group) vectors {
		return g.addProduct(g.result(asm.VMULPD, g.scalar("b"), g.load("y")), g.scalar("a"), g.load("x"))
	})
	elementwise("addSqDiff", "dst []float64, c float64, x []float64", 4, func(g group) vectors {
		d := g.result(asm.VSUBPD, g.scalar("c"), g.load("x"))
		return g.addProduct(g.load("dst"), d, d)
	})

	reduction("sum", "x []float64", func(g group, sum vectors) {
		g.do(asm.VADDPD, g.load("x"), sum, sum)
	})
	reduction("dot", "x, y []float64", func(g group, sum vectors) {
		g.addProduct(sum, g.load("x"), g.load("y"))
	})
	reduction("dot3", "x, y, z []float64", func(g group, sum vectors) {
		g.addProduct(sum, g.result(asm.VMULPD, g.load("x"), g.load("y")), g.load("z"))
	})
	reduction("dotSqDiff", "w []float64, c float64, x []float64", func(g group, sum vectors) {
		d := g.result(asm.VSUBPD, g.scalar("c"), g.load("x"))
		g.addProduct(sum, g.result(asm.VMULPD, g.load("w"), d), d)
	})
	asm.Generate()
}

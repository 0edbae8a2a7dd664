// Package simd does elementwise arithmetic and sums on float64 slices, with AVX2 or
// AVX-512 where the processor has them, and decides which instructions gpnb uses.
//
// A function covers len(dst) elements, or len(x) if it has no dst, and panics if another
// slice is shorter. Any alignment will do. dst may be one of the inputs, but must not
// otherwise overlap them.
package simd

//go:generate go run ./gen -out avx_amd64.s -stubs avx_amd64.go -pkg simd

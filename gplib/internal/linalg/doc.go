// Package linalg is dense linear algebra for Gaussian processes: products, the Cholesky
// factorisation, triangular solves and inverses.
//
// Matrices are row-major. Symmetric and triangular matrices are held in their lower
// triangle; the strict upper triangle is never read or written, so callers may keep
// other data there. Mismatched dimensions panic. After an error, the contents of the
// matrix being written are unspecified.
//
// The routines of a Worker copy a block of rows into panels (panels.go), solve them
// against a triangle if need be, and add a product of panels to the rest of
// the matrix (product.go). All their arithmetic is done by a kernel (kernel.go), which
// flushes subnormal numbers to zero. The order in which an element's terms are added
// depends on the kernel and on the shapes, never on the number of threads.
//
// A kernel has three loops, multiply, solve and transpose, each with a plain Go twin
// against which the assembly is tested. Triangular systems are solved by substitution, never
// by inverting blocks, so the factorisation is backward stable for nearly singular matrices.
// It is right-looking, and factors the next diagonal block while other threads finish the
// update. The inverse of L Lᵀ takes one sweep: each band of L⁻¹ is used, while still packed,
// both to eliminate the rows below and to add its square to the rows above. Both work in place.
//
// The widest instruction set that the processor has is used. GPNB_SIMD sets an upper limit:
// avx512, avx2, neon or portable. Different sets differ by rounding. The assembly is written by
// the programs under gen. That for arm64 is tested under emulation, and has not been timed:
//
//	GOARCH=arm64 go test -exec qemu-aarch64 ./gplib/internal/linalg ./gplib/internal/simd
package linalg

//go:generate go run ./gen/amd64 -out kernels_amd64.s -stubs kernels_amd64.go -pkg linalg
//go:generate go run ./gen/arm64 kernels_arm64.s

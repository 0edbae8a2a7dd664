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
package linalg

//go:generate go run ./gen/amd64 -out kernels_amd64.s -stubs kernels_amd64.go -pkg linalg
//go:generate go run ./gen/arm64 kernels_arm64.s

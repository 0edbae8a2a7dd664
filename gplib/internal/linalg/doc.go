// Package linalg is dense linear algebra for Gaussian processes: products, the Cholesky
// factorisation, triangular solves and inverses.
//
// Matrices are row-major. Symmetric and triangular matrices are held in their lower
// triangle; the strict upper triangle is never read or written, so callers may keep
// other data there. Mismatched dimensions panic. After an error, the contents of the
// matrix being written are unspecified.
package linalg

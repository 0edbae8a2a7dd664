//go:build !amd64 && !arm64

package linalg

import "github.com/gpnb/gpnb/gplib/internal/simd"

var kernels = map[simd.Level]kernel{simd.Portable: portable}

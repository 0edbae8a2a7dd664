// Package simd does arithmetic on float64 slices of equal length.
package simd

import "math"

// Exp sets dst = exp(x).
func Exp(dst, x []float64) {
	for i := range dst {
		if x[i] < -300 {
			dst[i] = 0
		} else {
			dst[i] = math.Exp(x[i])
		}
	}
}

// Log1p sets dst = log(1+x).
func Log1p(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Log1p(x[i])
	}
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}

// Mul sets dst = x y.
func Mul(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// Div sets dst = x / y.
func Div(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// MulAdd adds x y to dst.
func MulAdd(dst, x, y []float64) {
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}

// Affine sets dst = a x + b.
func Affine(dst []float64, a float64, x []float64, b float64) {
	for i := range dst {
		dst[i] = a*x[i] + b
	}
}

// Axpy adds a x to dst.
func Axpy(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] += a * x[i]
	}
}

// Axpby sets dst = a x + b y.
func Axpby(dst []float64, a float64, x []float64, b float64, y []float64) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i]
	}
}

// AddSqDiff adds (x-c)² to dst.
func AddSqDiff(dst []float64, c float64, x []float64) {
	for i := range dst {
		dst[i] += (x[i] - c) * (x[i] - c)
	}
}

// Sum returns Σ x.
func Sum(x []float64) (sum float64) {
	for i := range x {
		sum += x[i]
	}
	return sum
}

// Dot returns Σ x y.
func Dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// Dot3 returns Σ x y z.
func Dot3(x, y, z []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i] * z[i]
	}
	return sum
}

// DotSqDiff returns Σ w (x-c)².
func DotSqDiff(w []float64, c float64, x []float64) (sum float64) {
	for i := range x {
		sum += w[i] * (x[i] - c) * (x[i] - c)
	}
	return sum
}

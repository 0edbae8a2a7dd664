package simd

import "math"

// Exp sets dst = eˣ, to about one unit in the last place. Below x = -300 the result is
// exactly 0, so that products of results stay clear of slow subnormal arithmetic.
func Exp(dst, x []float64) {
	x = prefix(x, len(dst))
	if active >= AVX2 {
		expAVX(dst, x, active == AVX512)
		return
	}
	for i, v := range x {
		if v < -300 {
			dst[i] = 0
		} else {
			dst[i] = math.Exp(v)
		}
	}
}

// Log1p sets dst = log(1 + x) for x ≥ 0.
func Log1p(dst, x []float64) {
	x = prefix(x, len(dst))
	if active >= AVX2 {
		log1pAVX(dst, x, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] = math.Log1p(v)
	}
}

// SinCycles sets dst = sin 2πx, to within 10⁻¹⁵.
func SinCycles(dst, x []float64) {
	x = prefix(x, len(dst))
	if active >= AVX2 {
		sinCyclesAVX(dst, x, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] = math.Sin(2 * math.Pi * (v - math.Round(v)))
	}
}

// CosCycles sets dst = cos 2πx, to within 10⁻¹⁵.
func CosCycles(dst, x []float64) {
	x = prefix(x, len(dst))
	if active >= AVX2 {
		cosCyclesAVX(dst, x, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] = math.Cos(2 * math.Pi * (v - math.Round(v)))
	}
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []float64) {
	x = prefix(x, len(dst))
	if active >= AVX2 {
		sqrtAVX(dst, x, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] = math.Sqrt(v)
	}
}

// Mul sets dst = x y.
func Mul(dst, x, y []float64) {
	x, y = prefix(x, len(dst)), prefix(y, len(dst))
	if active >= AVX2 {
		mulAVX(dst, x, y, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] = v * y[i]
	}
}

// Div sets dst = x / y.
func Div(dst, x, y []float64) {
	x, y = prefix(x, len(dst)), prefix(y, len(dst))
	if active >= AVX2 {
		divAVX(dst, x, y, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] = v / y[i]
	}
}

// MulAdd adds x y to dst.
func MulAdd(dst, x, y []float64) {
	x, y = prefix(x, len(dst)), prefix(y, len(dst))
	if active >= AVX2 {
		mulAddAVX(dst, x, y, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] += v * y[i]
	}
}

// Affine sets dst = a x + b.
func Affine(dst []float64, a float64, x []float64, b float64) {
	x = prefix(x, len(dst))
	if active >= AVX2 {
		affineAVX(dst, a, x, b, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] = a*v + b
	}
}

// Axpy adds a x to dst.
func Axpy(dst []float64, a float64, x []float64) {
	x = prefix(x, len(dst))
	if active >= AVX2 {
		axpyAVX(dst, a, x, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] += a * v
	}
}

// Axpby sets dst = a x + b y.
func Axpby(dst []float64, a float64, x []float64, b float64, y []float64) {
	x, y = prefix(x, len(dst)), prefix(y, len(dst))
	if active >= AVX2 {
		axpbyAVX(dst, a, x, b, y, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] = a*v + b*y[i]
	}
}

// AddSqDiff adds (x - c)² to dst.
func AddSqDiff(dst []float64, c float64, x []float64) {
	x = prefix(x, len(dst))
	if active >= AVX2 {
		addSqDiffAVX(dst, c, x, active == AVX512)
		return
	}
	for i, v := range x {
		dst[i] += (v - c) * (v - c)
	}
}

// prefix returns x[:n], and panics if that would reach past the length of x.
func prefix(x []float64, n int) []float64 { return x[:n:len(x)] }

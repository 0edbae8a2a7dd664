package simd

// Sum returns Σ x.
func Sum(x []float64) float64 {
	if active >= AVX2 {
		return sumAVX(x, active == AVX512)
	}
	var sum float64
	for _, v := range x {
		sum += v
	}
	return sum
}

// Dot returns Σ x y.
func Dot(x, y []float64) float64 {
	y = prefix(y, len(x))
	if active >= AVX2 {
		return dotAVX(x, y, active == AVX512)
	}
	var sum float64
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Dot3 returns Σ x y z.
func Dot3(x, y, z []float64) float64 {
	y, z = prefix(y, len(x)), prefix(z, len(x))
	if active >= AVX2 {
		return dot3AVX(x, y, z, active == AVX512)
	}
	var sum float64
	for i, v := range x {
		sum += v * y[i] * z[i]
	}
	return sum
}

// DotSqDiff returns Σ w (x - c)².
func DotSqDiff(w []float64, c float64, x []float64) float64 {
	w = prefix(w, len(x))
	if active >= AVX2 {
		return dotSqDiffAVX(w, c, x, active == AVX512)
	}
	var sum float64
	for i, v := range x {
		sum += w[i] * (v - c) * (v - c)
	}
	return sum
}

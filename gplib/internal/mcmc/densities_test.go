package mcmc

import (
	"context"
	"math"
)

// plain makes a Density for every chain from a function that cannot fail.
func plain(f func(x, grad []float64) float64) func() Density {
	return func() Density {
		return func(_ context.Context, x, grad []float64) (float64, error) { return f(x, grad), nil }
	}
}

// gaussian has mean zero, the given standard deviations, and correlation rho^|i−j|.
func gaussian(sd []float64, rho float64) func() Density {
	return plain(func(x, grad []float64) float64 {
		z := x[0] / sd[0]
		logp := -z * z / 2
		grad[0] = -z / sd[0]
		for i := 1; i < len(x); i++ {
			residual := x[i]/sd[i] - rho*x[i-1]/sd[i-1]
			slope := residual / (1 - rho*rho)
			logp -= residual * slope / 2
			grad[i] = -slope / sd[i]
			grad[i-1] += rho * slope / sd[i-1]
		}
		return logp
	})
}

// logGamma is the density of log g for independent g ~ Gamma(shape, 1), skewed to the left.
func logGamma(shape float64) func() Density {
	return plain(func(x, grad []float64) (logp float64) {
		for i, v := range x {
			logp += shape*v - math.Exp(v)
			grad[i] = shape - math.Exp(v)
		}
		return logp
	})
}

// funnel is Neal's: x[0] ~ N(0, 9), and the others ~ N(0, exp x[0]).
var funnel = plain(func(x, grad []float64) float64 {
	logp := -x[0] * x[0] / 18
	grad[0] = -x[0] / 9
	precision := math.Exp(-x[0])
	for i := 1; i < len(x); i++ {
		logp -= (x[i]*x[i]*precision + x[0]) / 2
		grad[0] += (x[i]*x[i]*precision - 1) / 2
		grad[i] = -x[i] * precision
	}
	return logp
})

// spaced returns n values evenly spaced in the logarithm.
func spaced(from, to float64, n int) []float64 {
	out := make([]float64, n)
	for i := range out {
		out[i] = from * math.Pow(to/from, float64(i)/float64(max(n-1, 1)))
	}
	return out
}

package likelihood

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// ExpectSoftmax returns a lower bound on E log softmax(f)[class] for f ~ N(m, V),
// with V given row after row. It is what the terms of the softmax give with the best
// Gaussian shift, and the tilted bound of Knowles and Minka (2011):
//
//	E log Σ exp f ≤ max over shares p of  pᵀ(m + ½ diag V) − ½ pᵀVp − Σ p log p.
//
// It writes the best p. The bound's slope in m is [class] − p, and in V, −½(diag p − ppᵀ).
func ExpectSoftmax(class int, mean, covariance, p []float64) float64 {
	n := len(mean)
	v, system := linalg.FromSlice(n, n, covariance), linalg.FromSlice(n, n, make([]float64, n*n))
	logs, trial, pull, step := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	// at returns the objective, and leaves its gradient in pull.
	at := func(logs []float64) (value float64) {
		floats.AddConst(-floats.LogSumExp(logs), logs)
		simd.Exp(p, logs)
		linalg.MulVec(linalg.NoTrans, v, p, pull)
		for c, m := range mean {
			value += p[c] * (m + (v.At(c, c)-pull[c])/2 - logs[c])
			pull[c] = m + v.At(c, c)/2 - pull[c] - logs[c]
		}
		return value
	}
	// Start where the best p would be if the class with the highest mean had nearly all of it.
	top := floats.MaxIdx(mean)
	for c, m := range mean {
		spread := (v.At(c, c)+v.At(top, top))/2 - v.At(c, top)
		logs[c] = min(m-mean[top]+spread, -math.Log1p((mean[top]-m)/(1+spread)))
	}
	value := at(logs)
	for range 100 {
		// The objective's gradient bounds it from above, whether or not p is the best.
		simd.Axpby(trial, 1, pull, 1, logs)
		gap := floats.LogSumExp(trial) - simd.Dot(p, pull)
		if !(gap > 1e-14*(1+math.Abs(value)+v.At(top, top))) {
			break
		}
		// Newton's step in log p solves (I + V W) step = pull, for W = diag p − ppᵀ.
		for c := range n {
			simd.Affine(system.Row(c), 1, v.Row(c), -simd.Dot(v.Row(c), p))
			simd.Mul(system.Row(c), system.Row(c), p)
			system.Row(c)[c]++
		}
		copy(step, pull)
		eliminate(system, step)
		for length := 1.0; ; length /= 2 {
			simd.Axpby(trial, 1, logs, length, step)
			if next := at(trial); next >= value-1e-14*(1+math.Abs(value)+v.At(top, top)) || !(length > 1e-9) {
				value = next
				break
			}
		}
		copy(logs, trial)
	}
	simd.Axpby(trial, 1, pull, 1, logs)
	return mean[class] - value - (floats.LogSumExp(trial) - simd.Dot(p, pull))
}

// eliminate replaces b by A⁻¹b, and uses up A. It runs for every row of the data, so it does not allocate.
func eliminate(a linalg.Matrix, b []float64) {
	for k := range b {
		pivot := k
		for i := k + 1; i < len(b); i++ {
			if math.Abs(a.At(i, k)) > math.Abs(a.At(pivot, k)) {
				pivot = i
			}
		}
		row, other := a.Row(k), a.Row(pivot)
		for j := range row {
			row[j], other[j] = other[j], row[j]
		}
		b[k], b[pivot] = b[pivot], b[k]
		for i := range b {
			if factor := a.At(i, k) / row[k]; i != k {
				simd.Axpy(a.Row(i), -factor, row)
				b[i] -= factor * b[k]
			}
		}
	}
	for k := range b {
		b[k] /= a.At(k, k)
	}
}

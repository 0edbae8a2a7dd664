package vecchia

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A solution is generalised least squares for y = Bᵀβ + r, where β is standard normal and r has the
// inverse covariance Q. So y has the covariance Σ = Q⁻¹ + BᵀB.
type solution struct {
	beta     []float64
	factor   linalg.Matrix // of A = I + BQBᵀ, the inverse covariance of β given y
	residual []float64     // r
	alpha    []float64     // Σ⁻¹y = Qr
	misfit   float64       // yᵀΣ⁻¹y
	logDet   float64       // of Σ

	// Each of these has a vector for y, and then one for each function of the trend.
	white  [][]float64 // Uv
	pulled [][]float64 // Qv
}

func (s *system) newSolution() *solution {
	q := len(s.basis)
	fit := &solution{factor: linalg.New(q, q), residual: s.vector(), white: s.vectors(1 + q), pulled: s.vectors(1 + q)}
	fit.alpha = fit.pulled[0]
	return fit
}

// solve fills in the solution for y.
func (s *system) solve(ctx context.Context, y []float64, fit *solution) error {
	columns := append([][]float64{y}, s.basis...)
	logDet := []float64{0}
	err := s.sweep(ctx, s.blocks, fit.pulled, logDet, func(ln *lane, _ int, out *share) error {
		m, white := ln.neighbours(), ln.vector(0)
		for j, v := range columns {
			ln.whiten(white, v)
			for i, row := range ln.rows[m:] {
				fit.white[j][row] = white[m+i]
			}
			ln.blend(out.byRow.Row(j), white, 0, 1)
		}
		out.sums[0] = linalg.LogDet(ln.l.View(m, m, ln.members, ln.members))
		return nil
	})
	if err != nil {
		return err
	}
	errs, basis := fit.white[0], fit.white[1:]
	for j, b := range basis {
		for k, other := range basis[:j+1] {
			fit.factor.Set(j, k, simd.Dot(b, other))
		}
	}
	fit.factor.AddDiagonal(1)
	if len(basis) > 0 {
		if err := s.worker.Cholesky(ctx, fit.factor); err != nil {
			return err
		}
	}
	fit.beta = fit.coefficients(errs, basis)
	copy(fit.residual, y)
	for j, beta := range fit.beta {
		simd.Axpy(fit.residual, -beta, s.basis[j])
		simd.Axpy(errs, -beta, basis[j])
		simd.Axpy(fit.alpha, -beta, fit.pulled[1+j])
	}
	fit.misfit = simd.Dot(errs, errs) + simd.Dot(fit.beta, fit.beta)
	fit.logDet = logDet[0] + linalg.LogDet(fit.factor)
	return nil
}

// coefficients returns A⁻¹ times the products of v with some vectors, one for each function.
func (fit *solution) coefficients(v []float64, with [][]float64) []float64 {
	beta := list.Map(with, func(b []float64) float64 { return simd.Dot(v, b) })
	linalg.SolveVec(linalg.NoTrans, fit.factor, beta)
	linalg.SolveVec(linalg.Trans, fit.factor, beta)
	return beta
}

// decorrelated returns L⁻¹V, where A = LLᵀ and V has a vector for each function.
func (fit *solution) decorrelated(vectors [][]float64) [][]float64 {
	out := make([][]float64, len(vectors))
	for j, v := range vectors {
		out[j] = slices.Clone(v)
		for k, earlier := range out[:j] {
			simd.Axpy(out[j], -fit.factor.At(j, k), earlier)
		}
		simd.Affine(out[j], 1/fit.factor.At(j, j), out[j], 0)
	}
	return out
}

func (fit *solution) logEvidence() float64 {
	return finiteOrLeast(-(fit.misfit + fit.logDet + float64(len(fit.alpha))*math.Log(2*math.Pi)) / 2)
}

func finiteOrLeast(evidence float64) float64 {
	if math.IsNaN(evidence - evidence) {
		return math.Inf(-1)
	}
	return evidence
}

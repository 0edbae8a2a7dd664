package vecchia

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Posterior is the function given the data, at one theta. It is immutable.
type Posterior struct {
	layout   *Layout
	problem  exact.Problem
	theta    []float64
	evidence float64

	basis    [][]float64
	beta     []float64     // the mean of the trend's coefficients
	factor   linalg.Matrix // of their inverse covariance
	residual []float64
}

// Solve conditions on the data, whose rows have that layout.
func Solve(ctx context.Context, w *linalg.Worker, l *Layout, p exact.Problem, theta []float64) (*Posterior, error) {
	e := New(l, p, w)
	evidence, err := e.Evidence(ctx, theta)
	if err != nil {
		return nil, err
	}
	if math.IsInf(evidence, -1) {
		return nil, exact.ErrNotPositive
	}
	return e.posterior(p, theta, e.fit, evidence), nil
}

func (s *system) posterior(p exact.Problem, theta []float64, fit *solution, evidence float64) *Posterior {
	return &Posterior{
		layout: s.Layout, problem: p, theta: slices.Clone(theta), evidence: evidence,
		basis: s.basis, beta: fit.beta, factor: fit.factor, residual: fit.residual,
	}
}

// LogEvidence returns the approximation to log p(y).
func (p *Posterior) LogEvidence() float64 { return p.evidence }

// Warnings returns none.
func (p *Posterior) Warnings() []string { return nil }

// LeaveOneOut returns the mean and the variance of each y given all the others: yᵢ − αᵢ/Σ⁻¹ᵢᵢ and 1/Σ⁻¹ᵢᵢ.
func (p *Posterior) LeaveOneOut(ctx context.Context, w *linalg.Worker) (mean, variance []float64, err error) {
	e := New(p.layout, p.problem, w)
	if _, err := e.Evidence(ctx, p.theta); err != nil {
		return nil, nil, err
	}
	precision := e.vector()
	err = e.sweep(ctx, e.blocks, [][]float64{precision}, nil, func(ln *lane, _ int, out *share) error {
		u, err := ln.inverse(ctx)
		squareColumns(out.byRow.Row(0), u)
		return err
	})
	for _, v := range e.fit.decorrelated(e.fit.pulled[1:]) {
		simd.Mul(v, v, v)
		simd.Axpy(precision, -1, v)
	}
	variance = list.Map(precision, func(q float64) float64 { return 1 / q })
	return list.Make(len(e.y), func(i int) float64 { return e.y[i] - e.fit.alpha[i]*variance[i] }), variance, err
}

// explain names the cause of an error in a local factor.
func explain(err error) error {
	if singular(err) {
		return exact.ErrNotPositive
	}
	return err
}

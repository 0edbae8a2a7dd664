package model

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/nls"
)

// designsUnder returns further starts for a curve whose first ones disagreed. Those knew nothing of the
// covariance, which may hide a weak cycle from them; these are sought under the covariance at theta.
func (p *Problem) designsUnder(ctx context.Context, theta []float64, tried []*mean.Design) []*mean.Design {
	if !p.Likelihood.Conjugate || p.Len() > infer.ScreenRows {
		return nil
	}
	f := p.Mean.Formula
	rows := p.Modelled
	factor, ok := p.correlationFactor(ctx, theta)
	target, err := formulaTarget(f, p.Likelihood.Kind, rows, p.Mean.User)
	if !ok || err != nil {
		return nil
	}
	curve := nls.New(f, rows.X, target, rows.Errors(), p.Spec.Seed)
	_, q, err := f.NewDesign(rows.X, curve.HasLevel())
	if err != nil {
		return nil
	}
	first := p.Mean.Design
	known := list.Map(tried, func(d *mean.Design) mean.Start { return d.Start })
	return list.Map(curve.StartsUnder(factor, q, known), func(s mean.Start) *mean.Design {
		d := first.From(s)
		left := f.CurveAt(rows.X, d.Values)
		d.Centre(q, floats.SubTo(left, target, left), expectedScatter(p.Cov, rows))
		d.SD = first.SD // so that their evidences compare
		return d
	})
}

// correlationFactor returns the Cholesky factor of K without the mean's trend, scaled to a determinant of 1.
func (p *Problem) correlationFactor(ctx context.Context, theta []float64) (factor linalg.Matrix, ok bool) {
	n := p.Len()
	worker := linalg.NewWorker(1)
	rest, _ := p.Cov.Apart()
	evaluator := rest.Evaluator(worker, p.Rows.X)
	evaluator.Set(theta)
	factor = linalg.New(n, n)
	if evaluator.Fill(ctx, factor) != nil {
		return factor, false
	}
	for i, sd := range p.Modelled.Errors() {
		factor.Row(i)[i] += sd * sd
	}
	if worker.Cholesky(ctx, factor) != nil {
		return factor, false
	}
	scale := math.Exp(-linalg.LogDet(factor) / float64(2*n))
	for i := range n {
		floats.Scale(scale, factor.Row(i)[:i+1])
	}
	return factor, true
}

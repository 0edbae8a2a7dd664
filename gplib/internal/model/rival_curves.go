package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// sameCurve reports whether the mean is much the same at two values of theta.
func (p *Problem) sameCurve(a, b []float64) bool {
	const share = 0.2 // of the curve's spread, or of what it leaves of y if that is less
	curve := p.curveAt(p.Rows.X, a)
	gap := floats.SubTo(make([]float64, len(curve)), p.curveAt(p.Rows.X, b), curve)
	left := floats.SubTo(make([]float64, len(curve)), p.Likelihood.Sketch(p.Modelled.Y), curve)
	return linalg.RMS(gap) <= share*min(dist.SD(curve), dist.SD(left)) && p.sameShape(a, b)
}

// sameShape is looser than sameCurve: it parts two periods, but not two estimates of one amplitude.
func (p *Problem) sameShape(a, b []float64) bool {
	const share = 0.7 // of the larger curve's spread
	differ := func(x cov.Points) bool {
		first, second := p.curveAt(x, a), p.curveAt(x, b)
		gap := floats.SubTo(make([]float64, len(first)), first, second)
		return dist.SD(gap) > share*max(dist.SD(first), dist.SD(second))
	}
	return !differ(p.Rows.X) && !differ(p.Mean.Formula.Between(p.Rows.X))
}

func (p *Problem) curveAt(x cov.Points, theta []float64) []float64 {
	return p.Mean.Formula.CurveAt(x, p.Mean.Psi(theta))
}

// unlikeCurves returns the candidates whose curves have other shapes than the known ones, and than each other's.
func (p *Problem) unlikeCurves(candidates []fit.Optimum, known ...fit.Optimum) []fit.Optimum {
	curves := slices.Clone(known)
	for _, c := range candidates {
		if !slices.ContainsFunc(curves, func(o fit.Optimum) bool { return p.sameShape(c.Theta, o.Theta) }) {
			curves = append(curves, c)
		}
	}
	return curves[len(known):]
}

// averageCurves averages about the optimum and about each unlike curve, and weights those by their evidences.
// One average would not reach them all, as the default priors of a curve lie close about it.
func (e *Estimate) averageCurves(ctx context.Context, target fit.Problem) (*fit.Averaged, error) {
	all, err := fit.Average(ctx, target, &e.Result)
	if err != nil || !e.Mean.Fitted() {
		return all, err
	}
	rivals := e.unlikeCurves(e.Rivals, e.Optimum)
	if len(rivals) == 0 {
		return all, nil
	}
	draws := [][]Draw{all.Draws}
	for _, r := range rivals {
		a, err := fit.Average(ctx, target, &fit.Result{Optimum: r})
		if err != nil {
			return nil, err
		}
		odds := math.Exp(r.Value - e.Value)
		draws = append(draws, list.Map(a.Draws, func(d Draw) Draw { return Draw{Theta: d.Theta, Weight: odds * d.Weight} }))
		for i := range all.Lower { // a rival has more weight than an interval leaves out
			all.Lower[i] = min(all.Lower[i], a.Lower[i])
			all.Upper[i] = max(all.Upper[i], a.Upper[i])
		}
		all.Evaluations += a.Evaluations
	}
	all.Draws = normalised(list.Interleave(draws...)) // so the first few still stand for all
	return all, nil
}

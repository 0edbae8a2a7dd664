package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Coefficient is the posterior of one that the mean integrates out.
type Coefficient struct {
	Name     string  `json:"name"`
	Estimate float64 `json:"estimate"`
	SD       float64 `json:"sd"`
	Lower    float64 `json:"lower"`
	Upper    float64 `json:"upper"`
}

// HasCoefficients reports whether [Fit.Coefficients] has any to give.
func (p *Problem) HasCoefficients() bool { return p.requireCoefficients() == nil }

func (p *Problem) requireCoefficients() error {
	switch t := p.Mean.Trend; {
	case t == nil && len(p.Mean.Params) > 0:
		return fmt.Errorf("the mean %s has no coefficients; its parameters are in Params", phrase.Quote(p.Mean.Name()))
	case t == nil:
		return fmt.Errorf(`the mean %s has no coefficients; give a formula, as in gp.Mean("x + log(z)")`, phrase.Quote(p.Mean.Name()))
	case p.Functions() > 1:
		return fmt.Errorf("Coefficients needs a model with one latent function, and this has one for each of %d classes", p.Functions())
	case t.Basis == nil && t.Len() > mean.MaxCoefficients:
		return fmt.Errorf("the mean has %s, and at most %d are listed; name those that matter in a formula",
			phrase.Count(t.Len(), "coefficient"), mean.MaxCoefficients)
	}
	return nil
}

// Coefficients returns the estimates and sds at the best parameters, as a mixed model's are
// given, and intervals that average over the draws. With chains, or beside a fitted curve
// that a coefficient trades off against, the sds are of that average too.
func (f *Fit) Coefficients(ctx context.Context, level float64) ([]Coefficient, error) {
	if err := f.requireCoefficients(); err != nil {
		return nil, err
	}
	wanted := f.Mean.Coefficients(f.Cov.Columns)
	best, err := f.coefficientsOver(ctx, wanted, []Draw{{Theta: f.Theta, Weight: 1}})
	if err != nil {
		return nil, err
	}
	averaged := best
	if !f.AtOptimum() {
		averaged, err = f.coefficientsOver(ctx, wanted, f.Draws(CurveDraws))
		if err != nil {
			return nil, err
		}
	}
	return list.Make(len(wanted), func(k int) Coefficient {
		s := averaged[k].Summary(dist.Z(level))
		c := Coefficient{Name: wanted[k].Name, Estimate: best[k].Means[0], SD: best[k].SDs[0], Lower: s.Lower, Upper: s.Upper}
		if f.Chains != nil {
			c.Estimate = s.Mean
		}
		if f.Chains != nil || f.Mean.Fitted() {
			c.SD = s.SD
		}
		return c
	}), nil
}

// coefficientsOver returns the posterior of each coefficient. Each is linear in the function, so any engine can give it.
func (f *Fit) coefficientsOver(ctx context.Context, wanted []mean.Coefficient, draws []Draw) ([]dist.Mixture, error) {
	mixtures := list.Map(wanted, func(mean.Coefficient) dist.Mixture { return dist.Mixture{Weights: weights(draws)} })
	functions := rememberLast(f.Mean.Trend.At)
	err := f.eachPosterior(ctx, draws, func(_ int, w *linalg.Worker, p infer.Posterior) error {
		for k, c := range wanted {
			m, variance, err := f.Solver.Functional(ctx, w, p, &cov.Functional{
				Variance: simd.Dot(c.Weights, c.Weights),
				OfTrend:  c.Weights,
				Cross: func(ctx context.Context, x cov.Points) ([]float64, error) {
					cross := make([]float64, x.Len())
					for j, b := range functions(x) {
						simd.Axpy(cross, c.Weights[j], b)
					}
					return cross, ctx.Err()
				},
			})
			if err != nil {
				return err
			}
			mixtures[k].Means = append(mixtures[k].Means, c.Centre+m)
			mixtures[k].SDs = append(mixtures[k].SDs, math.Sqrt(max(0, variance)))
		}
		return nil
	})
	return mixtures, err
}

// rememberLast spares the work of f when it is asked about the same points again.
func rememberLast(f func(cov.Points) [][]float64) func(cov.Points) [][]float64 {
	var mu sync.Mutex
	var points cov.Points
	var values [][]float64
	return func(x cov.Points) [][]float64 {
		mu.Lock()
		defer mu.Unlock()
		if !slices.EqualFunc(x, points, slices.Equal) {
			points, values = list.Map(x, slices.Clone), f(x)
		}
		return values
	}
}

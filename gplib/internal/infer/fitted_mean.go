package infer

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// fittedMean lets any engine serve a mean that has parameters. An engine takes
// the mean as fixed, so each value of them gets an engine of its own.
type fittedMean struct {
	Engine   // at some values
	kind     *Kind
	problem  Problem
	inducing cov.Points
}

// withMeanHeld fixes the last n parameters, which are the mean's, at their starts.
func withMeanHeld(f fit.Problem, n int) fit.Problem {
	f.Extra = slices.Clone(f.Extra)
	for i := len(f.Extra) - n; i < len(f.Extra); i++ {
		f.Extra[i] = f.Extra[i].FixedAt(f.Extra[i].Value)
	}
	return f
}

// at returns the engine for theta's mean, or nil if that is not finite.
func (e fittedMean) at(theta []float64) (Engine, error) {
	p, err := e.problem.at(theta)
	if err != nil || slices.ContainsFunc(p.offset, func(v float64) bool { return !dist.Finite(v) }) {
		return nil, err
	}
	return e.kind.New(p, e.inducing), nil
}

func (e fittedMean) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	engine, err := e.at(theta)
	if engine == nil {
		return nil, cmp.Or(err, errors.New("the mean is not finite at these values of its parameters"))
	}
	return engine.Solve(ctx, w, theta)
}

func (e fittedMean) Equip(f *fit.Problem, sampling bool) {
	e.Engine.Equip(f, sampling)
	f.Screen = nil
	f.Scalable = false
	f.Engine = func(w *linalg.Worker) fit.Engine { return &meanObjective{fittedMean: e, worker: w} }
}

func (e fittedMean) Absorb(theta []float64) (share float64) {
	engine, _ := e.at(theta)
	if a, ok := engine.(absorber); ok {
		return a.Absorb(theta)
	}
	return 0
}

// A meanObjective is the evidence as a function of all of theta.
type meanObjective struct {
	fittedMean
	worker *linalg.Worker
	theta  []float64
	last   fit.Engine
}

func (o *meanObjective) evaluate(ctx context.Context, theta []float64) (fit.Engine, float64, error) {
	engine, err := o.at(theta)
	if engine == nil {
		return nil, math.Inf(-1), err
	}
	var f fit.Problem
	engine.Equip(&f, false)
	objective := f.Engine(o.worker)
	value, err := objective.Evidence(ctx, theta[:o.problem.Mean.First])
	return objective, value, err
}

func (o *meanObjective) Evidence(ctx context.Context, theta []float64) (value float64, err error) {
	o.theta = slices.Clone(theta)
	o.last, value, err = o.evaluate(ctx, theta)
	return value, err
}

// Gradient takes the mean's part by central differences. Under Gaussian noise the
// evidence is quadratic in the mean, so only the bend of the mean's own curve errs.
func (o *meanObjective) Gradient(ctx context.Context, grad []float64) error {
	mean := o.problem.Mean
	if err := o.last.Gradient(ctx, grad[:mean.First]); err != nil {
		return err
	}
	for k, p := range mean.Params {
		i := mean.First + k
		step := 1e-4
		if !p.Role.Positive() {
			step *= cmp.Or(max(math.Abs(o.theta[i]), math.Abs(p.Value)), 1)
		}
		grad[i] = 0
		for _, h := range []float64{step, -step} {
			moved := slices.Clone(o.theta)
			moved[i] += h
			if p.Role.Positive() {
				moved[i] = o.theta[i] * math.Exp(h)
			}
			_, value, err := o.evaluate(ctx, moved)
			if err != nil {
				return err
			}
			grad[i] += value / (2 * h)
		}
	}
	return nil
}

package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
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
	f.Scalable = false
	f.Engine = func(w *linalg.Worker) fit.Engine { return &meanObjective{fittedMean: e, worker: w} }
	if _, ok := e.Engine.(rowKeeper); ok && f.Screen != nil {
		f.Screen = func(w *linalg.Worker) fit.Engine { return &meanObjective{fittedMean: e, worker: w, screen: true} }
	} else {
		f.Screen = nil
	}
}

func (e fittedMean) quick() bool {
	return (&Solver{Engine: e.Engine, problem: e.problem}).Quick()
}

func (e fittedMean) Absorb(theta []float64) (share float64) {
	engine, _ := e.at(theta)
	if a, ok := engine.(absorber); ok {
		return a.Absorb(theta)
	}
	return 0
}

// A rowKeeper's stand-in numbers the rows as the problem does, so its residuals can give a gradient.
type rowKeeper interface{ keepsRows() }

func (exactEngine) keepsRows()      {}
func (stateSpaceEngine) keepsRows() {}
func (sparseEngine) keepsRows()     {}

// Every objective gives the derivative of its evidence in the mean at each row, in one of two ways.
type (
	// Under Gaussian noise that is K⁻¹y, which a residualer has after Evidence.
	residualer interface{ Residuals(r []float64) }
	// A meanSloper finds it on the way to its gradient, and writes it to the slice that it was given.
	meanSloper interface{ RecordMeanSlopes(slopes []float64) }
)

// A meanObjective is the evidence as a function of all of theta.
type meanObjective struct {
	fittedMean
	worker *linalg.Worker
	screen bool // it is the engine's stand-in
	theta  []float64
	last   fit.Engine
}

func (o *meanObjective) objectiveOf(e Engine) fit.Engine {
	var f fit.Problem
	e.Equip(&f, false)
	if o.screen {
		return f.Screen(o.worker)
	}
	return f.Engine(o.worker)
}

func (o *meanObjective) Evidence(ctx context.Context, theta []float64) (float64, error) {
	mean := o.problem.Mean
	if o.last == nil || !slices.Equal(mean.Psi(theta), mean.Psi(o.theta)) {
		o.last = nil // so that its matrices can be freed
		engine, err := o.at(theta)
		if engine == nil {
			return math.Inf(-1), err
		}
		o.last = o.objectiveOf(engine)
	}
	o.theta = append(o.theta[:0], theta...)
	return o.last.Evidence(ctx, theta[:mean.First])
}

// Gradient takes the mean's part by the chain rule: Σᵢ (∂evidence/∂mᵢ) (∂mᵢ/∂ψ).
func (o *meanObjective) Gradient(ctx context.Context, grad []float64) error {
	mean := o.problem.Mean
	slopes := make([]float64, o.problem.Rows.Len())
	switch e := o.last.(type) {
	case meanSloper:
		e.RecordMeanSlopes(slopes)
	case residualer:
		e.Residuals(slopes)
	default:
		return fmt.Errorf(`the %s method cannot fit the parameters of a mean; fix them with "=", or use another`, o.kind.Name)
	}
	if err := o.last.Gradient(ctx, grad[:mean.First]); err != nil {
		return err
	}
	for k, column := range mean.Formula.Jacobian(o.problem.Rows.X, mean.Psi(o.theta)) {
		grad[mean.First+k] = simd.Dot(slopes, column)
	}
	return nil
}

// Residuals lets a search look for cycles in what the model leaves.
func (o *meanObjective) Residuals(r []float64) {
	clear(r)
	if e, ok := o.last.(residualer); ok {
		e.Residuals(r)
	}
}

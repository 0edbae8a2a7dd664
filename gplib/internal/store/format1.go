package store

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/root"
	"github.com/gpnb/gpnb/internal/progress"
)

// Format 1 differs from format 2 in five ways. A model without chains was a best fit.
// Error bars had a field of their own.
// A Go function was a mean by itself, called "function". And a likelihood's
// parameter was not saved: at any theta, it took the value that suited the data best.
// Last, noise ignored any columns in its brackets.

// upgrade brings a record of some version up to the latest.
func (m *Model) upgrade(ctx context.Context, version int, given model.Functions) error {
	if version > 1 {
		if m.Errors != nil {
			return Damaged("it has a field of an older format")
		}
		return nil
	}
	m.Cov = strings.Join(list.Map(model.SplitCovs(m.Cov), cov.WithPlainNoise), ";")
	m.Average = nil
	m.Fit.BestFit = !m.Fit.Bayes
	m.Extras = nil
	if m.Errors != nil {
		m.Extras = obs.Extras{obs.Errors: m.Errors}
		m.Errors = nil
	}
	m.Mean.Function = m.Mean.Name == "function"
	if m.Mean.Function {
		m.Mean.Name = mean.Default(mean.Setting{Function: true}).Name
	}
	if m.Likelihood == "" {
		return nil
	}
	return m.addLikelihoodParam(ctx, given)
}

func (m *Model) addLikelihoodParam(ctx context.Context, given model.Functions) error {
	p, err := m.problem(given)
	if err != nil || len(p.Likelihood.Kind.Params) == 0 {
		return err
	}
	place := len(p.Cov.Params)
	own := p.Params[place]
	if m.Parameters == nil {
		return errParameters
	}
	known := m.Parameters[own.Key] != nil // as in a file of groups
	if !known {
		m.Parameters[own.Key] = []float64{own.Value}
	}
	if own.Fixed || known && m.Chains == nil {
		return nil
	}

	atOptimum := *m
	atOptimum.Chains = nil
	e, err := atOptimum.Estimate(given)
	if err != nil {
		return err
	}
	f, err := m.resume(ctx, e)
	if err != nil {
		return err
	}
	_, engine, err := f.Objective()
	if err != nil {
		return err
	}
	if iterative, ok := engine.(interface{ Precise() }); ok {
		iterative.Precise()
	}
	best := profile{engine: engine, place: place, lo: own.Lo, hi: own.Hi}
	value, err := best.at(ctx, e.Theta, 1e-8)
	m.Parameters[own.Key] = []float64{value}
	if err != nil || m.Chains == nil {
		return err
	}
	return m.Chains.addProfiled(ctx, p, e.Theta, best)
}

// addProfiled gives each draw the best value of the parameter.
func (c *Chains) addProfiled(ctx context.Context, p *model.Problem, theta []float64, best profile) error {
	old, err := c.restore(p.Params[:best.place], theta)
	if err != nil {
		return err
	}
	var chains [][]float64
	for k, chain := range old.Draws {
		progress.Report(ctx, progress.Update{Task: "loading", Fraction: float64(k) / float64(len(old.Draws)), Detail: "upgrading the draws"})
		values := make([]float64, len(chain))
		for i, draw := range chain {
			values[i], err = best.at(ctx, draw, 1e-4)
			if err != nil {
				return err
			}
		}
		chains = append(chains, values)
	}
	c.Draws[p.Params[best.place].Key] = [][][]float64{chains}
	return nil
}

// A profile maximises the evidence over one positive parameter, between lo and hi.
type profile struct {
	engine fit.Engine
	place  int
	lo, hi float64
}

// at returns the lowest peak, as format 1 took it, with the rest of theta held, to a relative precision.
func (p profile) at(ctx context.Context, theta []float64, precision float64) (best float64, err error) {
	theta = slices.Clone(theta)
	grad := make([]float64, len(theta))
	last := math.NaN()
	fall := func(u float64) float64 {
		within := max(math.Log(p.lo), min(math.Log(p.hi), u))
		if within != last && err == nil {
			last = within
			theta[p.place] = math.Exp(within)
			_, err = p.engine.Evidence(ctx, theta)
			err = cmp.Or(err, p.engine.Gradient(ctx, grad))
		}
		// Beyond a bound the slope is made to turn, so a peak there has a root too.
		const steep = 1e6
		return steep*(u-within) - grad[p.place]
	}
	u := root.Search{Guess: math.Log(p.lo), Step: 0.5, Resolution: precision}.Least(fall)
	return max(p.lo, min(p.hi, math.Exp(u))), err
}

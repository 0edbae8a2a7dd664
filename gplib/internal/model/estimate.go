package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// An Estimate is a problem with the values of its parameters.
type Estimate struct {
	*Problem
	fit.Result
	// Predictions average over the draws of one of these. A best fit has neither, and a large fit may.
	Average *fit.Averaged
	Chains  *fit.Chains

	Findings Findings
}

// Findings are what a user should know of a result.
type Findings struct {
	Warnings []string // what was done on their behalf, and the reasons for doubt
	Notes    []string // what is no cause for doubt
}

// Warn adds a warning.
func (f *Findings) Warn(format string, args ...any) {
	f.Warnings = append(slices.Clip(f.Warnings), fmt.Sprintf(format, args...))
}

// Note adds a note.
func (f *Findings) Note(format string, args ...any) {
	f.Notes = append(slices.Clip(f.Notes), fmt.Sprintf(format, args...))
}

// Join returns f followed by more.
func (f Findings) Join(more Findings) Findings {
	return Findings{Warnings: slices.Concat(f.Warnings, more.Warnings), Notes: slices.Concat(f.Notes, more.Notes)}
}

// LikelihoodAt returns the likelihood with its parameters as theta has them.
func (p *Problem) LikelihoodAt(theta []float64) likelihood.Likelihood {
	return p.Likelihood.At(theta[len(p.Cov.Params):])
}

// PriorMean returns the mean at some points, at the best parameters and without its polynomial.
func (e *Estimate) PriorMean(x cov.Points) ([]float64, error) { return e.priorMean(x, e.Theta) }

// priorMean leaves out the levels of a function for each class, which differ between them.
func (p *Problem) priorMean(x cov.Points, theta []float64) ([]float64, error) {
	values, err := p.Mean.At(x, theta)
	if levels := p.shares.At(theta); len(levels) == 1 {
		floats.AddConst(levels[0], values)
	}
	return values, err
}

// PriorSD returns the root mean prior variance of a node over a sample of the data.
func (e *Estimate) PriorSD(n *cov.Node) float64 {
	evaluator := e.Cov.Part(n).Evaluator(linalg.NewWorker(1), e.Rows.X.Pick(list.Even(e.Len(), 64)))
	evaluator.Set(e.Theta)
	_, variance := evaluator.Variances()
	return math.Sqrt(stat.Mean(variance, nil))
}

// FinestStep returns the spacing that shows the fastest wiggle of the function.
func (e *Estimate) FinestStep() float64 {
	const perCycle, perLength = 24, 4
	step := math.Inf(1)
	for i, p := range e.Cov.Params {
		switch {
		case e.Cov.Derives(p.Term): // not in a column's units
		case p.Role.Cyclic():
			step = min(step, math.Pow(e.Theta[i], -p.Role.CycleSign())/perCycle)
		case p.Role == param.Length:
			step = min(step, e.Theta[i]/perLength)
		}
	}
	for _, c := range e.Mean.Cycles(e.Rows.X, e.Theta) {
		step = min(step, c.Period/perCycle)
	}
	return step
}

// ParamChains returns the draws of one parameter, chain by chain.
func (e *Estimate) ParamChains(i int) [][]float64 {
	return list.Map(e.Chains.Draws, func(chain [][]float64) []float64 { return list.Column(chain, i) })
}

// OverChains returns a statistic of the draws of each parameter; NaN for a fixed one.
func (e *Estimate) OverChains(statistic func(chains [][]float64) float64) []float64 {
	return list.Make(len(e.Params), func(i int) float64 {
		if e.Params[i].Fixed {
			return math.NaN()
		}
		return statistic(e.ParamChains(i))
	})
}

// Intervals returns the ends of each parameter's 95% interval; NaN for a fixed one, and nil for a best fit.
func (e *Estimate) Intervals() (lower, upper []float64) {
	switch {
	case e.Chains != nil:
		return e.Quantiles(0.025), e.Quantiles(0.975)
	case e.Average == nil:
		return nil, nil
	}
	lower, upper = slices.Clone(e.Average.Lower), slices.Clone(e.Average.Upper)
	for i, p := range e.Params {
		if p.Fixed {
			lower[i], upper[i] = math.NaN(), math.NaN()
		}
	}
	return lower, upper
}

// Quantiles returns a quantile of the draws of each parameter.
func (e *Estimate) Quantiles(p float64) []float64 {
	return e.OverChains(func(chains [][]float64) float64 {
		return stat.Quantile(p, stat.LinInterp, dist.Sorted(slices.Concat(chains...)), nil)
	})
}

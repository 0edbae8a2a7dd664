package trials

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/prior"
	"github.com/gpnb/gpnb/internal/progress"
)

// A surrogate is a model that stands in for a function, and is fitted afresh at
// every step, from very few rows at first. So whatever its string leaves open
// gets a weak log-normal prior, in the units of the box and of the values, and
// it is a best fit under those.
const (
	usualLength, lengthDoubt = 0.25, 1 // of the box's diagonal; the sd of its logarithm
	amplitudeDoubt           = 2
	usualNoise, noiseDoubt   = 1e-4, 4 // of the spread of the values
)

// request returns that of a surrogate for y at x.
func (l Log) request(source string, o Options, x cov.Points, y []float64) model.Request {
	spec := model.DefaultSpec()
	spec.Cov = source
	spec.Mean = "constant"
	spec.Method = infer.Dense.Name
	spec.BestFit = true
	spec.Columns = l.Columns
	spec.Output = l.Output
	spec.Seed = o.Seed
	spec.Functions.Terms = o.Terms
	return model.Request{Spec: spec, Rows: obs.Rows{X: x, Y: y, Index: list.Indices(len(y))}}
}

// bindOwn binds the user's covariance to the box alone.
func (l Log) bindOwn(o Options) (*model.Problem, error) {
	return model.New(l.request(o.Surrogate, o, model.Corners(l.Box), make([]float64, 2)))
}

// checkSurrogate finds the mistakes in the user's covariance before any evaluation is spent.
func (l Log) checkSurrogate(o Options) error {
	if o.Surrogate == "" {
		return nil
	}
	_, err := l.bindOwn(o)
	return err
}

// surrogateProblem takes the user's covariance if there is one, else the named term plus noise.
func (l Log) surrogateProblem(term string, o Options, y []float64) (*model.Problem, error) {
	r := l.request(cmp.Or(o.Surrogate, term+"(ard)+noise"), o, l.Points(l.Those(Trial.Done)), y)
	if _, differ := l.replicates(); differ && o.Surrogate != "" {
		own, err := l.bindOwn(o)
		if err != nil {
			return nil, err
		}
		if !own.Cov.HasNoise() {
			r.Spec.Cov += "+noise"
			r.Warnings = []string{`the function gave different values at one point, so "+noise" was added to the surrogate`}
		}
	}
	p, err := model.New(r)
	if err != nil {
		return nil, err
	}
	narrow := *p.Mean.Trend
	narrow.SD /= mean.TrendWidth // a wider prior would only raise the floor that rounding sets
	return model.Restore(r, &mean.State{Constant: p.Mean.Constant, Trend: &narrow})
}

// fitSurrogate fits a model of y, which has a value for each trial that is done.
// The fit's Value is its log evidence plus the log prior.
func (l Log) fitSurrogate(ctx context.Context, term string, o Options, y []float64) (*model.Fit, error) {
	p, err := l.surrogateProblem(term, o, y)
	if err != nil {
		return nil, err
	}
	solver, err := p.Solver(ctx, infer.Dense, nil)
	if err != nil {
		return nil, err
	}
	search, err := p.Search(solver)
	if err != nil {
		return nil, err
	}
	size := p.Mean.Trend.SD
	search.Cov = l.withPriors(p.Cov, size)
	var (
		best  *fit.Result
		found model.Findings
	)
	if o.Surrogate != "" {
		check.Columns(p, &found)
		best, err = fit.Maximise(progress.With(ctx, nil), search)
	} else {
		best, err = climbFromPriors(ctx, search, size)
	}
	if err != nil {
		return nil, infer.ExplainSingular(err)
	}
	f, err := p.At(ctx, solver, *best)
	if err != nil {
		return nil, err
	}
	return f.With(found), nil
}

func (l Log) withPriors(c *cov.Covariance, size float64) *cov.Covariance {
	with := *c
	with.Params = slices.Clone(c.Params)
	for i, p := range c.Params {
		summand := slices.ContainsFunc(c.Summands(), func(n *cov.Node) bool { return n.Term == p.Term })
		switch {
		case !p.Open():
		case p.Role == param.Length:
			width := slices.Max(list.Map(p.Columns(), l.Box.Width))
			with.Params[i].Prior = prior.LogNormal(math.Log(usualLength*width*math.Sqrt(float64(len(p.Term.Columns)))), lengthDoubt)
		case p.Role != param.Amplitude || !summand || !p.Term.Kind.Stationary:
		case p.Term.Kind.White:
			with.Params[i].Prior = prior.LogNormal(math.Log(usualNoise*size), noiseDoubt)
		default:
			with.Params[i].Prior = prior.LogNormal(math.Log(size), amplitudeDoubt)
		}
	}
	return &with
}

// climbFromPriors is a quick fit for one term plus noise. It climbs twice: with
// next to no noise, and with much.
func climbFromPriors(ctx context.Context, p fit.Problem, size float64) (*fit.Result, error) {
	const mostSteps, tolerance, muchNoise = 40, 0.01, 0.2
	space := fit.NewSpace(p)
	objective := space.Objective(p.Engine(linalg.NewWorker(0)), false)
	best := fit.Optimum{Value: math.Inf(-1)}
	for _, noise := range []float64{usualNoise, muchNoise} {
		start := list.Map(p.Cov.Params, func(p cov.Param) float64 {
			switch {
			case p.Term.Kind.White:
				return noise * size
			case p.Role == param.Length:
				return p.Prior.Median()
			}
			return size
		})
		climber := optim.LBFGS(space.Point(start), space.Box)
		state := climber.State()
		for !state.Done && state.Steps < mostSteps {
			if err := climber.Step(ctx, objective, tolerance); err != nil {
				return nil, err
			}
		}
		if state.Value > best.Value {
			best = fit.Optimum{Theta: space.Theta(state.X), Value: state.Value}
		}
	}
	if best.Theta == nil {
		return nil, fit.ErrNoStart
	}
	return &fit.Result{Optimum: best}, nil
}

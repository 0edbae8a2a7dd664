package trials

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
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
	usualCurvature           = 5       // of a quadratic that spreads by about 1 over the box
	usualNoise, noiseDoubt   = 1e-4, 4 // of the spread of the values
	muchNoise                = 0.2
)

// A frame is the trials that are done, as a surrogate of one result sees them.
type frame struct {
	columns []cov.Column
	sides   []int // of the space, for each column
	box     design.Box
	x       cov.Points
	output  string
	varies  bool // at one point
}

// plainFrame has the inputs in the user's units.
func (l Log) plainFrame(m int) frame {
	_, differ := l.replicates(m)
	return frame{
		columns: l.Columns, sides: list.Indices(len(l.Columns)), box: l.Box,
		x: l.Points(l.Those(Trial.Done)), output: l.Goals[m].Name, varies: differ,
	}
}

// studyFrame has the features of the inputs.
func (l Log) studyFrame(m int, o Options) frame {
	f := l.plainFrame(m)
	if o.Surrogate != "" {
		return f
	}
	f.x = l.Space.Features(l.units(l.Those(Trial.Done)))
	f.sides = l.Space.FeatureSides()
	d := len(f.x)
	f.columns = list.Make(d, func(j int) cov.Column { return cov.Column{Name: input.DefaultName(j, d)} })
	f.box = design.Box{Lo: slices.Repeat([]float64{-0.5}, d), Hi: slices.Repeat([]float64{0.5}, d)}
	return f
}

// features returns the map from the unit cube to the inputs of a study's surrogates.
func (l Log) features(o Options) func(us [][]float64) cov.Points {
	if o.Surrogate != "" {
		return l.Space.Points
	}
	return l.Space.Features
}

// request returns that of a surrogate for y at x.
func (f frame) request(source string, o Options, x cov.Points, y []float64) model.Request {
	spec := model.DefaultSpec()
	spec.Cov = source
	spec.Mean = "constant"
	spec.Method = infer.Dense.Name
	spec.BestFit = true
	spec.Columns = f.columns
	spec.Output = f.output
	spec.Seed = o.Seed
	spec.Functions.Terms = o.Terms
	return model.Request{Spec: spec, Rows: obs.Rows{X: x, Y: y, Index: list.Indices(len(y))}}
}

// bindOwn binds the user's covariance to the box alone.
func (f frame) bindOwn(o Options) (*model.Problem, error) {
	return model.New(f.request(o.Surrogate, o, model.Corners(f.box), make([]float64, 2)))
}

// checkSurrogate finds the mistakes in the user's covariance before any evaluation is spent.
func (l Log) checkSurrogate(o Options) error {
	if o.Surrogate == "" {
		return nil
	}
	if j := slices.IndexFunc(l.Space, func(s design.Side) bool { return s.Unordered }); j >= 0 {
		return fmt.Errorf("gp.Surrogate cannot model the choices of %s; leave it out", l.Columns[j].Name)
	}
	_, err := l.plainFrame(0).bindOwn(o)
	return err
}

// problem takes the user's covariance if there is one, else the usual one.
func (f frame) problem(usual string, o Options, y []float64) (*model.Problem, error) {
	r := f.request(cmp.Or(o.Surrogate, usual), o, f.x, y)
	if f.varies && o.Surrogate != "" {
		own, err := f.bindOwn(o)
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

// fit fits a model of y, which has a value for each trial that is done, from some starts of its noise.
// The fit's Value is its log evidence plus the log prior.
func (f frame) fit(ctx context.Context, usual string, o Options, y []float64, noises ...float64) (*model.Fit, error) {
	p, err := f.problem(usual, o, y)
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
	search.Cov = f.withPriors(p.Cov, size, o.Surrogate != "")
	var (
		best  *fit.Result
		found model.Findings
	)
	if o.Surrogate != "" {
		check.Columns(p, &found)
		best, err = fit.Maximise(progress.With(ctx, nil), search)
	} else {
		best, err = climbFromPriors(ctx, search, size, noises)
	}
	if err != nil {
		return nil, infer.ExplainSingular(err)
	}
	fitted, err := p.At(ctx, solver, *best)
	if err != nil {
		return nil, err
	}
	return fitted.With(found), nil
}

// withPriors gives them to every parameter or, of the user's own covariance, to those left open.
func (f frame) withPriors(c *cov.Covariance, size float64, own bool) *cov.Covariance {
	with := *c
	with.Params = slices.Clone(c.Params)
	inputs := slices.Max(f.sides) + 1
	for i, p := range c.Params {
		summand := slices.ContainsFunc(c.Summands(), func(n *cov.Node) bool { return n.Term == p.Term })
		switch {
		case own && !p.Open():
		case p.Role == param.Length:
			width := slices.Max(list.Map(p.Columns(), f.box.Width))
			diagonal := width * math.Sqrt(float64(min(len(p.Term.Columns), inputs)))
			with.Params[i].Prior = prior.LogNormal(math.Log(usualLength*diagonal), lengthDoubt)
			if !own && p.Element >= 0 { // the choices of one input share a length, as each has too few trials for its own
				with.Params[i].Leader = i - p.Element + slices.Index(f.sides, f.sides[p.Element])
			}
		case !own && p.Role == param.Amplitude && p.Term.Kind.Polynomial:
			with.Params[i].Prior = prior.LogNormal(math.Log(usualCurvature*size/math.Sqrt(float64(len(f.columns)))), amplitudeDoubt)
		case p.Role != param.Amplitude || !summand || !p.Term.Kind.Stationary:
		case p.Term.Kind.White:
			with.Params[i].Prior = prior.LogNormal(math.Log(usualNoise*size), noiseDoubt)
		default:
			share := float64(len(p.Term.Columns)) / float64(len(f.columns))
			with.Params[i].Prior = prior.LogNormal(math.Log(size*math.Sqrt(share)), amplitudeDoubt)
		}
	}
	return &with
}

// climbFromPriors is a quick fit for a sum of simple terms and noise. It climbs
// once from each noise, which is a share of the size of the values.
func climbFromPriors(ctx context.Context, p fit.Problem, size float64, noises []float64) (*fit.Result, error) {
	const mostSteps, tolerance = 40, 0.01
	space := fit.NewSpace(p)
	objective := space.Objective(p.Engine(linalg.NewWorker(0)), false)
	best := fit.Optimum{Value: math.Inf(-1)}
	for _, noise := range noises {
		start := list.Map(p.Cov.Params, func(p cov.Param) float64 {
			switch {
			case p.Fixed:
				return p.Value
			case p.Term.Kind.White:
				return noise * size
			}
			return p.Prior.Median()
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

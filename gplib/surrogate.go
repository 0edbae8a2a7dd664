package gplib

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/prior"
	"github.com/gpnb/gpnb/internal/progress"
)

// A surrogate is a model that stands in for a function, and is fitted afresh at
// every step, from very few rows at first. So whatever its string leaves open
// gets a weak log-normal prior, in the units of the box and of the values.
const (
	usualLength, lengthDoubt = 0.25, 1 // of the box's diagonal; the sd of its logarithm
	amplitudeDoubt           = 2
	usualNoise, noiseDoubt   = 1e-4, 4 // of the spread of the values
)

// checkSurrogate finds the mistakes in the user's covariance before any evaluation is spent.
func (b logbook) checkSurrogate(s settings) error {
	if s.design.surrogate == "" {
		return nil
	}
	corners := b.box.Points([][]float64{make([]float64, len(b.columns)), slices.Repeat([]float64{1}, len(b.columns))})
	_, err := b.bindSurrogate(s.design.surrogate, s, observations{x: corners})
	return err
}

func (b logbook) bindSurrogate(source string, s settings, data observations) (*Model, error) {
	m := &Model{output: b.output, settings: s.fitSettings, data: data}
	m.settings.mean, m.settings.method = "constant", "exact"
	return m, m.bind(source, b.columns)
}

// surrogate fits a model of y at the points of some trials: under the user's
// covariance if the settings have one, else under the named term plus noise. The
// model's search.Value is its log evidence plus the log prior.
func (b logbook) surrogate(ctx context.Context, term string, s settings, trials []trial, y []float64) (*Model, error) {
	data := observations{x: b.points(trials), y: y, rows: sequence(len(y))}
	m, err := b.bindSurrogate(cmp.Or(s.design.surrogate, term+"(ard)+noise"), s, data)
	if _, differ := b.replicates(); err == nil && differ && !m.cov.HasNoise() {
		m, err = b.bindSurrogate(m.cov.Source+"+noise", s, data)
		m.warn(`the function gave different values at one point, so "+noise" was added to the surrogate`)
	}
	if err != nil {
		return nil, err
	}
	mean := newMean(m.settings, m.cov, data)
	mean.trend.SD /= trendWidth // a wider prior would only raise the floor that rounding sets
	open := slices.Clone(m.cov.Params)
	b.addPriors(m.cov, mean.trend.SD)
	if err := m.assemble(mean); err != nil {
		return nil, err
	}
	p, err := m.problem()
	if err != nil {
		return nil, err
	}
	if s.design.surrogate != "" {
		m.reviewColumns()
		m.search, err = fit.Maximise(progress.With(ctx, nil), p)
	} else {
		m.search, err = climbFromPriors(ctx, p, mean.trend.SD)
	}
	if err != nil {
		return nil, explainSingular(err)
	}
	m.cov.Params = open
	m.engine.(exactEngine).Absorb(m.search.Theta)
	return m, m.condition(ctx, m.search.Theta)
}

func (b logbook) addPriors(c *cov.Covariance, size float64) {
	for i, p := range c.Params {
		summand := slices.ContainsFunc(c.Summands(), func(n *cov.Node) bool { return n.Term == p.Term })
		switch {
		case !p.Open():
		case p.Role == cov.Length:
			width := slices.Max(apply(p.Columns(), b.box.Width))
			c.Params[i].Prior = prior.LogNormal(math.Log(usualLength*width*math.Sqrt(float64(len(p.Term.Columns)))), lengthDoubt)
		case p.Role != cov.Amplitude || !summand || !p.Term.Kind.Stationary:
		case p.Term.Kind.White:
			c.Params[i].Prior = prior.LogNormal(math.Log(usualNoise*size), noiseDoubt)
		default:
			c.Params[i].Prior = prior.LogNormal(math.Log(size), amplitudeDoubt)
		}
	}
}

// climbFromPriors is a quick fit for one term plus noise. It climbs twice: with
// next to no noise, and with much.
func climbFromPriors(ctx context.Context, p fit.Problem, size float64) (*fit.Result, error) {
	const mostSteps, tolerance, muchNoise = 40, 0.01, 0.2
	space, best := fit.NewSpace(p), &fit.Result{Optimum: fit.Optimum{Value: math.Inf(-1)}}
	f := space.Objective(p.Engine(linalg.NewWorker(0)), false)
	for _, noise := range []float64{usualNoise, muchNoise} {
		climber := optim.LBFGS(space.Point(apply(p.Cov.Params, func(p cov.Param) float64 {
			switch {
			case p.Term.Kind.White:
				return noise * size
			case p.Role == cov.Length:
				return p.Prior.Median()
			}
			return size
		})), space.Box)
		st := climber.State()
		for !st.Done && st.Steps < mostSteps {
			if err := climber.Step(ctx, f, tolerance); err != nil {
				return nil, err
			}
		}
		if st.Value > best.Value {
			best.Optimum = fit.Optimum{Theta: space.Theta(st.X), Value: st.Value}
		}
	}
	if best.Theta == nil {
		return nil, fit.ErrNoStart
	}
	return best, nil
}

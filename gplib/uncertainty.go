package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/table"
)

// StandardErrors say how well the data determine each number of the covariance.
// A fixed one has NaN; one that the data leave open, or that is at a bound, +Inf.
type StandardErrors struct {
	Keys                    []string
	Value, SE, Lower, Upper []float64

	model *Model
}

// StandardErrors takes them from the curvature of the evidence at the optimum,
// in the logarithm of a positive parameter; with [Bayes], from the draws.
//
// Options: [Level].
func (m *Model) StandardErrors(ctx context.Context, opts ...Option) (*StandardErrors, error) {
	s, err := newSettings("StandardErrors", opts, "Level")
	if err != nil {
		return nil, err
	}
	e := &StandardErrors{Keys: apply(m.cov.Params, cov.Param.String), Value: slices.Clone(m.theta), model: m}
	if m.chains != nil {
		e.SE = m.overDraws(func(chains [][]float64) float64 { return stat.StdDev(slices.Concat(chains...), nil) })
		e.Lower, e.Upper = m.quantiles((1-s.level)/2), m.quantiles((1+s.level)/2)
		return e, nil
	}
	space, engine, err := m.explorer()
	if err != nil {
		return nil, err
	}
	sds, err := space.StandardErrors(ctx, engine, m.theta)
	if err != nil {
		return nil, err
	}
	x, z := space.Point(m.theta), distuv.UnitNormal.Quantile((1+s.level)/2)
	for i, p := range m.cov.Params {
		se, lower, upper := math.NaN(), math.NaN(), math.NaN()
		if k := space.Of(i); k >= 0 {
			c := space.Coordinates[k]
			se, lower, upper = sds[k]*c.Unit, max(p.Lo, c.Value(x[k]-z*sds[k])), min(p.Hi, c.Value(x[k]+z*sds[k]))
			if p.Role.Positive() {
				se = sds[k] * m.theta[i]
			}
		}
		e.SE, e.Lower, e.Upper = append(e.SE, se), append(e.Lower, lower), append(e.Upper, upper)
	}
	return e, nil
}

// explorer returns the model's free parameters and a new engine, to look at the evidence near the fit.
func (m *Model) explorer() (*fit.Space, fit.Engine, error) {
	if _, err := m.settings.response.engine(m); err != nil { // memory may have run short since the fit
		return nil, nil, err
	}
	p, err := m.problem()
	if err != nil {
		return nil, nil, err
	}
	return fit.NewSpace(p), p.Engine(linalg.NewWorker(0)), nil
}

// Table returns each parameter with its standard error and interval.
func (e *StandardErrors) Table() *table.Table {
	m := e.model
	se := apply(sequence(len(e.SE)), func(i int) string {
		p := m.cov.Params[i]
		if p.Role.Place() && !math.IsNaN(e.SE[i]-e.SE[i]) {
			p.Role = cov.Width // the error of a date is a span of time
			return m.cov.Literal(p, e.SE[i], shownDigits-1).String()
		}
		return m.valueText(i, e.SE[i])
	})
	return tabulate(nil, table.Texts("parameter", e.Keys), m.valueColumn("value", e.Value),
		table.Texts("standard error", se), m.valueColumn("lower", e.Lower), m.valueColumn("upper", e.Upper))
}

// String returns the table as text.
func (e *StandardErrors) String() string { return e.Table().String() }

// HTML returns the table as a notebook shows it.
func (e *StandardErrors) HTML() string { return e.Table().HTML() }

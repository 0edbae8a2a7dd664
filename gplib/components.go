package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Curve is the posterior of a function at some points.
type Curve struct {
	Name                   string
	Mean, SD, Lower, Upper []float64

	columns []int // the inputs on which it depends
}

func newCurve(c model.Curve) Curve {
	return Curve{Name: c.Name, Mean: c.Mean, SD: c.SD, Lower: c.Lower, Upper: c.Upper, columns: c.Columns}
}

func (c Curve) curve() model.Curve {
	return model.Curve{Name: c.Name, Band: model.Band{Mean: c.Mean, SD: c.SD, Lower: c.Lower, Upper: c.Upper}, Columns: c.columns}
}

// Components split a model's function into its summands.
type Components struct {
	// Parts has a curve for each summand but noise, and one for a polynomial
	// mean. Their means and PriorMean add up to the model's mean. A polynomial
	// mean includes the level of y, and PriorMean is then 0.
	Parts     []Curve
	PriorMean []float64
	X         [][]float64 // the points, by row

	of *model.Problem
	x  cov.Points
}

// Components returns the posterior of each summand: along the input if there is
// one, and else at the rows of the data. Under a [Transform] they add up to the transformed y.
//
// Options: [Range], [At], [Level].
func (m *Model) Components(ctx context.Context, opts ...Option) (*Components, error) {
	s, err := newSettings("Model.Components", opts)
	if err != nil {
		return nil, err
	}
	if err := m.fit.RequireOneFunction("Components"); err != nil {
		return nil, err
	}
	x, err := chart.CurvePoints(m.fit.Estimate, s.at, s.Ranges)
	if err != nil {
		return nil, err
	}
	parts, prior, err := m.fit.Components(ctx, x, s.Level)
	if err != nil {
		return nil, err
	}
	return &Components{Parts: list.Map(parts, newCurve), PriorMean: prior, X: obs.ByRow(x), of: m.fit.Problem, x: x}, nil
}

// Table returns the points, with the mean and sd of each part.
func (c *Components) Table() *table.Table {
	columns := []*table.Column{table.Numbers("prior mean", c.PriorMean)}
	for _, p := range c.Parts {
		columns = append(columns, table.Numbers(p.Name, p.Mean), table.Numbers(p.Name+" sd", p.SD))
	}
	return report.Table(report.Inputs(c.of.Cov.Columns, c.x), columns...)
}

// String returns the table as text.
func (c *Components) String() string { return c.Table().String() }

// HTML returns the table as a notebook shows it.
func (c *Components) HTML() string { return c.Table().HTML() }

// Plot draws a panel for each part, with its band, against an input that the part depends on.
// Points that cover a plane get a map of each part's mean.
//
// Options: [Along], [Map].
func (c *Components) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Components.Plot", opts)
	if err != nil {
		return nil, err
	}
	parts := list.Map(c.Parts, Curve.curve)
	if f, err := chart.ComponentMaps(c.of, c.x, parts, s.Options); f != nil || err != nil {
		return f, err
	}
	return chart.Components(c.of, chart.PlacesOf(c.of, c.x, s.Along), parts)
}

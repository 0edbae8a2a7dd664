package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Derivative is the slope of a model's function along one input.
type Derivative struct {
	Curve
	X [][]float64 // the points, by row

	of     *model.Problem
	x      cov.Points
	column int
}

// Derivative returns the posterior of ∂f/∂x along the first numeric input.
// On a date column it is the change in a day. Under a [Transform] it is that of
// the transformed y: under "log", the relative rate of change.
//
// Options: [Along], [Range], [At], [Level].
func (m *Model) Derivative(ctx context.Context, opts ...Option) (*Derivative, error) {
	s, err := newSettings("Model.Derivative", opts)
	if err != nil {
		return nil, err
	}
	if err := m.fit.RequireOneFunction("Derivative"); err != nil {
		return nil, err
	}
	column, err := m.fit.NumericColumn(s.Along)
	if err != nil {
		return nil, err
	}
	x, err := chart.CurvePoints(m.fit.Estimate, s.at, s.Ranges)
	if err != nil {
		return nil, err
	}
	slope, err := m.fit.Derivative(ctx, x, column, s.Level)
	if err != nil {
		return nil, err
	}
	return &Derivative{Curve: newCurve(slope), X: obs.ByRow(x), of: m.fit.Problem, x: x, column: column}, nil
}

// Table returns the points with the slope's mean, sd and interval.
func (d *Derivative) Table() *table.Table {
	return report.Table(report.Inputs(d.of.Cov.Columns, d.x),
		table.Numbers(d.Name, d.Mean), table.Numbers("sd", d.SD), table.Numbers("lower", d.Lower), table.Numbers("upper", d.Upper))
}

// String returns the table as text.
func (d *Derivative) String() string { return d.Table().String() }

// HTML returns the table as a notebook shows it.
func (d *Derivative) HTML() string { return d.Table().HTML() }

// Plot draws the slope with its band, against the input along which it was taken.
//
// Options: [Along].
func (d *Derivative) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Derivative.Plot", opts)
	if err != nil {
		return nil, err
	}
	along := s.Along
	if along == "" && !dist.Constant(d.x[d.column]) {
		along = d.of.Cov.Columns[d.column].Name
	}
	return chart.Slope(chart.PlacesOf(d.of, d.x, along), d.curve())
}

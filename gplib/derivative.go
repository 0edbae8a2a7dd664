package gplib

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Derivative is the slope of a model's function along one input.
type Derivative struct {
	Curve
	X [][]float64 // the points, by row

	set curveSet
}

// Derivative returns the posterior of ∂f/∂x along the first numeric input.
// On a date column it is the change in a day.
//
// Options: [Along], [Range], [At], [Level].
func (m *Model) Derivative(ctx context.Context, opts ...Option) (*Derivative, error) {
	s, err := newSettings("Derivative", opts, "Along", "Range", "At", "Level")
	if err != nil {
		return nil, err
	}
	if err := m.oneFunction("Derivative"); err != nil {
		return nil, err
	}
	column, err := m.numericColumn(s.along)
	if err != nil {
		return nil, err
	}
	for _, t := range m.cov.Terms {
		if t.Kind.Rough && slices.Contains(t.Columns, column) {
			return nil, fmt.Errorf("functions under %s (term %d) have no derivative; fit with matern32 or a smoother term", t, t.Index)
		}
	}
	d := &Derivative{}
	if d.set, err = m.curveSet(s); err != nil {
		return nil, err
	}
	span := cmp.Or(slices.Max(m.data.x[column])-slices.Min(m.data.x[column]), 1)
	q := question{target: cov.Target{Cov: m.cov, X: d.set.x}.Slope(m.theta, column, span), level: s.level, draws: plotDraws}
	if q.offset, err = m.mean.slope(q.target); err != nil {
		return nil, err
	}
	d.Curve, err = m.curve(ctx, fmt.Sprintf("d %s / d %s", m.functionName(), m.cov.Columns[column].Name), q)
	d.X, d.columns = rowsOf(d.set.x), sequence(len(m.data.x))
	return d, err
}

// Table returns the points with the slope's mean, sd and interval.
func (d *Derivative) Table() *table.Table {
	return tabulate(inputColumns(d.set.model.cov.Columns, d.set.x),
		table.Numbers(d.Name, d.Mean), table.Numbers("sd", d.SD), table.Numbers("lower", d.Lower), table.Numbers("upper", d.Upper))
}

// String returns the table as text.
func (d *Derivative) String() string { return d.Table().String() }

// HTML returns the table as a notebook shows it.
func (d *Derivative) HTML() string { return d.Table().HTML() }

// Plot draws the slope with its band.
func (d *Derivative) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	_, err := newSettings("Plot", opts)
	return d.set.plot(d.Curve).Add(figure.HLine(0).Dark().Dashed().Thin()).YLabel(d.Name), err
}

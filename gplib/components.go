package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/table"
)

// Components split a model's function into its summands.
type Components struct {
	// Parts has a curve for each summand but noise, and one for a polynomial
	// mean. Their means and PriorMean add up to the model's mean. A polynomial
	// mean includes the level of y, and PriorMean is then 0.
	Parts     []Curve
	PriorMean []float64
	X         [][]float64 // the points, by row

	set curveSet
}

// Components returns the posterior of each summand: along the input if there is
// one, and else at the rows of the data.
//
// Options: [Range], [At], [Level].
func (m *Model) Components(ctx context.Context, opts ...Option) (*Components, error) {
	s, err := newSettings("Components", opts, "Range", "At", "Level")
	if err != nil {
		return nil, err
	}
	if err := m.oneFunction("Components"); err != nil {
		return nil, err
	}
	c := &Components{}
	if c.set, err = m.curveSet(s); err != nil {
		return nil, err
	}
	c.X = rowsOf(c.set.x)
	if c.PriorMean, err = m.mean.at(c.set.x); err != nil {
		return nil, err
	}
	add := func(name string, part *cov.Covariance, columns []int, offset []float64) error {
		curve, err := m.curve(ctx, name, question{target: cov.Target{Cov: part, X: c.set.x}, offset: offset, level: s.level, draws: plotDraws})
		curve.columns = slices.Compact(slices.Sorted(slices.Values(columns)))
		c.Parts = append(c.Parts, curve)
		return err
	}
	if trend := m.cov.TrendPart(); trend != nil {
		if err := add(m.mean.name+" mean", trend, m.mean.trend.Columns, c.PriorMean); err != nil {
			return nil, err
		}
		clear(c.PriorMean)
	}
	for _, n := range m.cov.Summands() {
		if n.White() {
			continue
		}
		terms := n.Terms()
		columns := slices.Concat(apply(terms, func(t *cov.Term) []int { return t.Columns })...)
		if err := add(fmt.Sprintf("%d: %s", terms[0].Index, n), m.cov.Part(n), columns, nil); err != nil {
			return nil, err
		}
	}
	if c.Parts == nil {
		return nil, fmt.Errorf("%s is noise alone, so it has no components", m.cov.Root)
	}
	return c, nil
}

// Table returns the points, with the mean and sd of each part.
func (c *Components) Table() *table.Table {
	columns := []*table.Column{table.Numbers("prior mean", c.PriorMean)}
	for _, p := range c.Parts {
		columns = append(columns, table.Numbers(p.Name, p.Mean), table.Numbers(p.Name+" sd", p.SD))
	}
	return tabulate(inputColumns(c.set.model.cov.Columns, c.set.x), columns...)
}

// String returns the table as text.
func (c *Components) String() string { return c.Table().String() }

// HTML returns the table as a notebook shows it.
func (c *Components) HTML() string { return c.Table().HTML() }

// Plot draws a panel for each part, with its band.
func (c *Components) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	panels := apply(c.Parts, func(p Curve) *figure.Figure { return c.set.plot(p).Title(p.Name).YLabel(c.set.model.functionName()) })
	_, err := newSettings("Plot", opts)
	return figure.Grid(1+len(panels)/6, panels...), err
}

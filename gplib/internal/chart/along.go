package chart

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// Chooses reports whether the user said what to draw along, or where to hold the rest.
// Naming the only input says nothing.
func (o Options) Chooses(p *model.Problem) bool {
	only := p.Numeric(1) && cov.FindColumn(p.Inputs(), o.Along) == 0
	return o.Along != "" && !only || o.Held != nil || o.Average || o.Panels != nil || o.Phase != nil
}

// suitsProfiles reports whether they are the picture of a model, unless the user says
// otherwise: it is a regression or has levels, and a few curves or a map cannot show it all.
func suitsProfiles(p *model.Problem) bool {
	n := len(p.Cov.Columns)
	numeric := p.NumericColumns()
	spansPlane := func(s *cov.Node) bool { return !s.White() && len(p.Cov.Reads(s.Terms()...)) == 2 }
	switch levels := Levels(p); {
	case p.Functions() > 1:
		return false
	case levels != nil && !p.Classifies():
		return n > 1 && apart(list.Map(levels, func(l Level) extent { return extentOf(p.Rows.Pick(l.rows).Y) })) && !logarithmic(p)
	case len(numeric) < n:
		return true
	case n == 1 || n == 2 && slices.ContainsFunc(p.Cov.Summands(), spansPlane):
		return false
	}
	return p.Mean.Formula != nil
}

// along draws profiles, or a panel for each level of a column.
func along(ctx context.Context, f *model.Fit, o Options) (*figure.Figure, error) {
	p, err := o.profile(f.Estimate)
	if err != nil {
		return nil, err
	}
	columns, err := o.axes(f.Estimate, p)
	if err != nil {
		return nil, err
	}
	numeric := continuous(f.Problem, columns)
	if f.Functions() > 1 {
		return classProfile(ctx, f, o, p, numeric)
	}
	if o.Panels == nil && len(numeric) == 1 && len(columns) == 2 && !o.Average {
		p.Column = numeric[0]
		return panels(ctx, f, o, p, columns[0]+columns[1]-p.Column, nil)
	}
	if o.Panels == nil {
		return profiles(ctx, f, o, p, columns)
	}
	column, chosen, err := o.Panels.read(f.Cov.Columns, "gp.Panels")
	if err != nil {
		return nil, err
	}
	name := f.Cov.Columns[column].Name
	if p.Holds(column) {
		return nil, fmt.Errorf("%q is both held and given panels; leave one out", name)
	}
	columns = slices.DeleteFunc(columns, func(j int) bool { return j == column })
	if len(columns) == 0 {
		return nil, fmt.Errorf("the panels of %q need another input to run along; for its levels side by side, use gp.Along alone", name)
	}
	p.Column = likeliestAxis(f.Problem, columns, column)
	return panels(ctx, f, o, p, column, chosen)
}

// likeliestAxis prefers a column of numbers that shares a summand with the panels' column, and then one of dates.
func likeliestAxis(p *model.Problem, columns []int, panelled int) int {
	numeric := continuous(p, columns)
	for _, n := range p.Cov.Summands() {
		read := p.Cov.Reads(n.Terms()...)
		k := slices.IndexFunc(numeric, func(j int) bool { return slices.Contains(read, j) })
		if k >= 0 && slices.Contains(read, panelled) {
			return numeric[k]
		}
	}
	if j, _ := model.TimeColumn(p.Cov.Columns, numeric); j >= 0 {
		return j
	}
	return columns[0]
}

// classProfile draws the probabilities of three classes or more.
func classProfile(ctx context.Context, f *model.Fit, o Options, p model.Profile, numeric []int) (*figure.Figure, error) {
	switch {
	case o.Average || o.Panels != nil:
		return nil, fmt.Errorf("gp.Average and gp.Panels need one latent function, and there is one for each of %d classes; use gp.Hold", f.Functions())
	case len(numeric) != 1:
		return nil, errors.New("the probabilities of several classes are drawn along one input of numbers; name it with gp.Along")
	}
	p.Column = numeric[0]
	a := gridAxis(f.Estimate, o, p.Column, margin, 100)
	x := model.Line(f.Through(p), p.Column, a.values)
	if err := f.CheckPoints(x); err != nil {
		return nil, err
	}
	predicted, err := f.Predict(ctx, model.Query{X: x, Level: o.Level, Draws: model.CurveDraws / 3})
	if err != nil {
		return nil, err
	}
	return a.frame(o.withHeights(probabilities(f.Problem, predicted, p.Column))).Title(describeOthers(f.Estimate, p, nil)), nil
}

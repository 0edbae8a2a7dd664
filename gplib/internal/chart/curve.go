package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// CurvePoints chooses where curves are computed: at the user's points, or on a grid
// along the one numeric input, or at the rows of the data.
func CurvePoints(e *model.Estimate, at any, ranges [][2]float64) (cov.Points, error) {
	levels := Levels(e.Problem)
	switch {
	case at != nil && ranges != nil:
		return nil, errors.New("gp.At and gp.Range both say where to look; leave one out")
	case at != nil:
		return e.ReadPoints(at)
	case levels == nil && ranges != nil:
		return nil, fmt.Errorf("gp.Range suits a model with one input; this has %d, so give the points with gp.At", len(e.Rows.X))
	case levels == nil:
		return e.Rows.X, nil
	case len(ranges) > 1:
		return nil, errors.New("gp.Range is given twice, and the model has one numeric input")
	}
	if err := CheckRanges(e.Problem, ranges); err != nil {
		return nil, err
	}
	grid := Grid(e, Options{Ranges: ranges}, e.NumericColumns()[0], 0)
	x := make(cov.Points, len(e.Rows.X))
	for _, level := range levels {
		for j, column := range level.Points(e.Problem, grid) {
			x[j] = append(x[j], column...)
		}
	}
	return x, nil
}

// Components draws a panel for each part of a function.
func Components(p *model.Problem, x cov.Points, parts []model.Curve) *figure.Figure {
	panels := list.Map(parts, func(c model.Curve) *figure.Figure { return curve(p, x, c).Title(c.Name).YLabel(p.FunctionName()) })
	return figure.Grid(1+len(panels)/6, panels...)
}

// Slope draws a derivative.
func Slope(p *model.Problem, x cov.Points, c model.Curve) *figure.Figure {
	return curve(p, x, c).Add(guide(figure.HLine(0))).YLabel(c.Name)
}

// curve draws one against the one numeric input that it depends on, with a line
// for each level; failing that, its values against the first.
func curve(p *model.Problem, x cov.Points, c model.Curve) *figure.Figure {
	numeric := list.Filter(p.NumericColumns(), func(j int) bool { return slices.Contains(c.Columns, j) })
	grouped := list.Filter(c.Columns, func(j int) bool { return !slices.Contains(numeric, j) })
	column := slices.Concat(numeric, p.NumericColumns(), []int{0})[0]
	f := Along(figure.New(), p.Cov.Columns[column])
	if len(numeric) > 1 || len(grouped) > 1 {
		return f.Add(intervalBars(x[column], c.Lower, c.Upper).Thin(), figure.Points(x[column], c.Mean))
	}
	for k, rows := range runs(x, grouped, column) {
		label := ""
		if len(grouped) == 1 {
			label = obs.ValueText(p.Cov.Columns[grouped[0]], x[grouped[0]][rows[0]])
		}
		at := cov.Pick(x[column], rows)
		f = f.Add(
			figure.Band(at, cov.Pick(c.Lower, rows), cov.Pick(c.Upper, rows)).Color(k),
			figure.Line(at, cov.Pick(c.Mean, rows)).Color(k).Label(label))
	}
	return f
}

// Samples draws each against the first numeric input, as a line for each setting of
// the others. Those of a model, which may be nil, are drawn over its data.
func Samples(columns []cov.Column, x cov.Points, samples [][]float64, of *model.Problem) *figure.Figure {
	column := max(0, slices.IndexFunc(columns, func(c cov.Column) bool { return c.Levels == nil }))
	lines := runs(x, slices.Delete(list.Indices(len(x)), column, column+1), column)
	f := Along(figure.New(), columns[column]).YLabel("f")
	for k, v := range samples {
		if len(lines) > maxLevels {
			f = f.Add(figure.Points(x[column], v).Color(k))
			continue
		}
		for _, rows := range lines {
			f = f.Add(figure.Line(cov.Pick(x[column], rows), cov.Pick(v, rows)).Color(k).Thin())
		}
	}
	if of == nil {
		return f
	}
	if len(x) == 1 && of.Likelihood.Link.Identity() {
		f = f.Add(dataLayers(of.Rows, 0, figure.Layer.Dark)...)
	}
	return f.YLabel(cmp.Or(of.Likelihood.Link.Function, of.Spec.Output))
}

// Prior draws, along one input, the covariance with a middle point and a few samples.
func Prior(ctx context.Context, p *model.Prior, seed uint64) (*figure.Figure, error) {
	grid, column := p.X[0], p.Cov.Columns[0]
	anchor := grid[len(grid)*3/5] // off centre, where a linear term is not 0
	row, err := p.Cross(ctx, cov.Points{{anchor}})
	if err != nil {
		return nil, err
	}
	samples, err := p.Sample(ctx, 4, seed)
	if err != nil {
		return nil, err
	}
	shape := Along(figure.New(figure.Line(grid, row.Row(0))), column).YLabel("k(x, " + obs.ValueText(column, anchor) + ")")
	return figure.Grid(2, shape.Title("covariance"), Samples(p.Cov.Columns, p.X, samples, nil).Title("samples")), nil
}

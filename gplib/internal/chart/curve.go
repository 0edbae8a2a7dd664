package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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

// Components draws a panel for each part of a function. One that does not
// depend on the input that is named is drawn against one of its own.
func Components(p *model.Problem, at Places, parts []model.Curve) (*figure.Figure, error) {
	if err := at.Check(); err != nil {
		return nil, err
	}
	panels := make([]*figure.Figure, len(parts))
	for k, c := range parts {
		own := at
		if cov.FindColumn(cov.Pick(p.Inputs(), c.Columns), at.Along) < 0 && len(c.Columns) > 0 {
			own.Along = ""
		}
		l, err := own.arrange(c.Columns, c.Mean)
		if err != nil {
			return nil, err
		}
		panels[k] = l.draw(c.Band, "").Title(c.Name).YLabel(p.FunctionName())
	}
	return figure.Grid(1+len(panels)/6, panels...), nil
}

// Slope draws a derivative.
func Slope(at Places, c model.Curve) (*figure.Figure, error) {
	l, err := at.arrange(c.Columns, c.Mean)
	if err != nil {
		return nil, err
	}
	return l.draw(c.Band, "").Add(guide(figure.HLine(0))).YLabel(c.Name), nil
}

// Samples draws each against one input, as a line for each setting of the others.
// Those of a model, which may be nil, are drawn over its data.
func Samples(at Places, samples [][]float64, of *model.Problem) (*figure.Figure, error) {
	l, err := at.arrange(list.Indices(len(at.X)), samples[0])
	if err != nil {
		return nil, err
	}
	f := l.frame(figure.New()).YLabel("f")
	for k, v := range samples {
		if !l.joined || len(l.runs) > maxLevels {
			f = f.Add(figure.Points(l.x, v).Color(k))
			continue
		}
		for _, rows := range l.runs {
			f = f.Add(figure.Line(cov.Pick(l.x, rows), cov.Pick(v, rows)).Color(k).Thin())
		}
	}
	if of == nil {
		return f, nil
	}
	if len(l.runs) == 1 && of.Likelihood.Link.Identity() {
		f = f.Add(l.data(of, at.X)...)
	}
	if logarithmic(of) {
		f = f.YLog()
	}
	return f.YLabel(cmp.Or(of.Likelihood.Link.Function, of.Spec.Output)), nil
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
	drawn, err := Samples(PlacesUnder(p.Cov, p.X, ""), samples, nil)
	if err != nil {
		return nil, err
	}
	return figure.Grid(2, shape.Title("covariance"), drawn.Title("samples")), nil
}

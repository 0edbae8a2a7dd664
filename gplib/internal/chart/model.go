package chart

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/validate"
)

// Model draws curves along one input, maps over two, profiles of a regression, and else the leave-one-out predictions.
func Model(ctx context.Context, m model.Predictor, o Options) (*figure.Figure, error) {
	f, isFit := m.(*model.Fit)
	if isFit && (o.asksForMap() || o.suitsMap(f.Problem)) {
		return modelMap(ctx, f, o)
	}
	if isFit && o.Ranges == nil {
		moved := *f
		moved.Estimate, _ = acrossSeam(f.Estimate, f.Rows.X)
		f, m = &moved, &moved
	}
	e := m.About()
	switch {
	case !isFit:
	case o.Phase != nil:
		return folds(ctx, f, o)
	case o.Chooses(e.Problem) || suitsProfiles(e.Problem):
		return along(ctx, f, o)
	case e.Numeric(2) && len(o.Ranges) < 2 && dist.Constant(e.Rows.X[0]) != dist.Constant(e.Rows.X[1]): // the rows make no plane
		o.Along = e.Inputs()[slices.IndexFunc(e.Rows.X, func(x []float64) bool { return !dist.Constant(x) })]
		return along(ctx, f, o)
	}
	if err := CheckRanges(e.Problem, o.Ranges); err != nil {
		return nil, err
	}
	switch levels := Levels(e.Problem); {
	case e.Classifies() && e.Numeric(1):
		return classCurves(ctx, m, o)
	case e.Classifies() && e.Numeric(2):
		return decisions(ctx, m, o)
	case e.Classifies():
	case e.Numeric(1) && e.Likelihood.Conjugate:
		return series(ctx, m, o, levels[0])
	case levels != nil:
		return curves(ctx, m, o, levels)
	case e.Numeric(2):
		return heatMaps(ctx, m, o)
	}
	if o.Ranges != nil {
		return nil, fmt.Errorf("gp.Range suits a model with one or two inputs; this has %d", len(e.Rows.X))
	}
	left, err := validate.LeaveOneOut(ctx, m, o.Level)
	if err != nil {
		return nil, err
	}
	return Score(left), nil
}

func curves(ctx context.Context, m model.Predictor, o Options, levels []Level) (*figure.Figure, error) {
	const crowded = 300 // rows, which would hide the line
	e := m.About()
	column := e.NumericColumns()[0]
	axis := gridAxis(e, o, column, margin, curveSteps)
	grid := axis.values
	var bands, lines, points []figure.Layer
	highest := 0.0
	for k, level := range levels {
		p, err := m.Predict(ctx, model.Query{X: level.Points(e.Problem, grid), Level: o.Level, Draws: model.CurveDraws})
		if err != nil {
			return nil, err
		}
		middle, name := e.Middle(p)
		highest = max(highest, slices.Max(p.Observed.Upper), slices.Max(middle))
		shade, label := band(e.Problem, p, grid, o.Latent)
		if k == 0 {
			shade = shade.Label(label)
		}
		bands = append(bands, shade.Color(k))
		mean := figure.Line(grid, middle).Color(k)
		rows := e.Rows.Pick(level.rows)
		if len(levels) == 1 {
			lines = append(lines, mean.Label(name))
			points = labelledData(rows, column)
		} else {
			lines = append(lines, mean.Label(level.label))
			points = append(points, dataLayers(rows, column, func(l figure.Layer) figure.Layer { return l.Color(k).Marker(k) })...)
		}
	}
	layers := slices.Concat(bands, lines, points)
	if e.Len() > crowded {
		layers = slices.Concat(bands, points, lines)
	}
	f := axis.frame(figure.New(layers...)).YLabel(e.OutputLabel())
	if logarithmic(e.Problem) && len(o.Ranges) < 2 {
		return f.YLog(), nil
	}
	return o.withHeights(capped(f, e.Problem, highest)), nil
}

// withHeights gives a second range to the y axis of a picture along one input.
func (o Options) withHeights(f *figure.Figure) *figure.Figure {
	if len(o.Ranges) < 2 {
		return f
	}
	return f.YRange(o.Ranges[1][0], o.Ranges[1][1])
}

func heatMaps(ctx context.Context, m model.Predictor, o Options) (*figure.Figure, error) {
	e := m.About()
	grid := newPlane(e.Problem, o)
	p, err := m.Predict(ctx, model.Query{X: grid.points(), Level: o.Level, Draws: model.CurveDraws / 3, Brief: true})
	if err != nil {
		return nil, err
	}
	panel := func(label string, z []float64, data figure.Layer) *figure.Figure {
		f := grid.frame(figure.New(grid.heat(z).Label(label), data))
		if top := ceiling(e.Problem); slices.Max(z) > top {
			f = f.ColorRange(0, top)
		}
		return f
	}
	sd, sdLabel := sdOf(e.Problem, p, o.Latent)
	middle, name := e.Middle(p)
	data := figure.Points(e.Rows.X[0], e.Rows.X[1])
	return figure.Grid(2, panel(name+" of "+e.OutputLabel(), middle, data.ColorBy(e.Rows.Y)), panel(sdLabel, sd, data.Dark())), nil
}

// sdOf returns the sd of a new observation, or of the function, with its name.
func sdOf(of *model.Problem, p *model.Predictive, latent bool) (sd []float64, label string) {
	switch {
	case !latent:
		return p.Observed.SD, "sd of new data"
	case of.Transform != nil:
		return p.Latent.SD, "sd of " + of.FunctionName()
	}
	return p.Latent.SD, "sd of the " + cmp.Or(of.Likelihood.Link.Function, "function")
}

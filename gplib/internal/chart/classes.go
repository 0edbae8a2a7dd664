package chart

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// An axis of probabilities reaches a little beyond 0 and 1, so that marks there are whole.
const belowZero, aboveOne = -0.04, 1.04

// classCurves draws the probabilities over the latent functions, along the one input.
func classCurves(ctx context.Context, m model.Predictor, o Options) (*figure.Figure, error) {
	e := m.About()
	grid := Grid(e, o, 0, margin)
	p, err := m.Predict(ctx, model.Query{X: cov.Points{grid}, Level: o.Level, Draws: model.CurveDraws / 3})
	if err != nil {
		return nil, err
	}
	panels := figure.Grid(1, o.withHeights(probabilities(e.Problem, p, 0)), functions(p))
	return spanning(Along(panels, e.Cov.Columns[0]), grid), nil
}

// classPoints marks the rows of each class, at the heights that y gives them.
func classPoints(p *model.Problem, column int, y func(class, row int) float64) []figure.Layer {
	return list.Make(len(p.Spec.Classes), func(c int) figure.Layer {
		rows := list.Where(p.Len(), func(i int) bool { return int(p.Rows.Y[i]) == c })
		heights := list.Map(rows, func(i int) float64 { return y(c, i) })
		return figure.Points(cov.Pick(p.Rows.X[column], rows), heights).Color(c).Marker(c).Label(p.Spec.Classes[c])
	})
}

// probabilities draws curves along one input. Of two classes it draws the
// second's, between the rows of the first at 0 and its own at 1; of more, each
// class's, with its own rows on it.
func probabilities(of *model.Problem, p *model.Predictive, column int) *figure.Figure {
	x, classes := p.X[column], of.Spec.Classes
	label := phrase.Percent(p.Level) + " band"
	shade := func(c int) figure.Layer {
		return figure.Band(x, list.Column(p.Classes.Lower, c), list.Column(p.Classes.Upper, c))
	}
	mean := func(c int) figure.Layer { return figure.Line(x, list.Column(p.Classes.Probability, c)) }
	if len(classes) == 2 {
		rows := classPoints(of, column, func(class, _ int) float64 { return float64(class) })
		return figure.New(shade(1).Label(label), mean(1).Label("mean")).Add(rows...).YLabel("probability of " + classes[1])
	}
	bands := list.Make(len(classes), func(c int) figure.Layer { return shade(c).Color(c) })
	lines := list.Make(len(classes), func(c int) figure.Layer { return mean(c).Color(c).Label(classes[c]) })
	chances := list.Make(len(classes), func(c int) []float64 { return list.Column(p.Classes.Probability, c) })
	rows := classPoints(of, column, func(class, row int) float64 { return dist.Interpolate(x, chances[class], of.Rows.X[column][row]) })
	return figure.New(slices.Concat(bands, lines, rows)...).YLabel("probability, "+label).YRange(belowZero, aboveOne)
}

// functions draws the latent ones along the one input. Where each class has one,
// only their differences count, so their average is taken out.
func functions(p *model.Predictive) *figure.Figure {
	x := p.X[0]
	f := figure.New(figure.HLine(0).Dashed().Thin())
	if p.Latent.Mean != nil {
		return f.Add(figure.Band(x, p.Latent.Lower, p.Latent.Upper), figure.Line(x, p.Latent.Mean)).YLabel("latent function")
	}
	z := dist.Z(p.Level)
	var lines []figure.Layer
	for c := range p.Classes.Mean[0] {
		b := model.NewBand(len(x))
		for i, means := range p.Classes.Mean {
			covariance := p.Classes.Cov[i]
			withAverage := list.Map(covariance, func(row []float64) float64 { return stat.Mean(row, nil) })
			centre := means[c] - stat.Mean(means, nil)
			half := z * math.Sqrt(max(0, covariance[c][c]-2*withAverage[c]+stat.Mean(withAverage, nil)))
			b.Set(i, dist.Summary{Mean: centre, Lower: centre - half, Upper: centre + half})
		}
		f = f.Add(figure.Band(x, b.Lower, b.Upper).Color(c))
		lines = append(lines, figure.Line(x, b.Mean).Color(c))
	}
	return f.Add(lines...).YLabel("latent function less the average")
}

// decisions draws the likeliest class over the plane, and the boundaries between classes.
func decisions(ctx context.Context, m model.Predictor, o Options) (*figure.Figure, error) {
	e := m.About()
	grid := newPlane(e.Problem, o)
	p, err := m.Predict(ctx, model.Query{X: grid.points(), Level: o.Level, Draws: model.CurveDraws / 10, Brief: true})
	if err != nil {
		return nil, err
	}
	f := figure.New(grid.regions(p.Classes.Probability))
	for c := 1; c < len(e.Spec.Classes); c++ { // every boundary has a class other than the first on one side
		lead := list.Map(p.Classes.Probability, func(chances []float64) float64 {
			return chances[c] - floats.Max(slices.Delete(slices.Clone(chances), c, c+1))
		})
		f = f.Add(grid.contours(lead, []float64{0}).Label("decision boundary"))
	}
	rows := classPoints(e.Problem, 0, func(_, row int) float64 { return e.Rows.X[1][row] })
	return grid.frame(f.Add(rows...)), nil
}

// classPrediction draws curves if the points lie in order along one input, and else each point's probabilities.
func classPrediction(of *model.Problem, p *model.Predictive, places Places, latent bool) (*figure.Figure, error) {
	classes := of.Spec.Classes
	ofClass := func(c int) model.Band {
		return model.Band{Mean: list.Column(p.Classes.Probability, c), Lower: list.Column(p.Classes.Lower, c), Upper: list.Column(p.Classes.Upper, c)}
	}
	l, err := places.arrange(list.Indices(len(p.X)), ofClass(1).Mean)
	switch {
	case err != nil:
		return nil, err
	case of.Numeric(1) && latent:
		return Along(functions(p), of.Cov.Columns[0]), nil
	case of.Numeric(1) && joinable(p.X[0]):
		return Along(probabilities(of, p, 0), of.Cov.Columns[0]), nil
	case len(classes) == 2 && !of.Numeric(1):
		label := "mean and " + phrase.Percent(p.Level) + " interval"
		return l.draw(ofClass(1), label).YLabel(heightName(of)).YRange(belowZero, aboveOne), nil
	}
	f := l.frame(figure.New())
	for c, class := range classes {
		if len(classes) == 2 && c == 0 {
			continue
		}
		b := ofClass(c)
		f = f.Add(intervalBars(l.x, b.Lower, b.Upper).Color(c).Thin(), figure.Points(l.x, b.Mean).Color(c).Marker(c).Label(class))
	}
	return f.YLabel("probability and "+phrase.Percent(p.Level)+" interval").YRange(belowZero, aboveOne), nil
}

package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

func (v classView) plotModel(ctx context.Context, m *Model, s settings) (*figure.Figure, error) {
	switch numeric := len(m.numericColumns()); {
	case numeric == 1 && len(m.data.x) == 1:
		p, _, err := m.predict(ctx, cov.Points{m.grid(s, 0, 0.05)}, question{level: s.level, draws: plotDraws / 3})
		if err != nil {
			return nil, err
		}
		grid := p.x[0]
		return along(figure.Grid(1, p.plotProbabilities(), p.plotFunctions()), m.cov.Columns[0]).XRange(grid[0], grid[len(grid)-1]), nil
	case numeric == 2 && len(m.data.x) == 2:
		return m.plotDecisions(ctx, s)
	}
	return m.plotLeftOut(ctx, s)
}

// classPoints marks the rows of each class, at the heights that y gives them.
func (m *Model) classPoints(y func(class, row int) float64) []figure.Layer {
	classes := m.traits().classes
	return apply(sequence(len(classes)), func(c int) figure.Layer {
		rows := slices.DeleteFunc(sequence(m.Len()), func(i int) bool { return int(m.data.y[i]) != c })
		return figure.Points(cov.Pick(m.data.x[0], rows), apply(rows, func(i int) float64 { return y(c, i) })).Color(c).Marker(c).Label(classes[c])
	})
}

// plotProbabilities draws curves along the one input. Of two classes it draws the
// second's, between the rows of the first at 0 and its own at 1; of more, each
// class's, with its own rows on it.
func (p *Prediction) plotProbabilities() *figure.Figure {
	x, band := p.x[0], percent(p.level)+" band"
	if len(p.Classes) == 2 {
		return figure.New(
			figure.Band(x, byClass(p.ProbabilityLower, 1), byClass(p.ProbabilityUpper, 1)).Label(band), figure.Line(x, byClass(p.Probability, 1)).Label("mean"),
		).Add(p.model.classPoints(func(class, _ int) float64 { return float64(class) })...).YLabel("probability of " + p.Classes[1])
	}
	var bands, lines []figure.Layer
	for c, class := range p.Classes {
		bands = append(bands, figure.Band(x, byClass(p.ProbabilityLower, c), byClass(p.ProbabilityUpper, c)).Color(c))
		lines = append(lines, figure.Line(x, byClass(p.Probability, c)).Color(c).Label(class))
	}
	rows := p.model.classPoints(func(class, row int) float64 {
		at := p.model.data.x[0][row]
		switch i, found := slices.BinarySearch(x, at); {
		case found:
			return p.Probability[i][class]
		case i > 0 && i < len(x):
			before, after := p.Probability[i-1][class], p.Probability[i][class]
			return before + (after-before)*(at-x[i-1])/(x[i]-x[i-1])
		}
		return math.NaN()
	})
	return figure.New(slices.Concat(bands, lines, rows)...).YLabel("probability, "+band).YRange(-0.04, 1.04)
}

// plotFunctions draws the latent functions along the one input. Under the softmax
// only their differences count, so their average is taken out.
func (p *Prediction) plotFunctions() *figure.Figure {
	x, f := p.x[0], figure.New(figure.HLine(0).Dashed().Thin())
	if p.LatentMean != nil {
		return f.Add(figure.Band(x, p.LatentLower, p.LatentUpper), figure.Line(x, p.LatentMean)).YLabel("latent function")
	}
	var lines []figure.Layer
	z := distuv.UnitNormal.Quantile((1 + p.level) / 2)
	for c := range p.Classes {
		var mean, lower, upper []float64
		for i, means := range p.FunctionMean {
			rows := apply(p.FunctionCov[i], func(row []float64) float64 { return stat.Mean(row, nil) })
			centre, half := means[c]-stat.Mean(means, nil), z*math.Sqrt(max(0, p.FunctionCov[i][c][c]-2*rows[c]+stat.Mean(rows, nil)))
			mean, lower, upper = append(mean, centre), append(lower, centre-half), append(upper, centre+half)
		}
		f, lines = f.Add(figure.Band(x, lower, upper).Color(c)), append(lines, figure.Line(x, mean).Color(c))
	}
	return f.Add(lines...).YLabel("latent function less the average")
}

// plotDecisions draws the likeliest class over the plane, and the boundaries between classes.
func (m *Model) plotDecisions(ctx context.Context, s settings) (*figure.Figure, error) {
	axes, x := m.mapPoints(s)
	p, _, err := m.predict(ctx, x, question{level: s.level, draws: plotDraws / 10, brief: true})
	if err != nil {
		return nil, err
	}
	field := func(value func(chances []float64) float64) [][]float64 {
		return slices.Collect(slices.Chunk(apply(p.Probability, value), mapSide))
	}
	f := figure.New(figure.Regions(axes[0], axes[1], apply(sequence(len(p.Classes)), func(c int) [][]float64 {
		return field(func(chances []float64) float64 { return chances[c] })
	})))
	for c := 1; c < len(p.Classes); c++ { // every boundary has a class other than the first on one side
		lead := field(func(chances []float64) float64 {
			return chances[c] - floats.Max(slices.Delete(slices.Clone(chances), c, c+1))
		})
		f = f.Add(figure.Contour(axes[0], axes[1], lead, []float64{0}).Label("decision boundary"))
	}
	return m.onMap(f.Add(m.classPoints(func(_, row int) float64 { return m.data.x[1][row] })...), axes), nil
}

// plotPrediction draws curves if the points lie in order along one input, and else each point's probabilities.
func (classView) plotPrediction(p *Prediction, s settings) *figure.Figure {
	m, f, x := p.model, figure.New().XLabel("row"), indices(len(p.Class))
	if len(p.x) == 1 && len(m.numericColumns()) == 1 {
		x, f = p.x[0], along(f, m.cov.Columns[0])
		if s.latent {
			return along(p.plotFunctions(), m.cov.Columns[0])
		}
		if len(x) > 30 && slices.IsSorted(x) {
			return along(p.plotProbabilities(), m.cov.Columns[0])
		}
	}
	for c, class := range p.Classes {
		if len(p.Classes) > 2 || c == 1 {
			f = f.Add(intervalBars(x, byClass(p.ProbabilityLower, c), byClass(p.ProbabilityUpper, c)).Color(c).Thin(),
				figure.Points(x, byClass(p.Probability, c)).Color(c).Marker(c).Label(class))
		}
	}
	return f.YLabel("probability and "+percent(p.level)+" interval").YRange(-0.04, 1.04)
}

package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

const (
	plotDraws    = 300 // of the parameters, for a band
	mapSide      = 70
	maxPlotLevel = 8 // levels that one panel tells apart
)

// Plot draws the model. With one input that is the data, the mean and a band,
// for each level if there is a group; with two, maps of the mean and the sd;
// with more, the leave-one-out predictions against the observations.
//
// For classes, it is the probabilities over the latent function with one input;
// a decision map with two; and with more, the leave-one-out confusion matrix and
// calibration curve.
//
// Options: [Range], [Level], [Latent].
func (m *Model) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Plot", opts, "Range", "Level", "Latent")
	if err != nil {
		return nil, err
	}
	if err := m.checkRanges(s.ranges); err != nil {
		return nil, err
	}
	return m.view().plotModel(ctx, m, s)
}

func (numberView) plotModel(ctx context.Context, m *Model, s settings) (*figure.Figure, error) {
	switch levels := m.plotLevels(); {
	case len(m.data.x) == 1 && levels != nil && m.gaussian():
		return m.plotSeries(ctx, s, levels)
	case levels != nil:
		return m.plotCurves(ctx, s, levels)
	case len(m.numericColumns()) == 2 && len(m.data.x) == 2:
		return m.plotMaps(ctx, s)
	}
	return m.plotLeftOut(ctx, s)
}

func (m *Model) plotLeftOut(ctx context.Context, s settings) (*figure.Figure, error) {
	if s.ranges != nil {
		return nil, fmt.Errorf("gp.Range suits a model with one or two inputs; this has %d", len(m.data.x))
	}
	left, err := m.LeaveOneOut(ctx, Level(s.level))
	if err != nil {
		return nil, err
	}
	return m.view().plotScore(left), nil
}

// A plotLevel is the rows that share one curve.
type plotLevel struct {
	label string
	value float64 // in the group's column
	rows  []int
}

// plotLevels returns the curves of a model that has one numeric input, or nil for any other.
func (m *Model) plotLevels() []plotLevel {
	numeric := m.numericColumns()
	switch {
	case len(numeric) != 1 || len(m.data.x) > 2:
		return nil
	case len(m.data.x) == 1:
		return []plotLevel{{rows: sequence(m.Len())}}
	}
	j := 1 - numeric[0]
	values := slices.Compact(slices.Sorted(slices.Values(m.data.x[j])))
	if len(values) > maxPlotLevel {
		return nil
	}
	return apply(values, func(v float64) plotLevel {
		return plotLevel{placeText(m.cov.Columns[j], v), v, slices.DeleteFunc(sequence(m.Len()), func(i int) bool { return m.data.x[j][i] != v })}
	})
}

// curvePoints returns the points of one level's curve.
func (m *Model) curvePoints(grid []float64, level plotLevel) cov.Points {
	x := slices.Repeat(cov.Points{slices.Repeat([]float64{level.value}, len(grid))}, len(m.data.x))
	x[m.numericColumns()[0]] = grid
	return x
}

// ends returns the kth range that the user gave or, failing that, the data's with a margin.
func (m *Model) ends(s settings, k, column int, margin float64) (lo, hi float64) {
	if k < len(s.ranges) {
		return s.ranges[k][0], s.ranges[k][1]
	}
	lo, hi = slices.Min(m.data.x[column]), slices.Max(m.data.x[column])
	if lo == hi {
		reach := max(1, 1e-6*math.Abs(lo))
		return lo - reach, hi + reach
	}
	return lo - margin*(hi-lo), hi + margin*(hi-lo)
}

// grid returns points along a column, close enough to show the model's fastest wiggle.
func (m *Model) grid(s settings, column int, margin float64) []float64 {
	lo, hi := m.ends(s, 0, column, margin)
	step := min((hi-lo)/400, m.finestStep())
	return floats.Span(make([]float64, 1+int(min(3000, math.Round((hi-lo)/step)))), lo, hi)
}

// finestStep returns the spacing that shows the model's fastest wiggle.
func (m *Model) finestStep() float64 {
	step := math.Inf(1)
	for i, p := range m.cov.Params {
		switch sign := p.Role.CycleSign(); {
		case sign != 0:
			step = min(step, math.Pow(m.theta[i], -sign)/24)
		case p.Role == cov.Length:
			step = min(step, m.theta[i]/4)
		}
	}
	return step
}

// along labels a figure's x axis with a column.
func along(f *figure.Figure, c cov.Column) *figure.Figure {
	if c.Time {
		f = f.XDates()
	}
	return f.XLabel(c.Name)
}

func (m *Model) plotCurves(ctx context.Context, s settings, levels []plotLevel) (*figure.Figure, error) {
	column := m.numericColumns()[0]
	grid := m.grid(s, column, 0.05)
	var bands, lines, points []figure.Layer
	highest := 0.0
	for k, level := range levels {
		p, _, err := m.predict(ctx, m.curvePoints(grid, level), question{level: s.level, draws: plotDraws})
		if err != nil {
			return nil, err
		}
		highest = max(highest, slices.Max(p.Upper), slices.Max(p.Mean))
		band, line := p.band(grid, s.latent).Color(k), figure.Line(grid, p.Mean).Color(k)
		if len(levels) == 1 {
			bands, lines, points = append(bands, band), append(lines, line.Label("mean")), m.dataLayers(level.rows, column, figure.Layer.Dark)
			points[len(points)-1] = points[len(points)-1].Label("data")
			break
		}
		if k > 0 {
			band = band.Label("")
		}
		bands, lines = append(bands, band), append(lines, line.Label(level.label))
		points = append(points, m.dataLayers(level.rows, column, func(l figure.Layer) figure.Layer { return l.Color(k).Marker(k) })...)
	}
	layers := slices.Concat(bands, lines, points)
	if m.Len() > 300 { // so many points would hide the line
		layers = slices.Concat(bands, points, lines)
	}
	f := along(figure.New(layers...), m.cov.Columns[column]).YLabel(m.output).XRange(grid[0], grid[len(grid)-1])
	if top := m.countCeiling(); highest > top {
		f = f.YRange(-0.03*top, top)
	}
	return f, nil
}

// countCeiling returns the most that a plot of counts shows, and +Inf for any other y.
// Where the log rate is unsure, the band would flatten the data against the axis.
func (m *Model) countCeiling() float64 {
	if !m.traits().discrete {
		return math.Inf(1)
	}
	return 3*slices.Max(m.data.y) + 5
}

// dataLayers draws some rows against a column, with their error bars.
func (m *Model) dataLayers(rows []int, column int, style func(figure.Layer) figure.Layer) []figure.Layer {
	o := m.data.pick(rows)
	layers := []figure.Layer{style(figure.Points(o.x[column], o.y))}
	if o.errors != nil {
		layers = slices.Insert(layers, 0, style(figure.ErrorBars(o.x[column], o.y, o.errors)))
	}
	return layers
}

// band draws the interval against x, and says in its label which one it is.
func (p *Prediction) band(x []float64, latent bool) figure.Layer {
	lower, upper, about := p.interval(latent || p.model.gaussian() && !p.model.cov.HasNoise())
	return figure.Band(x, lower, upper).Label(percent(p.level) + " band of " + about)
}

// interval returns that of a new observation, or of its expected value, in the units of y.
func (p *Prediction) interval(latent bool) (lower, upper []float64, about string) {
	if !latent && p.model.data.errors != nil {
		return p.Lower, p.Upper, "new data, before their error bars"
	}
	if !latent {
		return p.Lower, p.Upper, "new data"
	}
	if r, ok := p.model.settings.response.(numericResponse); ok && r.facts.function != "" {
		return apply(p.LatentLower, r.Level), apply(p.LatentUpper, r.Level), "the rate"
	}
	return p.LatentLower, p.LatentUpper, "the function"
}

// mapPoints returns a grid over two inputs, row after row.
func (m *Model) mapPoints(s settings) (axes [2][]float64, x cov.Points) {
	for j := range axes {
		lo, hi := m.ends(s, j, j, 0.05)
		axes[j] = floats.Span(make([]float64, mapSide), lo, hi)
	}
	return axes, cov.Points{slices.Repeat(axes[0], mapSide), apply(sequence(mapSide*mapSide), func(i int) float64 { return axes[1][i/mapSide] })}
}

// onMap labels and frames a figure over two inputs.
func (m *Model) onMap(f *figure.Figure, axes [2][]float64) *figure.Figure {
	if f = along(f, m.cov.Columns[0]).YLabel(m.cov.Columns[1].Name); m.cov.Columns[1].Time {
		f = f.YDates()
	}
	return f.XRange(axes[0][0], axes[0][mapSide-1]).YRange(axes[1][0], axes[1][mapSide-1])
}

func (m *Model) plotMaps(ctx context.Context, s settings) (*figure.Figure, error) {
	axes, x := m.mapPoints(s)
	p, _, err := m.predict(ctx, x, question{level: s.level, draws: plotDraws / 3, brief: true})
	if err != nil {
		return nil, err
	}
	panel := func(label string, z []float64, data figure.Layer) *figure.Figure {
		heat := figure.Heat(axes[0], axes[1], slices.Collect(slices.Chunk(z, mapSide))).Label(label)
		f := m.onMap(figure.New(heat, data), axes)
		if top := m.countCeiling(); slices.Max(z) > top {
			f = f.ColorRange(0, top)
		}
		return f
	}
	data, sd, sdLabel := figure.Points(m.data.x[0], m.data.x[1]), p.SD, "sd of new data"
	if s.latent {
		sd, sdLabel = p.LatentSD, "sd of the "+cmp.Or(m.traits().function, "function")
	}
	return figure.Grid(2, panel("mean of "+m.output, p.Mean, data.ColorBy(m.data.y)), panel(sdLabel, sd, data.Dark())), nil
}

// Plot draws each prediction with its interval: with one input, against it and
// beside the data; else against its row.
//
// Options: [Latent].
func (p *Prediction) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Plot", opts, "Latent")
	if err != nil {
		return nil, err
	}
	return p.model.view().plotPrediction(p, s), nil
}

func (numberView) plotPrediction(p *Prediction, s settings) *figure.Figure {
	m, f, x := p.model, figure.New().XLabel("row"), indices(len(p.Mean))
	single := len(p.x) == 1 && len(m.numericColumns()) == 1
	if single {
		x, f = p.x[0], along(f, m.cov.Columns[0])
	}
	lower, upper, about := p.interval(s.latent)
	if single && len(x) > 30 && slices.IsSorted(x) {
		f = f.Add(p.band(x, s.latent), figure.Line(x, p.Mean).Label("mean"))
	} else {
		f = f.Add(intervalBars(x, lower, upper).Color(1), figure.Points(x, p.Mean).Color(1).Label("mean and "+percent(p.level)+" interval of "+about))
	}
	if single {
		data := m.dataLayers(sequence(m.Len()), 0, figure.Layer.Dark)
		data[len(data)-1] = data[len(data)-1].Label("data")
		f = f.Add(data...)
	}
	if top := m.countCeiling(); slices.ContainsFunc(sequence(len(x)), p.wild) && max(slices.Max(upper), slices.Max(p.Mean)) > top {
		f = f.YRange(-0.03*top, top)
	}
	return f.YLabel(m.output)
}

func intervalBars(x, lower, upper []float64) figure.Layer {
	rows := sequence(len(x))
	return figure.ErrorBars(x, apply(rows, func(i int) float64 { return (lower[i] + upper[i]) / 2 }), apply(rows, func(i int) float64 { return (upper[i] - lower[i]) / 2 }))
}

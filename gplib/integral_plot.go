package gplib

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
)

// Plot draws the model, as a curve over one input with the area shaded or as a map
// over two, beside the normal density of the integral.
func (r *Integral) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	if _, err := newSettings("Plot", opts); err != nil {
		return nil, err
	}
	m, draw := r.model, r.plotCurve
	switch inputs := len(m.numericColumns()); {
	case inputs == 2 && len(m.data.x) == 2:
		draw = r.plotMap
	case inputs > 1:
		return r.plotDensity(), nil
	}
	f, err := draw(ctx)
	if err != nil {
		return nil, err
	}
	return figure.Grid(2, f, r.plotDensity()), nil
}

// plotDensity shows a sharply known integral by its distance from the mean, as no axis has room for its digits.
func (r *Integral) plotDensity() *figure.Figure {
	centre, label := r.Mean, "integral"
	if r.SD < 1e-3*max(r.Mean, -r.Mean) {
		centre, label = 0, "integral less "+digitsFor(r.Mean, r.SD/10)
	}
	density := distuv.Normal{Mu: centre, Sigma: r.SD}.Prob
	all := floats.Span(make([]float64, 200), centre-4*r.SD, centre+4*r.SD)
	inside := floats.Span(make([]float64, 100), centre+r.Lower-r.Mean, centre+r.Upper-r.Mean)
	return figure.New(
		figure.Band(inside, make([]float64, len(inside)), apply(inside, density)).Label(percent(r.level)+" interval"),
		figure.Line(all, apply(all, density)),
	).XLabel(label).YLabel("density")
}

func (r *Integral) plotCurve(ctx context.Context) (*figure.Figure, error) {
	m := r.model
	j := m.numericColumns()[0]
	lo, hi := r.box.Lo[j], r.box.Hi[j]
	// Data within the box's own width of it show what the area rests on.
	from, to := max(min(lo, slices.Min(m.data.x[j])), lo-(hi-lo)), min(max(hi, slices.Max(m.data.x[j])), hi+(hi-lo))
	grid := append(m.grid(settings{ranges: [][2]float64{{from, to}}}, j, 0), lo, hi)
	slices.Sort(grid)
	x := apply(r.box.Lo, func(v float64) []float64 { return slices.Repeat([]float64{v}, len(grid)) })
	x[j] = grid
	p, _, err := m.predict(ctx, x, question{level: r.level, draws: plotDraws / 3, brief: true})
	if err != nil {
		return nil, err
	}
	first, last := slices.Index(grid, lo), slices.Index(grid, hi)+1
	rows := slices.DeleteFunc(sequence(m.Len()), func(i int) bool {
		return slices.ContainsFunc(sequence(len(x)), func(k int) bool { return k != j && m.data.x[k][i] != r.box.Lo[k] })
	})
	// Far from 0, shading down to it would flatten the curve.
	floor := 0.0
	if least, most := slices.Min(p.LatentLower), slices.Max(p.LatentUpper); least > most-least {
		floor = least - (most-least)/4
	} else if -most > most-least {
		floor = most + (most-least)/4
	}
	f := figure.New(
		figure.Band(grid[first:last], slices.Repeat([]float64{floor}, last-first), p.Mean[first:last]).Color(4).Label("area"),
		p.band(grid, true).Color(0), figure.Line(grid, p.Mean).Color(0).Label("mean"),
	)
	return along(f.Add(m.dataLayers(rows, j, figure.Layer.Dark)...), m.cov.Columns[j]).YLabel(m.output).XRange(from, to), nil
}

func (r *Integral) plotMap(ctx context.Context) (*figure.Figure, error) {
	m := r.model
	axes, x := m.mapPoints(settings{ranges: [][2]float64{{r.box.Lo[0], r.box.Hi[0]}, {r.box.Lo[1], r.box.Hi[1]}}})
	p, _, err := m.predict(ctx, x, question{level: r.level, draws: plotDraws / 10, brief: true})
	if err != nil {
		return nil, err
	}
	heat := figure.Heat(axes[0], axes[1], slices.Collect(slices.Chunk(p.Mean, mapSide))).Label("mean of " + m.output)
	return m.onMap(figure.New(heat, figure.Points(m.data.x[0], m.data.x[1]).ColorBy(m.data.y)), axes), nil
}

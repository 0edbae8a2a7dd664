package chart

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Integral draws the model, as a curve over one input with the area shaded or as a
// map over two, beside the normal density of the integral.
func Integral(ctx context.Context, r *model.Integral) (*figure.Figure, error) {
	draw := area
	switch {
	case r.Fit.Numeric(2):
		draw = volume
	case len(r.Fit.NumericColumns()) > 1:
		return density(r), nil
	}
	f, err := draw(ctx, r)
	if err != nil {
		return nil, err
	}
	return figure.Grid(2, f, density(r)), nil
}

// density shows a sharply known integral by its distance from the mean, as no axis has room for its digits.
func density(r *model.Integral) *figure.Figure {
	centre, label := r.Mean, "integral"
	if r.SD < 1e-3*math.Abs(r.Mean) {
		centre, label = 0, "integral less "+phrase.ToError(r.Mean, r.SD/10)
	}
	normal := distuv.Normal{Mu: centre, Sigma: r.SD}.Prob
	all := floats.Span(make([]float64, 200), centre-4*r.SD, centre+4*r.SD)
	inside := floats.Span(make([]float64, 100), centre+r.Lower-r.Mean, centre+r.Upper-r.Mean)
	return figure.New(
		figure.Band(inside, make([]float64, len(inside)), list.Map(inside, normal)).Label(phrase.Percent(r.Level)+" interval"),
		figure.Line(all, list.Map(all, normal)),
	).XLabel(label).YLabel("density")
}

func area(ctx context.Context, r *model.Integral) (*figure.Figure, error) {
	f := r.Fit
	j := f.NumericColumns()[0]
	lo, hi := r.Box.Lo[j], r.Box.Hi[j]
	// Data within the box's own width of it show what the area rests on.
	from := max(min(lo, slices.Min(f.Rows.X[j])), lo-(hi-lo))
	to := min(max(hi, slices.Max(f.Rows.X[j])), hi+(hi-lo))
	grid := append(Grid(f.Estimate, Options{Ranges: [][2]float64{{from, to}}}, j, 0), lo, hi)
	slices.Sort(grid)
	p, err := f.Predict(ctx, model.Query{X: model.Line(r.Box.Lo, j, grid), Level: r.Level, Draws: model.CurveDraws / 3, Brief: true})
	if err != nil {
		return nil, err
	}
	first, end := slices.Index(grid, lo), slices.Index(grid, hi)+1
	floor := slices.Repeat([]float64{shadingFloor(p.Latent)}, end-first)
	sameLevels := list.Where(f.Len(), func(i int) bool {
		return !slices.ContainsFunc(list.Indices(len(f.Rows.X)), func(k int) bool { return k != j && f.Rows.X[k][i] != r.Box.Lo[k] })
	})
	picture := figure.New(
		figure.Band(grid[first:end], floor, p.Observed.Mean[first:end]).Color(4).Label("area"),
		labelledBand(f.Problem, p, grid, true).Color(0),
		figure.Line(grid, p.Observed.Mean).Color(0).Label("mean"),
	).Add(dataLayers(f.Rows.Pick(sameLevels), j, figure.Layer.Dark)...)
	return Along(picture, f.Cov.Columns[j]).YLabel(f.Spec.Output).XRange(from, to), nil
}

// shadingFloor is 0, unless the curve is so far from it that shading down to there would flatten it.
func shadingFloor(b model.Band) float64 {
	least, most := slices.Min(b.Lower), slices.Max(b.Upper)
	switch height := most - least; {
	case least > height:
		return least - height/4
	case -most > height:
		return most + height/4
	}
	return 0
}

func volume(ctx context.Context, r *model.Integral) (*figure.Figure, error) {
	f := r.Fit
	grid := planeOver(f.Cov.Columns, r.Box)
	p, err := f.Predict(ctx, model.Query{X: grid.points(), Level: r.Level, Draws: model.CurveDraws / 10, Brief: true})
	if err != nil {
		return nil, err
	}
	data := figure.Points(f.Rows.X[0], f.Rows.X[1]).ColorBy(f.Rows.Y)
	return grid.frame(figure.New(grid.heat(p.Observed.Mean).Label("mean of "+f.Spec.Output), data)), nil
}

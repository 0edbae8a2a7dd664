package chart

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// series draws a model of one input. A line through a long series would be a
// blot, so that gets its average, and below it a stretch in full detail.
func series(ctx context.Context, m model.Predictor, o Options, all Level) (*figure.Figure, error) {
	// A series is long if its plot would hold so many rows, and so many steps of its fastest wiggle.
	const longRows, longSteps = 5_000, 800
	const detailRows, detailSteps = 300, 200
	e := m.About()
	x, step := e.Rows.X[0], e.FinestStep()
	lo, hi := o.ends(0, x, 0)
	visible := dist.Sorted(list.Filter(x, func(v float64) bool { return v >= lo && v <= hi }))
	n := len(visible)
	if n < longRows || visible[n-1]-visible[0] < longSteps*step {
		return curves(ctx, m, o, []Level{all})
	}
	whole, err := binned(ctx, m, o, lo, hi)
	if err != nil {
		return nil, err
	}
	from := visible[n/2]
	to := max(from+detailSteps*step, visible[n/2+detailRows])
	near := Level{rows: list.Where(len(x), func(i int) bool { return x[i] >= from && x[i] <= to })}
	detail, err := curves(ctx, m, Options{Level: o.Level, Latent: o.Latent, Ranges: [][2]float64{{from, to}}}, []Level{near})
	if err != nil {
		return nil, err
	}
	return figure.Grid(1, o.withHeights(whole).Add(figure.VLine(from).Color(1).Label("detail below")), detail), nil
}

// binned draws the data with the mean and the spread of the predictions in each of some bins.
func binned(ctx context.Context, m model.Predictor, o Options, lo, hi float64) (*figure.Figure, error) {
	const bins, perBin = 256, 64
	e := m.About()
	width := (hi - lo) / bins
	random := dist.Random(1) // a regular grid could fall in step with a cycle
	x := list.Make(bins*perBin, func(i int) float64 { return lo + width*(float64(i)+random.Float64())/perBin })
	p, err := m.Predict(ctx, model.Query{X: cov.Points{x}, Level: o.Level, Draws: model.CurveDraws / 30})
	if err != nil {
		return nil, err
	}
	about := "new data"
	if o.Latent {
		about = "the function"
	}
	means, sd, back := normalView(e, p, o.Latent)
	_, name := e.Middle(p)
	b := model.NewBand(bins)
	for k := range bins {
		sds := sd[k*perBin:][:perBin]
		mean, between := stat.PopMeanVariance(means[k*perBin:][:perBin], nil)
		reach := dist.Z(o.Level) * math.Sqrt(between+floats.Dot(sds, sds)/perBin)
		b.Set(k, dist.Summary{Mean: back(mean), Lower: back(mean - reach), Upper: back(mean + reach)})
	}
	centres := floats.Span(make([]float64, bins), lo+width/2, hi-width/2)
	span := e.Cov.Literal(cov.Param{Term: &cov.Term{Columns: []int{0}}, Param: param.New("", param.Width)}, width, 2)
	f := figure.New(
		figure.Points(e.Rows.X[0], e.Rows.Y).Dark().Label("data"),
		figure.Line(centres, b.Mean).Color(0).Label(fmt.Sprint(name, ", in bins of ", span)),
		figure.Line(centres, b.Lower).Color(0).Thin().Label(phrase.Percent(o.Level)+" of "+about),
		figure.Line(centres, b.Upper).Color(0).Thin(),
	)
	return Along(f, e.Cov.Columns[0]).YLabel(e.Spec.Output).XRange(lo, hi), nil
}

// normalView returns the means and sds of a predictive on the scale where it is about normal, and the way back to y.
func normalView(e *model.Estimate, p *model.Predictive, latent bool) (means, sds []float64, back func(float64) float64) {
	means, sds, back = p.Observed.Mean, p.Observed.SD, e.Likelihood.Link.Inverse
	if e.Transform != nil {
		g, z := e.Transform.At(e.Theta), dist.Z(p.Level)
		means, back = p.Latent.Mean, g.Back
		sds = list.Make(len(means), func(i int) float64 { return (g.Forward(p.Observed.Upper[i]) - means[i]) / z })
	}
	if latent {
		sds = p.Latent.SD
	}
	return means, sds, back
}

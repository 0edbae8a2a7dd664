package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A series is long if its plot would hold so many rows, and so many steps of its fastest wiggle.
const longRows, longSteps = 5_000, 800

// visible returns the sorted x of the rows that a plot of a series shows.
func (m *Model) visible(s settings) []float64 {
	lo, hi := m.ends(s, 0, 0, 0)
	x := slices.DeleteFunc(slices.Clone(m.data.x[0]), func(v float64) bool { return v < lo || v > hi })
	slices.Sort(x)
	return x
}

// plotSeries draws a model of one input. A line through a long series would be a
// blot, so that gets its average, and below it a stretch in full detail.
func (m *Model) plotSeries(ctx context.Context, s settings, levels []plotLevel) (*figure.Figure, error) {
	x, step := m.visible(s), m.finestStep()
	if len(x) < longRows || x[len(x)-1]-x[0] < longSteps*step {
		return m.plotCurves(ctx, s, levels)
	}
	whole, err := m.plotAverage(ctx, s, levels[0].rows)
	if err != nil {
		return nil, err
	}
	const detailRows, detailSteps = 300, 200
	from := x[len(x)/2]
	to := max(from+detailSteps*step, x[len(x)/2+detailRows])
	s.ranges = [][2]float64{{from, to}}
	near := slices.DeleteFunc(levels[0].rows, func(i int) bool { return m.data.x[0][i] < from || m.data.x[0][i] > to })
	detail, err := m.plotCurves(ctx, s, []plotLevel{{rows: near}})
	if err != nil {
		return nil, err
	}
	return figure.Grid(1, whole.Add(figure.VLine(from).Color(1).Label("detail below")), detail), nil
}

// plotAverage draws the data with the mean and the spread of the predictions in each of some bins.
func (m *Model) plotAverage(ctx context.Context, s settings, rows []int) (*figure.Figure, error) {
	const bins, perBin = 256, 64
	lo, hi := m.ends(s, 0, 0, 0)
	width, random := (hi-lo)/bins, newRandom(1)
	// A regular grid could fall in step with a cycle.
	x := apply(sequence(bins*perBin), func(i int) float64 { return lo + width*(float64(i)+random.Float64())/perBin })
	p, _, err := m.predict(ctx, cov.Points{x}, question{level: s.level, draws: plotDraws / 30})
	if err != nil {
		return nil, err
	}
	sd, about := p.SD, "new data"
	if s.latent {
		sd, about = p.LatentSD, "the function"
	}
	var mean, lower, upper []float64
	for first := 0; first < len(x); first += perBin {
		average, between := stat.PopMeanVariance(p.Mean[first:][:perBin], nil)
		within := floats.Dot(sd[first:][:perBin], sd[first:][:perBin]) / perBin
		reach := distuv.UnitNormal.Quantile((1+s.level)/2) * math.Sqrt(between+within)
		mean, lower, upper = append(mean, average), append(lower, average-reach), append(upper, average+reach)
	}
	centres := floats.Span(make([]float64, bins), lo+width/2, hi-width/2)
	span := m.cov.Literal(cov.Param{Term: &cov.Term{Columns: []int{0}}, Param: param.New("", param.Width)}, width, 2)
	f := figure.New(
		figure.Points(cov.Pick(m.data.x[0], rows), cov.Pick(m.data.y, rows)).Dark().Label("data"),
		figure.Line(centres, mean).Color(0).Label(fmt.Sprint("mean, in bins of ", span)),
		figure.Line(centres, lower).Color(0).Thin().Label(percent(s.level)+" of "+about),
		figure.Line(centres, upper).Color(0).Thin(),
	)
	return along(f, m.cov.Columns[0]).YLabel(m.output).XRange(lo, hi), nil
}

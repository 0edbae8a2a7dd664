package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/structural"
)

// A Part is a piece of the heaviest model, in the units of y. All but the trend are what they add to the trend.
type Part struct {
	Name                 string
	Along                cov.Column // the time, or the place in a season
	X                    []float64
	Median, Lower, Upper []float64

	// Of a season:
	Latest []float64 // the median as it stands at the last row
	Places []string  // the names of X = 1, 2 and so on, if they have any
}

// Parts returns the trend, each season averaged over the rows, what the regressors add, and the short swings.
func (f *Forecaster) Parts(ctx context.Context, level float64) ([]Part, error) {
	const mostRows = 2000
	b := f.Members[0]
	rows := list.Even(b.rows.Len(), mostRows)
	rows[len(rows)-1] = b.rows.Len() - 1
	series := b.form.NewSeries(b.rows, b.form.Origin)
	smoothed := make([][]structural.Marginals, structural.Parts) // by part and draw
	for _, d := range b.Draws {
		parts, err := b.form.Smooth(ctx, series, d.Theta, rows)
		if err != nil {
			return nil, err
		}
		for k, part := range parts {
			smoothed[k] = append(smoothed[k], part)
		}
	}
	bands := list.Map(smoothed, func(draws []structural.Marginals) model.Band { return b.band(draws, level) })
	_, offset, err := b.rowsAt(b.Problem.Rows.X)
	if err != nil {
		return nil, err
	}
	average := dist.Mean(offset)
	trend := bands[structural.TrendPart].Mean
	floats.AddConst(average, trend)
	over := func(name string, band model.Band, base, zero func(i int) float64) Part {
		p := b.part(band, base, zero)
		p.Name, p.Along, p.X = name, f.Request.Columns[0], cov.Pick(b.rows.T, rows)
		return p
	}
	onTrend := func(i int) float64 { return trend[i] }
	lessTrend := func(i int) float64 { return b.warp.Back(trend[i]) }

	whole := bands[structural.TrendPart]
	floats.AddConst(average, whole.Lower)
	floats.AddConst(average, whole.Upper)
	none := func(int) float64 { return 0 }
	patterns, err := f.patterns(ctx, series, trend[len(trend)-1], level)
	if err != nil {
		return nil, err
	}
	parts := slices.Concat([]Part{over("trend", whole, none, none)}, patterns)
	if len(b.rows.Basis) > 1 {
		withOffset := func(i int) float64 { return trend[i] + offset[rows[i]] - average }
		parts = append(parts, over("regressors", bands[structural.MeanPart], withOffset, lessTrend))
	}
	return append(parts, over("swings", bands[structural.SwingPart], onTrend, lessTrend)), nil
}

// band mixes the draws. Its Mean is the median.
func (b *Bound) band(draws []structural.Marginals, level float64) model.Band {
	band, weights := model.NewBand(len(draws[0].Mean)), weightsOf(b.Draws)
	for i := range band.Mean {
		mixture := mixtureAt(draws, weights, i)
		summary := mixture.Summary(dist.Z(level))
		summary.Mean = mixture.Quantile(0)
		band.Set(i, summary)
	}
	return band
}

// part takes a band of the transformed y, on top of a base, to the units of y, and measures it from a zero.
func (b *Bound) part(band model.Band, base, zero func(i int) float64) Part {
	back := func(z []float64) []float64 {
		return list.Make(len(z), func(i int) float64 { return b.warp.Back(base(i)+z[i]) - zero(i) })
	}
	return Part{Median: back(band.Mean), Lower: back(band.Lower), Upper: back(band.Upper)}
}

// patterns folds each season to its period. A harmonic counts towards the shortest period in which it repeats,
// so that a week's pattern is how its days differ from the usual day. A season that drifts is known
// far better on average than at any one time, so the band is that of its average.
func (f *Forecaster) patterns(ctx context.Context, series *structural.Series, trend, level float64) ([]Part, error) {
	const mostPoints = 400
	b, seasons, c := f.Members[0], f.Estimate.Seasons, f.Request.Calendar()
	periods := lasting(seasons)
	if len(periods) == 0 {
		return nil, nil
	}
	var averages []*structural.Filter
	for _, d := range b.Draws {
		average, err := b.form.MeanSeasons(ctx, series, d.Theta)
		if err != nil {
			return nil, err
		}
		averages = append(averages, average)
	}
	owner := func(season, harmonic int) int {
		return slices.IndexFunc(periods, func(period float64) bool {
			cycles := float64(harmonic) * period / seasons[season].Period
			return !seasons[season].Passing && cycles > 0.5 && math.Abs(math.Remainder(cycles, 1)) < 1e-9
		})
	}
	return list.Make(len(periods), func(k int) Part {
		period, last := periods[k], f.Request.Last()
		times := list.Make(mostPoints, func(i int) float64 { return last + period*float64(i)/mostPoints })
		if steps := math.Round(period / c.Step); steps <= mostPoints { // between the steps nothing is known
			times = list.Filter(c.Next(last, int(steps)), func(t float64) bool { return t < last+period+c.Step/2 })
		}
		if len(times) == 0 {
			times = []float64{last}
		}
		name, place := c.Cycle(period)
		slices.SortFunc(times, func(s, t float64) int { return cmp.Compare(place(s), place(t)) })
		at := b.form.NewSeries(structural.Rows{T: times}, last)
		pattern := func(filters []*structural.Filter) Part {
			draws := list.Map(filters, func(filter *structural.Filter) structural.Marginals {
				return filter.Pattern(at, func(season, harmonic int) bool { return owner(season, harmonic) == k })
			})
			return b.part(b.band(draws, level), func(int) float64 { return trend }, func(int) float64 { return b.warp.Back(trend) })
		}
		p := pattern(averages)
		p.Name, p.Along, p.X = "season of "+c.PeriodText(period), cov.Column{Name: name}, list.Map(times, place)
		p.Latest, p.Places = pattern(f.filters[0]).Median, c.PlaceNames(period)
		return p
	}), nil
}

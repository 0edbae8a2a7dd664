package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// ForecastComponents split a series into its trend, each season, the effect of any regressors, and short swings.
type ForecastComponents struct {
	Parts []ForecastPart

	of    forecast.Request
	parts []forecast.Part
}

// A ForecastPart is in the units of y. Each but the trend is what it adds to the trend.
type ForecastPart struct {
	Name                 string
	Along                string // what X is: the time, or for a season the place in it, such as the month
	X                    []float64
	Median, Lower, Upper []float64
	Latest               []float64 // a season's median as it stands at the last row; nil for other parts
}

// Components splits the series as the model with the most weight does. A season is folded to its period, and
// averaged over the rows. The other parts are given at up to 2,000 of the rows.
//
// Options: [Level].
func (f *ForecastResult) Components(ctx context.Context, opts ...Option) (*ForecastComponents, error) {
	_, q, err := askAgain("ForecastResult.Components", f.query, opts)
	if err != nil {
		return nil, err
	}
	parts, err := f.forecaster.Parts(ctx, q.Level)
	if err != nil {
		return nil, err
	}
	return &ForecastComponents{of: f.forecaster.Request, parts: parts, Parts: list.Map(parts, func(p forecast.Part) ForecastPart {
		return ForecastPart{
			Name: p.Name, Along: p.Along.Name, X: slices.Clone(p.X),
			Median: slices.Clone(p.Median), Lower: slices.Clone(p.Lower), Upper: slices.Clone(p.Upper), Latest: slices.Clone(p.Latest),
		}
	})}, nil
}

// Table returns the parts one above another. A row has a time, or a place in a season.
func (c *ForecastComponents) Table() *table.Table {
	names := list.Map(c.parts, func(p forecast.Part) string { return p.Name })
	return report.Stack("part", names, list.Map(c.parts, func(p forecast.Part) *table.Table {
		return report.Table(report.Inputs([]cov.Column{p.Along}, cov.Points{p.X}),
			table.Numbers("median", p.Median), table.Numbers("lower", p.Lower), table.Numbers("upper", p.Upper))
	}))
}

// summary gives each part's least and greatest value, and where they are.
func (c *ForecastComponents) summary() *table.Table {
	end := func(name string, pick func([]float64) float64) []*table.Column {
		return []*table.Column{
			table.Numbers(name, list.Map(c.parts, func(p forecast.Part) float64 { return pick(p.Median) })),
			table.Texts(name+" at", list.Map(c.parts, func(p forecast.Part) string {
				at := p.X[max(0, slices.Index(p.Median, pick(p.Median)))]
				if p.Along.Name == c.of.Columns[0].Name {
					return c.of.TimeText(at)
				}
				return fmt.Sprintf("%.4g", at)
			})),
		}
	}
	return report.Table(
		[]*table.Column{
			table.Texts("part", list.Map(c.parts, func(p forecast.Part) string { return p.Name })),
			table.Texts("along", list.Map(c.parts, func(p forecast.Part) string { return p.Along.Name })),
		},
		slices.Concat(end("least", slices.Min), end("greatest", slices.Max))...)
}

// String returns the range of each part as text.
func (c *ForecastComponents) String() string { return c.summary().String() }

// HTML returns the range of each part as a notebook shows it.
func (c *ForecastComponents) HTML() string { return c.summary().HTML() }

// Plot draws a panel for each part, with its band.
func (c *ForecastComponents) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Parts(c.of, c.parts), noOptions("Plot", opts)
}

package chart

import (
	"context"
	"errors"
	"math"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/sensitivity"
)

// MainEffects are the function along each input, averaged over the rows.
type MainEffects struct {
	of     *model.Problem
	level  float64
	traces []*trace
}

// NewMainEffects leaves out inputs of more levels than an axis can name.
func NewMainEffects(ctx context.Context, f *model.Fit, level float64) (*MainEffects, error) {
	const steps = 30
	e := &MainEffects{of: f.Problem, level: level}
	for j, values := range f.Rows.X {
		var axis xAxis
		if f.Discrete(j) || dist.TwoValued(values) || dist.Constant(values) {
			axis = levelAxis(f.Cov.Columns[j], values)
		} else {
			axis = gridAxis(f.Estimate, Options{}, j, 0, steps)
		}
		if !axis.ranked() {
			e.traces = append(e.traces, axis.trace(model.Profile{Column: j, Rows: list.Indices(f.Len()), Average: true}))
		}
	}
	if e.traces == nil {
		return nil, errors.New("each input has too many levels for a main effect; see RandomEffects")
	}
	return e, fill(ctx, f, level, e.traces)
}

// Len returns the number of curves.
func (e *MainEffects) Len() int { return len(e.traces) }

// Curve returns the column of curve k, its values, and the function there in the units of y.
func (e *MainEffects) Curve(k int) (column int, x []float64, y model.Band) {
	t := e.traces[k]
	return t.Column, t.values, t.shown
}

// Figure draws a panel for each curve, all on one vertical scale.
func (e *MainEffects) Figure() *figure.Figure {
	heights := extentOf()
	for _, t := range e.traces {
		heights = heights.join(extentOf(t.shown.Lower, t.shown.Upper))
	}
	panels := list.Make(len(e.traces), func(k int) *figure.Figure {
		t := e.traces[k]
		spread, middle := t.estimates(t.shown, 0)
		if k == 0 {
			spread = spread.Label(phrase.Percent(e.level) + " band")
		}
		return Options{}.withYAxis(t.frame(figure.New(spread, middle)), e.of, heights).YLabel(heightName(e.of))
	})
	return figure.Grid(min(len(panels), max(3, int(math.Sqrt(float64(len(panels)))))), panels...)
}

// Sobol draws the two indices of each input, with their intervals.
func Sobol(p *model.Problem, indices []sensitivity.Index) *figure.Figure {
	const apart = 0.1
	f := figure.New()
	add := func(name string, colour int, shift float64, shares []sensitivity.Share) {
		x := list.Make(len(shares), func(j int) float64 { return float64(j) + shift })
		estimates := list.Map(shares, func(s sensitivity.Share) float64 { return s.Estimate })
		lower := list.Map(shares, func(s sensitivity.Share) float64 { return s.Lower })
		upper := list.Map(shares, func(s sensitivity.Share) float64 { return s.Upper })
		f = f.Add(intervalBars(x, lower, upper).Color(colour), figure.Points(x, estimates).Color(colour).Marker(2+colour).Label(name))
	}
	add("first order", 0, -apart, list.Map(indices, func(i sensitivity.Index) sensitivity.Share { return i.First }))
	add("total", 1, apart, list.Map(indices, func(i sensitivity.Index) sensitivity.Share { return i.Total }))
	return f.Add(figure.HLine(0).Dark().Thin()).XNames(p.Inputs()...).YLabel("share of the variance of " + heightName(p))
}

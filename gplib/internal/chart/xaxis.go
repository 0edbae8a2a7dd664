package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// mostNames is how many levels an axis shows by name. More are ranked by their heights.
const mostNames = 30

// An xAxis is a column as a picture runs along it.
type xAxis struct {
	column        cov.Column
	values        []float64 // a grid, or the levels from left to right
	ends          []float64 // nil leaves them to the figure
	discrete, log bool
}

// gridAxis returns at least so many steps along a column, and enough to show the model's
// fastest wiggle. They stop short of a margin in which the model has no value.
func gridAxis(e *model.Estimate, o Options, column int, margin float64, fewestSteps int) xAxis {
	const mostSteps = 3000
	x := e.Rows.X[column]
	least, most := slices.Min(x), slices.Max(x)
	lo, hi := o.ends(0, x, margin)
	a := xAxis{column: e.Cov.Columns[column], log: (o.Ranges == nil || lo > 0) && suitsLogAxis(e, column)}
	if a.log && o.Ranges == nil {
		room := math.Pow(most/least, margin)
		lo, hi = least/room, most*room
	}
	a.ends = []float64{lo, hi}
	if o.Ranges == nil && !e.Defined(column, lo) {
		lo = least
	}
	if o.Ranges == nil && !e.Defined(column, hi) {
		hi = most
	}
	if a.log {
		a.values = floats.LogSpan(make([]float64, fewestSteps+1), lo, hi)
		return a
	}
	steps := max(float64(fewestSteps), min(mostSteps, math.Round((hi-lo)/e.FinestStep())))
	a.values = floats.Span(make([]float64, 1+int(steps)), lo, hi)
	a.values[int(steps)] = hi // which rounding might pass
	return a
}

// suitsLogAxis reports whether the model needs a column to be positive, as under log(dose),
// and its values span much and are spread more evenly by their logarithms.
func suitsLogAxis(e *model.Estimate, column int) bool {
	const wide = 20
	x := e.Rows.X[column]
	least, most := slices.Min(x), slices.Max(x)
	if least <= 0 || most < wide*least || e.Defined(column, -least) {
		return false
	}
	middle := dist.Median(x)
	return math.Abs(math.Log(middle/least)/math.Log(most/least)-0.5) < math.Abs((middle-least)/(most-least)-0.5)
}

// levelAxis has a place for each different value.
func levelAxis(column cov.Column, values []float64) xAxis {
	return xAxis{column: column, values: slices.Compact(dist.Sorted(values)), discrete: true}
}

func (a xAxis) ranked() bool { return a.discrete && len(a.values) > mostNames }

// rank orders the levels by a height at each, if they are too many to name. It returns where each was.
func (a xAxis) rank(heights []float64) (ranked xAxis, order []int) {
	order = list.Indices(len(a.values))
	if a.ranked() {
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(heights[i], heights[j]) })
	}
	a.values = cov.Pick(a.values, order)
	return a, order
}

// places returns where some of the column's values are drawn.
func (a xAxis) places(values []float64) []float64 {
	if !a.discrete {
		return values
	}
	place := make(map[float64]float64, len(a.values))
	for k, v := range a.values {
		place[v] = float64(k)
	}
	return list.Map(values, func(v float64) float64 { return place[v] })
}

// jittered is places, with the rows of each level spread out a little.
func (a xAxis) jittered(values []float64) []float64 {
	const width = 0.44
	x := a.places(values)
	if !a.discrete {
		return x
	}
	random := dist.Random(1)
	return list.Map(x, func(v float64) float64 { return v + width*(random.Float64()-0.5) })
}

// interpolate returns, at some of the column's values, heights that are known at the axis's. Beyond its ends they are NaN.
func (a xAxis) interpolate(heights, at []float64) []float64 {
	if a.discrete {
		return list.Map(a.places(at), func(place float64) float64 { return heights[int(place)] })
	}
	return list.Map(at, func(v float64) float64 { return dist.Interpolate(a.values, heights, v) })
}

// frame sets a figure's horizontal axis, and labels it.
func (a xAxis) frame(f *figure.Figure) *figure.Figure {
	f = Along(f, a.column)
	switch {
	case a.ranked():
		return f.XLabel(a.column.Name + ", ranked")
	case a.discrete:
		return f.XNames(list.Map(a.values, func(v float64) string { return obs.ValueText(a.column, v) })...)
	case a.log:
		f = f.XLog()
	}
	if a.ends == nil {
		return f
	}
	return spanning(f, a.ends)
}

// estimates draws a band and its middle, which are given at the axis's values.
func (a xAxis) estimates(b model.Band, colour int) (spread, middle figure.Layer) {
	x := a.places(a.values)
	if a.discrete && !a.ranked() {
		return intervalBars(x, b.Lower, b.Upper).Color(colour), figure.Points(x, b.Mean).Color(colour).Marker(2)
	}
	return figure.Band(x, b.Lower, b.Upper).Color(colour), figure.Line(x, b.Mean).Color(colour)
}

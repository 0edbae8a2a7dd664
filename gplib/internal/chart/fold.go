package chart

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/days"
)

// A Phase asks for a fold.
type Phase struct {
	Period float64 // 0 for each of the model's
	Dated  bool    // the period was given with a unit
	Origin float64 // NaN leaves it open
}

// folds draws one for each cycle that is asked for, with its residuals under it.
func folds(ctx context.Context, f *model.Fit, o Options) (*figure.Figure, error) {
	switch {
	case f.Classifies():
		return nil, errors.New("gp.Phase folds numbers, and this model's y is a class; use Components")
	case o.Held != nil || o.Average || o.Panels != nil || o.Ranges != nil:
		return nil, errors.New("gp.Phase takes the other terms away, so it does not go with gp.Hold, gp.Average, gp.Panels or gp.Range")
	}
	cycles, err := o.cycles(f.Estimate)
	if err != nil {
		return nil, err
	}
	width := 680
	if len(cycles) > 1 {
		width = 470
	}
	var cells []*figure.Figure
	for pair := range slices.Chunk(cycles, 2) {
		var under []*figure.Figure
		for _, c := range pair {
			top, residuals, err := fold(ctx, f, c, o)
			if err != nil {
				return nil, err
			}
			cells = append(cells, top.Resize(width, 370))
			under = append(under, residuals.Resize(width, 150))
		}
		if len(pair) < min(2, len(cycles)) {
			cells = append(cells, nil)
		}
		cells = append(cells, under...)
	}
	return figure.Grid(min(2, len(cycles)), cells...), nil
}

// cycles returns the model's own, or the one that the user gave. That is the model's if it is near.
func (o Options) cycles(e *model.Estimate) ([]model.Cycle, error) {
	const mostFolds, near = 4, 0.02
	cycles := e.Cycles()
	column, err := e.NumericColumn(o.Along)
	if err != nil {
		return nil, fmt.Errorf("gp.Phase: %w", err)
	}
	if o.Along != "" {
		cycles = list.Filter(cycles, func(c model.Cycle) bool { return c.Column == column })
	}
	if period := o.Phase.Period; period > 0 {
		best := model.Cycle{Column: column, Period: period, Origin: math.NaN(), Param: -1}
		miss := near
		for _, c := range cycles {
			if off := math.Abs(c.Period/period - 1); off < miss {
				best, miss = c, off
			}
		}
		c := e.Cov.Columns[best.Column]
		if o.Phase.Dated && !c.Time {
			return nil, fmt.Errorf("gp.Phase: a period with a unit needs a date column, but %q holds numbers; give a plain number", c.Name)
		}
		if !math.IsNaN(o.Phase.Origin) {
			best.Origin = o.Phase.Origin
		}
		return []model.Cycle{best}, nil
	}
	var distinct []model.Cycle
	for _, c := range cycles {
		if !slices.ContainsFunc(distinct, func(d model.Cycle) bool { return e.Contains(d, c) }) {
			distinct = append(slices.DeleteFunc(distinct, func(d model.Cycle) bool { return e.Contains(c, d) }), c)
		}
	}
	if distinct == nil {
		return nil, errors.New("gp.Phase finds no cycle in the model; give the period, as in gp.Phase(12), or add a periodic term")
	}
	return list.First(distinct, mostFolds), nil
}

// A dial is the axis of a fold.
type dial struct {
	origin float64
	place  func(phase float64) float64
	label  string
	frame  func(*figure.Figure) *figure.Figure
}

// newDial shows a year, a week or a day of dates by the calendar, and any other cycle by its phase.
func newDial(c model.Cycle, column cov.Column, middle float64) dial {
	const daysInYear, monday = 365.25, 4 // 1970-01-05
	is := func(period float64) bool {
		return column.Time && math.IsNaN(c.Origin) && math.Abs(c.Period/period-1) < 0.003
	}
	named := func(origin float64, label string, words []string) dial {
		return dial{origin, func(phase float64) float64 { return phase*float64(len(words)) - 0.5 }, label,
			func(f *figure.Figure) *figure.Figure { return f.XNames(words...) }}
	}
	scaled := func(origin float64, label string, length float64) dial {
		return dial{origin, func(phase float64) float64 { return phase * length }, label,
			func(f *figure.Figure) *figure.Figure { return f.XRange(0, length) }}
	}
	switch {
	case is(daysInYear):
		newYear := time.Date(days.Time(middle).Year(), 1, 1, 0, 0, 0, 0, time.UTC)
		return named(days.Of(newYear), "time of year", calendar.Months)
	case is(7):
		start := monday + 7*math.Floor((middle-monday)/7)
		if middle == math.Floor(middle) { // whole dates stand over their names
			start -= 0.5
		}
		return named(start, "day of the week", calendar.Weekdays)
	case is(1):
		return scaled(math.Floor(middle), "hour of the day, UTC", 24)
	}
	origin := c.Origin
	if math.IsNaN(origin) { // a round number near the rows, from which an error in the period adds up least
		unit := math.Pow(10, math.Ceil(math.Log10(c.Period)))
		origin = unit * math.Round(middle/unit)
		if c.Period == math.Round(c.Period) {
			origin = c.Period * math.Round(middle/c.Period)
		}
	}
	from := strconv.FormatFloat(origin, 'g', 11, 64)
	if column.Time {
		from = obs.ValueText(column, origin)
	} else if math.Abs(origin) >= 1 && math.Abs(origin) < 1e11 {
		from = plainDigits(origin, c.Period/1000)
	}
	return scaled(origin, fmt.Sprintf("phase, from %s %s", column.Name, from), 1)
}

// plainDigits writes a number without an exponent, to some precision.
func plainDigits(v, precision float64) string {
	scale := math.Pow(10, max(0, math.Ceil(-math.Log10(precision))))
	return strconv.FormatFloat(math.Round(v*scale)/scale, 'f', -1, 64)
}

// fold draws y against the phase, with all that does not have the cycle taken away.
func fold(ctx context.Context, f *model.Fit, c model.Cycle, o Options) (top, residuals *figure.Figure, err error) {
	const manyRows = 300
	column := f.Cov.Columns[c.Column]
	times := f.Rows.X[c.Column]
	d := newDial(c, column, dist.Sorted(times)[len(times)/2])
	c.Origin = d.origin
	folded, err := f.Fold(ctx, c, model.Some(list.Indices(f.Len()), mostRows), o.Level)
	if err != nil {
		return nil, nil, err
	}
	// Unless y is the function plus noise, the rest is held at its average and not taken away.
	scale, level, name := f.Scale(), 0.0, heightName(f.Problem)+", less the other terms"
	if !f.Linear() {
		level = dist.Mean(folded.Fitted) - dist.Mean(folded.Signal)
		name = heightName(f.Problem) + ", with the other terms held"
	}
	show := func(v []float64) []float64 {
		return list.Map(v, func(v float64) float64 { return scale.Show(level + v) })
	}
	rows := f.Rows.Pick(folded.Rows)
	x := list.Map(rows.X[c.Column], func(t float64) float64 {
		turns := (t - c.Origin) / c.Period
		return d.place(turns - math.Floor(turns))
	})
	y := list.Make(len(x), func(i int) float64 { return scale.Shifted(rows.Y[i], level+folded.Signal[i]-folded.Fitted[i]) })
	rest := floats.SubTo(make([]float64, len(y)), y, show(folded.Signal))

	grid := list.Map(folded.Phases, d.place)
	points, byLevel := foldPoints(f.Problem, rows, x, len(folded.Shapes) == 0)
	style := func(l figure.Layer) figure.Layer { return l.Color(0) }
	if byLevel { // the levels keep the colours that other plots give them
		style = figure.Layer.Dark
	}
	var under, over []figure.Layer
	for k, shape := range folded.Shapes {
		over = append(over, figure.Line(grid, show(shape)).Color(k).Label("from "+startText(column, folded.Starts[k], c.Period)))
	}
	if over == nil && !folded.Empty {
		over = []figure.Layer{style(figure.Line(grid, show(folded.Mean))).Label("cycle")}
		if slices.Max(folded.SD) > 0 {
			under = []figure.Layer{style(figure.Band(grid, show(folded.Lower), show(folded.Upper))).Label(phrase.Percent(o.Level) + " interval")}
		}
	}
	top = figure.New(slices.Concat(under, points(y, true), over)...)
	residuals = figure.New(points(rest, false)...).Add(guide(figure.HLine(0)))
	if len(x) > manyRows {
		groups := phaseBins(x)
		if folded.Shapes == nil {
			top = top.Add(binLayers(x, y, groups, "binned")...)
		}
		residuals = residuals.Add(binLayers(x, rest, groups, "")...)
	}
	title := fmt.Sprintf("period %.6g", c.Period)
	switch {
	case column.Time && c.Period == 1:
		title += " day"
	case column.Time:
		title += " days"
	}
	if folded.Empty {
		title += ", which no term has"
	}
	if len(x) < f.Len() {
		title += fmt.Sprintf("; %s of %s", phrase.Int(len(x)), phrase.Count(f.Len(), "row"))
	}
	return d.frame(top).Title(title).YLabel(name), d.frame(residuals).XLabel(d.label).YLabel("residual"), nil
}

func startText(column cov.Column, start, period float64) string {
	if column.Time && period > 2 {
		return days.Time(math.Round(start)).Format(time.DateOnly)
	}
	if column.Time {
		return days.Text(start, time.Minute)
	}
	return plainDigits(start, period/10)
}

// foldPoints returns a way to draw rows, with their error bars. If it may, it colours them by a column of few levels.
func foldPoints(p *model.Problem, rows obs.Rows, x []float64, coloured bool) (draw func(y []float64, labelled bool) []figure.Layer, byLevel bool) {
	const mostBars = 500
	groups, column := [][]int{list.Indices(len(x))}, -1
	for j := range rows.X {
		if coloured && column < 0 && p.Discrete(j) && len(x) <= mostBars {
			if levels := rows.X.Levels([]int{j}); len(levels) > 1 && len(levels) <= maxLevels {
				groups, column = levels, j
			}
		}
	}
	return func(y []float64, labelled bool) (layers []figure.Layer) {
		for k, group := range groups {
			style, label := figure.Layer.Dark, "data"
			if column >= 0 {
				style = func(l figure.Layer) figure.Layer { return l.Color(k).Marker(k) }
				label = obs.ValueText(p.Cov.Columns[column], rows.X[column][group[0]])
			}
			at, heights := cov.Pick(x, group), cov.Pick(y, group)
			if rows.Errors() != nil && p.Linear() && len(x) <= mostBars {
				layers = append(layers, style(figure.ErrorBars(at, heights, cov.Pick(rows.Errors(), group))).Thin())
			}
			points := style(figure.Points(at, heights))
			if labelled {
				points = points.Label(label)
			}
			layers = append(layers, points)
		}
		return layers
	}, column >= 0
}

// phaseBins has one for each phase if the rows fall on only a few, as hours do in a day.
func phaseBins(x []float64) [][]int {
	const bins, fewPhases, rounding = 24, 60, 1e-4
	phases := cov.Points{list.Map(x, func(v float64) float64 { return math.Round(v / rounding) })}.Levels([]int{0})
	if len(phases) <= fewPhases {
		return phases
	}
	return quantileBins(x, bins)
}

func binLayers(x, y []float64, bins [][]int, label string) []figure.Layer {
	xs, ys, errors := binMeans(x, y, bins)
	return []figure.Layer{figure.ErrorBars(xs, ys, errors).Color(1), figure.Points(xs, ys).Color(1).Marker(2).Label(label)}
}

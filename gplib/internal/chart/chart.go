// Package chart draws results. Package figure knows how to draw; this one knows what.
//
// A model with one input gets its data, mean and band. With a column of levels too, it gets a curve
// for each of up to 8 levels, a panel for each of up to 30, and beyond that twelve panels from the
// lowest y to the highest. Two inputs that are places, or that one term reads, get maps. Any other
// model with levels or a formula gets a curve along each of its first 12 inputs. An axis is
// logarithmic if the model takes that logarithm, and the values span more than a factor of 20.
//
// A map draws a regular grid cell by cell. Other points are dots or, beyond 400, fill the ground
// nearest to them. A phase fold takes a summand with periodic, cosine or a sho of q above 1, or a
// summand of the mean that repeats, with its harmonics up to the fourth.
package chart

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Options are the user's choices for a picture.
type Options struct {
	Level  float64
	Latent bool         // the band is that of the function, not of a new observation
	Ranges [][2]float64 // of the first axis, then of the second

	Along   string   // the input to draw along
	Held    []Choice // each with one value
	Average bool     // over the other inputs
	Panels  *Choice  // the input whose levels get one each
	Phase   *Phase

	Map   []string  // the two inputs of a map
	Show  []string  // words of [Shown]
	Above []float64 // the limits whose chance of being passed is mapped
}

const (
	curveSteps = 400
	mapSide    = 70   // points
	margin     = 0.05 // of the data's span, beyond each end
	maxLevels  = 8    // that one panel tells apart
	fewPoints  = 30   // are drawn one by one, not joined by a line
)

// CheckRanges refuses a range of years on a date column, which would draw an empty picture.
func CheckRanges(p *model.Problem, ranges [][2]float64) error {
	for k, j := range list.First(p.NumericColumns(), len(ranges)) {
		if err := p.CheckSpan("gp.Range", j, ranges[k][0], ranges[k][1]); err != nil {
			return err
		}
	}
	return nil
}

// ends returns the kth range that the user gave or, failing that, a column's with a margin.
func (o Options) ends(k int, column []float64, margin float64) (lo, hi float64) {
	if k < len(o.Ranges) {
		return o.Ranges[k][0], o.Ranges[k][1]
	}
	lo, hi = slices.Min(column), slices.Max(column)
	if lo == hi {
		reach := max(1, 1e-6*math.Abs(lo))
		return lo - reach, hi + reach
	}
	return lo - margin*(hi-lo), hi + margin*(hi-lo)
}

// Grid returns points along a column, close enough to show the model's fastest wiggle.
func Grid(e *model.Estimate, o Options, column int, margin float64) []float64 {
	return gridAxis(e, o, column, margin, curveSteps).values
}

// A Level is the rows that share one curve.
type Level struct {
	label string
	value float64 // in the group's column
	rows  []int
}

// Levels returns the curves of a model that has one numeric input, or nil for any other.
func Levels(p *model.Problem) []Level {
	numeric, x := p.NumericColumns(), p.Rows.X
	switch {
	case len(numeric) != 1 || len(x) > 2:
		return nil
	case len(x) == 1:
		return []Level{{rows: list.Indices(p.Len())}}
	}
	if levels := levelsOf(p, 1-numeric[0]); len(levels) <= maxLevels {
		return levels
	}
	return nil
}

// Points returns those of the level's curve.
func (l Level) Points(p *model.Problem, grid []float64) cov.Points {
	return model.Line(slices.Repeat([]float64{l.value}, len(p.Rows.X)), p.NumericColumns()[0], grid)
}

// A plane is a grid over two inputs.
type plane struct {
	columns []cov.Column
	axes    [2][]float64
}

func newPlane(p *model.Problem, o Options) plane {
	m := plane{columns: p.Cov.Columns}
	for j := range m.axes {
		lo, hi := o.ends(j, p.Rows.X[j], margin)
		m.axes[j] = floats.Span(make([]float64, mapSide), lo, hi)
	}
	return m
}

func planeOver(columns []cov.Column, box design.Box) plane {
	m := plane{columns: columns}
	for j := range m.axes {
		m.axes[j] = floats.Span(make([]float64, mapSide), box.Lo[j], box.Hi[j])
	}
	return m
}

// points returns the grid row after row.
func (m plane) points() cov.Points {
	return cov.Points{slices.Repeat(m.axes[0], mapSide), list.Make(mapSide*mapSide, func(i int) float64 { return m.axes[1][i/mapSide] })}
}

// field arranges a value at each of the points by row.
func (plane) field(values []float64) [][]float64 {
	return slices.Collect(slices.Chunk(values, mapSide))
}

func (m plane) heat(values []float64) figure.Layer {
	return figure.Heat(m.axes[0], m.axes[1], m.field(values))
}

func (m plane) contours(values, levels []float64) figure.Layer {
	return figure.Contour(m.axes[0], m.axes[1], m.field(values), levels)
}

// regions colours each point by the largest of its shares.
func (m plane) regions(shares [][]float64) figure.Layer {
	return figure.Regions(m.axes[0], m.axes[1], list.Make(len(shares[0]), func(k int) [][]float64 { return m.field(list.Column(shares, k)) }))
}

// frame labels a figure over the plane, and sets its ends.
func (m plane) frame(f *figure.Figure) *figure.Figure {
	f = Along(f, m.columns[0]).YLabel(m.columns[1].Zone.Label(m.columns[1].Name))
	if m.columns[1].Time {
		f = f.YDates()
	}
	return spanning(f, m.axes[0]).YRange(m.axes[1][0], m.axes[1][mapSide-1])
}

// Along labels a figure's x axis with a column.
func Along(f *figure.Figure, c cov.Column) *figure.Figure {
	if c.Time {
		f = f.XDates()
	}
	return f.XLabel(c.Zone.Label(c.Name))
}

// spanning ends the x axis where a grid does.
func spanning(f *figure.Figure, grid []float64) *figure.Figure {
	return f.XRange(grid[0], grid[len(grid)-1])
}

// joinable reports whether points are many, and in order, so that a line suits them.
func joinable(x []float64) bool { return len(x) > fewPoints && slices.IsSorted(x) }

// dataLayers draws some rows against a column, with their error bars.
func dataLayers(rows obs.Rows, column int, style func(figure.Layer) figure.Layer) []figure.Layer {
	x := rows.X[column]
	points := style(figure.Points(x, rows.Y))
	switch {
	case rows.Errors() != nil:
		return []figure.Layer{style(figure.ErrorBars(x, rows.Y, rows.Errors())), points}
	case rows.Trials() != nil && rows.Len() <= fewPoints: // shares of few trials must not look as sure as the rest
		b := model.NewBand(len(x))
		for i, trials := range rows.Trials() {
			b.Set(i, wilson(rows.Y[i]*trials, trials, 1))
		}
		return []figure.Layer{style(intervalBars(x, b.Lower, b.Upper)).Thin().Label("±1 standard error"), points}
	}
	return []figure.Layer{points}
}

// wilson returns a share of some trials with Wilson's interval, of z standard errors.
func wilson(successes, trials, z float64) dist.Summary {
	centre := (successes + z*z/2) / (trials + z*z)
	half := z * math.Sqrt(successes*(1-successes/trials)+z*z/4) / (trials + z*z)
	return dist.Summary{Mean: successes / trials, Lower: centre - half, Upper: centre + half}
}

// labelledData is [dataLayers] in the dark colour, with a place in the legend.
func labelledData(rows obs.Rows, column int) []figure.Layer {
	layers := dataLayers(rows, column, figure.Layer.Dark)
	layers[len(layers)-1] = layers[len(layers)-1].Label("data")
	return layers
}

func intervalBars(x, lower, upper []float64) figure.Layer {
	middles := list.Make(len(x), func(i int) float64 { return (lower[i] + upper[i]) / 2 })
	return figure.ErrorBars(x, middles, list.Make(len(x), func(i int) float64 { return (upper[i] - lower[i]) / 2 }))
}

func guide(l figure.Layer) figure.Layer { return l.Dark().Dashed().Thin() }

// Interval returns that of a new observation, or of its expected value, in the units of y.
func Interval(of *model.Problem, p *model.Predictive, latent bool) (lower, upper []float64, about string) {
	switch link := of.Likelihood.Link; {
	case latent && of.Transform != nil:
		return p.Unwarped.Lower, p.Unwarped.Upper, "the median"
	case latent:
		return list.Map(p.Latent.Lower, link.Inverse), list.Map(p.Latent.Upper, link.Inverse), link.Mean
	case of.Rows.Trials() != nil && !p.OfTrials:
		about = link.Mean
	case of.Rows.Errors() != nil:
		about = "new data, before their error bars"
	default:
		about = "new data"
	}
	return p.Observed.Lower, p.Observed.Upper, about
}

// band draws the interval against x, and says which one it is.
func band(of *model.Problem, p *model.Predictive, x []float64, latent bool) (_ figure.Layer, label string) {
	noiseless := of.Likelihood.Conjugate && !of.Cov.HasNoise()
	lower, upper, about := Interval(of, p, latent || noiseless)
	return figure.Band(x, lower, upper), fmt.Sprintf("%s band of %s", phrase.Percent(p.Level), about)
}

func labelledBand(of *model.Problem, p *model.Predictive, x []float64, latent bool) figure.Layer {
	layer, label := band(of, p, x, latent)
	return layer.Label(label)
}

// ceiling returns the most that a plot shows of a y that is exponential in the function, and +Inf for any other.
// Where the function is unsure, the band would flatten the data against the axis.
func ceiling(p *model.Problem) float64 {
	switch {
	case p.Likelihood.Support == likelihood.Counts:
		return 3*slices.Max(p.Rows.Y) + 5
	case p.Transform != nil && p.Transform.Exponential:
		return 3 * slices.Max(p.Rows.Y)
	}
	return math.Inf(1)
}

// capped cuts the y axis at the ceiling, if a prediction reaches above it.
func capped(f *figure.Figure, p *model.Problem, highest float64) *figure.Figure {
	if top := ceiling(p); highest > top {
		return f.YRange(-0.03*top, top)
	}
	return f
}

// runs groups the rows that agree in some columns, and sorts each group along another.
func runs(x cov.Points, same []int, along int) [][]int {
	var groups [][]int
	for _, i := range x.Order(append(slices.Clip(same), along)...) {
		last := len(groups) - 1
		if last < 0 || slices.ContainsFunc(same, func(j int) bool { return x[j][i] != x[j][groups[last][0]] }) {
			groups = append(groups, nil)
			last++
		}
		groups[last] = append(groups[last], i)
	}
	return groups
}

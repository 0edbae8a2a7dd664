package chart

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// mostRows is how many get a point, if each needs a prediction.
const mostRows = 20_000

// profileAxis returns the axis of a profile. A column of two values is drawn at just those.
func profileAxis(e *model.Estimate, o Options, column int) (xAxis, error) {
	const steps, averagedSteps = 100, 60
	c := e.Cov.Columns[column]
	switch {
	case e.Discrete(column) && o.Ranges != nil:
		return xAxis{}, fmt.Errorf("gp.Range needs an axis of numbers, and %q holds levels", c.Name)
	case e.Discrete(column) && o.Average && len(levelAxis(c, e.Rows.X[column]).values) > averagedSteps:
		return xAxis{}, fmt.Errorf("gp.Average serves a column of up to %d levels, and %q has more; leave it out", averagedSteps, c.Name)
	case e.Discrete(column), o.Ranges == nil && dist.TwoValued(e.Rows.X[column]):
		return levelAxis(c, e.Rows.X[column]), nil
	case o.Ranges != nil:
		if err := e.CheckSpan("gp.Range", column, o.Ranges[0][0], o.Ranges[0][1]); err != nil {
			return xAxis{}, err
		}
	}
	if o.Average {
		return gridAxis(e, o, column, margin, averagedSteps), nil
	}
	return gridAxis(e, o, column, margin, steps), nil
}

// A trace is a profile with its axis.
type trace struct {
	xAxis
	model.Profile
	function []float64  // its posterior mean
	shown    model.Band // in the units of y
}

// trace returns a profile along the axis, which is yet to be filled in.
func (a xAxis) trace(p model.Profile) *trace {
	p.Values = a.values
	return &trace{xAxis: a, Profile: p}
}

// fill finds the posterior of each trace.
func fill(ctx context.Context, f *model.Fit, level float64, traces []*trace) error {
	bands, err := f.Profiles(ctx, level, list.Map(traces, func(t *trace) model.Profile { return t.Profile })...)
	scale := f.Scale()
	for k, b := range bands {
		t := traces[k]
		var order []int
		t.xAxis, order = t.rank(b.Mean)
		t.function = cov.Pick(b.Mean, order)
		show := func(v []float64) []float64 { return list.Map(cov.Pick(v, order), scale.Show) }
		t.shown = model.Band{Mean: show(b.Mean), Lower: show(b.Lower), Upper: show(b.Upper)}
	}
	return err
}

// A cloud is the rows that get a point.
type cloud struct {
	obs.Rows
	fitted []float64 // the function at each; nil if they are drawn as they are
}

// clouds returns the rows of each trace. They need no adjusting if they lie on its line.
func clouds(ctx context.Context, f *model.Fit, traces []*trace) ([]cloud, error) {
	read := slices.Concat(f.Mean.Reads(len(f.Rows.X)), shownColumns(f.Problem))
	all := make([]cloud, len(traces))
	adjusted := make([][]int, len(traces))
	for k, t := range traces {
		rows, through := t.Rows, f.Through(t.Profile)
		offLine := func(j int) bool {
			return j != t.Column && slices.ContainsFunc(rows, func(i int) bool { return f.Rows.X[j][i] != through[j] })
		}
		if slices.ContainsFunc(read, offLine) {
			rows = model.Some(rows, mostRows/len(traces))
			adjusted[k] = rows
		}
		all[k].Rows = f.Rows.Pick(rows)
	}
	rows := slices.Concat(adjusted...)
	if len(rows) == 0 {
		return all, nil
	}
	fitted, err := f.Fitted(ctx, rows)
	if err != nil {
		return nil, err
	}
	for k, rows := range adjusted {
		if rows != nil {
			all[k].fitted, fitted = fitted[:len(rows)], fitted[len(rows):]
		}
	}
	return all, nil
}

// name says what the points are, out of so many rows.
func (c cloud) name(e *model.Estimate, rows int) string {
	name := "partial residuals"
	switch {
	case e.Classifies():
		name = "binned residuals"
	case c.fitted == nil:
		return "data"
	}
	if c.Len() < rows {
		name += " of " + phrase.Count(c.Len(), "row")
	}
	return name
}

// points returns the partial residuals: each row as it would be with the other columns as the trace has them.
func (c cloud) points(e *model.Estimate, t *trace) (x, y []float64) {
	scale := e.Scale()
	at := c.X[t.Column]
	curve := t.interpolate(t.function, at)
	fitted := c.fitted
	if fitted == nil {
		fitted = curve
	}
	y = list.Make(c.Len(), func(i int) float64 { return scale.Shifted(c.Y[i], curve[i]-fitted[i]) })
	if !e.Classifies() {
		return t.jittered(at), y
	}
	// Zeros and ones say little, so each bin shows by how much its share misses the fit.
	const bins = 12
	places := t.places(at)
	for i := range y {
		y[i] += scale.Show(curve[i]) - scale.Show(fitted[i])
	}
	x, y, _ = binMeans(places, y, quantileBins(places, bins))
	return x, list.Map(y, func(v float64) float64 { return max(0, min(1, v)) })
}

// quantileBins shares the rows among about so many bins of x. Equal values stay together.
func quantileBins(x []float64, count int) (bins [][]int) {
	order := list.Indices(len(x))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(x[i], x[j]) })
	size := max(10, len(x)/count)
	for len(order) > 0 {
		end := min(size, len(order))
		for end > 1 && end < len(order) && x[order[end]] == x[order[end-1]] {
			end++
		}
		bins = append(bins, order[:end])
		order = order[end:]
	}
	return bins
}

// binMeans returns the averages in each bin, and the standard error of that of y.
func binMeans(x, y []float64, bins [][]int) (xs, ys, errors []float64) {
	for _, rows := range bins {
		xs = append(xs, dist.Mean(cov.Pick(x, rows)))
		ys = append(ys, dist.Mean(cov.Pick(y, rows)))
		errors = append(errors, dist.SD(cov.Pick(y, rows))/math.Sqrt(float64(len(rows))))
	}
	return xs, ys, errors
}

// A panel is a picture without its labels, and the heights that it shows.
type panel struct {
	*figure.Figure
	extent
}

// A key names the layers of a panel for its legend. The zero key gives none.
type key struct{ points, band, middle string }

func newKey(e *model.Estimate, c cloud, rows int, level float64) key {
	k := key{points: c.name(e, rows), middle: "mean"}
	if e.Transform != nil {
		k.middle = "median"
	}
	k.band = fmt.Sprintf("%s interval of the %s", phrase.Percent(level), k.middle)
	return k
}

func (k key) String() string {
	return k.points + ", " + k.middle + " and its " + strings.TrimSuffix(k.band, " of the "+k.middle)
}

// draw puts a trace over its points.
func (t *trace) draw(e *model.Estimate, c cloud, k key) panel {
	spread, middle := t.estimates(t.shown, 0)
	spread, middle = spread.Label(k.band), middle.Label(k.middle)
	if t.ranked() {
		return panel{figure.New(spread, middle), extentOf(t.shown.Lower, t.shown.Upper)}
	}
	x, y := c.points(e, t)
	points := []figure.Layer{figure.Points(x, y).Dark().Label(k.points)}
	if t.discrete && len(x) > 2*fewPoints {
		points[0] = points[0].Color(greyColour).Thin()
	} else if t.discrete {
		points[0] = points[0].Thin()
	}
	if c.Errors() != nil && e.Linear() {
		points = slices.Insert(points, 0, figure.ErrorBars(x, y, c.Errors()).Dark().Thin())
	}
	layers := slices.Concat([]figure.Layer{spread}, points, []figure.Layer{middle})
	if t.discrete {
		layers = append(points, spread, middle)
	}
	return panel{figure.New(layers...), extentOf(y, t.shown.Lower, t.shown.Upper)}
}

// profiles draws one along each of some columns.
func profiles(ctx context.Context, f *model.Fit, o Options, p model.Profile, columns []int) (*figure.Figure, error) {
	const mostColumns = 12
	if len(columns) > 1 && o.Ranges != nil {
		return nil, fmt.Errorf("gp.Range suits one axis, and the model has %d inputs; choose one with gp.Along", len(columns))
	}
	if o.Average && len(columns) > 1 {
		columns = slices.DeleteFunc(columns, func(j int) bool { return isRandom(f.Problem, j) && j != columns[0] })
	}
	shown := list.First(columns, mostColumns)
	traces := make([]*trace, len(shown))
	for k, column := range shown {
		a, err := profileAxis(f.Estimate, o, column)
		if err != nil {
			return nil, err
		}
		p.Column = column
		traces[k] = a.trace(p)
	}
	if err := fill(ctx, f, o.Level, traces); err != nil {
		return nil, err
	}
	shared, err := clouds(ctx, f, traces[:1])
	if err != nil {
		return nil, err
	}
	c := shared[0]
	var labels key
	if len(shown) == 1 {
		labels = newKey(f.Estimate, c, f.Len(), o.Level)
	}
	panels := make([]*figure.Figure, len(shown))
	all := extentOf()
	for k, t := range traces {
		drawn := t.draw(f.Estimate, c, labels)
		panels[k] = o.withYAxis(t.frame(drawn.Figure), f.Problem, drawn.extent)
		all = all.join(drawn.extent)
	}
	if len(shown) == 1 {
		return panels[0].Title(describeOthers(f.Estimate, p, nil)).YLabel(heightName(f.Problem)), nil
	}
	title := newKey(f.Estimate, c, f.Len(), o.Level).String() + "; other inputs at typical values"
	if o.Average {
		title = strings.Replace(title, "at typical values", "averaged", 1)
	}
	if rest := describeOthers(f.Estimate, p, columns); rest != "" {
		title += "; " + rest
	}
	if len(shown) < len(columns) {
		title = fmt.Sprintf("%d of %d inputs: %s", len(shown), len(columns), title)
	}
	picture := arrangeProfiles(panels).Title(title).YLabel(heightName(f.Problem))
	if f.Linear() { // effects that add can be compared by eye, but a factor on a large one would flatten the rest
		picture = o.withYAxis(picture, f.Problem, all)
	}
	return picture, nil
}

func arrangeProfiles(panels []*figure.Figure) *figure.Figure {
	columns := 3
	switch {
	case len(panels) == 2 || len(panels) == 4:
		columns = 2
	case len(panels) > 9:
		columns = 4
	}
	width := 900 / columns
	return figure.Grid(columns, list.Map(panels, func(f *figure.Figure) *figure.Figure { return f.Resize(width, 150+width/3) })...)
}

// describeOthers says where a profile has the other columns, apart from some.
func describeOthers(e *model.Estimate, p model.Profile, except []int) string {
	const mostValues = 6
	var at, averaged, left []string
	through := e.Through(p)
	read := slices.Concat(e.Mean.Reads(len(through)), shownColumns(e.Problem))
	for j, c := range e.Cov.Columns {
		held := p.Holds(j)
		switch {
		case j == p.Column || !slices.Contains(read, j) || slices.Contains(except, j):
		case !held && isRandom(e.Problem, j):
			left = append(left, c.Name)
		case !held && p.Average:
			averaged = append(averaged, c.Name)
		case c.Time || e.Discrete(j) || held:
			at = append(at, c.Name+" = "+obs.ValueText(c, through[j]))
		default:
			at = append(at, fmt.Sprintf("%s = %s", c.Name, rounded(through[j])))
		}
	}
	var parts []string
	switch {
	case len(at) > mostValues && len(p.Held) == 0:
		parts = append(parts, "other inputs at typical values")
	case len(at) > 0:
		parts = append(parts, "at "+strings.Join(at, ", "))
	}
	switch {
	case len(averaged) > mostValues:
		parts = append(parts, "averaged over the other inputs")
	case len(averaged) > 0:
		parts = append(parts, "averaged over "+strings.Join(averaged, ", "))
	}
	if len(left) > 0 {
		parts = append(parts, "for a typical "+strings.Join(left, " and "))
	}
	return strings.Join(parts, "; ")
}

// rounded keeps four digits, and all those before the point.
func rounded(v float64) string {
	if a := math.Abs(v); a >= 1e3 && a < 1e15 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.4g", v)
}

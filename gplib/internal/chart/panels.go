package chart

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// Up to mostPanels levels get a panel each. Of more, somePanels do, unless the user chooses up to mostChosen.
const mostPanels, somePanels, mostChosen = 30, 12, 100

// subjects are the levels of one column, each with its own curve along another.
type subjects struct {
	fit    *model.Fit
	o      Options
	axis   xAxis
	base   model.Profile // of no level in particular
	column int
}

// panels draws one for each level of a column, or for those that are chosen.
func panels(ctx context.Context, f *model.Fit, o Options, p model.Profile, column int, chosen []float64) (*figure.Figure, error) {
	axis, err := profileAxis(f.Estimate, o, p.Column)
	if err != nil {
		return nil, err
	}
	if axis.ranked() {
		return nil, fmt.Errorf("%q has too many levels for the axis of a small panel; choose another with gp.Along", axis.column.Name)
	}
	s := subjects{fit: f, o: o, axis: axis, base: p, column: column}
	levels := levelsOf(f.Problem, column)
	all := len(levels)
	switch {
	case chosen != nil:
		levels, err = s.choose(levels, chosen)
	case all > mostPanels:
		levels = s.byHeight(levels)
	}
	if err != nil {
		return nil, err
	}
	if chosen != nil || all <= mostPanels {
		return s.grid(ctx, levels, "")
	}
	name := f.Cov.Columns[column].Name
	grid, err := s.grid(ctx, spread(levels, somePanels), fmt.Sprintf("%d of the %s of %s, low to high: ", somePanels, phrase.Count(all, "level"), name))
	if err != nil || !isRandom(f.Problem, column) || axis.discrete {
		return grid, err
	}
	overview, err := s.overview(ctx, levels)
	if err != nil {
		return nil, err
	}
	width, _ := grid.Size()
	return figure.Grid(1, overview.Resize(width, 380), grid), nil
}

// levelsOf returns those of a column, in order.
func levelsOf(p *model.Problem, column int) []Level {
	return list.Map(p.Rows.X.Levels([]int{column}), func(rows []int) Level {
		v := p.Rows.X[column][rows[0]]
		return Level{label: obs.ValueText(p.Cov.Columns[column], v), value: v, rows: rows}
	})
}

func (s subjects) choose(levels []Level, chosen []float64) (some []Level, err error) {
	c := s.fit.Cov.Columns[s.column]
	if len(chosen) > mostChosen {
		return nil, fmt.Errorf("gp.Panels is given %s, and the limit is %d; choose fewer", phrase.Count(len(chosen), "level"), mostChosen)
	}
	for _, v := range chosen {
		k := slices.IndexFunc(levels, func(l Level) bool { return l.value == v })
		switch {
		case k >= 0:
			some = append(some, levels[k])
		case s.fit.Discrete(s.column):
			return nil, fmt.Errorf("gp.Panels: no row has %s %s; the levels are %s",
				c.Name, phrase.Quote(obs.ValueText(c, v)), phrase.List(list.Map(levels, func(l Level) string { return l.label })))
		default:
			some = append(some, Level{label: obs.ValueText(c, v), value: v})
		}
	}
	return some, nil
}

// byHeight orders levels by the average of their y.
func (s subjects) byHeight(levels []Level) []Level {
	heights := list.Map(levels, func(l Level) float64 { return dist.Mean(s.fit.Rows.Pick(l.rows).Y) })
	order := list.Indices(len(levels))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(heights[i], heights[j]) })
	return cov.Pick(levels, order)
}

// spread returns so many levels from the first to the last.
func spread(levels []Level, count int) []Level {
	return list.Make(count, func(k int) Level { return levels[k*(len(levels)-1)/(count-1)] })
}

// profileOf holds the level, and any random effect that it lies within. The other columns are typical of its own rows.
func (s subjects) profileOf(l Level) model.Profile {
	p := s.base.Holding(s.column, l.value)
	if l.rows == nil {
		return p
	}
	p.Rows = l.rows
	for j, x := range s.fit.Rows.X {
		if j != p.Column && isRandom(s.fit.Problem, j) && dist.Constant(cov.Pick(x, l.rows)) {
			p = p.Holding(j, x[l.rows[0]])
		}
	}
	return p
}

func (s subjects) grid(ctx context.Context, levels []Level, title string) (*figure.Figure, error) {
	defer progress.Report(ctx, progress.Update{Task: "plotting", Fraction: 1, Done: true})
	f := s.fit
	drawn := make([]panel, len(levels))
	legend := newKey(f.Estimate, cloud{}, 0, s.o.Level)
	adjusted := false
	for k, l := range levels {
		progress.Report(ctx, progress.Update{Task: "plotting", Fraction: float64(k) / float64(len(levels))})
		var c cloud
		var err error
		drawn[k], c, err = s.panel(progress.With(ctx, nil), l)
		if err != nil {
			return nil, err
		}
		if c.fitted != nil {
			legend = newKey(f.Estimate, c, 0, s.o.Level)
			adjusted = true
		}
	}
	title += legend.String()
	open := list.Where(len(f.Rows.X), func(j int) bool { return !s.base.Holds(j) })
	if held := describeOthers(f.Estimate, s.base, open); held != "" {
		title += "; " + held
	}
	switch {
	case s.base.Average:
		title += "; other inputs averaged"
	case adjusted && len(open) > 2:
		title += "; other inputs typical of each"
	}
	if isRandom(f.Problem, s.column) && !s.axis.discrete {
		title += "; dashed, the population"
	}
	const mostStacked = 4
	figures := list.Map(drawn, func(p panel) *figure.Figure { return p.Figure })
	extents := list.Map(drawn, func(p panel) extent { return p.extent })
	picture := s.o.withYAxis(arrangePanels(figures), f.Problem, joined(extents))
	switch {
	case !apart(extents) || logarithmic(f.Problem):
	case len(figures) <= mostStacked:
		picture = s.o.withHeights(figure.Grid(1, figures...))
	default:
		picture = s.o.withHeights(arrangePanels(figures))
	}
	return s.axis.frame(picture).Title(title).YLabel(heightName(f.Problem)), nil
}

func (s subjects) panel(ctx context.Context, l Level) (drawn panel, c cloud, err error) {
	f, p := s.fit, s.profileOf(l)
	t, err := newTrace(ctx, f, p, s.axis, s.o.Level)
	if err != nil {
		return drawn, c, err
	}
	c = cloud{Rows: f.Rows.Pick(l.rows)}
	if l.rows != nil {
		c, err = newCloud(ctx, f, p)
	}
	if err != nil {
		return drawn, c, err
	}
	drawn = t.draw(f.Estimate, c, key{})
	drawn.Figure = drawn.Title(phrase.Short(f.Cov.Columns[s.column].Name) + " " + phrase.Short(l.label))
	if !isRandom(f.Problem, s.column) || s.axis.discrete {
		return drawn, c, nil
	}
	p.Held = s.base.Held
	population, err := newTrace(ctx, f, p, s.axis, s.o.Level)
	drawn.Figure = drawn.Add(figure.Line(s.axis.values, population.shown.Mean).Color(1).Dashed().Thin())
	drawn.extent = drawn.join(extentOf(population.shown.Mean))
	return drawn, c, err
}

// overview draws the population's curve, the range of the levels' own, and a sample of those.
func (s subjects) overview(ctx context.Context, levels []Level) (*figure.Figure, error) {
	f, x := s.fit, s.axis.values
	c := f.Cov.Columns[s.column]
	population, err := newTrace(ctx, f, s.base, s.axis, s.o.Level)
	if err != nil {
		return nil, err
	}
	picture, shown := figure.New(), extentOf(population.shown.Lower, population.shown.Upper)
	if c.Open() {
		fresh, err := newTrace(ctx, f, s.base.Holding(s.column, c.NewLevel("a new level")), s.axis, s.o.Level)
		if err != nil {
			return nil, err
		}
		label := fmt.Sprintf("%s range of a new %s", phrase.Percent(s.o.Level), c.Name)
		picture = picture.Add(figure.Band(x, fresh.shown.Lower, fresh.shown.Upper).Color(0).Label(label))
		shown = shown.join(extentOf(fresh.shown.Lower, fresh.shown.Upper))
	}
	sample := model.Some(list.Indices(len(levels)), mostPanels)
	for _, k := range sample {
		t, err := newTrace(ctx, f, s.base.Holding(s.column, levels[k].value), s.axis, s.o.Level)
		if err != nil {
			return nil, err
		}
		picture = picture.Add(figure.Line(x, t.shown.Mean).Color(0).Thin().Label(fmt.Sprint(len(sample), " at random")))
		shown = shown.join(extentOf(t.shown.Mean))
	}
	spread, middle := s.axis.estimates(population.shown, 1)
	label := fmt.Sprintf("the population, with its %s interval", phrase.Percent(s.o.Level))
	picture = s.axis.frame(picture.Add(spread.Label(label), middle.Label(label)))
	return s.o.withYAxis(picture, f.Problem, shown).YLabel(heightName(f.Problem)), nil
}

func joined(extents []extent) extent {
	all := extentOf()
	for _, e := range extents {
		all = all.join(e)
	}
	return all
}

// apart reports whether one axis would flatten every one of some panels.
func apart(extents []extent) bool {
	const flat = 0.1
	whole := joined(extents).length()
	return !slices.ContainsFunc(extents, func(e extent) bool { return e.length() > flat*whole })
}

func arrangePanels(panels []*figure.Figure) *figure.Figure {
	n := len(panels)
	switch {
	case n <= 3:
		width := min(640, 920/n)
		return figure.Grid(n, list.Map(panels, func(p *figure.Figure) *figure.Figure { return p.Resize(width, 130+2*width/5) })...)
	case n <= 12:
		return arrangeCurves(panels)
	}
	columns := 6
	if n <= 25 && (5-n%5)%5 < (6-n%6)%6 {
		columns = 5
	}
	return figure.Grid(columns, list.Map(panels, func(p *figure.Figure) *figure.Figure { return p.Resize(960/columns, 175) })...)
}

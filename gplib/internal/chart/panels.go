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
	f := s.fit
	own := list.Map(levels, func(l Level) *trace { return s.axis.trace(s.profileOf(l)) })
	var populations []*trace
	if isRandom(f.Problem, s.column) && !s.axis.discrete {
		populations = list.Map(own, func(t *trace) *trace {
			p := t.Profile
			p.Held = s.base.Held
			return s.axis.trace(p)
		})
	}
	if err := fill(ctx, f, s.o.Level, slices.Concat(own, populations)); err != nil {
		return nil, err
	}
	points, err := clouds(ctx, f, own)
	if err != nil {
		return nil, err
	}
	drawn := make([]panel, len(levels))
	for k, l := range levels {
		if l.rows == nil {
			points[k].Rows = f.Rows.Pick(nil)
		}
		drawn[k] = own[k].draw(f.Estimate, points[k], key{})
		drawn[k].Figure = drawn[k].Title(phrase.Short(f.Cov.Columns[s.column].Name) + " " + phrase.Short(l.label))
		if populations != nil {
			mean := populations[k].shown.Mean
			drawn[k] = panel{drawn[k].Add(figure.Line(s.axis.values, mean).Color(1).Dashed().Thin()), drawn[k].join(extentOf(mean))}
		}
	}
	title += s.describe(points)
	if populations != nil {
		title += "; dashed, the population"
	}
	return s.arrange(drawn).Title(title).YLabel(heightName(f.Problem)), nil
}

// describe stands in for the panels' legends.
func (s subjects) describe(points []cloud) string {
	f := s.fit
	adjusted := slices.IndexFunc(points, func(c cloud) bool { return c.fitted != nil })
	title := newKey(f.Estimate, points[max(0, adjusted)], 0, s.o.Level).String()
	open := list.Where(len(f.Rows.X), func(j int) bool { return !s.base.Holds(j) })
	if held := describeOthers(f.Estimate, s.base, open); held != "" {
		title += "; " + held
	}
	switch {
	case s.base.Average:
		title += "; other inputs averaged"
	case adjusted >= 0 && len(open) > 2:
		title += "; other inputs typical of each"
	}
	return title
}

// arrange gives the panels one vertical axis, unless that would flatten them all.
func (s subjects) arrange(drawn []panel) *figure.Figure {
	f := s.fit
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
	return s.axis.frame(picture)
}

// overview draws the population's curve, the range of the levels' own, and a sample of those.
func (s subjects) overview(ctx context.Context, levels []Level) (*figure.Figure, error) {
	f, x := s.fit, s.axis.values
	c := f.Cov.Columns[s.column]
	population := s.axis.trace(s.base)
	sample := list.Map(model.Some(list.Indices(len(levels)), mostPanels), func(k int) *trace {
		p := s.profileOf(levels[k])
		p.Rows = s.base.Rows
		return s.axis.trace(p)
	})
	var fresh []*trace
	if c.Open() {
		p := s.base
		for j := range s.profileOf(levels[0]).Held { // with the effects that it lies within
			if column := f.Cov.Columns[j]; column.Open() {
				p = p.Holding(j, column.NewLevel(newLevel))
			}
		}
		fresh = append(fresh, s.axis.trace(p))
	}
	if err := fill(ctx, f, s.o.Level, slices.Concat(sample, fresh, []*trace{population})); err != nil {
		return nil, err
	}
	picture, shown := figure.New(), extentOf(population.shown.Lower, population.shown.Upper)
	for _, t := range fresh {
		label := fmt.Sprintf("%s range of a new %s", phrase.Percent(s.o.Level), c.Name)
		picture = picture.Add(figure.Band(x, t.shown.Lower, t.shown.Upper).Color(0).Label(label))
		shown = shown.join(extentOf(t.shown.Lower, t.shown.Upper))
	}
	for _, t := range sample {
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

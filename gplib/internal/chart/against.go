package chart

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Places are points of any number of inputs, at which a result is known.
type Places struct {
	Columns  []cov.Column
	Discrete func(column int) bool
	X        cov.Points
	Along    string // the input to draw against; "" leaves the choice
}

// PlacesOf returns points of a model.
func PlacesOf(p *model.Problem, x cov.Points, along string) Places {
	return Places{Columns: p.Cov.Columns, Discrete: p.Discrete, X: x, Along: along}
}

// PlacesUnder returns points of a covariance alone.
func PlacesUnder(c *cov.Covariance, x cov.Points, along string) Places {
	discrete := func(j int) bool { return c.Grouped(j) || c.Columns[j].Levels != nil }
	return Places{Columns: c.Columns, Discrete: discrete, X: x, Along: along}
}

// Check refuses an input that there is not.
func (p Places) Check() error {
	if p.Along == "" {
		return nil
	}
	_, err := findColumn(p.Columns, "gp.Along", p.Along)
	return err
}

// A layout says how heights at some places are drawn against one input.
type layout struct {
	xAxis
	index  int       // of the input
	x      []float64 // of each point
	runs   [][]int   // points that belong together, from left to right
	labels []string  // of the runs, if they are few and need telling apart
	many   string    // describes runs that are too many for that
	joined bool      // the runs are lines
}

// arrange lays out heights that depend on some of the columns.
func (p Places) arrange(reads []int, heights []float64) (layout, error) {
	varying := list.Filter(reads, func(j int) bool { return !dist.Constant(p.X[j]) })
	l := layout{index: p.choose(reads, varying, heights)}
	if p.Along != "" {
		var err error
		l.index, err = findColumn(p.Columns, "gp.Along", p.Along)
		if err != nil {
			return l, err
		}
	}
	l.column = p.Columns[l.index]
	values := p.X[l.index]
	if p.Discrete(l.index) {
		l.xAxis = levelAxis(l.column, values)
		levels := p.X.Levels([]int{l.index})
		l.xAxis, _ = l.rank(list.Map(levels, func(rows []int) float64 { return dist.Mean(cov.Pick(heights, rows)) }))
	}
	l.x = l.places(values)

	others := slices.DeleteFunc(varying, func(j int) bool { return j == l.index })
	placed := append(slices.Clone(p.X), l.x)
	split := func(by []int) {
		others = by
		l.runs = runs(placed, by, len(p.X))
	}
	split(others)
	distinct := func(rows []int) bool { return len(slices.Compact(cov.Pick(l.x, rows))) == len(rows) }
	const fewestInLine = 3
	if len(others) > 0 && len(l.runs)*fewestInLine > len(heights) && (len(l.runs) > maxLevels || !slices.ContainsFunc(others, p.Discrete)) {
		// The other numbers differ from point to point. In a series they are its regressors.
		split(list.Filter(others, p.Discrete))
		if len(l.runs) > maxLevels {
			split(nil)
		}
		l.joined = l.column.Time && !slices.ContainsFunc(l.runs, func(rows []int) bool { return !distinct(rows) || len(rows) <= fewPoints })
	} else {
		for k, rows := range l.runs {
			l.runs[k] = slices.CompactFunc(rows, func(i, j int) bool { return l.x[i] == l.x[j] })
		}
		l.joined = len(l.runs[0]) >= fewestInLine && !l.discrete || l.ranked() && len(l.runs) == 1
	}
	if len(l.runs) > 1 && len(l.runs) <= maxLevels {
		l.labels = list.Map(l.runs, func(rows []int) string {
			return strings.Join(list.Map(others, func(j int) string { return p.label(j, rows[0]) }), ", ")
		})
	}
	if len(l.runs) > maxLevels && l.joined {
		l.many = "a line for each " + strings.Join(obs.Names(cov.Pick(p.Columns, others)), " and ")
	}
	return l, nil
}

func (p Places) label(column, row int) string {
	c := p.Columns[column]
	if c.Levels != nil {
		return obs.ValueText(c, p.X[column][row])
	}
	return c.Name + " " + obs.ValueText(c, p.X[column][row])
}

// choose returns the input to draw against. Of those that vary it takes numbers before levels:
// dates, or the one along which points lie in lines, or else the one that explains most.
func (p Places) choose(reads, varying []int, heights []float64) int {
	isNumber := func(j int) bool { return !p.Discrete(j) }
	candidates := list.Filter(varying, isNumber)
	if len(candidates) == 0 {
		candidates = varying
	}
	if len(candidates) == 0 {
		all := list.Indices(len(p.X))
		return slices.Concat(list.Filter(reads, isNumber), reads, list.Filter(all, isNumber), all)[0]
	}
	if j, plainly := model.TimeColumn(p.Columns, candidates); plainly {
		return j
	}
	for _, j := range candidates {
		others := list.Filter(varying, func(k int) bool { return k != j })
		lines := len(p.X.Levels(others))
		if lines <= maxLevels && len(p.X.Levels([]int{j})) >= lines && 2*lines <= len(heights) {
			return j
		}
	}
	return candidates[floats.MaxIdx(list.Map(candidates, func(j int) float64 { return explained(p.X[j], heights) }))]
}

// explained returns the sum of squares of y between bins of x.
func explained(x, y []float64) float64 {
	const bins = 10
	centre, sum := dist.Mean(y), 0.0
	for _, rows := range quantileBins(x, bins) {
		d := dist.Mean(cov.Pick(y, rows)) - centre
		sum += float64(len(rows)) * d * d
	}
	return sum
}

// at returns where run k is drawn. The runs at one level stand side by side.
func (l layout) at(k int) []float64 {
	const width = 0.5
	x := cov.Pick(l.x, l.runs[k])
	if l.discrete && l.labels != nil {
		floats.AddConst(width*((float64(k)+0.5)/float64(len(l.runs))-0.5), x)
	}
	return x
}

// draw shows a band, and names it in the legend if about is set.
func (l layout) draw(b model.Band, about string) *figure.Figure {
	const mostBars, mostLines = 300, 60
	var spreads, middles []figure.Layer
	shown, many := list.Indices(len(l.runs)), l.many
	if l.joined && len(shown) > mostLines {
		shown = model.Some(shown, mostLines)
		many += fmt.Sprintf(": %d of %s", mostLines, phrase.Int(len(l.runs)))
	}
	for _, k := range shown {
		rows, x := l.runs[k], l.at(k)
		mean, lower, upper := cov.Pick(b.Mean, rows), cov.Pick(b.Lower, rows), cov.Pick(b.Upper, rows)
		spread, middle := intervalBars(x, lower, upper), figure.Points(x, mean)
		if l.joined {
			spread, middle = figure.Band(x, lower, upper), figure.Line(x, mean)
		}
		switch {
		case len(l.runs) > maxLevels:
			middles = append(middles, middle.Color(0).Thin().Label(many))
			continue
		case l.labels != nil:
			middle = middle.Marker(k).Label(l.labels[k])
		default:
			middle = middle.Label(about)
		}
		if !l.joined && len(b.Mean) > mostBars {
			spread = spread.Thin()
		}
		if k == 0 {
			spread = spread.Label(about)
		}
		spreads = append(spreads, spread.Color(k))
		middles = append(middles, middle.Color(k))
	}
	return l.frame(figure.New(slices.Concat(spreads, middles)...))
}

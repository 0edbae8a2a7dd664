package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/raster"
)

// Shown lists what a map can show.
var Shown = []string{"mean", "median", "sd", "lower", "upper", "components", "sample"}

// suitsMap reports whether one is the picture of a model, unless the user says otherwise.
func (o Options) suitsMap(p *model.Problem) bool {
	plane, ok := p.Plane()
	if !ok || !plane.Plain || o.choosesCurves() || newGround(p, plane, p.Rows.X).onALine() {
		return false
	}
	holdsPlace := func(c Choice) bool { return slices.Contains(plane.Columns(), cov.FindColumn(p.Inputs(), c.Column)) }
	hasDecisions := p.Classifies() && p.Numeric(2) && !plane.Globe
	return !slices.ContainsFunc(o.Held, holdsPlace) && !hasDecisions
}

func (o Options) choosesCurves() bool {
	return o.Along != "" || o.Average || o.Panels != nil || o.Phase != nil
}

// modelMap draws a model over the ground of its data, with its other inputs held.
func modelMap(ctx context.Context, f *model.Fit, o Options) (*figure.Figure, error) {
	const mostDraws = 12
	if o.choosesCurves() {
		return nil, errCurveOrMap
	}
	plane, err := o.plane(f.Problem)
	if err != nil {
		return nil, err
	}
	held, err := o.profile(f.Estimate)
	if err != nil {
		return nil, err
	}
	data := newGround(f.Problem, plane, f.Rows.X)
	switch {
	case held.Holds(plane.X) || held.Holds(plane.Y):
		return nil, errors.New("an input is both mapped and held; leave one out")
	case data.onALine():
		return nil, data.checkSpread()
	}
	xs, ys := o.cells(data)
	through := f.Through(held)
	x := model.Line(through, plane.X, xs)
	x[plane.Y] = ys
	if err := f.CheckPoints(x); err != nil {
		return nil, err
	}
	g := &ground{Plane: plane, of: f.Problem, x: xs, y: ys, west: slices.Min(xs), east: slices.Max(xs), grid: raster.Lattice(xs, ys)}
	intervals := slices.ContainsFunc(o.Show, func(word string) bool { return word != "mean" && word != "sd" })
	m := mapped{from: f, query: model.Query{X: x, Level: o.Level, Draws: mostDraws, Brief: !intervals}, Options: o}
	sheets, err := m.sheets(ctx)
	if err != nil {
		return nil, err
	}
	held.Column = plane.X
	for j, v := range through {
		if isRandom(f.Problem, j) { // a prediction is of one level
			held = held.Holding(j, v)
		}
	}
	others := describeOthers(f.Estimate, held, plane.Columns())
	for k := range sheets {
		sheets[k].likeData = sheets[k].likeData && others == ""
	}
	return g.draw(sheets).Title(others), nil
}

// cells returns where a model is asked: over the ground of its data, or all over the ranges that the user gave.
func (o Options) cells(data *ground) (xs, ys []float64) {
	const fewRows, manyRows = 400, 20_000
	count := 8000
	switch n := len(data.x); {
	case slices.Contains(o.Show, "sample"): // which needs their covariance
		count = 2000
	case n <= fewRows:
		count = 25_000
	case n >= manyRows:
		count = min(n, 100_000)
	}
	const aroundTheWorld = 330 // degrees
	left, right := o.ends(0, data.x, margin)
	bottom, top := o.ends(1, data.y, margin)
	switch {
	case o.Ranges != nil:
	case data.Globe && data.east-data.west > aroundTheWorld:
		left = 90*math.Round((data.west+data.east)/180) - 180
		right = left + 360
	default:
		xs, ys = raster.Cover(data.x, data.y, data.aspect(), count)
		onEarth := list.Where(len(xs), func(i int) bool { return !data.Globe || math.Abs(ys[i]) <= geo.MaxLatitude })
		return cov.Pick(xs, onEarth), cov.Pick(ys, onEarth)
	}
	if data.Globe && len(o.Ranges) < 2 {
		bottom, top = max(bottom, -geo.MaxLatitude), min(top, geo.MaxLatitude)
	}
	side := int(math.Sqrt(float64(count)))
	rows := floats.Span(make([]float64, side), bottom, top)
	rows[side-1] = top // not a rounding beyond the pole
	xs = slices.Repeat(floats.Span(make([]float64, side), left, right), side)
	return xs, list.Make(side*side, func(i int) float64 { return rows[i/side] })
}

// IsMap reports whether a result at some points is drawn as a map.
func IsMap(p *model.Problem, x cov.Points) bool {
	g, _ := Options{}.groundOf(p, x)
	return g != nil
}

// PredictionMap draws the answer to a query as a map. It returns nil if one would not suit the points.
func PredictionMap(ctx context.Context, e *model.Estimate, source func(context.Context) (model.Predictor, error),
	q model.Query, p *model.Predictive, o Options,
) (*figure.Figure, error) {
	g, err := o.groundOf(e.Problem, p.X)
	if g == nil {
		return nil, err
	}
	from, err := source(ctx)
	if err != nil {
		return nil, err
	}
	sheets, err := (&mapped{from: from, query: q, answer: p, Options: o}).sheets(ctx)
	if err != nil {
		return nil, err
	}
	return g.draw(sheets), nil
}

// ComponentMaps draws the mean of each part of a function. It returns nil if a map would not suit the points.
func ComponentMaps(p *model.Problem, x cov.Points, parts []model.Curve, o Options) (*figure.Figure, error) {
	g, err := o.groundOf(p, x)
	if g == nil {
		return nil, err
	}
	return g.draw(componentSheets(p, parts)), nil
}

func componentSheets(p *model.Problem, parts []model.Curve) []sheet {
	return list.Map(parts, func(c model.Curve) sheet { return sheet{title: c.Name, label: p.FunctionName(), values: c.Mean} })
}

// SampleMaps draws the first few samples on one scale. It returns nil if a map would not suit the points.
func SampleMaps(p *model.Problem, x cov.Points, samples [][]float64, o Options) (*figure.Figure, error) {
	const most = 6
	g, err := o.groundOf(p, x)
	if g == nil {
		return nil, err
	}
	shown := list.First(samples, most)
	e := extentOf(shown...)
	f := g.draw(list.Make(len(shown), func(k int) sheet { return sampleSheet(p, fmt.Sprint("sample ", k), shown[k]) }))
	if len(shown) < len(samples) {
		f = f.Title(fmt.Sprintf("%d of %s", most, phrase.Count(len(samples), "sample")))
	}
	return f.ColorRange(e.lo, e.hi), nil
}

func sampleSheet(p *model.Problem, title string, values []float64) sheet {
	link := p.Likelihood.Link
	return sheet{title: title, label: cmp.Or(link.Function, p.Spec.Output), values: values, ofY: link.Identity()}
}

// mapped is a model at the points of a map.
type mapped struct {
	Options
	from   model.Predictor
	query  model.Query
	answer *model.Predictive // nil until it is needed
}

// sheets returns those that the options ask for.
func (m *mapped) sheets(ctx context.Context) (sheets []sheet, err error) {
	e := m.from.About()
	words := m.Show
	switch {
	case words != nil || m.Above != nil:
	case e.Classifies():
		words = []string{"mean"}
	case e.Transform != nil:
		words = []string{"median", "sd"}
	default:
		words = []string{"mean", "sd"}
	}
	for _, word := range words {
		more, err := m.show(ctx, word)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, more...)
	}
	for _, limit := range m.Above {
		if e.Classifies() {
			return nil, errors.New("gp.Above is for numbers, and this predicts classes; leave it out to map their probabilities")
		}
		q := m.query
		q.Brief = true
		q.Ask = func(y dist.Distribution) float64 { return y.Above(limit) }
		p, err := m.from.Predict(ctx, q)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, sheet{label: fmt.Sprintf("chance that %s > %g", e.OutputLabel(), limit), values: p.Answers, probability: true})
	}
	return sheets, nil
}

func (m *mapped) show(ctx context.Context, word string) (_ []sheet, err error) {
	if word == "components" || word == "sample" {
		return m.ofFunction(ctx, word)
	}
	if m.answer == nil {
		m.answer, err = m.from.Predict(ctx, m.query)
		if err != nil {
			return nil, err
		}
	}
	if m.from.About().Classifies() {
		return m.ofClasses(word)
	}
	return []sheet{m.ofNumbers(word)}, nil
}

func (m *mapped) ofNumbers(word string) sheet {
	of, p := m.from.About().Problem, m.answer
	lower, upper, about := Interval(of, p, m.Latent)
	end := fmt.Sprintf("%s %s limit of %s", word, phrase.Percent(p.Level), about)
	switch word {
	case "mean":
		return sheet{label: "mean of " + of.OutputLabel(), values: p.Observed.Mean, ofY: true, likeData: true}
	case "median":
		return sheet{label: "median of " + of.OutputLabel(), values: p.Median, ofY: true, likeData: true}
	case "lower":
		return sheet{label: end, values: lower, ofY: true}
	case "upper":
		return sheet{label: end, values: upper, ofY: true}
	}
	sd, label := sdOf(of, p, m.Latent)
	return sheet{label: label, values: sd, ofY: !m.Latent}
}

// ofClasses gives a sheet to each class, or to the second of two.
func (m *mapped) ofClasses(word string) (sheets []sheet, err error) {
	const mostClasses = 12
	classes, p := m.from.About().Spec.Classes, m.answer.Classes
	chances := map[string][][]float64{"mean": p.Probability, "lower": p.Lower, "upper": p.Upper}[word]
	switch {
	case chances == nil:
		return nil, fmt.Errorf("classes have no %s to map; gp.Show takes mean, lower or upper for their probabilities", word)
	case len(classes) > mostClasses:
		return nil, fmt.Errorf("a map shows up to %d classes, and the model has %d", mostClasses, len(classes))
	}
	for c, class := range classes {
		s := sheet{label: "probability of " + class, values: list.Column(chances, c), probability: true}
		if word != "mean" {
			s.title = fmt.Sprintf("%s %s limit", word, phrase.Percent(m.answer.Level))
		}
		if c > 0 || len(classes) > 2 {
			sheets = append(sheets, s)
		}
	}
	return sheets, nil
}

func (m *mapped) ofFunction(ctx context.Context, word string) ([]sheet, error) {
	f, ok := m.from.(*model.Fit)
	if !ok {
		return nil, fmt.Errorf("a mixture of experts has no %s to map; use gp.Fit", word)
	}
	if err := f.RequireOneFunction("a map of the " + word); err != nil {
		return nil, err
	}
	if word == "components" {
		parts, _, err := f.Components(ctx, m.query.X, m.query.Level)
		return componentSheets(f.Problem, parts), err
	}
	samples, err := f.Sample(ctx, m.query.X, 1, f.Spec.Seed)
	if err != nil {
		return nil, err
	}
	return []sheet{sampleSheet(f.Problem, "a sample", samples[0])}, nil
}

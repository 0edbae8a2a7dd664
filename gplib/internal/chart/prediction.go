package chart

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Prediction draws each point with its interval against one input, beside the data that differ from it in no other.
func Prediction(e *model.Estimate, p *model.Predictive, o Options) (*figure.Figure, error) {
	moved := *p
	e, moved.X = acrossSeam(e, p.X)
	p = &moved
	places := PlacesOf(e.Problem, p.X, o.Along)
	if e.Classifies() {
		return classPrediction(e.Problem, p, places, o.Latent)
	}
	mean, name := e.Middle(p)
	lower, upper, about := Interval(e.Problem, p, o.Latent)
	l, err := places.arrange(list.Indices(len(p.X)), mean)
	if err != nil {
		return nil, err
	}
	label := fmt.Sprintf("%s and %s interval of %s", name, phrase.Percent(p.Level), about)
	var f *figure.Figure
	switch x := p.X[0]; {
	case !e.Numeric(1) || l.discrete:
		f = l.draw(model.Band{Mean: mean, Lower: lower, Upper: upper}, label).Add(l.data(e.Problem, p.X)...)
	case joinable(x):
		f = l.frame(figure.New(labelledBand(e.Problem, p, x, o.Latent), figure.Line(x, mean).Label(name))).Add(labelledData(e.Rows, 0)...)
	default:
		f = l.frame(figure.New(intervalBars(x, lower, upper).Color(1), figure.Points(x, mean).Color(1).Label(label))).Add(labelledData(e.Rows, 0)...)
	}
	switch {
	case logarithmic(e.Problem):
		f = f.YLog()
	case check.WildMeans(e, p) != nil:
		f = capped(f, e.Problem, max(slices.Max(upper), slices.Max(mean)))
	}
	return f.YLabel(e.OutputLabel()), nil
}

// data draws the rows that lie on the line of each run, in its colour.
func (l layout) data(p *model.Problem, x cov.Points) (layers []figure.Layer) {
	if len(l.runs) > maxLevels || l.discrete {
		return nil
	}
	for k, run := range l.runs {
		rows := list.Indices(p.Len())
		for j, column := range p.Rows.X {
			if j == l.index {
				continue
			}
			if !dist.Constant(cov.Pick(x[j], run)) {
				return nil
			}
			rows = list.Filter(rows, func(i int) bool { return column[i] == x[j][run[0]] })
		}
		switch {
		case rows == nil:
		case len(l.runs) == 1:
			layers = labelledData(p.Rows.Pick(rows), l.index)
		default:
			style := func(layer figure.Layer) figure.Layer { return layer.Color(k).Marker(k).Thin() }
			layers = append(layers, dataLayers(p.Rows.Pick(rows), l.index, style)...)
		}
	}
	return layers
}

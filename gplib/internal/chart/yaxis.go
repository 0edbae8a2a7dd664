package chart

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// logarithmic reports whether y is modelled by its logarithm, and spans so much that only a log axis shows it all.
func logarithmic(p *model.Problem) bool {
	const wide = 20
	return p.Transform != nil && p.Transform.Exponential && len(p.Transform.Params) == 0 && slices.Max(p.Rows.Y) > wide*slices.Min(p.Rows.Y)
}

// heightName labels what a [model.Scale] shows.
func heightName(p *model.Problem) string {
	if p.Classifies() {
		return "probability of " + p.Spec.Classes[1]
	}
	return p.OutputLabel()
}

// An extent is the heights that a panel must show.
type extent struct{ lo, hi float64 }

func extentOf(heights ...[]float64) extent {
	e := extent{math.Inf(1), math.Inf(-1)}
	for _, v := range slices.Concat(heights...) {
		if dist.Finite(v) {
			e = e.join(extent{v, v})
		}
	}
	return e
}

func (e extent) join(o extent) extent { return extent{min(e.lo, o.lo), max(e.hi, o.hi)} }

func (e extent) length() float64 { return e.hi - e.lo }

// withYAxis gives all the panels of a picture of y one vertical axis.
func (o Options) withYAxis(f *figure.Figure, p *model.Problem, e extent) *figure.Figure {
	const room = 0.05
	switch {
	case len(o.Ranges) > 1:
		return o.withHeights(f)
	case p.Classifies():
		return f.YRange(belowZero, aboveOne)
	case !(e.length() > 0):
		return f
	case logarithmic(p) && e.lo > 0:
		factor := math.Pow(e.hi/e.lo, room)
		return f.YLog().YRange(e.lo/factor, e.hi*factor)
	}
	e.hi = min(e.hi, ceiling(p))
	return f.YRange(e.lo-room*e.length(), e.hi+room*e.length())
}

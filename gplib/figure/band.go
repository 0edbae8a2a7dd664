package figure

import (
	"math"
	"slices"
)

// Band shades the region between two curves, in a pale tint of its colour.
func Band(x, lower, upper []float64) Layer {
	l := Layer{kind: "Band", mark: band{slices.Clone(x), slices.Clone(lower), slices.Clone(upper)}}
	return l.fail(sameLength("x", len(x), "lower", len(lower))).fail(sameLength("x", len(x), "upper", len(upper)))
}

type band struct{ x, lower, upper []float64 }

const bandOpacity = 0.22

func (m band) extend(b *bounds) {
	b.addCurve(m.x, m.lower)
	b.addCurve(m.x, m.upper)
}

// A slat is a vertical stretch of the page.
type slat struct{ x, top, bottom float64 }

func newSlat(x, a, b float64) slat { return slat{x, min(a, b), max(a, b)} }

func (s slat) finite() bool { return finite(s.x) && finite(s.top) && finite(s.bottom) }

func (m band) draw(p *pen, v *view, s style) {
	var slats []slat
	shade := func() {
		outline := make([]point, 2*len(slats))
		for i, s := range slats {
			outline[i], outline[len(outline)-1-i] = point{s.x, s.top}, point{s.x, s.bottom}
		}
		p.fill(v.area.clipPolygon(outline), translucent(s.color, bandOpacity))
		slats = slats[:0]
	}
	dense := float64(len(m.x)) > 2*density*v.area.width()
	for i, x := range m.x {
		next := newSlat(v.x.at(x), v.y.reach(m.lower[i]), v.y.reach(m.upper[i]))
		last := len(slats) - 1
		switch {
		case !next.finite():
			shade()
		case dense && last >= 0 && math.Abs(next.x-slats[last].x) < 1.0/density:
			slats[last].top, slats[last].bottom = min(slats[last].top, next.top), max(slats[last].bottom, next.bottom)
		default:
			slats = append(slats, next)
		}
	}
	shade()
}

func (band) swatch(p *pen, r rect, s style) { p.fill(r.corners(), translucent(s.color, bandOpacity)) }

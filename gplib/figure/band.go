package figure

import (
	"cmp"
	"math"
	"slices"
)

// Band shades the region between two curves, in a pale tint of its colour.
// The x values may come in any order.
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
	// With many points to a pixel, those on one pixel merge, and gaps too thin to see close.
	pixel := 0.0
	if float64(len(m.x)) > 2*density*v.area.width() {
		pixel = 1.0 / density
	}
	m, gap := m.ordered(), false
	for i, x := range m.x {
		next := newSlat(v.x.at(x), v.y.reach(m.lower[i]), v.y.reach(m.upper[i]))
		if !next.finite() {
			gap = true
			continue
		}
		last, distance := len(slats)-1, math.Inf(1)
		if last >= 0 {
			distance = math.Abs(next.x - slats[last].x)
		}
		if gap && distance >= 2*pixel {
			shade()
		}
		gap = false
		if distance < pixel {
			slats[last].top, slats[last].bottom = min(slats[last].top, next.top), max(slats[last].bottom, next.bottom)
		} else {
			slats = append(slats, next)
		}
	}
	shade()
}

// ordered returns the band with x rising, unless its finite x values already do.
func (m band) ordered() band {
	previous := math.Inf(-1)
	falls := func(x float64) (fell bool) {
		if finite(x) {
			fell, previous = x < previous, x
		}
		return fell
	}
	if !slices.ContainsFunc(m.x, falls) {
		return m
	}
	rows := make([][3]float64, len(m.x))
	for i, x := range m.x {
		rows[i] = [3]float64{x, m.lower[i], m.upper[i]}
	}
	slices.SortFunc(rows, func(a, b [3]float64) int { return cmp.Compare(a[0], b[0]) })
	var sorted band
	for _, row := range rows {
		sorted.x, sorted.lower, sorted.upper = append(sorted.x, row[0]), append(sorted.lower, row[1]), append(sorted.upper, row[2])
	}
	return sorted
}

func (band) swatch(p *pen, r rect, s style) { p.fill(r.corners(), translucent(s.color, bandOpacity)) }

package figure

import (
	"math"
	"slices"
)

// ErrorBars draws a vertical bar from y[i] − halfHeight[i] to y[i] + halfHeight[i]
// at each x[i]. Add [Points] to mark the centres.
func ErrorBars(x, y, halfHeight []float64) Layer {
	l := Layer{kind: "ErrorBars", mark: errorBars{slices.Clone(x), slices.Clone(y), slices.Clone(halfHeight)}}
	return l.fail(sameLength("x", len(x), "y", len(y))).fail(sameLength("x", len(x), "halfHeight", len(halfHeight)))
}

type errorBars struct{ x, y, half []float64 }

const capReach = 2.5 // of the cap on each side of a whisker

func (m errorBars) extend(b *bounds) {
	for i, x := range m.x {
		if b.x.usable(x) && finite(m.y[i]+m.half[i]) {
			b.x.padded.add(x)
			if b.x.inView(x) {
				b.y.addPadded(m.y[i] - m.half[i])
				b.y.addPadded(m.y[i] + m.half[i])
			}
		}
	}
}

func (m errorBars) draw(p *pen, v *view, s style) {
	var slats []slat
	for i, x := range m.x {
		bar := newSlat(v.x.at(x), v.y.reach(m.y[i]-m.half[i]), v.y.reach(m.y[i]+m.half[i]))
		if bar.finite() && bar.x >= v.area.x0 && bar.x <= v.area.x1 && bar.top < v.area.y1 && bar.bottom > v.area.y0 {
			slats = append(slats, bar)
		}
	}
	line := s.stroke(1)
	capped := float64(len(slats)) <= v.area.width()/8
	if !capped {
		line.color = translucent(line.color, 0.45)
	}
	if float64(len(slats)) > 4*v.area.width() {
		slats, line.width = envelope(slats, v.area), 1
		line.color = translucent(line.color, 0.3)
	}
	for _, bar := range slats {
		p.stroke(line, point{bar.x, max(bar.top, v.area.y0)}, point{bar.x, min(bar.bottom, v.area.y1)})
		for _, y := range [...]float64{bar.top, bar.bottom} {
			if capped && v.area.contains(point{bar.x, y}) {
				p.stroke(line, point{bar.x - capReach, y}, point{bar.x + capReach, y})
			}
		}
	}
}

// envelope merges the slats in each column of CSS pixels into one.
func envelope(slats []slat, area rect) []slat {
	columns := make([]interval, int(math.Ceil(area.width())))
	for _, s := range slats {
		column := &columns[min(int(s.x-area.x0), len(columns)-1)]
		column.add(s.top)
		column.add(s.bottom)
	}
	var merged []slat
	for i, column := range columns {
		if column.filled {
			merged = append(merged, slat{area.x0 + float64(i) + 0.5, column.lo, column.hi})
		}
	}
	return merged
}

func (errorBars) swatch(p *pen, r rect, s style) {
	line, x := s.stroke(1), r.centre().x
	r = r.grow(1)
	p.stroke(line, point{x, r.y0}, point{x, r.y1})
	p.stroke(line, point{x - capReach, r.y0}, point{x + capReach, r.y0})
	p.stroke(line, point{x - capReach, r.y1}, point{x + capReach, r.y1})
}

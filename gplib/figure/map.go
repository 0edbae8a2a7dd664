package figure

import (
	"math"
	"strconv"
)

// Aspect draws a unit of y as long as so many units of x: 1 suits a map in metres. The panel
// shrinks to keep that shape. With 0 it fills its room again.
func (f *Figure) Aspect(ratio float64) *Figure {
	return f.eachPanel(func(g *Figure) { g.aspect = ratio })
}

// LonLat labels x as longitude and y as latitude, in degrees. Longitude may run past 180.
func (f *Figure) LonLat() *Figure {
	return f.eachPanel(func(g *Figure) { g.x.kind, g.y.kind = longitudeAxis, latitudeAxis })
}

// ColorLog makes the colour scale logarithmic.
func (f *Figure) ColorLog() *Figure {
	return f.eachPanel(func(g *Figure) { g.z.kind = logAxis })
}

// fitted returns the largest data area of the panel's aspect that fits in some room.
func (pn *panel) fitted(width, height float64) (float64, float64) {
	shape := pn.fig.aspect * (pn.view.y.hi - pn.view.y.lo) / (pn.view.x.hi - pn.view.x.lo)
	if !(shape > 0) || !finite(shape) {
		return width, height
	}
	return max(1, min(width, math.Round(height/shape))), max(1, min(height, math.Round(width*shape)))
}

// degreeRulings label round degrees with their hemisphere. Wide steps divide a right angle.
func degreeRulings(kind axisKind, lo, hi float64) (rulings []ruling) {
	steps := roundSteps(lo, hi)
	for k, s := range steps {
		if s.times(1) > 20 {
			steps = append(steps[:k], step{3, 1}, step{6, 1}, step{9, 1}, step{18, 1})
			break
		}
	}
	for _, s := range steps {
		var r ruling
		first, last := s.multiples(lo, hi)
		for k := first; k <= last; k++ {
			r.ticks = append(r.ticks, tick{at: s.times(k), label: formatDegrees(kind, s.times(k), max(-s.power, 0))})
		}
		rulings = append(rulings, r)
	}
	return rulings
}

func formatDegrees(kind axisKind, v float64, decimals int) string {
	positive, negative := "N", "S"
	if kind == longitudeAxis {
		positive, negative = "E", "W"
		v = math.Remainder(v, 360)
	}
	text := strconv.FormatFloat(math.Abs(v), 'f', decimals, 64) + "°"
	switch {
	case v == 0 || math.Abs(v) == 180:
		return text
	case v < 0:
		return text + negative
	}
	return text + positive
}

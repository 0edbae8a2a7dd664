package figure

import "math"

// A point is a place on the page, in CSS pixels from the top left.
type point struct{ x, y float64 }

func (a point) finite() bool { return finite(a.x) && finite(a.y) }

// toward returns the point a fraction t of the way from a to b.
func (a point) toward(b point, t float64) point {
	return point{a.x + t*(b.x-a.x), a.y + t*(b.y-a.y)}
}

// A rect has its top left at (x0, y0) and its bottom right at (x1, y1).
type rect struct{ x0, y0, x1, y1 float64 }

func (r rect) width() float64  { return r.x1 - r.x0 }
func (r rect) height() float64 { return r.y1 - r.y0 }
func (r rect) centre() point   { return point{(r.x0 + r.x1) / 2, (r.y0 + r.y1) / 2} }

func (r rect) grow(d float64) rect { return rect{r.x0 - d, r.y0 - d, r.x1 + d, r.y1 + d} }

func (r rect) contains(a point) bool {
	return a.x >= r.x0 && a.x <= r.x1 && a.y >= r.y0 && a.y <= r.y1
}

// nearest returns the point of r that is closest to a.
func (r rect) nearest(a point) point {
	return point{clamp(a.x, r.x0, r.x1), clamp(a.y, r.y0, r.y1)}
}

func (r rect) corners() []point {
	return []point{{r.x0, r.y0}, {r.x1, r.y0}, {r.x1, r.y1}, {r.x0, r.y1}}
}

// depths returns how far a lies inside each of r's four sides.
func (r rect) depths(a point) [4]float64 {
	return [4]float64{a.x - r.x0, r.x1 - a.x, a.y - r.y0, r.y1 - a.y}
}

// clipSegment returns the part of ab inside r (Liang and Barsky, 1984).
func (r rect) clipSegment(a, b point) (from, to point, ok bool) {
	if r.contains(a) && r.contains(b) {
		return a, b, true
	}
	enter, leave := 0.0, 1.0
	depthsB := r.depths(b)
	for side, da := range r.depths(a) {
		switch db := depthsB[side]; {
		case da < 0 && db < 0:
			return a, b, false
		case da < 0:
			enter = max(enter, da/(da-db))
		case db < 0:
			leave = min(leave, da/(da-db))
		}
	}
	from, to = a, b
	if !r.contains(a) {
		from = r.nearest(a.toward(b, enter))
	}
	if !r.contains(b) {
		to = r.nearest(a.toward(b, leave))
	}
	return from, to, enter <= leave
}

// clipPolygon returns the part of a polygon inside r (Sutherland and Hodgman, 1974).
func (r rect) clipPolygon(polygon []point) []point {
	for side := range 4 {
		kept := make([]point, 0, len(polygon)+2)
		for i, a := range polygon {
			b := polygon[(i+1)%len(polygon)]
			da, db := r.depths(a)[side], r.depths(b)[side]
			if da >= 0 {
				kept = append(kept, a)
			}
			if (da < 0) != (db < 0) {
				kept = append(kept, a.toward(b, da/(da-db)))
			}
		}
		polygon = kept
	}
	return polygon
}

// snap rounds to a whole CSS pixel, which keeps a one-pixel line sharp in a PNG.
func snap(v float64) float64 { return math.Round(v) }

func finite(v float64) bool { return v-v == 0 }

func clamp(v, lo, hi float64) float64 { return min(max(v, lo), hi) }

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

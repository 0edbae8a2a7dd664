package figure

import (
	"image"
	"math"
	"slices"
)

// Line joins the points (x[i], y[i]) in the order given.
func Line(x, y []float64) Layer {
	return Layer{kind: "Line", mark: line{slices.Clone(x), slices.Clone(y)}, err: sameLength("x", len(x), "y", len(y))}
}

type line struct{ x, y []float64 }

const lineWidth = 1.8

func (m line) extend(b *bounds) { b.addCurve(m.x, m.y) }

// addCurve shows the curve through x and y: its ends may touch the sides of the frame.
func (b *bounds) addCurve(xs, ys []float64) {
	var inView, all interval
	for i, x := range xs {
		if y := ys[i]; b.x.usable(x) && b.y.usable(y) {
			b.x.flush.add(x)
			all.add(y)
			if b.x.inView(x) {
				inView.add(y)
			}
		}
	}
	if !inView.filled && b.x.flush.lo < b.x.lo && b.x.flush.hi > b.x.hi {
		inView = all // the curve crosses the view between two of its points
	}
	b.y.padded.merge(inView)
}

func (m line) draw(p *pen, v *view, s style) {
	t := tracer{area: v.area}
	for i, x := range m.x {
		t.add(v.at(x, m.y[i]))
	}
	t.draw(p, s, lineWidth)
}

func (line) swatch(p *pen, r rect, s style) { lineSwatch(p, r, s.stroke(lineWidth)) }

func lineSwatch(p *pen, r rect, s stroke) {
	p.stroke(s, point{r.x0, r.centre().y}, point{r.x1, r.centre().y})
}

// A tracer turns a series of points into the strokes that show it within an area.
// Of each visit to a column of image pixels it keeps only the first, highest, lowest
// and last points, which look the same as all of them (M4; Jugel et al., 2014).
type tracer struct {
	area    rect
	strokes [][]point
	lone    []point // points with a gap on both sides

	previous point
	joined   int  // points since the last gap
	open     bool // the last stroke ends at previous

	column            int
	visit             int // points in the current column after its first
	top, bottom, last point
	topFirst          bool
}

// add extends the line to a, or leaves a gap if a is not finite.
func (t *tracer) add(a point) {
	if !a.finite() {
		t.gap()
		return
	}
	if t.joined > 0 {
		from, to, ok := t.area.grow(1e-6).clipSegment(t.previous, a)
		if ok && !t.open {
			t.strokes = append(t.strokes, []point{from})
			t.column = int(density * from.x)
		}
		if ok {
			t.extend(to)
		}
		t.open = ok && to == a
		if !t.open {
			t.flush()
		}
	}
	t.previous = a
	t.joined++
}

func (t *tracer) gap() {
	if t.joined == 1 && t.area.grow(1e-6).contains(t.previous) {
		t.lone = append(t.lone, t.previous)
	}
	t.flush()
	t.joined, t.open = 0, false
}

func (t *tracer) extend(a point) {
	if column := int(density * a.x); column != t.column {
		t.flush()
		t.column = column
		t.emit(a)
		return
	}
	switch {
	case t.visit == 0:
		t.top, t.bottom = a, a
	case a.y < t.top.y:
		t.top, t.topFirst = a, false
	case a.y > t.bottom.y:
		t.bottom, t.topFirst = a, true
	}
	t.last = a
	t.visit++
}

func (t *tracer) flush() {
	if t.visit == 0 {
		return
	}
	if t.topFirst {
		t.emit(t.top)
	}
	t.emit(t.bottom)
	if !t.topFirst {
		t.emit(t.top)
	}
	t.emit(t.last)
	t.visit = 0
}

func (t *tracer) emit(a point) {
	if s := &t.strokes[len(t.strokes)-1]; (*s)[len(*s)-1] != a {
		*s = append(*s, a)
	}
}

// draw ends the line and strokes it.
func (t *tracer) draw(p *pen, s style, width float64) {
	t.gap()
	line := s.stroke(width)
	vertices, length := len(t.lone), 0.0
	for _, points := range t.strokes {
		vertices += len(points)
		for i, a := range points[1:] {
			length += math.Abs(a.x-points[i].x) + math.Abs(a.y-points[i].y)
		}
	}
	// A line that would ink much of the panel shows no more for being stroked exactly.
	if vertices > 20_000 || vertices > 1000 && length*line.width > t.area.width()*t.area.height()/2 {
		p.paint(t.area, func(img *image.RGBA) { t.scribble(img, line) })
		return
	}
	// A line that swings to and fro is thinned, to keep its swings apart.
	if swings := length / (t.area.width() + t.area.height()); len(t.strokes) == 1 && swings > 6 {
		line.width *= max(math.Sqrt(6/swings), 0.6)
	}
	if s.onHeat || s.onCrowd {
		for _, points := range t.strokes {
			p.stroke(stroke{color: translucent(white, 0.6), width: line.width + 1.6}, points...)
		}
	}
	for _, points := range t.strokes {
		p.stroke(line, points...)
	}
	for _, a := range t.lone {
		p.marker(0, a, line.width, line.color)
	}
}

// scribble inks the strokes with a square nib two image pixels wide.
func (t *tracer) scribble(img *image.RGBA, s stroke) {
	cover := newTally(img.Rect)
	for _, points := range t.strokes {
		for i, b := range points[1:] {
			a := points[i]
			steps := math.Ceil(density*max(math.Abs(b.x-a.x), math.Abs(b.y-a.y))/2) + 1
			dx, dy := (b.x-a.x)/steps, (b.y-a.y)/steps
			for range int(steps) {
				a.x, a.y = a.x+dx, a.y+dy
				cover.add(a)
			}
		}
	}
	for _, a := range t.lone {
		cover.add(a)
	}
	cover.spread(2)
	cover.paint(img, s.color, func(uint32) uint32 { return 255 })
}

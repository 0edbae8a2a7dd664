package figure

import (
	"errors"
	"image"
	"image/color"
	"math"
	"slices"
)

// Points marks each (x[i], y[i]). Markers shrink and fade as they get more
// crowded, until the layer shows the density of the points. SVG and PDF hold
// more than 5,000 markers as an image.
func Points(x, y []float64) Layer {
	return Layer{kind: "Points", mark: points{x: slices.Clone(x), y: slices.Clone(y)}, err: sameLength("x", len(x), "y", len(y))}
}

type points struct {
	x, y   []float64
	valued bool
	values []float64
}

const (
	markerRadius     = 3.2
	maxVectorMarkers = 5000
	maxBitmapPaths   = 100 // beyond this, stamping a ready-made marker is quicker
	maxMarkers       = 30_000
)

// isCrowd reports whether a layer has enough points to hide what lies under it.
func isCrowd(l Layer) bool {
	m, ok := l.mark.(points)
	return ok && len(m.x) > 3000
}

func (m points) extend(b *bounds) {
	for i, x := range m.x {
		if !b.x.usable(x) || !b.y.usable(m.y[i]) {
			continue
		}
		b.x.padded.add(x)
		if b.x.inView(x) {
			b.y.padded.add(m.y[i])
		}
		if m.valued {
			b.z.addFlush(m.values[i])
		}
	}
}

// visible calls yield with the place and index of each point in view.
func (m points) visible(v *view, yield func(point, int)) {
	area := v.area.grow(1e-6)
	for i, x := range m.x {
		if a := v.at(x, m.y[i]); area.contains(a) && (!m.valued || finite(m.values[i])) {
			yield(a, i)
		}
	}
}

// A coat is one filled copy of the marker. Rims are larger coats under the last.
type coat struct {
	radius float64
	color  color.NRGBA
}

func (m points) draw(p *pen, v *view, s style) {
	n := 0
	m.visible(v, func(point, int) { n++ })
	if n == 0 {
		return
	}
	if n > maxMarkers && !m.valued {
		p.paint(v.area, func(img *image.RGBA) { m.drawDensity(img, v, s) })
		return
	}
	coats := m.coats(s, float64(n)/(v.area.width()*v.area.height()))
	colorOf := func(k, i int) color.NRGBA {
		if m.valued && k == len(coats)-1 {
			return v.ramp.at(v.z.at(m.values[i]))
		}
		return coats[k].color
	}
	if n <= maxBitmapPaths || p.bitmap == nil && n <= maxVectorMarkers {
		m.visible(v, func(a point, i int) {
			for k, c := range coats {
				p.marker(s.marker, a, c.radius, colorOf(k, i))
			}
		})
		return
	}
	stamps := make([]*stamp, len(coats))
	for k, c := range coats {
		stamps[k] = newStamp(s.marker, c.radius)
	}
	p.paint(v.area.grow(math.Ceil(2*coats[0].radius)), func(img *image.RGBA) {
		m.visible(v, func(a point, i int) {
			for k, st := range stamps {
				st.press(img, a, colorOf(k, i))
			}
		})
	})
}

// coats chooses the marker's size and opacity for so many points to the square pixel.
func (m points) coats(s style, crowding float64) []coat {
	const sparse = 3e-4 // some sixty points in a plain figure
	radius := clamp(markerRadius*math.Pow(crowding/sparse, -0.22), 0.9, markerRadius)
	opacity := clamp(0.9*math.Pow(crowding/(5*sparse), -0.22), 0.3, 0.9)
	if s.thin {
		radius = max(0.65*radius, 0.9)
	}
	switch {
	case m.valued && s.onHeat && radius > 1.2:
		return []coat{{radius + 1.4, translucent(ink, 0.8)}, {radius + 0.9, white}, {radius + 0.1, s.color}}
	case m.valued && radius > 2: // without a rim, yellow is lost on white
		return []coat{{radius + 0.7, translucent(ink, 0.6)}, {radius + 0.1, s.color}}
	case m.valued:
		return []coat{{radius + 0.2, s.color}}
	case s.onHeat && radius > 1.2:
		return []coat{{radius + 0.8, translucent(white, 0.9)}, {radius, s.color}}
	}
	return []coat{{radius, translucent(s.color, opacity)}}
}

// drawDensity inks each pixel by the logarithm of the number of points on it, so
// that both a lone outlier and the shape of the crowd can be seen.
func (m points) drawDensity(img *image.RGBA, v *view, s style) {
	const faintest, darkest = 0.2, 0.6
	cover := newTally(img.Rect)
	m.visible(v, func(a point, _ int) { cover.add(a) })
	cover.spread(3)
	perLog := (darkest - faintest) / math.Log(max(float64(slices.Max(cover.counts)), 8))
	opacity := func(count uint32) uint32 { return uint32(255 * (faintest + perLog*math.Log(float64(count)))) }
	var common [256]uint32
	for count := 1; count < len(common); count++ {
		common[count] = opacity(uint32(count))
	}
	cover.paint(img, s.color, func(count uint32) uint32 {
		if int(count) < len(common) {
			return common[count]
		}
		return opacity(count)
	})
}

func (m points) swatch(p *pen, r rect, s style) {
	if m.valued {
		s.color = rgb(viridis[len(viridis)/2])
	}
	for _, c := range m.coats(s, 0) {
		p.marker(s.marker, r.centre(), c.radius, c.color)
	}
}

// ColorBy colours each of the [Points] by its value, on the scale of the colour
// bar, which it shares with any [Heat] layer of the same panel.
func (l Layer) ColorBy(values []float64) Layer {
	m, ok := l.mark.(points)
	if !ok {
		return l.fail(errors.New("only Points can take ColorBy"))
	}
	m.values, m.valued = slices.Clone(values), true
	l.mark = m
	return l.fail(sameLength("x", len(m.x), "ColorBy", len(values)))
}

package figure

import (
	"image"
	"slices"
)

// Heat colours the plane by z, where z[j][i] is the value at (xs[i], ys[j]),
// blending smoothly between those points. xs and ys must each rise or fall
// throughout, evenly or not. The layer's label names the colour bar.
func Heat(xs, ys []float64, z [][]float64) Layer {
	f, err := newField(xs, ys, z)
	return Layer{kind: "Heat", mark: heat{f}, err: err}
}

type heat struct{ field }

func (m heat) extend(b *bounds) {
	m.field.extend(b)
	b.z.flush.merge(m.values())
}

// A station places a row or column of pixels between grid lines cell and cell+1.
type station struct {
	cell     int // -1 outside the grid
	fraction float64
}

// stations locates the image pixels from first up to end among rising coordinates.
func stations(s *scale, coordinates []float64, first, end int) []station {
	out := make([]station, end-first)
	for k := range out {
		position := (float64(first+k) + 0.5) / density
		out[k].cell = -1
		if i, _ := slices.BinarySearch(coordinates, s.value(position)); i > 0 && i < len(coordinates) {
			from, to := s.at(coordinates[i-1]), s.at(coordinates[i])
			if fraction := (position - from) / (to - from); finite(fraction) {
				out[k] = station{i - 1, fraction}
			}
		}
	}
	return out
}

// between interpolates, or takes the nearer value if either is missing, so that a
// gap covers only the ground nearest to it.
func between(a, b, fraction float64) float64 {
	if v := a + fraction*(b-a); finite(v) {
		return v
	}
	if fraction < 0.5 {
		return a
	}
	return b
}

func (m heat) draw(p *pen, v *view, _ style) {
	p.paint(v.area, func(img *image.RGBA) {
		columns := stations(&v.x, m.xs, img.Rect.Min.X, img.Rect.Max.X)
		shades := make([]float64, len(m.xs)) // along one row of pixels, from 0 to 1
		for y, row := range stations(&v.y, m.ys, img.Rect.Min.Y, img.Rect.Max.Y) {
			if row.cell < 0 {
				continue
			}
			for i := range shades {
				shades[i] = v.z.at(between(m.z[row.cell][i], m.z[row.cell+1][i], row.fraction))
			}
			pixels := img.Pix[y*img.Stride:]
			for x, column := range columns {
				if column.cell < 0 {
					continue
				}
				if shade := between(shades[column.cell], shades[column.cell+1], column.fraction); finite(shade) {
					c, pixel := v.ramp.at(shade), pixels[4*x:4*x+4]
					pixel[0], pixel[1], pixel[2], pixel[3] = c.R, c.G, c.B, 255
				}
			}
		}
	})
}

// A heat layer is named by its colour bar.
func (heat) swatch(*pen, rect, style) {}

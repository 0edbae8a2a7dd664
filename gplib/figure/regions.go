package figure

import (
	"errors"
	"image"
)

// Regions tints the plane by class, as a decision map: shares[c] is the
// probability of class c, laid out as for [Heat]. Each place takes colour c of
// [Layer.Color] for its likeliest class, fading to white as that leads by less.
func Regions(xs, ys []float64, shares [][][]float64) Layer {
	l, m := Layer{kind: "Regions"}, regions{}
	for _, z := range shares {
		f, err := newField(xs, ys, z)
		m, l = append(m, f), l.fail(err)
	}
	l.mark = m
	if len(m) < 2 {
		return l.fail(errors.New("shares needs at least 2 classes"))
	}
	return l
}

type regions []field

// regionOpacity leaves a marker of the same colour clear on a sure region.
const regionOpacity = 0.38

func (m regions) extend(b *bounds) { m[0].extend(b) }

func (m regions) draw(p *pen, v *view, _ style) {
	p.paint(v.area, func(img *image.RGBA) {
		columns := stations(&v.x, m[0].xs, img.Rect.Min.X, img.Rect.Max.X)
		for y, row := range stations(&v.y, m[0].ys, img.Rect.Min.Y, img.Rect.Max.Y) {
			for x, column := range columns {
				if row.cell < 0 || column.cell < 0 {
					continue
				}
				class, first, second := 0, 0.0, 0.0
				for c, f := range m {
					below, above := f.z[row.cell][column.cell:], f.z[row.cell+1][column.cell:]
					switch share := between(between(below[0], below[1], column.fraction), between(above[0], above[1], column.fraction), row.fraction); {
					case share > first:
						class, first, second = c, share, first
					case share > second:
						second = share
					}
				}
				if lead := first - second; lead > 0 {
					blend(img.Pix[y*img.Stride+4*x:], rgb(palette[wrap(class, len(palette))]), uint32(255*regionOpacity*min(1, lead)))
				}
			}
		}
	})
}

// The points of each class name its colour.
func (regions) swatch(*pen, rect, style) {}

package figure

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/vector"
	"gonum.org/v1/plot/vg"
)

const markerShapes = 7

func (p *pen) marker(marker int, centre point, radius float64, c color.NRGBA) {
	if p.bitmap != nil || wrap(marker, markerShapes) != 0 {
		p.fill(markerShape(marker, centre, radius), c)
		return
	}
	var circle vg.Path // true at any zoom, and shorter in the file than a polygon
	circle.Move(p.place(point{centre.x + radius, centre.y}))
	circle.Arc(p.place(centre), toLength(radius), 0, 2*math.Pi)
	circle.Close()
	p.canvas.SetColor(c)
	p.canvas.Fill(circle)
}

// markerShape returns the outline of a marker, with about the area of a disc of the given radius.
func markerShape(marker int, centre point, radius float64) []point {
	switch wrap(marker, markerShapes) {
	case 1:
		return regularPolygon(centre, 1.45*radius, 3, -math.Pi/2)
	case 2:
		return regularPolygon(centre, 1.25*radius, 4, math.Pi/4)
	case 3:
		return regularPolygon(centre, 1.3*radius, 4, 0)
	case 4:
		return regularPolygon(centre, 1.45*radius, 3, math.Pi/2)
	case 5:
		return cross(centre, 1.35*radius, 0)
	case 6:
		return cross(centre, 1.35*radius, math.Pi/4)
	}
	return regularPolygon(centre, radius, 20, 0)
}

func regularPolygon(centre point, radius float64, sides int, angle float64) []point {
	outline := make([]point, sides)
	for i := range outline {
		sin, cos := math.Sincos(angle + 2*math.Pi*float64(i)/float64(sides))
		outline[i] = point{centre.x + radius*cos, centre.y + radius*sin}
	}
	return outline
}

func cross(centre point, reach, angle float64) []point {
	half := 0.28 * reach
	outline := make([]point, 0, 12)
	for arm := range 4 {
		sin, cos := math.Sincos(angle + math.Pi/2*float64(arm))
		for _, a := range [...]point{{half, -half}, {reach, -half}, {reach, half}} {
			outline = append(outline, point{centre.x + a.x*cos - a.y*sin, centre.y + a.x*sin + a.y*cos})
		}
	}
	return outline
}

// A stamp is a marker rasterised once, to be pressed on an image many times.
type stamp struct {
	reach int // in image pixels, from the centre to each side
	mask  *image.Alpha
}

func newStamp(marker int, radius float64) *stamp {
	reach := int(math.Ceil(1.5 * density * radius))
	r := vector.NewRasterizer(2*reach, 2*reach)
	outline := markerShape(marker, point{float64(reach), float64(reach)}, density*radius)
	r.MoveTo(float32(outline[0].x), float32(outline[0].y))
	for _, a := range outline[1:] {
		r.LineTo(float32(a.x), float32(a.y))
	}
	r.ClosePath()
	mask := image.NewAlpha(r.Bounds())
	r.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	return &stamp{reach, mask}
}

func (s *stamp) press(img *image.RGBA, at point, c color.NRGBA) {
	corner := image.Pt(int(density*at.x+0.5)-s.reach, int(density*at.y+0.5)-s.reach)
	box := s.mask.Rect.Add(corner).Intersect(img.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		pixels := img.Pix[img.PixOffset(box.Min.X, y):]
		for x, cover := range s.mask.Pix[s.mask.PixOffset(box.Min.X-corner.X, y-corner.Y):][:box.Dx()] {
			if cover > 0 {
				blend(pixels[4*x:], c, uint32(cover)*uint32(c.A)/255)
			}
		}
	}
}

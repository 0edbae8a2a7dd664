package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

// density is the number of image pixels along one CSS pixel.
const density = 2

// A pen draws on a gonum canvas, in CSS pixels from the top left.
type pen struct {
	canvas vg.Canvas
	height float64
	bitmap *image.RGBA // the canvas's pixels, or nil if it is SVG or PDF
}

func toLength(pixels float64) vg.Length { return vg.Length(pixels) * vg.Inch / 96 }

func (p *pen) place(a point) vg.Point {
	return vg.Point{X: toLength(a.x), Y: toLength(p.height - a.y)}
}

func (p *pen) path(points []point) vg.Path {
	path := make(vg.Path, 0, len(points)+1)
	path.Move(p.place(points[0]))
	for _, a := range points[1:] {
		path.Line(p.place(a))
	}
	return path
}

func (p *pen) fill(polygon []point, c color.NRGBA) {
	if len(polygon) < 3 {
		return
	}
	path := p.path(polygon)
	path.Close()
	p.canvas.SetColor(c)
	p.canvas.Fill(path)
}

// stroke draws a line through the points.
func (p *pen) stroke(s stroke, points ...point) {
	if len(points) < 2 {
		return
	}
	p.canvas.SetColor(s.color)
	p.canvas.SetLineWidth(toLength(s.width))
	if s.dashed {
		p.canvas.SetLineDash([]vg.Length{toLength(3 + 2*s.width), toLength(2 + s.width)}, 0)
		p.canvas.Stroke(p.path(points))
		return
	}
	p.canvas.SetLineDash(nil, 0)
	// The rasteriser's time grows with the square of the crossings of a scan line,
	// so it gets a long line in pieces, which overlap to keep their joins.
	const piece = 32
	for p.bitmap != nil && s.color.A == 255 && len(points) > piece {
		p.canvas.Stroke(p.path(points[:piece]))
		points = points[piece-2:]
	}
	p.canvas.Stroke(p.path(points))
}

// frame outlines r.
func (p *pen) frame(r rect, c color.NRGBA) {
	s := stroke{color: c, width: 1}
	p.stroke(s, point{r.x0 - 0.5, r.y0}, point{r.x1 + 0.5, r.y0})
	p.stroke(s, point{r.x0 - 0.5, r.y1}, point{r.x1 + 0.5, r.y1})
	p.stroke(s, point{r.x0, r.y0}, point{r.x0, r.y1})
	p.stroke(s, point{r.x1, r.y0}, point{r.x1, r.y1})
}

// paint has draw set the image pixels of r: those of the bitmap itself, or those
// of a clear image that is then embedded in the SVG or PDF.
func (p *pen) paint(r rect, draw func(*image.RGBA)) {
	pixel := func(v float64) int { return int(math.Round(density * v)) }
	box := image.Rect(pixel(r.x0), pixel(r.y0), pixel(r.x1), pixel(r.y1))
	if box.Empty() {
		return
	}
	if p.bitmap != nil {
		draw(p.bitmap.SubImage(box).(*image.RGBA))
		return
	}
	img := image.NewRGBA(box)
	draw(img)
	p.canvas.DrawImage(vg.Rectangle{Min: p.place(point{r.x0, r.y1}), Max: p.place(point{r.x1, r.y0})}, img)
}

// blend lays c, with the given opacity out of 255, over the four bytes of a pixel.
func blend(pixel []uint8, c color.NRGBA, opacity uint32) {
	rest := 255 - opacity
	pixel[3] = uint8((255*opacity + uint32(pixel[3])*rest + 127) / 255)
	pixel[0] = uint8((uint32(c.R)*opacity + uint32(pixel[0])*rest + 127) / 255)
	pixel[1] = uint8((uint32(c.G)*opacity + uint32(pixel[1])*rest + 127) / 255)
	pixel[2] = uint8((uint32(c.B)*opacity + uint32(pixel[2])*rest + 127) / 255)
}

// A sheet is a white page in some file format.
type sheet struct {
	pen    *pen
	encode func() ([]byte, error)
}

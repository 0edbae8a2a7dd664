package figure

import (
	"image"
	"slices"
)

// A colorBar is the key, to the right of a panel, to colours that stand for values.
type colorBar struct {
	label string

	// These are set by measure.
	ticks   ruling
	caption []string
}

const (
	colorBarGap   = 10
	colorBarWidth = 12
)

func hasColorScale(l Layer) bool {
	if m, ok := l.mark.(points); ok {
		return m.valued
	}
	return isHeat(l)
}

func isHeat(l Layer) bool {
	_, ok := l.mark.(heat)
	return ok
}

// namesColorBar reports whether l's label belongs on the colour bar and not in the legend.
func namesColorBar(l Layer, all []Layer) bool {
	return isHeat(l) || hasColorScale(l) && !slices.ContainsFunc(all, isHeat)
}

// newColorBar returns nil if no layer needs one.
func newColorBar(layers []Layer) *colorBar {
	if !slices.ContainsFunc(layers, hasColorScale) {
		return nil
	}
	for _, l := range layers {
		if l.label != "" && namesColorBar(l, layers) {
			return &colorBar{label: l.label}
		}
	}
	return &colorBar{}
}

// measure returns the room that the bar needs beside a panel of the given height.
func (b *colorBar) measure(z scale, height float64) float64 {
	b.ticks = ruler{z, height, false}.rule()
	b.caption = b.ticks.caption(b.label, height+2*edge)
	return colorBarGap + colorBarWidth + tickGap + b.ticks.width() + captionRoom(b.caption)
}

func (b *colorBar) draw(p *pen, v *view) {
	left := v.area.x1 + colorBarGap
	r := rect{left, v.area.y0, left + colorBarWidth, v.area.y1}
	p.paint(r, func(img *image.RGBA) {
		for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
			c := v.ramp.at((r.y1 - (float64(y)+0.5)/density) / r.height())
			for x := img.Rect.Min.X; x < img.Rect.Max.X; x++ {
				blend(img.Pix[img.PixOffset(x, y):], c, 255)
			}
		}
	})
	p.frame(r, frameGrey)
	z := v.z.span(r.y1, r.y0)
	for _, t := range b.ticks.ticks {
		y := snap(z.locate(t.at))
		p.stroke(stroke{color: frameGrey, width: 1}, point{r.x1, y}, point{r.x1 + tickLength, y})
		p.text(t.label, tickSize, softInk, point{r.x1 + tickGap, y}, flushLeft)
	}
	for i, line := range b.caption {
		p.text(line, labelSize, ink, point{r.x1 + tickGap + b.ticks.width() + 12 + lineHeight*float64(i), r.centre().y}, upwards)
	}
}

package figure

import (
	"image"
	"image/color"
)

// A tally counts the marks that fall on each pixel of an image, for data too
// plentiful to draw mark by mark.
type tally struct {
	box    image.Rectangle
	counts []uint32
}

func newTally(box image.Rectangle) tally {
	return tally{box, make([]uint32, box.Dx()*box.Dy())}
}

// add counts a mark at a, which is on the page.
func (t *tally) add(a point) {
	x, y := int(density*a.x)-t.box.Min.X, int(density*a.y)-t.box.Min.Y
	if width := t.box.Dx(); x >= 0 && x < width && y >= 0 && y < t.box.Dy() {
		t.counts[y*width+x]++
	}
}

// spread widens every mark to a square of two or three pixels a side.
func (t *tally) spread(side int) {
	width := t.box.Dx()
	before := make([]uint32, len(t.counts))
	copy(before, t.counts)
	for row := 0; row < len(before); row += width {
		addShifted(t.counts[row:row+width], before[row:row+width], 1, side)
	}
	copy(before, t.counts)
	addShifted(t.counts, before, width, side)
}

// addShifted adds to dst a copy of src moved back by shift, and for side 3 one moved on by it.
func addShifted(dst, src []uint32, shift, side int) {
	for i := shift; i < len(src); i++ {
		dst[i-shift] += src[i]
		if side == 3 {
			dst[i] += src[i-shift]
		}
	}
}

// paint inks each marked pixel of img with an opacity, out of 255, that depends on its count.
func (t *tally) paint(img *image.RGBA, c color.NRGBA, opacity func(count uint32) uint32) {
	width := t.box.Dx()
	for y := range t.box.Dy() {
		pixels := img.Pix[y*img.Stride:]
		for x, count := range t.counts[y*width : (y+1)*width] {
			if count > 0 {
				blend(pixels[4*x:], c, opacity(count))
			}
		}
	}
}

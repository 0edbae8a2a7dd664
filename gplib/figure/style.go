package figure

import (
	"image/color"
	"math"
)

var (
	white     = rgb(0xffffff)
	ink       = rgb(0x202428)
	softInk   = rgb(0x454b52)
	frameGrey = rgb(0x8c9299)
	gridGrey  = rgb(0xe9ebee)
)

// palette is Okabe and Ito's (2008) without its yellow, which is faint on white,
// followed by three of Paul Tol's muted colours and a grey.
var palette = [...]uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x882255, 0x999933, 0x332288, 0x888888}

// viridis holds evenly spaced colours of van der Walt and Smith's colour map.
var viridis = [...]uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(math.Round(255 * opacity))
	return c
}

// A ramp is the colour map as a table, from low values to high.
type ramp [256]color.NRGBA

// greys are pale enough for coloured points to stand out on them.
var greys = [len(viridis)]uint32{0xffffff, 0xf5f5f5, 0xebebeb, 0xe1e1e1, 0xd7d7d7, 0xcdcdcd, 0xc3c3c3, 0xb9b9b9, 0xafafaf}

func newRamp(grey bool) *ramp {
	stops := viridis
	if grey {
		stops = greys
	}
	var r ramp
	for i := range r {
		at := float64(i*(len(viridis)-1)) / float64(len(r)-1)
		k := min(int(at), len(viridis)-2)
		a, b := rgb(stops[k]), rgb(stops[k+1])
		mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (at-float64(k))*(float64(b)-float64(a)))) }
		r[i] = color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
	}
	return &r
}

// at returns the colour a fraction t of the way along the ramp; t is not NaN.
func (r *ramp) at(t float64) color.NRGBA {
	switch {
	case t <= 0:
		return r[0]
	case t >= 1:
		return r[len(r)-1]
	}
	return r[int(t*float64(len(r)))]
}

// A style is how a layer looks, once its place among the others is known.
type style struct {
	color        color.NRGBA
	dashed, thin bool
	marker       int
	onHeat       bool // the layer needs a light rim to stand out from any colour
	onCrowd      bool // likewise if it is a line, to stand out from a mass of points
	rank, peers  int  // the layer is number rank of peers of its kind
}

// A stroke is how a line looks.
type stroke struct {
	color  color.NRGBA
	width  float64
	dashed bool
}

// stroke returns the style's line, for a mark whose usual width is given.
func (s style) stroke(width float64) stroke {
	if s.thin {
		width *= 0.55
	}
	return stroke{s.color, width, s.dashed}
}

// wrap returns i modulo n, never negative.
func wrap(i, n int) int { return (i%n + n) % n }

package figure

import (
	"fmt"
)

// A Layer is one set of marks in a figure, such as a line or a cloud of points.
// Layers are drawn in the order given, so later ones cover earlier ones; but
// thousands of points go under the lines and bands that they would hide.
type Layer struct {
	kind  string // the constructor's name
	mark  mark
	err   error
	label string

	color    int
	hasColor bool
	dark     bool
	grey     bool
	dashed   bool
	thin     bool
	marker   int
}

// A mark is the data of a layer, and knows how to draw itself.
type mark interface {
	// extend tells the axes which values the mark needs to show.
	extend(b *bounds)
	draw(p *pen, v *view, s style)
	// swatch draws the mark's sample for the legend.
	swatch(p *pen, r rect, s style)
}

// Label names the layer in the legend, or on the colour bar if its colours stand
// for values. Layers with the same label share one entry.
func (l Layer) Label(s string) Layer {
	l.label = s
	return l
}

// Color picks colour i of a palette that survives colour blindness: blue,
// vermilion, green, purple, orange, sky blue, wine, olive, indigo, grey, and round
// again. Without it, the layers of each kind take the colours in turn, so that
// the first line matches the first band.
func (l Layer) Color(i int) Layer {
	l.color, l.hasColor, l.dark = i, true, false
	return l
}

// Dark draws the layer in the near-black of the text, which suits observed data.
func (l Layer) Dark() Layer {
	l.dark, l.hasColor = true, false
	return l
}

// Grey shades a [Heat] layer from white to grey, as a background for coloured marks.
func (l Layer) Grey() Layer {
	l.grey = true
	return l
}

// Dashed draws the layer's lines with dashes.
func (l Layer) Dashed() Layer {
	l.dashed = true
	return l
}

// Thin draws the layer with finer lines or smaller markers.
func (l Layer) Thin() Layer {
	l.thin = true
	return l
}

// Marker picks shape i for [Points]: circle, triangle, square, diamond, inverted
// triangle, plus, cross, and round again.
func (l Layer) Marker(i int) Layer {
	l.marker = i
	return l
}

// String names the kind of layer and its label.
func (l Layer) String() string {
	switch {
	case l.mark == nil:
		return "empty layer"
	case l.label == "":
		return l.kind
	}
	return fmt.Sprintf("%s %q", l.kind, l.label)
}

// fail records err unless an earlier mistake is already recorded.
func (l Layer) fail(err error) Layer {
	if l.err == nil {
		l.err = err
	}
	return l
}

func sameLength(a string, na int, b string, nb int) error {
	if na == nb {
		return nil
	}
	values := "values"
	if na == 1 {
		values = "value"
	}
	return fmt.Errorf("%s has %d %s but %s has %d", a, na, values, b, nb)
}

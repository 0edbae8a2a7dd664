package figure

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"
)

// A Figure is a picture: one panel of layers, a grid of figures, or a gonum plot.
//
// On a grid, Title and Resize apply to the whole, XLabel to the lowest panel of
// each column, YLabel to the first of each row, and the other methods to every panel.
type Figure struct {
	title         string
	width, height int // zero until resized
	resized       bool

	layers  []Layer
	x, y, z axis    // z is the colour scale
	aspect  float64 // 0 unless the shape is kept

	columns int // positive for a grid
	cells   []*Figure

	plot *plot.Plot

	err error
}

// New returns a figure of one panel that shows the layers.
func New(layers ...Layer) *Figure {
	return &Figure{layers: slices.Clone(layers)}
}

// Add draws more layers over those already there.
func (f *Figure) Add(layers ...Layer) *Figure {
	return f.eachPanel(func(g *Figure) { g.layers = slices.Concat(g.layers, layers) })
}

// Title sets the text above the figure.
func (f *Figure) Title(s string) *Figure {
	g := f.clone()
	g.title = s
	return g
}

// XLabel names the horizontal axis.
func (f *Figure) XLabel(s string) *Figure {
	g := f.clone()
	g.x.label = s
	for column := range min(g.columns, len(g.cells)) {
		lowest := -1
		for i := column; i < len(g.cells); i += g.columns {
			if g.cells[i] != nil {
				lowest = i
			}
		}
		if lowest >= 0 {
			g.cells[lowest] = g.cells[lowest].XLabel(s)
		}
	}
	return g
}

// YLabel names the vertical axis.
func (f *Figure) YLabel(s string) *Figure {
	g := f.clone()
	g.y.label = s
	labelled := -1
	for i, cell := range g.cells {
		if row := i / g.columns; cell != nil && row != labelled {
			g.cells[i], labelled = cell.YLabel(s), row
		}
	}
	return g
}

// XRange fixes the values at the left and right ends of the horizontal axis,
// which runs backwards if left is the greater. NaN leaves an end to the data.
// The vertical axis then fits the data that is in view.
func (f *Figure) XRange(left, right float64) *Figure {
	return f.eachPanel(func(g *Figure) { g.x.setRange(left, right) })
}

// YRange fixes the values at the bottom and top of the vertical axis, which runs
// downwards if bottom is the greater. NaN leaves an end to the data.
func (f *Figure) YRange(bottom, top float64) *Figure {
	return f.eachPanel(func(g *Figure) { g.y.setRange(bottom, top) })
}

// ColorRange fixes the values at the ends of the colour bar; values beyond them
// take the end colours. NaN leaves an end to the data.
func (f *Figure) ColorRange(low, high float64) *Figure {
	return f.eachPanel(func(g *Figure) { g.z.setRange(low, high) })
}

// XDates labels the horizontal axis with dates and times, taking x as days since
// 1970-01-01 UTC. It replaces XLog.
func (f *Figure) XDates() *Figure {
	return f.eachPanel(func(g *Figure) { g.x.kind = dateAxis })
}

// YDates is [Figure.XDates] for the vertical axis.
func (f *Figure) YDates() *Figure {
	return f.eachPanel(func(g *Figure) { g.y.kind = dateAxis })
}

// XLog makes the horizontal axis logarithmic. It replaces XDates.
func (f *Figure) XLog() *Figure {
	return f.eachPanel(func(g *Figure) { g.x.kind = logAxis })
}

// XNames labels the places 0, 1, 2 and so on of the horizontal axis with names,
// in place of numbers, and shows half a step beyond the first and the last.
func (f *Figure) XNames(names ...string) *Figure {
	return f.eachPanel(func(g *Figure) {
		g.x.kind = linearAxis
		g.x.names = slices.Clone(names)
		g.x.setRange(-0.5, float64(len(names))-0.5)
	})
}

// YLog is [Figure.XLog] for the vertical axis.
func (f *Figure) YLog() *Figure {
	return f.eachPanel(func(g *Figure) { g.y.kind = logAxis })
}

// Resize sets the size in CSS pixels, each side from 100 to 4000. Text and lines
// keep their size. In a grid, it sets the size of the figure's column and row.
func (f *Figure) Resize(width, height int) *Figure {
	g := f.clone()
	g.width, g.height, g.resized = width, height, true
	return g
}

// The limits on a side of a figure, and the size of a plain one.
const (
	minSide, maxSide            = 100, 4000
	defaultWidth, defaultHeight = 640, 400
)

// String describes the figure in one line.
func (f *Figure) String() string {
	if f == nil {
		return "no figure"
	}
	var b strings.Builder
	b.WriteString("Figure")
	if f.title != "" {
		fmt.Fprintf(&b, " %q", f.title)
	}
	width, height := f.Size()
	fmt.Fprintf(&b, " (%d×%d): ", width, height)
	switch {
	case f.columns > 0:
		panels := len(slices.DeleteFunc(slices.Clone(f.cells), func(g *Figure) bool { return g == nil }))
		fmt.Fprintf(&b, "%d×%d grid with %d filled", f.rows(), f.columns, panels)
		return b.String()
	case f.plot != nil:
		b.WriteString("gonum plot")
	case len(f.layers) == 0:
		b.WriteString("empty")
	case len(f.layers) > 6:
		fmt.Fprintf(&b, "%d layers", len(f.layers))
	default:
		for i, l := range f.layers {
			if i > 0 {
				b.WriteString(", ")
			}
			b.WriteString(l.String())
		}
	}
	if f.x.label != "" && f.y.label != "" {
		fmt.Fprintf(&b, "; %s against %s", oneLine(f.y.label), oneLine(f.x.label))
	}
	return b.String()
}

func (f *Figure) clone() *Figure {
	if f == nil {
		return &Figure{err: errNilFigure}
	}
	g := *f
	g.cells = slices.Clone(f.cells)
	return &g
}

// eachPanel returns a copy of f in which change has been made to every panel.
func (f *Figure) eachPanel(change func(*Figure)) *Figure {
	g := f.clone()
	if g.columns == 0 {
		change(g)
	}
	for i, cell := range g.cells {
		if cell != nil {
			g.cells[i] = cell.eachPanel(change)
		}
	}
	return g
}

var errNilFigure = errors.New("the figure is nil")

// Size returns the size at which to show the figure, in CSS pixels.
func (f *Figure) Size() (width, height int) {
	switch {
	case f == nil:
		return defaultWidth, defaultHeight
	case f.resized:
		return f.width, f.height
	case f.columns > 0:
		widths, heights := f.tracks()
		h := sum(heights)
		if f.title != "" {
			h += gridTitleHeight
		}
		return min(int(sum(widths)), maxSide), min(int(h), maxSide)
	}
	if rows := barRows(f.layers); rows > 0 {
		return defaultWidth, min(max(90+26*rows, 180), 1200)
	}
	return defaultWidth, defaultHeight
}

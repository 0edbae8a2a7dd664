package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Spacing around a panel.
const (
	edge        = 8  // clear space at the sides of a cell
	tickLength  = 4  // of a labelled tick
	tickGap     = 7  // from the frame to a tick's label
	lineHeight  = 16 // of labels
	titleHeight = 19
)

// A panel is a figure of layers on its way to the page.
type panel struct {
	fig     *Figure
	styles  []style
	view    view
	names   []string // of the rows of bars, which replace the numbers on the y axis
	columns []string // which replace the numbers on the x axis
	bar     *colorBar
	legend  legend

	// These depend on the panel's size, and are set by measure.
	xTicks, yTicks        ruling
	title, xLabel, yLabel []string
	xTicksHeight          float64
}

type margins struct{ left, right, top, bottom float64 }

func newPanel(f *Figure) (*panel, error) {
	b := bounds{x: newExtent(f.x), y: newExtent(f.y), z: newExtent(f.z)}
	pn := &panel{fig: f, columns: f.x.names}
	for i, l := range f.layers {
		if l.mark == nil {
			return nil, fmt.Errorf("layer %d is empty; make it with Line, Points or the like", i+1)
		}
		if err := errors.Join(l.err, pn.takeNames(l)); err != nil {
			return nil, fmt.Errorf("layer %d (%v): %w", i+1, l, err)
		}
		l.mark.extend(&b)
	}
	pad := padding
	if b.field {
		pad = 0
	}
	var errX, errY, errZ error
	pn.view.x, errX = b.x.scale("x", pad)
	pn.view.y, errY = b.y.scale("y", pad)
	pn.view.z, errZ = b.z.scale("colour", 0)
	if err := errors.Join(errX, errY, errZ); err != nil {
		return nil, err
	}
	pn.bar = newColorBar(f.layers)
	if pn.bar != nil {
		pn.view.ramp = newRamp(slices.ContainsFunc(f.layers, func(l Layer) bool { return l.grey && isHeat(l) }))
	}
	pn.styles = styles(f.layers)
	pn.legend = newLegend(f.layers, pn.styles)
	return pn, nil
}

func (pn *panel) takeNames(l Layer) error {
	if m, ok := l.mark.(cells); ok {
		if pn.names != nil || pn.fig.x.kind != linearAxis || pn.fig.y.kind != linearAxis {
			return errors.New("cells name both axes, so they need plain ones and a panel of their own")
		}
		pn.names, pn.columns = m.rows, m.columns
	}
	m, ok := l.mark.(bars)
	switch {
	case !ok:
		return nil
	case pn.fig.y.kind != linearAxis:
		return errors.New("bars lie along x with their names on y; use XLog or XDates, not YLog or YDates")
	case pn.names != nil && !slices.Equal(pn.names, m.names):
		return errors.New("bars in one panel need the same names in the same order")
	}
	pn.names = m.names
	return nil
}

// measure fits the panel's text to its column and row, and returns the room it needs.
func (pn *panel) measure(column, row *track) margins {
	width, height := pn.fitted(column.length(), row.length())
	m := margins{left: edge, right: edge + 4, top: edge + 2, bottom: edge - 2}

	pn.title = fold(pn.fig.title, titleSize, column.outerTo-column.from-edge)
	pn.legend.arrange(column.outerTo-column.from-edge, row.outerLength()/4)
	m.top += titleHeight*float64(len(pn.title)) + pn.legend.height()

	if pn.names != nil {
		pn.yTicks = nameRuling(pn.names, pn.view.y, height, 0.35*column.outerLength())
	} else {
		pn.yTicks = ruler{pn.view.y, height, false}.rule()
	}
	pn.yLabel = pn.yTicks.caption(pn.fig.y.label, height+2*edge)
	m.left += captionRoom(pn.yLabel) + pn.yTicks.width() + tickGap

	if pn.columns != nil {
		pn.xTicks = columnRuling(pn.columns, pn.view.x, width)
	} else {
		pn.xTicks = ruler{pn.view.x, width, true}.rule()
	}
	pn.xLabel = pn.xTicks.caption(pn.fig.x.label, width+2*edge)
	pn.xTicksHeight = tickGap + tickSize
	x := pn.view.x.span(0, width)
	for _, t := range pn.xTicks.ticks {
		if t.context != "" {
			pn.xTicksHeight = tickGap + tickSize + lineHeight - 2
		}
		half := max(textWidth(t.label, tickSize), textWidth(t.context, tickSize))/2 + 3
		m.left = max(m.left, half-x.locate(t.at))
		m.right = max(m.right, half-(width-x.locate(t.at)))
	}
	m.bottom += pn.xTicksHeight + captionRoom(pn.xLabel)

	if pn.bar != nil {
		m.right = max(m.right, pn.bar.measure(pn.view.z, height)+2*edge)
	}
	return m
}

// captionRoom returns the depth of an axis label with the gap before it.
func captionRoom(lines []string) float64 {
	if len(lines) == 0 {
		return 0
	}
	return 5 + lineHeight*float64(len(lines))
}

// upright returns a tick's label as it stands on a vertical axis.
func (t tick) upright() string {
	if t.context == "" {
		return t.label
	}
	return t.label + " " + t.context
}

// width returns the width of the widest label on a vertical axis.
func (r ruling) width() (width float64) {
	for _, t := range r.ticks {
		width = max(width, textWidth(t.upright(), tickSize))
	}
	return math.Ceil(width)
}

// draw draws the measured panel in cell, with its data in area.
func (pn *panel) draw(p *pen, cell, area rect) {
	width, height := pn.fitted(area.width(), area.height())
	left := area.x0 + math.Floor((area.width()-width)/2)
	area = rect{left, area.y0, left + width, area.y0 + height}
	v := pn.view
	v.area, v.x, v.y, v.z = area, v.x.span(area.x0, area.x1), v.y.span(area.y1, area.y0), v.z.span(0, 1)

	pn.drawGridLines(p, &v)
	for _, i := range drawingOrder(pn.fig.layers) {
		pn.fig.layers[i].mark.draw(p, &v, pn.styles[i])
	}
	p.frame(area, frameGrey)
	pn.drawXAxis(p, &v)
	pn.drawYAxis(p, &v, cell.x0+edge)
	if pn.bar != nil {
		pn.bar.draw(p, &v)
	}
	pn.legend.draw(p, point{area.x0, area.y0 - pn.legend.height() - 2})
	for i, line := range pn.title {
		line = shorten(line, titleSize, cell.x1-area.x0)
		p.text(line, titleSize, ink, point{area.x0, cell.y0 + edge + 7 + titleHeight*float64(i)}, flushLeft)
	}
}

// drawingOrder is the order given, except that a crowd of points goes under the
// lines and bands just before it, which it would hide.
func drawingOrder(layers []Layer) []int {
	var order []int
	for i, l := range layers {
		at := i
		for isCrowd(l) && at > 0 && isCurve(layers[order[at-1]]) {
			at--
		}
		order = slices.Insert(order, at, i)
	}
	return order
}

func isCurve(l Layer) bool {
	switch l.mark.(type) {
	case line, band, rule, contour:
		return true
	}
	return false
}

func (pn *panel) drawGridLines(p *pen, v *view) {
	s := stroke{color: gridGrey, width: 1}
	for _, t := range pn.xTicks.ticks {
		if x := snap(v.x.locate(t.at)); t.label != "" && pn.columns == nil {
			p.stroke(s, point{x, v.area.y0}, point{x, v.area.y1})
		}
	}
	for _, t := range pn.yTicks.ticks {
		if y := snap(v.y.locate(t.at)); t.label != "" && pn.names == nil {
			p.stroke(s, point{v.area.x0, y}, point{v.area.x1, y})
		}
	}
}

func (t tick) length() float64 {
	if t.label == "" {
		return tickLength * 0.625
	}
	return tickLength
}

func (pn *panel) drawXAxis(p *pen, v *view) {
	base := v.area.y1
	contextAt, contextHalf := math.Inf(-1), 0.0
	// Where two dates collide the later is kept, or the ticks after it would be misread.
	for _, t := range slices.Backward(pn.xTicks.ticks) {
		x := snap(v.x.locate(t.at))
		p.stroke(stroke{color: frameGrey, width: 1}, point{x, base}, point{x, base + t.length()})
		y := base + tickGap + tickSize/2
		p.text(t.label, tickSize, softInk, point{x, y}, centred)
		if half := textWidth(t.context, tickSize) / 2; half > 0 && math.Abs(x-contextAt) > half+contextHalf+4 {
			p.text(t.context, tickSize, softInk, point{x, y + lineHeight - 2}, centred)
			contextAt, contextHalf = x, half
		}
	}
	for i, line := range pn.xLabel {
		p.text(line, labelSize, ink, point{v.area.centre().x, base + pn.xTicksHeight + 13 + lineHeight*float64(i)}, centred)
	}
}

// drawYAxis sets the axis label at labelEdge, in line with the others of its
// column, unless that is far from the ticks.
func (pn *panel) drawYAxis(p *pen, v *view, labelEdge float64) {
	base := v.area.x0
	for _, t := range pn.yTicks.ticks {
		y := snap(v.y.locate(t.at))
		p.stroke(stroke{color: frameGrey, width: 1}, point{base, y}, point{base - t.length(), y})
		p.text(t.upright(), tickSize, softInk, point{base - tickGap, y}, flushRight)
	}
	const maxStray = 30
	labelEdge = max(labelEdge, base-tickGap-pn.yTicks.width()-captionRoom(pn.yLabel)-maxStray)
	for i, line := range pn.yLabel {
		p.text(line, labelSize, ink, point{labelEdge + lineHeight*(float64(i)+0.4), v.area.centre().y}, upwards)
	}
}

// styles resolves the look of each layer of a panel.
func styles(layers []Layer) []style {
	out := make([]style, len(layers))
	seen, turn := map[string]int{}, map[string]int{}
	onHeat, onCrowd := false, slices.ContainsFunc(layers, isCrowd)
	for i, l := range layers {
		s := style{dashed: l.dashed, thin: l.thin, marker: l.marker, onHeat: onHeat, onCrowd: onCrowd, rank: seen[l.kind]}
		seen[l.kind]++
		_, isRule := l.mark.(rule)
		_, isContour := l.mark.(contour)
		switch {
		case l.hasColor:
			s.color = rgb(palette[wrap(l.color, len(palette))])
		case l.dark || isContour:
			s.color = ink
		case isRule:
			s.color = rgb(0x70767d)
		default:
			s.color = rgb(palette[wrap(turn[l.kind], len(palette))])
			turn[l.kind]++
		}
		onHeat = onHeat || isHeat(l)
		out[i] = s
	}
	for i, l := range layers {
		out[i].peers = seen[l.kind]
	}
	return out
}

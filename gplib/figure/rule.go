package figure

// HLine draws a line across the panel at height y. It is grey unless given a colour.
func HLine(y float64) Layer { return Layer{kind: "HLine", mark: rule{horizontal, y}} }

// VLine draws a line up the panel at x. It is grey unless given a colour.
func VLine(x float64) Layer { return Layer{kind: "VLine", mark: rule{vertical, x}} }

// Diagonal draws the line y = x. It is grey unless given a colour.
func Diagonal() Layer { return Layer{kind: "Diagonal", mark: rule{direction: diagonal}} }

// A rule is a reference line that runs from frame to frame.
type rule struct {
	direction direction
	at        float64
}

type direction int

const (
	horizontal direction = iota
	vertical
	diagonal
)

const ruleWidth = 1.2

func (m rule) extend(b *bounds) {
	switch m.direction {
	case horizontal:
		b.y.addPadded(m.at)
	case vertical:
		b.x.addPadded(m.at)
	}
}

func (m rule) draw(p *pen, v *view, s style) {
	t := tracer{area: v.area}
	switch m.direction {
	case horizontal:
		t.add(point{v.area.x0, v.y.at(m.at)})
		t.add(point{v.area.x1, v.y.at(m.at)})
	case vertical:
		t.add(point{v.x.at(m.at), v.area.y1})
		t.add(point{v.x.at(m.at), v.area.y0})
	case diagonal:
		const pieces = 200 // the line is curved if just one axis is logarithmic
		for i := range pieces + 1 {
			x := v.x.value(v.area.x0 + v.area.width()*float64(i)/pieces)
			t.add(v.at(x, x))
		}
	}
	t.draw(p, s, ruleWidth)
}

func (rule) swatch(p *pen, r rect, s style) { lineSwatch(p, r, s.stroke(ruleWidth)) }

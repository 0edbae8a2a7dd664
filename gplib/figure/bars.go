package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Bars draws a horizontal bar for each of up to 1,000 names, the first at the top.
// Bars layers with the same names stand side by side. See also [Layer.Intervals].
func Bars(names []string, values []float64) Layer {
	const most = 1000
	if len(names) > most {
		return Layer{kind: "Bars", mark: bars{}, err: fmt.Errorf("%d bars are more than the limit of %d; use Histogram or Points", len(names), most)}
	}
	return Layer{
		kind: "Bars",
		mark: bars{names: slices.Clone(names), values: slices.Clone(values)},
		err:  sameLength("names", len(names), "values", len(values)),
	}
}

// Bar i is centred on y = -i.
type bars struct {
	names                []string
	values, lower, upper []float64
}

const barOpacity = 0.8

// barRows returns the number of bars among the layers.
func barRows(layers []Layer) (rows int) {
	for _, l := range layers {
		if m, ok := l.mark.(bars); ok {
			rows += len(m.names)
		}
	}
	return rows
}

func (m bars) extend(b *bounds) {
	b.y.addFlush(0.6)
	b.y.addFlush(0.4 - float64(len(m.names)))
	b.x.addBase()
	for _, v := range slices.Concat(m.values, m.lower, m.upper) {
		b.x.addPadded(v)
	}
}

func (m bars) draw(p *pen, v *view, s style) {
	const groupHeight = 0.7
	height := groupHeight / float64(s.peers)
	for i, value := range m.values {
		top := groupHeight/2 - float64(i) - height*float64(s.rank)
		bar := rect{v.x.reach(0), v.y.at(top), v.x.at(value), v.y.at(top - height)}
		if bar.centre().finite() {
			p.fill(v.area.clipPolygon(bar.corners()), translucent(s.color, barOpacity))
		}
		if m.lower != nil {
			drawWhisker(p, v.area, v.x.reach(m.lower[i]), v.x.reach(m.upper[i]), bar.centre().y)
		}
	}
}

func drawWhisker(p *pen, area rect, x0, x1, y float64) {
	if !finite(x0) || !finite(x1) || !finite(y) {
		return
	}
	line := stroke{color: ink, width: 1.2}
	if from, to, ok := area.clipSegment(point{x0, y}, point{x1, y}); ok {
		p.stroke(line, from, to)
	}
	for _, x := range [...]float64{x0, x1} {
		if area.contains(point{x, y}) {
			p.stroke(line, point{x, y - capReach - 0.5}, point{x, y + capReach + 0.5})
		}
	}
}

func (bars) swatch(p *pen, r rect, s style) { p.fill(r.corners(), translucent(s.color, barOpacity)) }

// nameRuling labels the bars, or as many of them as there is room for.
func nameRuling(names []string, y scale, length, width float64) ruling {
	stride := int(clamp(math.Ceil(tickSize*(y.hi-y.lo)/length), 1, float64(len(names)+1)))
	var r ruling
	for i := 0; i < len(names); i += stride {
		if at := -float64(i); at >= y.lo && at <= y.hi {
			r.ticks = append(r.ticks, tick{at: at, label: shorten(names[i], tickSize, width)})
		}
	}
	return r
}

// Intervals draws a whisker from lower to upper on each of the [Bars].
func (l Layer) Intervals(lower, upper []float64) Layer {
	m, ok := l.mark.(bars)
	if !ok {
		return l.fail(errors.New("only Bars can take Intervals; use ErrorBars or Band"))
	}
	m.lower, m.upper = slices.Clone(lower), slices.Clone(upper)
	l.mark = m
	return l.fail(sameLength("names", len(m.names), "lower", len(lower))).
		fail(sameLength("names", len(m.names), "upper", len(upper)))
}

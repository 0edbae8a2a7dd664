package figure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Cells draws a table of up to 100 by 100 numbers, such as a confusion matrix:
// values[i][j] is written in row i, from the top, and column j, on a shade that
// deepens with its size.
func Cells(rows, columns []string, values [][]float64) Layer {
	const most = 100
	m := cells{rows: slices.Clone(rows), columns: slices.Clone(columns)}
	l := Layer{kind: "Cells", err: sameLength("rows", len(rows), "values", len(values))}
	if min(len(rows), len(columns)) < 1 || max(len(rows), len(columns)) > most {
		l = l.fail(fmt.Errorf("%d by %d cells are not from 1 to %d each way; for more, use Heat", len(rows), len(columns), most))
	}
	for i, row := range values {
		m.values, l = append(m.values, slices.Clone(row)), l.fail(sameLength("columns", len(columns), fmt.Sprintf("values[%d]", i), len(row)))
	}
	l.mark = m
	return l
}

// Cell (i, j) is centred on x = j, y = -i.
type cells struct {
	rows, columns []string
	values        [][]float64
}

func (m cells) extend(b *bounds) {
	b.field = true
	b.x.addFlush(-0.5)
	b.x.addFlush(float64(len(m.columns)) - 0.5)
	b.y.addFlush(0.5)
	b.y.addFlush(0.5 - float64(len(m.rows)))
}

func (m cells) draw(p *pen, v *view, s style) {
	sizes := field{z: m.values}.values()
	largest := max(-sizes.lo, sizes.hi, math.SmallestNonzeroFloat64)
	for i, row := range m.values {
		for j, value := range row {
			x, y := float64(j), -float64(i)
			box := rect{v.x.at(x - 0.5), v.y.at(y + 0.5), v.x.at(x + 0.5), v.y.at(y - 0.5)}
			if !finite(value) || !v.area.contains(box.centre()) {
				continue
			}
			// The root keeps a rare mistake visible beside many hits.
			shade, colour := math.Sqrt(math.Abs(value)/largest), ink
			if p.fill(v.area.clipPolygon(box.corners()), translucent(s.color, shade)); shade > 0.7 {
				colour = white
			}
			text := strconv.FormatFloat(value, 'g', 3, 64)
			if value == math.Trunc(value) && math.Abs(value) < 1e9 {
				text = strconv.Itoa(int(value))
			}
			if textWidth(text, labelSize) < math.Abs(box.width()) && labelSize < math.Abs(box.height()) {
				p.text(minus(text), labelSize, colour, box.centre(), centred)
			}
		}
	}
}

func (cells) swatch(p *pen, r rect, s style) { p.fill(r.corners(), s.color) }

// columnRuling labels the columns of cells, or as many of them as there is room for.
func columnRuling(names []string, x scale, length float64) ruling {
	widest := 0.0
	for _, name := range names {
		widest = max(widest, textWidth(name, tickSize))
	}
	narrowest := min(3*tickSize, widest+4)
	each := length / math.Abs(x.hi-x.lo)
	stride := int(clamp(math.Ceil(narrowest/each), 1, float64(len(names)+1)))
	var r ruling
	for j := 0; j < len(names); j += stride {
		if at := float64(j); at >= x.lo && at <= x.hi {
			r.ticks = append(r.ticks, tick{at: at, label: shorten(names[j], tickSize, each*float64(stride)-4)})
		}
	}
	return r
}

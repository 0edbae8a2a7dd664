package figure

import (
	"fmt"
	"slices"
)

// A legend names the labelled layers, in rows above the frame, where it can never cover data.
type legend struct {
	entries []entry
	rows    [][]entry // set by arrange
}

type entry struct {
	label  string
	marks  []mark
	styles []style
	x      float64 // from the start of the row
}

const (
	swatchWidth  = 20
	swatchGap    = 5
	entryGap     = 16
	legendHeight = 18 // of a row
)

func newLegend(layers []Layer, styles []style) legend {
	var entries []entry
	for i, l := range layers {
		if l.label == "" || namesColorBar(l, layers) {
			continue
		}
		k := slices.IndexFunc(entries, func(e entry) bool { return e.label == l.label })
		if k < 0 {
			k, entries = len(entries), append(entries, entry{label: l.label})
		}
		entries[k].marks = append(entries[k].marks, l.mark)
		entries[k].styles = append(entries[k].styles, styles[i])
	}
	return legend{entries: entries}
}

func (e entry) end() float64 { return e.x + swatchWidth + swatchGap + textWidth(e.label, tickSize) }

// arrange breaks the entries into rows. Those that would not fit in height are only counted.
func (l *legend) arrange(width, height float64) {
	maxRows := max(int(height/legendHeight), 2)
	l.rows = nil
	x := 0.0
	for i, e := range l.entries {
		e.label, e.x = shorten(e.label, tickSize, width-swatchWidth-swatchGap), x
		if i == 0 || e.end() > width {
			if len(l.rows) == maxRows {
				l.summarise(len(l.entries)-i, width)
				return
			}
			l.rows, e.x = append(l.rows, nil), 0
		}
		l.rows[len(l.rows)-1] = append(l.rows[len(l.rows)-1], e)
		x = e.end() + entryGap
	}
}

// summarise ends the last row with the number of entries left out.
func (l *legend) summarise(left int, width float64) {
	row := l.rows[len(l.rows)-1]
	for {
		more := entry{label: fmt.Sprintf("and %d more", left), x: -swatchWidth - swatchGap}
		if len(row) > 0 {
			more.x += row[len(row)-1].end() + entryGap
		}
		if len(row) == 0 || more.end() <= width {
			l.rows[len(l.rows)-1] = append(row, more)
			return
		}
		row, left = row[:len(row)-1], left+1
	}
}

func (l *legend) height() float64 { return legendHeight * float64(len(l.rows)) }

func (l *legend) draw(p *pen, topLeft point) {
	for i, row := range l.rows {
		y := snap(topLeft.y + legendHeight*(float64(i)+0.4))
		for _, e := range row {
			x := snap(topLeft.x + e.x)
			for k, m := range e.marks {
				m.swatch(p, rect{x, y - 5, x + swatchWidth, y + 5}, e.styles[k])
			}
			p.text(e.label, tickSize, ink, point{x + swatchWidth + swatchGap, y}, flushLeft)
		}
	}
}

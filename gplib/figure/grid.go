package figure

import (
	"errors"
	"fmt"
	"slices"
)

// Grid arranges figures in rows of the given number of columns, with their axes
// aligned. A nil figure leaves a gap.
func Grid(columns int, figs ...*Figure) *Figure {
	switch {
	case columns < 1:
		return &Figure{err: fmt.Errorf("a grid needs at least 1 column, not %d", columns)}
	case len(figs) == 0:
		return &Figure{err: errors.New("a grid needs at least one figure")}
	}
	return &Figure{columns: min(columns, len(figs)), cells: slices.Clone(figs)}
}

const gridTitleHeight = 28

func (f *Figure) rows() int { return (len(f.cells) + f.columns - 1) / f.columns }

// tracks returns the natural widths of a grid's columns and heights of its rows.
func (f *Figure) tracks() (widths, heights []float64) {
	widths, heights = make([]float64, f.columns), make([]float64, f.rows())
	for i, cell := range f.cells {
		if cell != nil && (cell.resized || cell.columns > 0) {
			w, h := cell.Size()
			widths[i%f.columns] = max(widths[i%f.columns], float64(w))
			heights[i/f.columns] = max(heights[i/f.columns], float64(h))
		}
	}
	w, h := cellSize(f.columns, len(heights))
	for i := range widths {
		if widths[i] == 0 {
			widths[i] = float64(w)
		}
	}
	for i := range heights {
		if heights[i] == 0 {
			heights[i] = float64(h)
		}
	}
	return widths, heights
}

// cellSize keeps a grid near the width of a notebook, as long as its panels stay legible.
func cellSize(columns, rows int) (width, height int) {
	switch {
	case columns == 1:
		return defaultWidth, max(defaultHeight*(rows+1)/(2*rows)-20*(rows-1), 160)
	case columns == 2 && rows == 1:
		return 440, 360
	case columns == 2:
		return 420, max(600/rows, 170)
	}
	width = max(900/columns, 150)
	return width, max(width*9/10, 150)
}

// drawGrid draws figures in the cells of r, sharing out what the margins leave
// in proportion to widths and heights.
func drawGrid(p *pen, r rect, cells []*Figure, widths, heights []float64) error {
	columns := len(widths)
	inCell := func(i int, err error) error {
		if len(cells) == 1 {
			return err
		}
		return fmt.Errorf("panel %d: %w", i+1, err)
	}
	panels := make([]*panel, len(cells))
	for i, f := range cells {
		if f == nil || !f.isPanel() {
			continue
		}
		var err error
		panels[i], err = newPanel(f)
		if err != nil {
			return inCell(i, err)
		}
	}

	// Ticks and legends depend on the room left by the margins, and the margins on
	// them. Three rounds settle both.
	across, down := newTracks(widths), newTracks(heights)
	across.share(r.x0, r.x1)
	down.share(r.y0, r.y1)
	for range 3 {
		across.clearMargins()
		down.clearMargins()
		for i, pn := range panels {
			if pn != nil {
				column, row := &across[i%columns], &down[i/columns]
				m := pn.measure(column, row)
				column.require(m.left, m.right)
				row.require(m.top, m.bottom)
			}
		}
		across.share(r.x0, r.x1)
		down.share(r.y0, r.y1)
	}

	for i, f := range cells {
		column, row := across[i%columns], down[i/columns]
		cell := rect{column.outerFrom, row.outerFrom, column.outerTo, row.outerTo}
		switch {
		case panels[i] != nil:
			panels[i].draw(p, cell, rect{column.from, row.from, column.to, row.to})
		case f != nil:
			if err := f.draw(p, cell); err != nil {
				return inCell(i, err)
			}
		}
	}
	return nil
}

func (f *Figure) isPanel() bool { return f.err == nil && f.columns == 0 && f.plot == nil }

// draw draws any kind of figure in r.
func (f *Figure) draw(p *pen, r rect) error {
	switch {
	case f.err != nil:
		return f.err
	case f.plot != nil:
		return f.drawPlot(p, r)
	case f.columns == 0:
		return drawGrid(p, r, []*Figure{f}, []float64{1}, []float64{1})
	}
	if f.title != "" {
		p.text(shorten(f.title, titleSize+1, r.width()-2*edge), titleSize+1, ink, point{r.centre().x, r.y0 + 17}, centred)
		r.y0 += gridTitleHeight
	}
	widths, heights := f.tracks()
	return drawGrid(p, r, f.cells, widths, heights)
}

// A track is a column or a row of a grid.
type track struct {
	weight             float64
	before, after      float64 // margins
	from, to           float64 // the data area
	outerFrom, outerTo float64 // the data area with its margins
}

func (t *track) length() float64      { return t.to - t.from }
func (t *track) outerLength() float64 { return t.outerTo - t.outerFrom }

func (t *track) require(before, after float64) {
	t.before, t.after = max(t.before, before), max(t.after, after)
}

type tracks []track

func newTracks(weights []float64) tracks {
	ts := make(tracks, len(weights))
	for i, w := range weights {
		ts[i].weight = w
	}
	return ts
}

func (ts tracks) clearMargins() {
	for i := range ts {
		ts[i].before, ts[i].after = 0, 0
	}
}

// share places the tracks between from and to, on whole pixels. Those with panels
// pool their margins, so that equal weights give equal data areas.
func (ts tracks) share(from, to float64) {
	var weight, pooledWeight, margins float64
	for _, t := range ts {
		weight += t.weight
		if t.before > 0 {
			pooledWeight += t.weight
			margins += t.before + t.after
		}
	}
	perWeight := (to - from) / weight
	squeeze := 1.0 // below 1 when the margins would leave the data no room
	if room := 0.85 * perWeight * pooledWeight; margins > room {
		squeeze = room / margins
	}
	at := from
	for i := range ts {
		t := &ts[i]
		length := t.weight * perWeight
		if t.before > 0 {
			length -= squeeze * margins * t.weight / pooledWeight
		}
		t.outerFrom = at
		t.from = snap(at + squeeze*t.before)
		t.to = max(snap(at+squeeze*t.before+length), t.from+1)
		at += length + squeeze*(t.before+t.after)
		t.outerTo = at
	}
}

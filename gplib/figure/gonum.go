package figure

import (
	"errors"
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// FromPlot wraps a gonum plot, for pictures that layers cannot make. It keeps the
// plot's own style, and copies its settings but not its plotters. The result takes
// a title, labels, ranges and a size, and can stand in a [Grid]; it takes no layers,
// and its kind of axes is set on the plot itself.
func FromPlot(p *plot.Plot) *Figure {
	if p == nil {
		return &Figure{err: errors.New("FromPlot was given a nil plot")}
	}
	q := *p
	return &Figure{plot: &q, title: p.Title.Text, x: axis{label: p.X.Label.Text}, y: axis{label: p.Y.Label.Text}}
}

func (f *Figure) drawPlot(p *pen, r rect) (err error) {
	if len(f.layers) > 0 || f.x.kind != linearAxis || f.y.kind != linearAxis {
		return errors.New("a figure from FromPlot takes no layers, dates or log axes; set them on the plot itself")
	}
	// gonum reports bad data, such as zero on a log axis, by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("gonum could not draw the plot: %v", cause)
		}
	}()
	q := *f.plot
	q.Title.Text = f.title
	f.x.applyTo(&q.X)
	f.y.applyTo(&q.Y)
	r = r.grow(-edge)
	p.canvas.Push()
	defer p.canvas.Pop()
	q.Draw(draw.Canvas{
		Canvas:    p.canvas,
		Rectangle: vg.Rectangle{Min: p.place(point{r.x0, r.y1}), Max: p.place(point{r.x1, r.y0})},
	})
	return nil
}

func (a axis) applyTo(target *plot.Axis) {
	target.Label.Text = a.label
	lo, hi, reversed := a.limits()
	if finite(lo) {
		target.Min = lo
	}
	if finite(hi) {
		target.Max = hi
	}
	if reversed {
		target.Scale = plot.InvertedScale{Normalizer: target.Scale}
	}
}

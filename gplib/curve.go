package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// A Curve is the posterior of a function at some points.
type Curve struct {
	Name                   string
	Mean, SD, Lower, Upper []float64

	columns []int // the inputs on which it depends
}

func (m *Model) curve(ctx context.Context, name string, q question) (Curve, error) {
	e, err := m.estimate(ctx, q)
	if err != nil {
		return Curve{}, err
	}
	return Curve{Name: name, Mean: e.mean, SD: e.latent.sd, Lower: e.latent.lower, Upper: e.latent.upper}, nil
}

// A curveSet is curves at the same points.
type curveSet struct {
	model *Model
	x     cov.Points
	level float64
}

// curveSet chooses the points: the user's, or a grid along the one numeric
// input, or the rows of the data.
func (m *Model) curveSet(s settings) (c curveSet, err error) {
	c = curveSet{m, m.data.x, s.level}
	switch levels := m.plotLevels(); {
	case s.at != nil:
		c.x, err = toPoints(m.cov, s.at)
	case levels != nil:
		grid := m.grid(s, m.numericColumns()[0], 0)
		c.x = make(cov.Points, len(m.data.x))
		for _, level := range levels {
			for j, column := range m.curvePoints(grid, level) {
				c.x[j] = append(c.x[j], column...)
			}
		}
	case s.ranges != nil:
		err = fmt.Errorf("gp.Range suits a model with one input; this has %d, so give the points with gp.At", len(m.data.x))
	}
	return c, err
}

// plot draws a curve against the one numeric input that it depends on, with a
// line for each level; failing that, its values against the first.
func (c curveSet) plot(curve Curve) *figure.Figure {
	m := c.model
	numeric := slices.DeleteFunc(m.numericColumns(), func(j int) bool { return !slices.Contains(curve.columns, j) })
	grouped := slices.DeleteFunc(slices.Clone(curve.columns), func(j int) bool { return slices.Contains(numeric, j) })
	column := slices.Concat(numeric, m.numericColumns(), []int{0})[0]
	f := along(figure.New(), m.cov.Columns[column])
	if len(numeric) > 1 || len(grouped) > 1 {
		return f.Add(intervalBars(c.x[column], curve.Lower, curve.Upper).Thin(), figure.Points(c.x[column], curve.Mean))
	}
	order := observations{x: c.x, y: curve.Mean}.order(append(grouped, column)...)
	for k := 0; len(order) > 0; k++ {
		rows, label := order, ""
		for _, j := range grouped {
			if end := slices.IndexFunc(order, func(i int) bool { return c.x[j][i] != c.x[j][order[0]] }); end >= 0 {
				rows = order[:end]
			}
			label = placeText(m.cov.Columns[j], c.x[j][order[0]])
		}
		x := cov.Pick(c.x[column], rows)
		f = f.Add(figure.Band(x, cov.Pick(curve.Lower, rows), cov.Pick(curve.Upper, rows)).Color(k), figure.Line(x, cov.Pick(curve.Mean, rows)).Color(k).Label(label))
		order = order[len(rows):]
	}
	return f
}

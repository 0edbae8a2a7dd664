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
	if err := m.checkRanges(s.ranges); err != nil {
		return c, err
	}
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
	for k, rows := range runs(c.x, grouped, column) {
		label := ""
		if len(grouped) == 1 {
			label = placeText(m.cov.Columns[grouped[0]], c.x[grouped[0]][rows[0]])
		}
		x := cov.Pick(c.x[column], rows)
		f = f.Add(figure.Band(x, cov.Pick(curve.Lower, rows), cov.Pick(curve.Upper, rows)).Color(k), figure.Line(x, cov.Pick(curve.Mean, rows)).Color(k).Label(label))
	}
	return f
}

// runs groups the rows that agree in some columns, and sorts each group along another.
func runs(x cov.Points, same []int, along int) [][]int {
	var groups [][]int
	for _, i := range (observations{x: x, y: x[0]}).order(append(slices.Clip(same), along)...) {
		if last := len(groups) - 1; last < 0 || slices.ContainsFunc(same, func(j int) bool { return x[j][i] != x[j][groups[last][0]] }) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], i)
	}
	return groups
}

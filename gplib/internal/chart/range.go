package chart

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// SaysWhere reports whether the options choose points, so that a call needs no others.
func (o Options) SaysWhere() bool { return o.Ranges != nil || o.Along != "" || o.Held != nil }

// Points returns those at which a model would be drawn: a line along one input, or a grid over two.
// The other inputs are held as in a profile, but a random effect, which that leaves out, takes a new level.
func (o Options) Points(e *model.Estimate) (cov.Points, error) {
	if Levels(e.Problem) != nil && o.Along == "" && o.Held == nil {
		return CurvePoints(e, nil, o.Ranges)
	}
	e, _ = acrossSeam(e, e.Rows.X)
	p, err := o.profile(e)
	if err != nil {
		return nil, err
	}
	columns, err := o.pointAxes(e, p)
	if err != nil {
		return nil, err
	}
	through := e.Through(p)
	for j, c := range e.Cov.Columns {
		if c.Open() && !p.Holds(j) {
			through[j] = c.NewLevel(newLevel)
		}
	}
	for k, span := range o.Ranges {
		if err := e.CheckSpan("gp.Range", columns[k], span[0], span[1]); err != nil {
			return nil, err
		}
	}
	var x cov.Points
	switch j := columns[0]; {
	case len(columns) == 2:
		var grid plane
		for k := range grid.axes {
			grid.axes[k] = floats.Span(make([]float64, mapSide), o.Ranges[k][0], o.Ranges[k][1])
		}
		places := grid.points()
		x = model.Line(through, j, places[0])
		x[columns[1]] = places[1]
	case e.Discrete(j):
		x = model.Line(through, j, levelAxis(e.Cov.Columns[j], e.Rows.X[j]).values)
	default:
		x = model.Line(through, j, Grid(e, o, j, 0))
	}
	return x, e.CheckPoints(x)
}

// newLevel names one that the data lack.
const newLevel = "a new level"

// pointAxes returns the column that Points runs along or, for two ranges, the two.
func (o Options) pointAxes(e *model.Estimate, p model.Profile) ([]int, error) {
	columns, err := o.axes(e, p)
	if err != nil {
		return nil, err
	}
	numeric := continuous(e.Problem, columns)
	names := cov.Pick(e.Inputs(), numeric)
	plane, mapped := e.Plane()
	switch {
	case len(numeric) == 0 && o.Ranges != nil:
		return nil, fmt.Errorf("gp.Range needs an input of numbers, and %q holds levels", e.Inputs()[columns[0]])
	case len(numeric) == 1 && len(o.Ranges) == 2:
		return nil, errors.New("gp.Range is given twice, and the points run along one input")
	case len(columns) == 1:
		return columns, nil
	case len(numeric) == 1, len(numeric) == 2 && len(o.Ranges) == 2:
		return numeric, nil
	case len(o.Ranges) == 2 && mapped && !p.Holds(plane.X) && !p.Holds(plane.Y):
		return plane.Columns(), nil
	case len(numeric) == 2:
		return nil, fmt.Errorf("the model has two inputs, %q; give a gp.Range for each, or choose one with gp.Along", names)
	}
	return nil, fmt.Errorf("the model has the inputs %.200q; choose one with gp.Along, or leave two and fix the rest with gp.Hold",
		cov.Pick(e.Inputs(), columns))
}

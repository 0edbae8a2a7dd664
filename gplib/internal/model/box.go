package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// ReadBox converts bounds on the numeric inputs, and holds the others at the given levels.
func (e *Estimate) ReadBox(bounds, levels any) (box design.Box, err error) {
	space, columns, err := input.Space(bounds)
	if err != nil {
		return box, err
	}
	if err := input.RequireBox(space, columns); err != nil {
		return box, err
	}
	places, err := e.MatchBounds(columns)
	if err != nil {
		return box, err
	}
	box.Lo, err = e.heldLevels(levels)
	if err != nil {
		return box, err
	}
	box.Hi = slices.Clone(box.Lo)
	for k, j := range e.NumericColumns() {
		place := places[k]
		box.Lo[j], box.Hi[j] = space[place].Lo, space[place].Hi
		switch dates := columns[place].Time; {
		case dates && !e.Cov.Columns[j].Time:
			err = fmt.Errorf("the bounds are dates, but the model's column %q holds none", e.Cov.Columns[j].Name)
		case !dates:
			err = e.CheckSpan("the bounds", j, box.Lo[j], box.Hi[j])
		}
		if err != nil {
			return box, err
		}
	}
	return box, e.CheckPoints(list.Make(len(box.Lo), func(j int) []float64 { return []float64{box.Lo[j], box.Hi[j]} }))
}

// MatchBounds returns, for each numeric input, its place among the columns of some bounds.
func (e *Estimate) MatchBounds(columns []cov.Column) ([]int, error) {
	numeric := e.NumericColumns()
	inputs := cov.Pick(e.Inputs(), numeric)
	if len(columns) != len(numeric) {
		return nil, fmt.Errorf("the bounds are for %s, but the model has %s (%s); %s",
			phrase.Count(len(columns), "input"), phrase.Count(len(numeric), "numeric input"), phrase.List(inputs), input.BoundsAdvice)
	}
	places, err := input.Match(inputs, obs.Names(columns))
	if missing, ok := errors.AsType[*input.MissingColumnError](err); ok {
		return nil, fmt.Errorf("the bounds have no column %q, which the model needs; they have %s", missing.Wanted, phrase.List(missing.Given))
	}
	return places, err
}

// heldLevels returns a point with the given level in each input that is not numeric.
func (p *Problem) heldLevels(levels any) ([]float64, error) {
	point := make([]float64, len(p.Cov.Columns))
	numeric := p.NumericColumns()
	held := list.Where(len(point), func(j int) bool { return !slices.Contains(numeric, j) })
	switch {
	case len(held) == 0 && levels != nil:
		return nil, errors.New("gp.At gives an integral the levels of a model's groups, and this model has none")
	case len(held) == 0:
		return point, nil
	case levels == nil:
		c := p.Cov.Columns[held[0]]
		return nil, fmt.Errorf("the model has a function for each level of %q; choose one, as in gp.At(%q)",
			c.Name, obs.ValueText(c, p.Rows.X[held[0]][0]))
	}
	x, err := input.Points(&cov.Covariance{Columns: cov.Pick(p.Cov.Columns, held)}, levels)
	if err != nil {
		return nil, err
	}
	if x.Len() != 1 {
		return nil, fmt.Errorf("gp.At has %s; an integral takes one level of each group", phrase.Count(x.Len(), "row"))
	}
	for k, j := range held {
		point[j] = x[k][0]
	}
	return point, nil
}

// Corners returns the lowest and the highest point of a box.
func Corners(box design.Box) cov.Points {
	d := len(box.Lo)
	return box.Points([][]float64{make([]float64, d), slices.Repeat([]float64{1}, d)})
}

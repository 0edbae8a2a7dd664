package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Labels are columns with a value for each of a problem's rows, which it need not read.
type Labels struct {
	Columns []cov.Column
	X       cov.Points
}

// ReadLabels converts names of inputs, and data with a row for each of the problem's or of the data that it was given.
func (p *Problem) ReadLabels(given []any) (l Labels, err error) {
	for _, data := range given {
		more, err := p.readLabel(data)
		if err != nil {
			return l, err
		}
		l.Columns = append(l.Columns, more.Columns...)
		l.X = append(l.X, more.X...)
	}
	return l, nil
}

func (p *Problem) readLabel(data any) (l Labels, err error) {
	if name, ok := data.(string); ok {
		j, err := lookup.Find("input", name, p.Inputs())
		if err != nil {
			return l, fmt.Errorf("%w; for a column that the model does not read, give its values", err)
		}
		return Labels{Columns: p.Cov.Columns[j : j+1], X: p.Rows.X[j : j+1]}, nil
	}
	columns, err := input.Columns(data, "by")
	if err != nil {
		return l, err
	}
	for j, c := range columns {
		switch c.Len() {
		case p.Spec.GivenRows:
			c = c.Pick(p.Rows.Index)
		case p.Len():
		default:
			return l, fmt.Errorf("the column has %s, but the model has %d", phrase.Count(c.Len(), "row"), cmp.Or(p.Spec.GivenRows, p.Len()))
		}
		c.Name = cmp.Or(c.Name, "group")
		if slices.Max(c.Values) >= input.ExactIntegers { // their digits tell them apart
			c.Texts = c.Labels()
		}
		columns[j] = c
	}
	if err := input.RequireComplete(columns); err != nil {
		return l, err
	}
	l.Columns, l.X, err = input.Describe(columns)
	return l, err
}

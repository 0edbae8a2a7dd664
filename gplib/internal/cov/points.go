package cov

import (
	"strconv"

	"github.com/gpnb/gpnb/internal/days"
)

// A Column describes one input.
type Column struct {
	Name   string
	Time   bool      // its values are days since 1970
	Zone   days.Zone `json:",omitempty"` // in which times are shown
	Levels []string  // if set, its values index these texts
	// Origin is subtracted before scaling, so that x near 1.7e9 keeps its digits.
	Origin float64
	// Aside says that it is there for the mean, so a term with no brackets leaves it alone.
	Aside bool `json:",omitempty"`

	unseen *unseenLevels // nil unless it is open
}

// Points are inputs, held column by column.
type Points [][]float64

// Len returns the number of points.
func (x Points) Len() int { return len(x[0]) }

// Slice returns the points from lo up to hi, without copying.
func (x Points) Slice(lo, hi int) Points {
	part := make(Points, len(x))
	for j, column := range x {
		part[j] = column[lo:hi]
	}
	return part
}

// Pick returns a copy of the given rows.
func (x Points) Pick(rows []int) Points {
	part := make(Points, len(x))
	for j, column := range x {
		part[j] = Pick(column, rows)
	}
	return part
}

// Pick returns the given elements of v, or nil if v is nil.
func Pick[T any](v []T, rows []int) []T {
	if v == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = v[row]
	}
	return picked
}

// A level is a value of a column, and its name.
type level struct {
	value float64
	label string
}

// Label names the level that a value stands for.
func (c Column) Label(value float64) string {
	switch {
	case c.IsNewLevel(value):
		return c.unseen.text(value)
	case c.Levels != nil:
		return c.Levels[int(value)]
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

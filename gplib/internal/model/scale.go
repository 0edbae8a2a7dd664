package model

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// A Scale ties the function to what a picture shows of y: y itself, its share of
// the trials, or the probability of the second of two classes.
type Scale struct {
	Show func(f float64) float64 // rises with f
	link func(y float64) float64 // its inverse; nil for classes
}

// Scale returns that of a model with one function, at the best parameters.
func (e *Estimate) Scale() Scale {
	switch {
	case e.Transform != nil:
		g := e.Transform.At(e.Theta)
		return Scale{g.Back, g.Forward}
	case e.Classifies():
		l := e.LikelihoodAt(e.Theta)
		return Scale{Show: func(f float64) float64 { return math.Exp(l.Log(likelihood.Datum{Y: 1}, f).Value) }}
	}
	return Scale{e.Likelihood.Link.Inverse, e.Likelihood.Link.Of}
}

// Shifted returns what y would be if the function were higher by some amount. A class,
// a count of 0, and a share of 0 or 1 stay as they are.
func (s Scale) Shifted(y, by float64) float64 {
	if s.link == nil || by == 0 {
		return y
	}
	return s.Show(s.link(y) + by)
}

// Discrete reports whether the model has a value only at the levels of a column.
func (p *Problem) Discrete(column int) bool { return !slices.Contains(p.NumericColumns(), column) }

// Defined reports whether the model has a value where a column is v.
func (e *Estimate) Defined(column int, v float64) bool {
	x := e.Rows.X.Pick([]int{0})
	x[column][0] = v
	return e.CheckPoints(x) == nil
}

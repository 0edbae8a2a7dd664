package store

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// An Average is the weighted draws of the parameters, and the 95% interval of each.
type Average struct {
	Weights []float64              `json:"weights"` // the first few are a fair rough answer
	Draws   map[string][][]float64 `json:"draws"`   // by key, element and draw
	Lower   map[string][]float64   `json:"lower"`
	Upper   map[string][]float64   `json:"upper"`
}

func newAverage(e *model.Estimate) *Average {
	if e.Average == nil {
		return nil
	}
	draws := e.Average.Draws
	a := &Average{
		Weights: list.Map(draws, func(d fit.Draw) float64 { return d.Weight }),
		Draws:   map[string][][]float64{},
		Lower:   ByKey(e.Params, e.Average.Lower),
		Upper:   ByKey(e.Params, e.Average.Upper),
	}
	for i, p := range e.Params {
		a.Draws[p.Key] = append(a.Draws[p.Key], list.Map(draws, func(d fit.Draw) float64 { return d.Theta[i] }))
	}
	return a
}

func (a *Average) restore(params []param.Param) (*fit.Averaged, error) {
	const mostDraws = 1000 // far more than any fit makes; each costs a factorisation
	if len(a.Weights) == 0 || len(a.Weights) > mostDraws {
		return nil, Damaged("it has no draws of its parameters, or too many")
	}
	if slices.Min(a.Weights) <= 0 || math.Abs(floats.Sum(a.Weights)-1) > 1e-9 {
		return nil, Damaged("the weights of its draws are not positive, or do not add up to 1")
	}
	values, err := inOrder(params, a.Draws, nil)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(values, func(draws []float64) bool { return len(draws) != len(a.Weights) }) {
		return nil, Damaged("its draws and their weights differ in number")
	}
	restored := &fit.Averaged{}
	for k, weight := range a.Weights {
		theta := list.Column(values, k)
		if !possible(params, theta) {
			return nil, errParameters
		}
		restored.Draws = append(restored.Draws, fit.Draw{Theta: theta, Weight: weight})
	}
	restored.Lower, err = Theta(params, a.Lower)
	if err != nil {
		return nil, err
	}
	restored.Upper, err = Theta(params, a.Upper)
	return restored, err
}

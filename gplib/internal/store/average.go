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
	Draws []Draw               `json:"draws"` // the heaviest first
	Lower map[string][]float64 `json:"lower"`
	Upper map[string][]float64 `json:"upper"`
}

// A Draw is a [fit.Draw] in a file.
type Draw struct {
	Weight     float64              `json:"weight"`
	Parameters map[string][]float64 `json:"parameters"`
}

func newAverage(e *model.Estimate) *Average {
	a := e.Average
	if a == nil {
		return nil
	}
	draws := list.Map(a.Draws, func(d fit.Draw) Draw { return Draw{Weight: d.Weight, Parameters: ByKey(e.Params, d.Theta)} })
	return &Average{Draws: draws, Lower: ByKey(e.Params, a.Lower), Upper: ByKey(e.Params, a.Upper)}
}

func (a *Average) restore(params []param.Param) (_ *fit.Averaged, err error) {
	const mostDraws = 1000 // far more than any fit makes; each costs a factorisation
	weights := list.Map(a.Draws, func(d Draw) float64 { return d.Weight })
	if len(weights) == 0 || len(weights) > mostDraws {
		return nil, Damaged("it has no draws of its parameters, or too many")
	}
	if slices.Min(weights) <= 0 || math.Abs(floats.Sum(weights)-1) > 1e-9 {
		return nil, Damaged("the weights of its draws are not positive, or do not add up to 1")
	}
	restored := &fit.Averaged{}
	for _, d := range a.Draws {
		theta, err := Theta(params, d.Parameters)
		if err != nil {
			return nil, err
		}
		restored.Draws = append(restored.Draws, fit.Draw{Theta: theta, Weight: d.Weight})
	}
	restored.Lower, err = Theta(params, a.Lower)
	if err != nil {
		return nil, err
	}
	restored.Upper, err = Theta(params, a.Upper)
	return restored, err
}

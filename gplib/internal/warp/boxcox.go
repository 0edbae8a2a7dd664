package warp

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

var boxCox = Kind{
	Name:        "boxcox",
	Doc:         "(y/G)^λ/λ plus a constant, where G is the geometric mean of y",
	Domain:      "above 0",
	Mend:        mendForPositive,
	Params:      []Spec{{Name: "lambda", Lo: -2, Hi: 2}},
	Takes:       positive,
	Exponential: true,
	New: func(y []float64) Family {
		logs := list.Map(y, math.Log)
		logG, top := dist.Mean(logs), slices.Max(logs)
		return func(psi []float64) Func {
			g := boxCoxFunc{lambda: psi[0], logG: logG, knee: math.Inf(1)}
			if g.lambda < 0 {
				g.knee = top - logG - math.Ln2/g.lambda
			}
			g.shift = logG - dist.Mean(list.Map(logs, func(v float64) float64 { return g.power(v - logG) }))
			return g
		}
	},
}

// boxCoxFunc is z = (exp(λu) − 1)/λ + shift, with u = log(y/G) (Box and Cox 1964).
// Dividing by G keeps the Jacobian, and nearly the spread of z, the same for every λ.
// The shift does that for the mean of z. At λ = 0, z is log y.
//
// A negative power is bounded above, and would give y = ∞ some probability. From
// the knee, which is half way from the largest y to that bound, z follows its tangent.
type boxCoxFunc struct{ lambda, logG, shift, knee float64 }

func (g boxCoxFunc) power(u float64) float64 {
	if g.lambda == 0 {
		return u
	}
	return math.Expm1(g.lambda*u) / g.lambda
}

func (g boxCoxFunc) Forward(y float64) float64 {
	if y < 0 {
		return math.Inf(-1)
	}
	u := math.Log(y) - g.logG
	if u > g.knee {
		return g.shift + g.power(g.knee) + math.Exp(g.lambda*g.knee)*math.Expm1(u-g.knee)
	}
	return g.shift + g.power(u)
}

func (g boxCoxFunc) Back(z float64) float64 {
	v := z - g.shift
	if g.lambda == 0 {
		return exp(g.logG + v)
	}
	if g.lambda < 0 {
		if beyond := v - g.power(g.knee); beyond > 0 {
			return exp(g.logG + g.knee + math.Log1p(beyond/math.Exp(g.lambda*g.knee)))
		}
	}
	return exp(g.logG + math.Log1p(max(-1, g.lambda*v))/g.lambda)
}

func (g boxCoxFunc) LogSlope(y float64) float64 {
	u := min(math.Log(y)-g.logG, g.knee)
	return (g.lambda-1)*u - g.logG
}

func (g boxCoxFunc) Moments(mean, sd float64) (float64, float64) {
	return quadratureMoments(g, mean, sd)
}

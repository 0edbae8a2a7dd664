// Package warp has the transforms of y. The model is then of z = g(y), for a rising
// g, and the density of y is that of z times g′(y) (Snelson, Rasmussen and Ghahramani 2004).
//
// A transform is one file with a [Kind], and one row of [Catalog].
//
// Box–Cox is scaled to keep the average of log y and about its spread, so λ = 0 is the
// logarithm exactly. A negative power is bounded, so well above the data it continues along
// its tangent. Under the square root a zero stands for the values up to half the least
// positive y, which keeps its density finite. Error bars are carried over by g's slope.
package warp

import "math"

// Catalog lists the transforms.
var Catalog = []*Kind{
	&logarithm,
	&squareRoot,
	&logit,
	&boxCox,
}

// A Kind is all that the rest of the library knows of a transform.
type Kind struct {
	Name   string
	Doc    string // z in terms of y, for the manual
	Domain string // completes "the transform needs y …"
	Mend   string // for a y outside it
	Params []Spec

	// Takes reports whether y is in the domain.
	Takes func(y float64) bool
	// Exponential says that y may grow exponentially with z, so that rare values can dominate its mean.
	Exponential bool
	// New returns the transforms that suit some observations. Over those, the sum of
	// log g′ must not depend on the parameters: an engine then need not know of it.
	New func(y []float64) Family
}

// A Spec describes a parameter of a transform: a power.
type Spec struct {
	Name   string
	Lo, Hi float64
}

// A Family returns the transform at psi, the values of a kind's Params.
type Family func(psi []float64) Func

func only(g Func) Family { return func([]float64) Func { return g } }

// A Func is a rising function g.
type Func interface {
	// Forward returns z = g(y). Below or above the domain that is −Inf or +Inf.
	Forward(y float64) float64
	// Back returns the y of any z. Below the range of g that is the least y.
	Back(z float64) float64
	// LogSlope returns log g′(y).
	LogSlope(y float64) float64
	// Moments returns the mean and sd of y for a normal z.
	Moments(mean, sd float64) (float64, float64)
}

// maxLog keeps the squares of y finite.
const maxLog = 150

func exp(u float64) float64 { return math.Exp(min(u, maxLog)) }

// quadratureMoments serves a [Func.Moments] by the trapezoid rule, which converges
// quickly against a normal. It reaches far enough up for the square of an exponential.
func quadratureMoments(g Func, mean, sd float64) (float64, float64) {
	const reach, widestStep, mostNodes = 6.5, 0.25, 1000
	top := reach + min(2*sd, 4*reach)
	step := max(min(widestStep, 1/sd), (reach+top)/mostNodes)
	centre := g.Back(mean)
	var mass, first, second float64
	for t := -reach; t <= top; t += step {
		weight := math.Exp(-t * t / 2)
		d := g.Back(mean+sd*t) - centre
		mass += weight
		first += weight * d
		second += weight * d * d
	}
	first /= mass
	return centre + first, math.Sqrt(max(0, second/mass-first*first))
}

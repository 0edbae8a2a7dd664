package warp

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/root"
)

// A Part is the distribution of z under one transform.
type Part struct {
	Func
	Z      dist.Distribution
	Weight float64
}

// A Distribution is that of y, as a mixture of parts whose weights add up to 1.
type Distribution struct {
	Parts []Part
	// Mean and SD come from the caller, who knows the normals of which each Z is made.
	Mean, SD float64
}

// Moments implements [dist.Distribution].
func (d Distribution) Moments() (mean, sd float64) { return d.Mean, d.SD }

// Above implements [dist.Distribution].
func (d Distribution) Above(y float64) (chance float64) {
	for _, p := range d.Parts {
		switch z := p.Forward(y); {
		case math.IsInf(z, -1):
			chance += p.Weight
		case !math.IsInf(z, 1):
			chance += p.Weight * p.Z.Above(z)
		}
	}
	return min(1, chance)
}

// LogDensity implements [dist.Distribution].
func (d Distribution) LogDensity(y float64) float64 {
	return floats.LogSumExp(list.Map(d.Parts, func(p Part) float64 {
		return math.Log(p.Weight) + p.Z.LogDensity(p.Forward(y)) + p.LogSlope(y)
	}))
}

// Quantile implements [dist.Distribution]. Among several parts it searches on the scale of the first.
func (d Distribution) Quantile(z float64) float64 {
	first := d.Parts[0]
	guess := first.Z.Quantile(z)
	if len(d.Parts) == 1 {
		return first.Back(guess)
	}
	tail := distuv.UnitNormal.CDF(-z)
	if least := first.Back(math.Inf(-1)); d.Above(least) <= tail {
		return least
	}
	_, sd := first.Z.Moments()
	sd = max(sd, 1e-9*math.Abs(guess), 1e-100)
	search := root.Search{Guess: guess, Step: sd / 2, Resolution: 1e-7 * sd}
	return first.Back(search.Least(func(v float64) float64 { return tail - d.Above(first.Back(v)) }))
}

package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/root"
)

// An Observation describes a numeric y that has not been seen.
type Observation struct {
	dist.Summary
	LogDensity float64
}

// An observer has [Observe] in closed form.
type observer interface {
	observe(f dist.Mixture, noise []float64, z, y float64) Observation
}

// Observe describes a new y. Each draw of the parameters has a likelihood, a normal
// in f, and a variance in noise, which is used up. The interval's ends lie as far
// out as z sds in a normal; z is 0 if none is wanted, and y is NaN if no density is.
func Observe(draws []Likelihood, f dist.Mixture, noise []float64, z, y float64) Observation {
	if closed, ok := draws[0].Density.(observer); ok {
		return closed.observe(f, noise, z, y)
	}
	parts := list.Make(len(draws), func(k int) part { return newPart(draws[k], f.Weights[k], f.Means[k], f.SDs[k], noise[k]) })
	moments := dist.Mixture{Weights: f.Weights, Means: make([]float64, len(parts)), SDs: noise}
	for k, p := range parts {
		mean, variance := p.Moments(p.mean, p.sd*p.sd, p.scale)
		moments.Means[k] = mean
		moments.SDs[k] = math.Sqrt(variance)
	}
	if !draws[0].Kind.Link.Identity() {
		capRareDraws(moments)
	}
	var o Observation
	o.Mean, o.SD = moments.Moments()
	if !math.IsNaN(y) {
		o.LogDensity = floats.LogSumExp(list.Map(parts, func(p part) float64 {
			return math.Log(p.weight) + p.Tilt(Datum{Y: y, Scale: p.scale}, p.mean, p.sd*p.sd).LogMass
		}))
	}
	if z != 0 {
		o.Lower = quantile(parts, -z, o.SD)
		o.Upper = quantile(parts, z, o.SD)
	}
	return o
}

// capRareDraws keeps each draw's moments within a few times the median draw's. An expected count is
// exponential in the variance, so that over a long-tailed amplitude it has no finite average.
func capRareDraws(moments dist.Mixture) {
	const most = 3
	if len(moments.Weights) == 1 {
		return
	}
	for _, values := range [][]float64{moments.Means, moments.SDs} {
		sorted, weights := slices.Clone(values), slices.Clone(moments.Weights)
		stat.SortWeighted(sorted, weights)
		limit := most * max(1, stat.Quantile(0.5, stat.Empirical, sorted, weights))
		for k, v := range values {
			values[k] = min(v, limit)
		}
	}
}

// A part is y under one draw of the parameters.
type part struct {
	Likelihood
	weight   float64
	mean, sd float64 // of f, with any noise that is added to it
	scale    float64
}

func newPart(l Likelihood, weight, mean, sd, noise float64) part {
	p := part{Likelihood: l, weight: weight, mean: mean, sd: sd, scale: max(math.Sqrt(noise), 1e-9*sd, 1e-100)}
	if !l.Kind.ScaleFromNoise {
		p.sd = math.Hypot(sd, math.Sqrt(noise))
	}
	return p
}

// quantileDraws is the most draws of equal weight that the ends of an interval average over.
const quantileDraws = 24

// quantile returns the least y whose cdf reaches Φ(z), given the sd of y.
func quantile(parts []part, z, sd float64) float64 {
	first := parts[0]
	search := root.Search{Guess: first.Kind.Link.Inverse(first.mean + z*first.sd), Step: sd, Resolution: 1e-6 * sd}
	if first.Kind.Support == Counts {
		search.Whole = true
		search.Step = math.Ceil(math.Sqrt(1+search.Guess) + 1e-6*search.Guess)
		search.Resolution = max(1, 1e-9*search.Guess)
	}
	draws := list.Indices(len(parts))
	if dist.Constant(list.Map(parts, func(p part) float64 { return p.weight })) {
		draws = list.Even(len(parts), quantileDraws)
	}
	return search.Least(func(y float64) float64 {
		var below, total float64
		for _, k := range draws {
			p := parts[k]
			below += p.weight * p.CDF(Datum{Y: y, Scale: p.scale}, p.mean, p.sd)
			total += p.weight
		}
		return below/total - distuv.UnitNormal.CDF(z)
	})
}

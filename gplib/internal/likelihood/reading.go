package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/root"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// A Response ties a numeric y to the function, under each of some draws of the parameters.
type Response struct {
	Likelihoods []Likelihood
	Transform   *warp.Kind  // nil if the likelihoods are of y itself
	Warps       []warp.Func // of the transform
}

// Draw returns the response under draw k alone.
func (r Response) Draw(k int) Response {
	r.Likelihoods = r.Likelihoods[k : k+1]
	if r.Transform != nil {
		r.Warps = r.Warps[k : k+1]
	}
	return r
}

// Reading returns the distribution of a new y. Each draw has a normal in f, and a
// variance in noise, which is used up. The result is good until f or noise is changed.
// The trials are those of a share; 0 stands for endlessly many.
func (r Response) Reading(f dist.Mixture, noise []float64, trials float64) dist.Distribution {
	if r.Transform == nil {
		return newReading(r.Likelihoods, f, noise, trials)
	}
	moments := dist.Mixture{Weights: f.Weights, Means: make([]float64, len(noise)), SDs: make([]float64, len(noise))}
	for k, l := range r.Likelihoods {
		mean, variance := l.Moments(Datum{Scale: math.Sqrt(noise[k])}, f.Means[k], f.SDs[k]*f.SDs[k])
		moments.Means[k], moments.SDs[k] = r.Warps[k].Moments(mean, math.Sqrt(variance))
	}
	r.CapRareDraws(moments)
	d := r.unwarp(f.Weights, func(lo, hi int) dist.Distribution {
		return newReading(r.Likelihoods[lo:hi], f.Slice(lo, hi), noise[lo:hi], trials)
	})
	d.Mean, d.SD = moments.Moments()
	return d
}

// Rand draws a y under the first draw, given the function and the variance of the noise.
func (r Response) Rand(f, noise, trials float64, random *rand.Rand) float64 {
	l, d := r.Likelihoods[0], Datum{Scale: math.Sqrt(noise), Trials: trials}
	if !l.Kind.ScaleFromNoise {
		f += d.Scale * random.NormFloat64()
	}
	y := l.Density.(Numeric).Rand(d, f, random)
	if r.Transform != nil {
		return r.Warps[0].Back(y)
	}
	return y
}

// Unwarped returns the distribution of the function, taken back through the transform. It has no moments.
func (r Response) Unwarped(f dist.Mixture) warp.Distribution {
	return r.unwarp(f.Weights, func(lo, hi int) dist.Distribution { return f.Slice(lo, hi) })
}

// unwarp takes the distribution of z under the draws from lo up to hi: all at once, unless each has its own transform.
func (r Response) unwarp(weights []float64, z func(lo, hi int) dist.Distribution) warp.Distribution {
	if len(r.Transform.Params) == 0 {
		return warp.Distribution{Parts: []warp.Part{{Func: r.Warps[0], Z: z(0, len(weights)), Weight: 1}}}
	}
	return warp.Distribution{Parts: list.Make(len(weights), func(k int) warp.Part {
		return warp.Part{Func: r.Warps[k], Z: z(k, k+1), Weight: weights[k]}
	})}
}

// A reader has [Response.Reading] in closed form, or else returns nil.
type reader interface {
	reading(f dist.Mixture, noise []float64, trials float64) dist.Distribution
}

func newReading(draws []Likelihood, f dist.Mixture, noise []float64, trials float64) dist.Distribution {
	if closed, ok := draws[0].Density.(reader); ok {
		if d := closed.reading(f, noise, trials); d != nil {
			return d
		}
	}
	r := reading{trials: trials}
	r.parts = list.Make(len(draws), func(k int) part { return newPart(draws[k], f.Weights[k], f.Means[k], f.SDs[k], noise[k]) })
	moments := dist.Mixture{Weights: f.Weights, Means: make([]float64, len(draws)), SDs: noise}
	for k, p := range r.parts {
		mean, variance := p.Moments(r.datum(p, 0), p.mean, p.sd*p.sd)
		moments.Means[k] = mean
		moments.SDs[k] = math.Sqrt(variance)
	}
	Response{Likelihoods: draws}.CapRareDraws(moments)
	r.mean, r.sd = moments.Moments()
	return r
}

// CapRareDraws keeps the moments of y under each draw within a few times the median draw's, if y is exponential in f.
// Its expectation is then exponential in the variance, so that over a long-tailed amplitude it has no finite average.
func (r Response) CapRareDraws(moments dist.Mixture) {
	const most = 3
	counts := r.Likelihoods[0].Kind.Support == Counts
	exponential := counts || r.Transform != nil && r.Transform.Exponential
	if !exponential || len(moments.Weights) == 1 {
		return
	}
	floor := 0.0
	if counts {
		floor = 1
	}
	for _, values := range [][]float64{moments.Means, moments.SDs} {
		sorted, weights := slices.Clone(values), slices.Clone(moments.Weights)
		stat.SortWeighted(sorted, weights)
		limit := most * max(floor, stat.Quantile(0.5, stat.Empirical, sorted, weights))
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

// A reading is a [dist.Distribution] by quadrature.
type reading struct {
	parts    []part
	trials   float64
	mean, sd float64
}

func (r reading) datum(p part, y float64) Datum { return Datum{Y: y, Scale: p.scale, Trials: r.trials} }

// steps returns how many values a counted y has in each unit, and 0 for any other y.
func (r reading) steps() float64 {
	if !r.parts[0].Kind.Support.Counted() {
		return 0
	}
	return max(1, r.trials)
}

func (r reading) Moments() (mean, sd float64) { return r.mean, r.sd }

func (r reading) LogDensity(y float64) float64 {
	return floats.LogSumExp(list.Map(r.parts, func(p part) float64 {
		return math.Log(p.weight) + p.Tilt(r.datum(p, y), p.mean, p.sd*p.sd).LogMass
	}))
}

// cdf returns P(y ≤ v). It averages over only a few draws if they have equal weights, as those of chains do.
func (r reading) cdf() func(v float64) float64 {
	const mostDraws = 24
	draws := list.Indices(len(r.parts))
	if dist.Constant(list.Map(r.parts, func(p part) float64 { return p.weight })) {
		draws = list.Even(len(r.parts), mostDraws)
	}
	return func(v float64) float64 {
		switch {
		case v < 0 && r.steps() > 0:
			return 0
		case v >= 1 && r.trials > 0:
			return 1
		}
		var below, total float64
		for _, k := range draws {
			p := r.parts[k]
			below += p.weight * p.CDF(r.datum(p, v), p.mean, p.sd)
			total += p.weight
		}
		return below / total
	}
}

func (r reading) Above(v float64) float64 {
	const rounding = 1e-13 // 0.29 × 100 is less than 29
	if steps := r.steps(); steps > 0 {
		v = math.Floor(v*steps*(1+rounding)) / steps
	}
	return max(0, 1-r.cdf()(v))
}

func (r reading) Quantile(z float64) float64 {
	first := r.parts[0]
	guess := first.Kind.Link.Inverse(first.mean + z*first.sd)
	cdf, p := r.cdf(), distuv.UnitNormal.CDF(z)
	steps := r.steps()
	if steps == 0 {
		search := root.Search{Guess: guess, Step: r.sd, Resolution: 1e-6 * r.sd}
		return search.Least(func(y float64) float64 { return cdf(y) - p })
	}
	guess *= steps
	search := root.Search{Guess: guess, Step: math.Ceil(math.Sqrt(1+guess) + 1e-6*guess), Resolution: max(1, 1e-9*guess), Whole: true}
	return search.Least(func(count float64) float64 { return cdf(count/steps) - p }) / steps
}

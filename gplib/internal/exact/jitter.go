package exact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// maxJitter is the largest share of the prior variance that may be added to the diagonal.
const maxJitter = 1e-6

// minJitter is the share of the mean prior variance that outweighs the rounding
// errors of factorising n rows.
func minJitter(n int) float64 {
	const least, perRow = 1e-12, 4e-15
	return max(least, perRow*float64(n))
}

// Strained reports whether, at the last evidence, the jitter did the work of a noise
// that the covariance lacks: it kept the function from some row by more than rounding explains.
func (e *Engine) Strained() bool {
	const rounding = 3e-5 // as a share of the largest y
	miss := e.added * e.variance * e.scale2 * floats.Norm(e.alpha, math.Inf(1))
	return e.filtered == nil && e.Noiseless() && miss > rounding*floats.Norm(e.Y, math.Inf(1))
}

// Soften gives every row a noise of that sd, besides any that it has.
func (e *Engine) Soften(sd float64) {
	known := slices.Repeat([]float64{sd * sd}, len(e.Y))
	if e.Known != nil {
		floats.Add(known, e.Known)
	}
	e.Known = known
}

// Absorb moves the jitter that an [Engine] adds into the fitted noise, so that
// the K of theta is the one that was searched. It returns the share of the
// noise variance that this makes up.
func (p Problem) Absorb(theta []float64) (share float64) {
	const margin = 1.01 // keeps the pivots above the floor below which Solve adds jitter
	if p.needsNoJitter() {
		return 0
	}
	return p.AddNoise(theta, margin*minJitter(len(p.Y))*p.MeanVariance(p.Cov, theta))
}

// AddNoise raises the mean variance of a fitted noise by extra, as far as its bounds
// allow. It returns the share of that noise that is new, or 0 if no noise is fitted.
func (p Problem) AddNoise(theta []float64, extra float64) (share float64) {
	noise, sizers := fittedNoise(p.Cov)
	if noise == nil || extra <= 0 {
		return 0
	}
	before := p.MeanVariance(p.Cov.Part(noise), theta)
	scale := math.Sqrt(1 + extra/before)
	if math.IsInf(scale, 1) {
		return 0
	}
	for _, i := range sizers {
		param := p.Cov.Params[i]
		scaled := theta[i] * math.Pow(scale, param.Role.Power())
		theta[i] = max(param.Lo, min(param.Hi, scaled))
	}
	return 1 - before/p.MeanVariance(p.Cov.Part(noise), theta)
}

// fittedNoise returns a white summand whose size is fitted, and the parameters
// that scale it and nothing else. It prefers one that is the same at every row.
func fittedNoise(c *cov.Covariance) (noise *cov.Node, sizers []int) {
	movable := func(p cov.Param) bool {
		tied := slices.ContainsFunc(c.Params, func(other cov.Param) bool {
			return other.Leader == p.Leader && other.Term != p.Term
		})
		return !p.Fixed && !tied
	}
	for _, summand := range c.Summands() {
		own := c.Sizers(summand, movable)
		if !summand.White() || own == nil {
			continue
		}
		if len(summand.Children) == 0 {
			return summand, own
		}
		noise, sizers = summand, own
	}
	return noise, sizers
}

// MeanVariance returns the mean over the rows of an observation's prior variance
// under c, which is the problem's covariance or a part of it.
func (p Problem) MeanVariance(c *cov.Covariance, theta []float64) float64 {
	e := c.Evaluator(linalg.NewWorker(1), p.X)
	e.Set(theta)
	_, variances := e.Variances()
	return stat.Mean(variances, nil)
}

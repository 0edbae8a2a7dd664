package fit

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/prior"
)

// The default priors, about the typical values that the data's scales give.
const (
	// Amplitudes and noise are half-t: flat near 0, so that each tenfold fall costs 2.3 nats.
	// Rows that show no noise gain more than that, and rows that cannot tell do not.
	// A few rows see only part of a function's range, so an amplitude may well exceed the size of y.
	amplitudeDF, amplitudeScale = 3, 3
	noiseDF, noiseScale         = 1, 0.4
	// A noise that is the only term is all of the size of y, and more by what the mean has fitted away.
	// A half-Cauchy falls as 1/σ near its scale, so a regression then gets about Student's intervals.
	loneNoiseScale = 1.5

	// A cycle of smoothness l has about 1/l harmonics, and its inverse gamma charges for each.
	// Under a log-normal, a cycle seen twice would rather learn its noise by heart.
	smoothnessShape, smoothnessScale = 2, 1.5

	// An oscillator may be overdamped, or ring for a thousand cycles.
	qualityMedian, qualitySD = 3, 2.5

	// Most fields lie between the exponential and the twice differentiable.
	orderMedian, orderSD = 1.5, 1

	lengthSD  = 1   // of its logarithm
	logSD     = 1.5 // for any other positive parameter
	unitsSD   = 2   // for one that is not positive
	boundsSDs = 8   // between the bounds of a likelihood's parameter, if they are far apart
)

// usePriors gives each coordinate a prior, and keeps only the bounds that priors have.
func (s *Space) usePriors(optimum []float64) {
	s.lists = s.lengthLists(optimum)
	for k := range s.Coordinates {
		if s.listed(k) {
			s.Lo[k], s.Hi[k] = math.Inf(-1), math.Inf(1)
			continue
		}
		c := &s.Coordinates[k]
		p := s.params[c.Param]
		if c.Prior == nil {
			c.Prior = s.defaultPrior(k, optimum[c.Param])
		}
		s.Lo[k], s.Hi[k] = c.at(max(p.Lo, c.Prior.Lo)), c.at(min(p.Hi, c.Prior.Hi))
	}
}

// defaultPrior is weak and in the units of the data. A start in the string is its
// centre. So is the optimum of a cycle, as no sampler crosses between its narrow peaks.
func (s *Space) defaultPrior(k int, optimum float64) *prior.Prior {
	c := s.Coordinates[k]
	p := s.params[c.Param]
	inside := func(v float64) float64 { return max(p.Lo, min(p.Hi, v)) }
	logNormal := func(median, sd float64) *prior.Prior {
		return prior.LogNormal(math.Log(inside(median)), sd).Within(p.Lo, p.Hi)
	}
	switch {
	case p.Role == param.Change:
		return prior.Uniform(s.changeRange(k, optimum))
	case p.Role == param.Angle:
		return prior.Uniform(s.angleRange(c.Param, optimum))
	case p.Unit != 0: // it says as much as a part of one row would
		return prior.Normal(inside(optimum), unitsSD*p.Unit).Within(p.Lo, p.Hi)
	case c.Unit != 0:
		return prior.Normal(inside(c.Typical), unitsSD*c.Unit).Within(p.Lo, p.Hi)
	case p.Role.Cyclic():
		return logNormal(optimum, logSD)
	}
	typical := s.data.typicalNear(c.Param, c.Typical, optimum)
	switch {
	case p.Role == param.Shape && c.Param >= len(s.cov.Params) && !math.IsInf(p.Hi/p.Lo, 0):
		// Its start knows nothing of the data, and its bounds say how many decades it may need.
		return logNormal(typical, max(logSD, math.Log(p.Hi/p.Lo)/boundsSDs))
	case p.HasValue():
	case p.Role == param.Amplitude && s.isNoise(c.Param) && len(s.cov.Terms) == 1:
		return prior.HalfT(noiseDF, inside(loneNoiseScale*typical)).Within(p.Lo, p.Hi)
	case p.Role == param.Amplitude && s.isNoise(c.Param):
		return prior.HalfT(noiseDF, inside(noiseScale*typical)).Within(p.Lo, p.Hi)
	case p.Role == param.Amplitude:
		return prior.HalfT(amplitudeDF, inside(amplitudeScale*typical)).Within(p.Lo, p.Hi)
	case p.Role == param.Length:
		return logNormal(typical, lengthSD)
	case p.Role == param.Order:
		return logNormal(orderMedian, orderSD)
	case p.Role == param.Quality:
		return logNormal(qualityMedian, qualitySD)
	case p.Role == param.Smoothness:
		return prior.InverseGamma(smoothnessShape, inside(smoothnessScale)).Within(p.Lo, p.Hi)
	}
	return logNormal(typical, logSD*max(1, p.Role.Power()))
}

// angleRange returns the user's bounds on angle i, or else a range about its optimum that holds each covariance once.
func (s *Space) angleRange(i int, optimum float64) (lo, hi float64) {
	p := s.cov.Params[i]
	if !math.IsInf(p.Hi-p.Lo, 0) {
		return p.Lo, p.Hi
	}
	half := s.cov.AnglePeriod(p.Term) / 2
	return max(p.Lo, optimum-half), min(p.Hi, optimum+half)
}

// changeRange returns the limits of a changepoint's place. It leaves out the gap
// before any wild values, unless the optimum or the user's bounds lie in it.
func (s *Space) changeRange(k int, optimum float64) (lo, hi float64) {
	c := s.Coordinates[k]
	lo, hi = c.Value(s.Lo[k]), c.Value(s.Hi[k])
	bulk := s.data.axis(c.Param)
	if len(bulk.Sorted) < len(s.data.y) && bulk.Holds(optimum) && !s.params[c.Param].Bounded() {
		return bulk.Min(), bulk.Max()
	}
	return lo, hi
}

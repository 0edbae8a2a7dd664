// Package prior holds the distributions that a covariance string may put on a parameter.
package prior

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Prior is a distribution of one parameter.
type Prior struct {
	Lo, Hi float64 // the support
	dist   distribution
	slope  func(x float64) float64
}

type distribution interface {
	LogProb(x float64) float64
	CDF(x float64) float64
	Quantile(p float64) float64
}

// LogDensity returns log p(x) and its derivative in x.
func (p *Prior) LogDensity(x float64) (value, slope float64) {
	return p.dist.LogProb(x) - math.Log(p.mass(p.Lo, p.Hi)), p.slope(x)
}

// Median returns the median of the prior.
func (p *Prior) Median() float64 {
	return p.dist.Quantile(p.cdf(p.Lo) + p.mass(p.Lo, p.Hi)/2)
}

// Within returns the prior cut to [lo, hi] and renormalised, or nil if it has no mass there.
func (p *Prior) Within(lo, hi float64) *Prior {
	cut := *p
	cut.Lo, cut.Hi = max(lo, p.Lo), min(hi, p.Hi)
	if !(cut.mass(cut.Lo, cut.Hi) > 0) {
		return nil
	}
	return &cut
}

func (p *Prior) mass(lo, hi float64) float64 { return p.cdf(hi) - p.cdf(lo) }

func (p *Prior) cdf(x float64) float64 {
	if math.IsInf(x, 0) {
		return max(0, math.Copysign(1, x))
	}
	return p.dist.CDF(x)
}

// LogNormal is the prior with log x ~ N(mu, sigma²).
func LogNormal(mu, sigma float64) *Prior {
	slope := func(x float64) float64 { return -(1 + (math.Log(x)-mu)/(sigma*sigma)) / x }
	return &Prior{0, math.Inf(1), distuv.LogNormal{Mu: mu, Sigma: sigma}, slope}
}

// Normal is the prior x ~ N(mean, sd²).
func Normal(mean, sd float64) *Prior {
	slope := func(x float64) float64 { return (mean - x) / (sd * sd) }
	return &Prior{math.Inf(-1), math.Inf(1), distuv.Normal{Mu: mean, Sigma: sd}, slope}
}

// HalfT is the prior of scale·|t|, where t is Student's with df degrees of freedom.
func HalfT(df, scale float64) *Prior {
	slope := func(x float64) float64 { return -(df + 1) * x / (df*scale*scale + x*x) }
	return &Prior{0, math.Inf(1), distuv.StudentsT{Sigma: scale, Nu: df}, slope}
}

func gamma(shape, rate float64) *Prior {
	slope := func(x float64) float64 { return (shape-1)/x - rate }
	return &Prior{0, math.Inf(1), distuv.Gamma{Alpha: shape, Beta: rate}, slope}
}

// InverseGamma is the prior with scale/x ~ Gamma(shape, 1).
func InverseGamma(shape, scale float64) *Prior {
	slope := func(x float64) float64 { return (scale/x - shape - 1) / x }
	return &Prior{0, math.Inf(1), distuv.InverseGamma{Alpha: shape, Beta: scale}, slope}
}

// Uniform is the flat prior between lo and hi.
func Uniform(lo, hi float64) *Prior {
	return &Prior{lo, hi, distuv.Uniform{Min: lo, Max: hi}, func(float64) float64 { return 0 }}
}

// A family's make returns nil for arguments that break its rule.
type family struct {
	name, arguments, rule string
	make                  func(a []float64) *Prior
}

var families = []family{
	{"lognormal", "mu, sigma", "sigma > 0", func(a []float64) *Prior {
		return when(a[1] > 0, LogNormal(a[0], a[1]))
	}},
	{"gamma", "shape, rate", "both > 0", func(a []float64) *Prior {
		return when(min(a[0], a[1]) > 0, gamma(a[0], a[1]))
	}},
	{"invgamma", "shape, scale", "both > 0", func(a []float64) *Prior {
		return when(min(a[0], a[1]) > 0, InverseGamma(a[0], a[1]))
	}},
	{"halfnormal", "sigma", "sigma > 0", func(a []float64) *Prior {
		return when(a[0] > 0, Normal(0, a[0]).Within(0, math.Inf(1)))
	}},
	{"normal", "mean, sd", "sd > 0", func(a []float64) *Prior {
		return when(a[1] > 0, Normal(a[0], a[1]))
	}},
	{"uniform", "low, high", "low < high", func(a []float64) *Prior {
		return when(a[0] < a[1], Uniform(a[0], a[1]))
	}},
}

func when(valid bool, p *Prior) *Prior {
	if !valid {
		return nil
	}
	return p
}

// InUnits reports whether argument i of the named prior is in the units of its parameter.
func InUnits(name string, i int) bool {
	return name != "lognormal" && name != "gamma" && (name != "invgamma" || i == 1)
}

// New returns the prior that a covariance string writes as name(args...).
func New(name string, args []float64) (*Prior, error) {
	var names []string
	for _, f := range families {
		names = append(names, f.name)
		if f.name != name {
			continue
		}
		valid := len(args) == strings.Count(f.arguments, ",")+1
		for _, a := range args {
			valid = valid && !math.IsInf(a, 0)
		}
		if valid {
			if p := f.make(args); p != nil {
				return p, nil
			}
		}
		return nil, fmt.Errorf("write %s(%s), finite and with %s", f.name, f.arguments, f.rule)
	}
	return nil, fmt.Errorf("there is no prior %.40q; the priors are %s", name, strings.Join(names, ", "))
}

package nls

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A probe is the curve's Jacobian on the sample, at values that are nothing special.
// What holds at every probe holds of the formula, and not of some values.
type probe struct {
	psi      []float64
	jacobian [][]float64
}

func isFixed(p param.Param) bool { return p.Fixed }

func (c *Curve) newProbes() (probes []probe) {
	const wanted, tries = 12, 100
	x := c.x.Pick(c.sample)
	g := c.newGuesser(c.y)
	for try := 0; try < tries && len(probes) < wanted; try++ {
		given := c.given(isFixed)
		if try%2 == 1 {
			given = c.given(param.Param.HasValue)
		}
		psi := g.guess(given)
		jacobian := c.Jacobian(x, psi)
		finite := dist.Finite(floats.Sum(values(c.Curve, x, psi)))
		if finite && !slices.ContainsFunc(jacobian, func(column []float64) bool { return !dist.Finite(floats.Sum(column)) }) {
			probes = append(probes, probe{psi, jacobian})
		}
	}
	return probes
}

func (c *Curve) atEveryProbe(holds func(probe) bool) bool {
	return c.probes != nil && !slices.ContainsFunc(c.probes, func(p probe) bool { return !holds(p) })
}

// HasLevel reports whether some parameters, fixed or not, can add a constant to the curve.
func (c *Curve) HasLevel() bool {
	return len(c.sample) > len(c.Params) && c.atEveryProbe(func(p probe) bool {
		var span linalg.Span
		for _, column := range p.jacobian {
			span.Add(column)
		}
		return span.Holds(slices.Repeat([]float64{1}, len(c.sample)))
	})
}

// checkIdentified refuses a fitted parameter that the rows cannot determine and no prior does.
func (c *Curve) checkIdentified(regressors linalg.Span) error {
	var sampled linalg.Span
	for _, q := range regressors.Vectors {
		sampled.Add(cov.Pick(q, c.sample))
	}
	open := c.where(func(p param.Param) bool { return !p.Fixed && p.Prior == nil })
	for place, k := range open {
		name := phrase.Short(c.Scope.Parameters[k])
		spanned := func(earlier []int) bool {
			return c.atEveryProbe(func(p probe) bool {
				span := sampled
				for _, m := range earlier {
					span.Add(p.jacobian[m])
				}
				return span.Holds(p.jacobian[k])
			})
		}
		switch {
		case c.atEveryProbe(func(p probe) bool { return floats.Norm(p.jacobian[k], 2) == 0 }):
			return fmt.Errorf("the mean has no slope in %s, so that cannot be fitted; fix it with %[1]s=VALUE or, "+
				"for the place of a step, write sigmoid((x-%[1]s)/width)", name)
		case !spanned(open[:place]):
		case len(sampled.Vectors)+place >= len(c.sample):
			return fmt.Errorf("the mean has more coefficients and parameters than the %s can determine; fix some, or give them priors",
				phrase.Count(len(c.sample), "row"))
		case spanned(nil):
			return fmt.Errorf("the mean is collinear: %s does only what the intercept and the summands with coefficients do; "+
				"leave out one or the other", name)
		default:
			return fmt.Errorf("the mean is collinear: %s does only what %s can do, with any coefficients; fix it, or give it a prior",
				name, strings.Join(cov.Pick(c.Scope.Parameters, open[:place]), ", "))
		}
	}
	return nil
}

// explainNoStart says why no guess gave a finite curve, and which parameters the user could start.
func (c *Curve) explainNoStart(place mean.Place) error {
	psi := c.newGuesser(c.y).guess(c.given(param.Param.HasValue))
	cause := c.Check(nil, c.x, psi, place)
	if cause == nil {
		cause = fmt.Errorf("its values are beyond %g; rescale it", math.Sqrt(math.MaxFloat64))
	}
	open := cov.Pick(c.Scope.Parameters, c.where(func(p param.Param) bool { return !p.HasValue() }))
	if len(open) == 0 {
		return fmt.Errorf("the mean has no value at its start: %w", cause)
	}
	example := list.Map(open, func(name string) string { return name + "~VALUE" })
	return fmt.Errorf(`no start was found at which the mean has a value in every row; give one, as in "where %.200s". At the last try: %w`,
		strings.Join(example, ", "), cause)
}

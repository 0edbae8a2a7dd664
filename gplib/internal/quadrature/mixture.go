package quadrature

import (
	"cmp"
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A scale is one summand of k(r) = Σ weight exp(−(stretch r)²/2). A box averages
// each in closed form, side by side, in any number of dimensions.
type scale struct{ weight, stretch float64 }

// scaleMixture writes a term that depends on r alone as a mixture of squared
// exponentials, or returns nil.
func (a *averager) scaleMixture(t *cov.Term) []scale {
	switch {
	case t == nil || t.Kind.Mixture == nil || t.Turned():
		return nil
	case t.Kind.IsSquaredExponential():
		return []scale{{1, 1}}
	}
	return gammaScales(cmp.Or(t.Kind.Mixture.Shape, min(a.least(t, param.Shape), a.least(t, param.Order))), t.Kind.Mixture.Power)
}

// gammaScales has stretch = g^power. It is the trapezoid rule in t = log g, whose
// density is in proportion to exp(ν (t − eᵗ + 1)); the rule's error falls as exp(−π²/step).
func gammaScales(shape, power float64) (scales []scale) {
	// Below the lowest t, a stretch is as good as 0 or ∞, so the tail is one geometric sum.
	const negligible, lowest = 1e-17, -80
	step, total := min(0.25, 0.5/math.Sqrt(shape)), 0.0
	for _, direction := range []float64{1, -1} {
		for k := (1 - direction) / 2; ; k++ {
			t := direction * k * step
			weight := math.Exp(shape * (t - math.Expm1(t)))
			if t < lowest {
				weight /= -math.Expm1(-shape * step)
			}
			scales, total = append(scales, scale{weight, math.Exp(power * t)}), total+weight
			if weight < negligible || t < lowest {
				break
			}
		}
	}
	for k := range scales {
		scales[k].weight /= total
	}
	return scales
}

func (a *averager) byMixture(t *cov.Term, scales []scale) *cov.Functional {
	lengths := make([]float64, len(a.box.Lo))
	for i, p := range a.cov.Params {
		if p.Term == t && p.Role == param.Length {
			for _, j := range p.Columns() {
				lengths[j] = a.theta[i]
			}
		}
	}
	sf := a.least(t, param.Amplitude)
	mix := func(side func(j int, perUnit float64) float64) (total float64) {
		for _, s := range scales {
			v := s.weight
			for _, j := range t.Columns {
				v *= side(j, s.stretch/lengths[j])
			}
			total += v
		}
		return sf * sf * total
	}
	return &cov.Functional{
		Variance: mix(func(j int, perUnit float64) float64 { return bellTwice(perUnit * a.box.Width(j)) }),
		Cross: func(ctx context.Context, x cov.Points) ([]float64, error) {
			const block = 256
			z := make([]float64, x.Len())
			return z, a.worker.Each(ctx, (len(z)+block-1)/block, func(_, task int) {
				for i := task * block; i < min(len(z), (task+1)*block); i++ {
					z[i] = mix(func(j int, perUnit float64) float64 {
						return bellOnce(perUnit*(a.box.Lo[j]-x[j][i]), perUnit*(a.box.Hi[j]-x[j][i]))
					})
				}
			})
		},
	}
}

const rootHalfPi = math.Sqrt2 * math.SqrtPi / 2

// bellOnce returns the average of exp(−u²/2) over [lo, hi].
func bellOnce(lo, hi float64) float64 {
	width := hi - lo
	if width > 0.02 {
		return rootHalfPi * (math.Erf(hi/math.Sqrt2) - math.Erf(lo/math.Sqrt2)) / width
	}
	// The difference would lose its digits, so take the series about the middle.
	m2, w2 := min(1e4, (lo+hi)*(lo+hi)/4), width*width
	return math.Exp(-m2/2) * (1 + w2/24*(m2-1) + w2*w2/1920*(m2*m2-6*m2+3))
}

// bellTwice returns the average of exp(−(u − v)²/2) over u and v in [0, width].
func bellTwice(width float64) float64 {
	if width < 1e-8 {
		return 1
	}
	return 2 * (rootHalfPi*math.Erf(width/math.Sqrt2) + math.Expm1(-width*width/2)/width) / width
}

package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var rqKind = Kind{
	Name:    "rq",
	Doc:     "Rational quadratic: smooth functions that vary on many length scales at once.",
	Formula: "sf² (1 + r²/2α)^−α",
	Params: []Spec{
		lengthSpec,
		{Name: "alpha", Role: param.Shape, Doc: "small for a wide mix of scales; large approaches se"},
		amplitudeSpec,
	},
	Stationary: true,
	Mixture:    &ScaleMixture{Power: 0.5},
	Search: SearchTraits{
		Family: SmoothFamily, Derivatives: math.Inf(1), Texture: "smooth",
		// The covariance leaves its parabola at l√(2α), if that comes before l.
		Onset: func(alpha float64) float64 { return min(1, math.Sqrt(2*alpha)) },
	},
	latex: `\left(1+\frac{r_{#}^2}{2\alpha_{#}}\right)^{-\alpha_{#}}`,
	build: func(l *layout, t *Term) formula {
		return &rq{newRadial(l, t), t.params["alpha"].first, l.buffer(), l.buffer(), l.buffer(), l.buffer()}
	},
}

// rq is (1 + u)^−α with u = r²/2α.
type rq struct {
	radial
	alpha        int
	u, log, k, g buffer
}

func (t *rq) value(s *strip) []float64 {
	alpha := s.theta[t.alpha]
	u := s.buffer(t.u)
	log := s.buffer(t.log)
	k := s.buffer(t.k)
	simd.Affine(u, 0.5/alpha, t.squaredDistance(s), 0)
	simd.Log1p(log, u)
	simd.Affine(k, -alpha, log, 0)
	simd.Exp(k, k)
	return k
}

// contract uses g = k/(1 + u) and ∂k/∂log α = α (u g − k log(1 + u)).
func (t *rq) contract(s *strip, c float64, w []float64) {
	u := s.buffer(t.u)
	k := s.buffer(t.k)
	g := s.buffer(t.g)
	simd.Affine(g, 1, u, 1)
	simd.Div(g, k, g)
	simd.Mul(g, g, w)
	t.contractLengths(s, c, g)
	s.grad[t.alpha] += c * s.theta[t.alpha] * (simd.Dot(g, u) - simd.Dot3(w, k, s.buffer(t.log)))
}

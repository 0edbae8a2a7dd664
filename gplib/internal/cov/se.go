package cov

import "github.com/gpnb/gpnb/gplib/internal/simd"

var seKind = Kind{
	Name: "se", Aliases: []string{"rbf"},
	Doc:        "Squared exponential: very smooth functions.",
	Formula:    "sf² exp(−r²/2)",
	Params:     []Spec{lengthSpec, amplitudeSpec},
	Stationary: true,
	latex:      `\exp\left(-\frac{r_{#}^2}{2}\right)`,
	build:      func(l *layout, t *Term) formula { return &se{newRadial(l, t), l.buffer(), l.buffer()} },
}

type se struct {
	radial
	k, g buffer
}

func (t *se) value(s *strip) []float64 {
	k := s.buffer(t.k)
	simd.Affine(k, -0.5, t.squaredDistance(s), 0)
	simd.Exp(k, k)
	return k
}

func (t *se) contract(s *strip, c float64, w []float64) {
	g := s.buffer(t.g)
	simd.Mul(g, w, s.buffer(t.k))
	t.contractLengths(s, c, g)
}

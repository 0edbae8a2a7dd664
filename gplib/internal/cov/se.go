package cov

import "github.com/gpnb/gpnb/gplib/internal/simd"

var seKind = Kind{
	Name: "se", Aliases: []string{"rbf"},
	Doc:        "Squared exponential: very smooth functions.",
	Formula:    "sf² exp(−r²/2)",
	Params:     []Spec{lengthSpec, amplitudeSpec},
	Stationary: true,
	nearModes:  true,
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

// seWaves are pairs a, b with exp(−r²/2) ≈ Re Σ a exp(−b r) to within 5·10⁻⁹.
// They are the partial fractions of a rational function fitted to the spectrum
// from above, so that their own spectrum is positive and they form a covariance.
var seWaves = [][2]complex128{
	{-5.2098930779616706e-05 + 0.004322884495236237i, 2.595294466659617 - 4.202604103679966i},
	{-0.1052970322887459 - 0.21939674889828692i, 2.670675678399921 - 3.0866673909492457i},
	{2.6852655608882348 + 1.252672502545743i, 2.717676191610537 - 2.136377197629082i},
	{-12.645433128873211 + 4.477532922007511i, 2.7461789356525075 - 1.2591045771546558i},
	{11.06551670359436 - 25.18308192709084i, 2.7597572764485627 - 0.41625869181694386i},
}

func (t *se) modes(theta []float64) (all []Mode) {
	for _, w := range seWaves {
		all = append(all, stretched(Wave{w[:1], w[1]}, theta[t.l.first], t.l.first, -1))
	}
	return all
}

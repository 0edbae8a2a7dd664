package cov

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var seKind = Kind{
	Name: "se", Aliases: []string{"rbf"},
	Doc:        "Squared exponential: very smooth functions.",
	Formula:    "sf² exp(−r²/2)",
	Params:     []Spec{lengthSpec, amplitudeSpec},
	Stationary: true,
	Mixture:    &ScaleMixture{Shape: math.Inf(1)},
	Search:     SearchTraits{Family: SmoothFamily, Derivatives: math.Inf(1), Texture: "smooth"},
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

func (t *se) modes([]float64) []Mode { return markovMode(t) }

func (t *se) waves(theta []float64) (all []Mode) {
	for _, w := range seWaves {
		all = append(all, stretched(Wave{w[:1], w[1]}, theta[t.l.first], t.l.first, -1))
	}
	return all
}

// seResponse gives the impulse response Re Σ cₖ exp(−bₖ r), with the rates b of
// seWaves, that turns white noise into a process with their covariance. It is the
// minimum-phase factor of their spectrum, in partial fractions.
var seResponse = []complex128{
	-1.5249864138848441 - 0.9709472241528229i,
	23.418649607414288 + 34.10722878789613i,
	-103.05071006669596 - 263.4184386318683i,
	184.22862711749383 + 879.1910751726899i,
	-103.07146037480881 - 1550.5826012118957i,
}

// An seProcess has for its state the real and imaginary parts of
// xₖ = ∫ exp(−bₖ r) dW(r), over the distance r into the past, in lengths.
type seProcess struct {
	length         float64
	nodes, weights []float64 // of the Gauss–Legendre rule on [0, 1]
	more           linalg.Matrix
}

func (t *se) process(theta []float64) Process {
	d := 2 * len(seWaves)
	p := &seProcess{
		length: theta[t.l.first], nodes: make([]float64, d), weights: make([]float64, d), more: linalg.New(d, d),
	}
	quad.Legendre{}.FixedLocations(p.nodes, p.weights, 0, 1)
	return p
}

func (*seProcess) Loading() []float64 {
	var h []float64
	for _, c := range seResponse {
		h = append(h, real(c), -imag(c))
	}
	return h
}

// Step takes the columns of G from a quadrature of the integral, since G Gᵀ itself
// is singular to working precision. A long step is a short one doubled again and
// again, by G ← [G, A G].
func (p *seProcess) Step(lag float64, a, g linalg.Matrix) {
	const (
		longestPiece = 0.5 // over which the rule is exact to rounding
		memory       = 16  // beyond which A is below rounding
	)
	r := min(lag/p.length, memory)
	doublings := 0
	for r > longestPiece {
		r /= 2
		doublings++
	}
	for j, node := range p.nodes {
		root := math.Sqrt(max(0, r) * p.weights[j])
		for k, w := range seWaves {
			z := cmplx.Exp(-w[1] * complex(r*node, 0))
			g.Set(2*k, j, root*real(z))
			g.Set(2*k+1, j, root*imag(z))
		}
	}
	p.more.Zero()
	linalg.Triangularize(g, p.more)
	seTransition(a, r)
	for range doublings {
		linalg.MulSmall(p.more, a, g)
		linalg.Triangularize(g, p.more)
		r *= 2
		seTransition(a, r)
	}
	if r == memory {
		a.Zero()
	}
}

func seTransition(a linalg.Matrix, r float64) {
	a.Zero()
	for k, w := range seWaves {
		setComplex(a, 2*k, cmplx.Exp(-w[1]*complex(r, 0)))
	}
}

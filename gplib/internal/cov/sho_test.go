package cov

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// qualities lie below, at and above ½, and on both sides of each edge of the critical band.
var qualities = []float64{1e-3, 0.1, 0.36, 0.499, 0.49901, 0.5 - 1e-9, 0.5, 0.5 + 1e-13, 0.501, 0.50101, 0.7, 5, 1e5}

// oscillator is the term's formula in complex arithmetic, for p = 2π.
func oscillator(q, tau float64) float64 {
	zeta := 1 / (2 * q)
	if q == 0.5 {
		return (1 + tau) * math.Exp(-tau)
	}
	eta, t := cmplx.Sqrt(complex(1-zeta*zeta, 0)), complex(tau, 0)
	if q > 0.4 {
		return math.Exp(-zeta*tau) * real(cmplx.Cos(eta*t)+complex(zeta, 0)*cmplx.Sin(eta*t)/eta)
	}
	fast := zeta + imag(eta)
	return (fast*math.Exp(-tau/fast) - math.Exp(-tau*fast)/fast) / (2 * imag(eta))
}

func TestOscillatorAtEveryQuality(t *testing.T) {
	const n = 20
	c, x := bound(t, "sho[0]", n)
	w := randomMatrix(n, n, rand.New(rand.NewPCG(1, 1)))
	w.MirrorLower()
	for _, q := range qualities {
		theta := []float64{1.3, q, 1}
		k := kernelMatrix(t, c, x, theta)
		modes := c.Modes(theta)
		for j := range n {
			lag := math.Abs(x[0][j] - x[0][0])
			want := oscillator(q, 2*math.Pi*lag/1.3)
			var sum complex128
			for _, m := range modes {
				for power, coef := range m.Coef {
					sum += coef * complex(math.Pow(lag, float64(power)), 0) * cmplx.Exp(-m.Rate*complex(lag, 0))
				}
			}
			if !(math.Abs(k.At(0, j)-want) < 1e-13 && math.Abs(real(sum)-want) < 1e-13) {
				t.Errorf("q = %v, lag %g: the matrix has %v and the waves %v, want %v", q, lag, k.At(0, j), real(sum), want)
			}
		}
		e, grad := c.Evaluator(linalg.NewWorker(1), x), slices.Clone(theta)
		e.Set(theta)
		if err := e.Contract(t.Context(), w, grad); err != nil {
			t.Fatal(err)
		}
		for i, p := range c.Params {
			checkClose(t, "the gradient in "+p.String(), grad[i], difference(&theta[i], true, func() float64 {
				return inner(w, kernelMatrix(t, c, x, theta))
			}))
		}
	}
}

func TestAnOscillatorsStepKeepsItsDigits(t *testing.T) {
	a, g := linalg.New(2, 2), linalg.New(2, 2)
	for _, q := range qualities {
		d := newDamping(q)
		for _, steps := range []float64{1e-12, 1e-4, 0.9, 1.1, 20} {
			tau := steps / max(1, 2*d.zeta)
			shoProcess{d, 1}.Step(tau, a, g)
			want := quad.Fixed(func(s float64) float64 {
				_, odd := d.at(s)
				return 4 * d.zeta * odd * odd
			}, 0, tau, 80, nil, 0)
			if got := g.At(0, 0) * g.At(0, 0); !(math.Abs(got/want-1) < 1e-12) {
				t.Errorf("q = %v: a step of %g adds %v, want %v", q, tau, got, want)
			}
			for i := range 2 {
				for j := range 2 {
					kept := linalg.Dot(a.Row(i), a.Row(j)) + linalg.Dot(g.Row(i), g.Row(j))
					if want := float64(1 - (i+j)%2); !(math.Abs(kept-want) < 1e-14) {
						t.Errorf("q = %v: a step of %g leaves %v at (%d, %d)", q, tau, kept, i, j)
					}
				}
			}
		}
	}
}

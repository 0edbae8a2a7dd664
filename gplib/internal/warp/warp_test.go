package warp

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

var seen = []float64{0.02, 0.1, 0.15, 0.3, 0.6}

// eachFunc runs a test on every transform, across the range of its parameters.
func eachFunc(t *testing.T, test func(t *testing.T, k *Kind, g Func)) {
	for _, k := range Catalog {
		places := []float64{0}
		if k.Params != nil {
			places = []float64{0, 0.4, 0.5 - 1e-12, 0.5, 0.6, 0.75, 1}
		}
		for _, place := range places {
			psi := list.Map(k.Params, func(s Spec) float64 { return s.Lo + place*(s.Hi-s.Lo) })
			t.Run(fmt.Sprint(k.Name, psi), func(t *testing.T) { test(t, k, k.New(seen)(psi)) })
		}
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s is %.12g, want %.12g within %g", what, got, want, tolerance)
	}
}

func TestInverseAndSlope(t *testing.T) {
	eachFunc(t, func(t *testing.T, k *Kind, g Func) {
		for _, y := range list.Filter([]float64{0.003, 0.2, 0.9, 5, 400}, k.Takes) {
			h := 1e-5 * y
			near(t, "y", g.Back(g.Forward(y)), y, 1e-9)
			near(t, "the slope", math.Exp(g.LogSlope(y)), (g.Forward(y+h)-g.Forward(y-h))/(2*h), 1e-5)
		}
		for _, z := range []float64{-1e6, -40, 40, 1e6} {
			if y := g.Back(z); !dist.Finite(y) || y < 0 {
				t.Errorf("z = %g gives y = %g", z, y)
			}
		}
	})
}

func TestTheJacobianDoesNotDependOnTheParameters(t *testing.T) {
	eachFunc(t, func(t *testing.T, k *Kind, g Func) {
		other := k.New(seen)(list.Map(k.Params, func(s Spec) float64 { return s.Hi }))
		near(t, "the log Jacobian", floats.Sum(list.Map(seen, g.LogSlope)), floats.Sum(list.Map(seen, other.LogSlope)), 1e-12)
	})
}

func TestMoments(t *testing.T) {
	eachFunc(t, func(t *testing.T, _ *Kind, g Func) {
		for _, sd := range []float64{0.01, 0.4, 1.5} {
			const step = 1e-3
			mean := g.Forward(0.15)
			var first, second float64
			for u := -12.0; u < 12; u += step {
				y := g.Back(mean + sd*u)
				first += step * distuv.UnitNormal.Prob(u) * y
				second += step * distuv.UnitNormal.Prob(u) * y * y
			}
			expected, spread := g.Moments(mean, sd)
			near(t, "the mean", expected, first, 0.02)
			near(t, "the sd", spread, math.Sqrt(second-first*first), 0.02)
		}
		expected, spread := g.Moments(g.Forward(0.15), 0)
		near(t, "a certain y", expected+spread, 0.15, 1e-12)
	})
}

func TestQuantilesOfAMixtureOfTransforms(t *testing.T) {
	var d Distribution
	for _, lambda := range []float64{1, -0.5, 0} {
		g := boxCox.New(seen)([]float64{lambda})
		z := dist.Mixture{Weights: []float64{1}, Means: []float64{g.Forward(0.1)}, SDs: []float64{0.8}}
		d.Parts = append(d.Parts, Part{Func: g, Z: z, Weight: 1.0 / 3})
	}
	for _, z := range []float64{-1, 0, 3} {
		near(t, "the chance above a quantile", d.Above(d.Quantile(z)), distuv.UnitNormal.CDF(-z), 1e-5)
	}
	if got := d.Quantile(-3); got != 0 { // a positive power gives 0 some probability
		t.Errorf("the lowest quantile is %g", got)
	}
	near(t, "the chance above a negative y", d.Above(-1), 1, 1e-15)
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" Log": "log", "boxcox(-0.5)": "boxcox(lambda=-0.5)", "boxcox": "boxcox",
		"ln": "choose from log", "log(2)": "has no parameters", "boxcox(3)": "from -2 to 2", "boxcox(l=1)": "needs a lambda",
	} {
		choice, err := Parse(text)
		if err == nil && choice.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, %v; want %q", text, choice, err, want)
		}
	}
}

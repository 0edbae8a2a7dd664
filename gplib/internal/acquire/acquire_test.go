package acquire

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
)

func TestExpectedImprovementKeepsItsDigitsInTheTail(t *testing.T) {
	const sd = 3
	for _, z := range []float64{-1e4, -300, -40, -5.1, -4.9, -1, 0, 2, 7.9, 8.1} {
		// E max(0, z − u) = φ(z) ∫₀^∞ t exp(zt − t²/2) dt
		area := quad.Fixed(func(t float64) float64 { return t * math.Exp(z*t-t*t/2) }, 0, max(0, z)+40/max(4, -z), 100, nil, 0)
		want := math.Log(sd*area) - z*z/2 - math.Log(2*math.Pi)/2
		if got := ExpectedImprovement(z*sd, sd); !(math.Abs(got-want) < 1e-10*max(1, -want)) {
			t.Errorf("at z = %g the log is %.14g, want %.14g", z, got, want)
		}
	}
}

func TestConfidenceBound(t *testing.T) {
	rule := ConfidenceBound(2)
	if got := math.Exp(rule(-1, 3)); math.Abs(got-5) > 1e-4 {
		t.Errorf("the gain is %g, want 5", got)
	}
	if far, farther := rule(-100, 1), rule(-101, 1); !(farther < far) || math.IsInf(farther, 0) {
		t.Errorf("with no gain the scores are %g and %g, which give no slope", far, farther)
	}
}

func TestMaximiseFindsANarrowPeakOnAFace(t *testing.T) {
	f := func(_ context.Context, us [][]float64, _ float64) (values []float64, _ error) {
		for _, u := range us {
			values = append(values, 3*u[0]-math.Log1p(1e4*(u[1]-0.3)*(u[1]-0.3))-50*(u[2]-0.6)*(u[2]-0.6))
		}
		return values, nil
	}
	c := climber{space: design.Space{{Hi: 1}, {Hi: 1}, {Hi: 1002, Count: 1003}}}
	top, err := c.maximise(t.Context(), f, c.candidates([][]float64{{0, 0, 0}}, rand.New(rand.NewPCG(1, 1))))
	if err != nil || top.u[0] != 1 || c.space.At(top.u)[2] != 601 || top.value < 3-1e-3 {
		t.Errorf("the top is %v: %v", top, err)
	}
}

// The ridge is the curve y = n x² for a whole n, and no input can move along it alone.
func TestMaximiseFollowsAKnifeEdgeAcrossWholeNumbers(t *testing.T) {
	f := func(_ context.Context, us [][]float64, blur float64) (values []float64, _ error) {
		for _, u := range us {
			off := (u[1] - u[2]*u[0]*u[0]) / (1e-5 + blur)
			values = append(values, -off*off-100*(u[0]-0.8)*(u[0]-0.8)-100*(u[2]-0.61)*(u[2]-0.61))
		}
		return values, nil
	}
	c := climber{space: design.Space{{Hi: 1}, {Hi: 1}, {Lo: 1, Hi: 50, Count: 50}}, blurs: []float64{1e-2, 1e-3, 1e-4}}
	top, err := c.maximise(t.Context(), f, c.space.Snap([][]float64{{0.2, 0.004, 0.1}}))
	if err != nil || c.space.At(top.u)[2] != 31 || top.value < -0.01 {
		t.Errorf("the top is %v: %v", top, err)
	}
}

// A point z of the region is dominated with chance Π Φ((z − mean)/sd), which is summed here over random z.
func TestTheExpectedVolumeIsTheIntegralOverTheRegion(t *testing.T) {
	const n, low = 100_000, -1.0
	random := rand.New(rand.NewPCG(1, 1))
	for objectives := 1; objectives <= 4; objectives++ {
		points := design.Uniform(12, objectives, random)
		front := cov.Pick(points, Front(points))
		top, means, sds := slices.Repeat([]float64{0.9}, objectives), slices.Repeat([]float64{0.2}, objectives), []float64{0.2, 0.3, 0.1, 0.25}
		want := 0.0
		for _, z := range design.Halton(n, objectives, random) {
			chance := 1.0
			for m := range z {
				z[m] = low + z[m]*(top[m]-low)
				chance *= (top[m] - low) * math.Erfc((means[m]-z[m])/sds[m]/math.Sqrt2) / 2
			}
			if !slices.ContainsFunc(points, func(p []float64) bool { return dominates(p, z) }) {
				want += chance / n
			}
		}
		if got := math.Exp(newRegion(front, top).logGain(ExpectedImprovement, means, sds)); math.Abs(got/want-1) > 0.02 {
			t.Errorf("with %d objectives the gain is %g, want %g", objectives, got, want)
		}
	}
}

// With no doubt, the new point (1, 1) gains a box that reaches to (2, 3).
func TestTheVolumeIsInTheUnitsOfTheResults(t *testing.T) {
	r := newRegion([][]float64{{0, 3}, {1, 3}, {2, 0}}, []float64{4, 4})
	r.stretch(0, math.Exp)
	want := (math.Exp(2) - math.E) / (math.Expm1(4) / 4) * 2
	if got := math.Exp(r.logGain(ExpectedImprovement, []float64{1, 1}, []float64{1e-9, 1e-9})); math.Abs(got/want-1) > 1e-6 {
		t.Errorf("the gain is %g, want %g", got, want)
	}
}

func TestTheExpectedVolumeKeepsItsDigitsInTheTail(t *testing.T) {
	// The region is two strips, each with G(0) G(2), whose overlap is negligible.
	r := newRegion([][]float64{{0, 0}}, []float64{2, 2})
	for _, sd := range []float64{0.1, 0.03, 0.02, 1e-4} {
		want := math.Ln2 + ExpectedImprovement(-1, sd) + ExpectedImprovement(1, sd)
		if got := r.logGain(ExpectedImprovement, []float64{1, 1}, []float64{sd, sd}); !(math.Abs(got/want-1) < 1e-12) {
			t.Errorf("with an sd of %g the log is %.14g, want %.14g", sd, got, want)
		}
	}
}

func TestTheChanceOfBeingWithinLimits(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range [][3]float64{{-inf, inf, 0}, {0, inf, -math.Ln2}, {-1, 1, -0.3817151463}, {40, 41, -804.6084420138}, {-inf, -40, -804.6084420138}} {
		if got := logChance(0, 1, c[0], c[1]); !(math.Abs(got-c[2]) < 1e-9) {
			t.Errorf("from %g to %g the log is %.13g, want %.13g", c[0], c[1], got, c[2])
		}
	}
}

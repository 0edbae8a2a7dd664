package gplib_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

// nightly has a few readings on some nights, of a short cycle under a stronger one that drifts.
func nightly(t *testing.T, seed uint64) (x, y []float64) {
	r := rand.New(rand.NewPCG(seed, 1))
	for _, night := range r.Perm(50)[:20] {
		for range 3 {
			x = append(x, float64(night)+0.25*r.Float64())
		}
	}
	y = must(must(gp.Cov("sho(p=3,q=8,sf=16)")).Sample(t.Context(), x, 1, gp.Seed(int(seed)))).Values[0]
	for i := range y {
		y[i] += 6*math.Sin(2*math.Pi*x[i]/0.41) + 3*r.NormFloat64()
	}
	return x, y
}

func TestAWeakCycleIsSoughtUnderTheFittedCovariance(t *testing.T) {
	x, y := nightly(t, 1)
	m := fit(t, "sho+noise", x, y, gp.Mean("K*sin(2*pi*(x-t0)/P) where K, t0, P in [0.2,1]"), gp.BestFit())
	near(t, "the period", must(m.Param("mean.P")), 0.41, 0.005)
}

// The chains are tasks, which bind the model anew. On these rows the curve's first start is not the one that wins.
func TestChainsSampleTheCurveThatWasFitted(t *testing.T) {
	star := must(gp.Data("simulated-star")).Head(40)
	orbit := gp.Mean("instrument + K*kepler(time,P,tc,0,0) where K in [0,inf], P in [1,10], tc")
	m := fit(t, "matern32[time](l=5,sf=4.4)+noise(sn=3)", star, must(star.Col("velocity")), orbit, gp.Draws(10))
	chains := must(m.Chains())
	for _, draws := range chains.Draws[slices.Index(chains.Keys, "mean.tc")] {
		near(t, "a chain's last conjunction", draws[len(draws)-1], must(m.Param("mean.tc")), 0.03)
	}
}

// With a flat prior on e, these rows of a circular orbit give e = 0.73.
func TestAWeakPlanetIsNotMadeEccentric(t *testing.T) {
	x, y := nightly(t, 0)
	m := fit(t, "sho+noise", x, y, gp.Mean("K*kepler(x,P,tc,e,w) where K, P in [0.2,1], tc, e, w"), gp.BestFit())
	near(t, "the period", must(m.Param("mean.P")), 0.41, 0.005)
	near(t, "the eccentricity", must(m.Param("mean.e")), 0, 0.4)
}

// oneOfTwoCycles fits one sine to the sum of two, with periods of 3 and 1.3.
func oneOfTwoCycles(t *testing.T, weaker float64, opts ...gp.Option) *gp.Model {
	r := rand.New(rand.NewPCG(3, 1))
	var x, y []float64
	for range 50 {
		time := 40 * r.Float64()
		x = append(x, time)
		y = append(y, math.Sin(2*math.Pi*time/3)+weaker*math.Sin(2*math.Pi*time/1.3)+0.2*r.NormFloat64())
	}
	return fit(t, "noise", x, y, append(opts, gp.Mean("K*sin(2*pi*(x-t0)/P) where K, t0, P in [1,5]"))...)
}

func TestACurveAFewNatsBehindIsNamed(t *testing.T) {
	warnings := func(weaker float64) []string { return oneOfTwoCycles(t, weaker, gp.BestFit()).Warnings() }
	wantMessage(t, warnings(0.85), "another curve is only 3.", "P=1.30")
	if clear := warnings(0.3); says(clear, "behind") {
		t.Errorf("a far weaker cycle is named: %q", clear)
	}
}

func TestARivalCurveIsInTheBand(t *testing.T) {
	m := oneOfTwoCycles(t, 0.92)
	wantMessage(t, m.Warnings(), "a rival optimum")
	// Here one cycle is at its top and the other at its bottom. Either alone has a latent sd of 0.16.
	if p := must(m.Predict(t.Context(), 21.76)); p.LatentSD[0] < 0.6 {
		t.Errorf("the prediction is\n%v\n%v", p, m)
	}
}

func TestANearAliasIsARival(t *testing.T) {
	// At whole times, periods of 4 and 0.8 give the same rows. These times are too near to those to tell.
	x := each(steps(30, 1), func(v float64) float64 { return v + 0.002*math.Sin(17*v) })
	y := noisy(x, 0.1, func(v float64) float64 { return math.Sin(2 * math.Pi * v / 4) })
	m := fit(t, "noise", x, y, gp.Mean("K*sin(2*pi*x/P) where K in [0,inf], P in [0.7,5]"))
	wantMessage(t, m.Warnings(), "a rival optimum")
	if p := must(m.Predict(t.Context(), 0.6)); p.Lower[0] > -0.9 || p.Upper[0] < 0.7 {
		t.Errorf("one curve gives 0.81 and the other -1, but the prediction is\n%v\n%v", p, m)
	}
}

func TestOfACycleAndItsAliasesTheSlowestIsFitted(t *testing.T) {
	x := steps(30, 1)
	y := noisy(x, 0.1, func(v float64) float64 { return math.Sin(2 * math.Pi * v / 4) })
	for _, bounds := range []string{"", " in [0.7,5]", " in [0.2,10]"} {
		m := fit(t, "noise", x, y, gp.Mean("K*sin(2*pi*(x-t0)/P) where K, t0, P"+bounds), gp.BestFit())
		near(t, "the period"+bounds, must(m.Param("mean.P")), 4, 0.02)
	}
}

func TestAPeriodThatLeavesItsStartAndAParameterAtItsLimitSaySo(t *testing.T) {
	x := steps(60, 0.5)
	y := noisy(x, 0.1, func(v float64) float64 { return math.Sin(2 * math.Pi * v / 3) })
	m := fit(t, "sho(p~6)+noise", x, y, gp.BestFit())
	wantMessage(t, m.Warnings(), "0.p started at 6 and ended at", "p in [5.4,6.6]")

	m = fit(t, "sho(p~3.1)+noise", x, y, gp.BestFit())
	wantMessage(t, m.Notes(), "0.q ran to the limit")
	if status := must(m.Table().Col("status")).Strings(); !slices.Equal(status, []string{"fitted", "at limit", "fitted", "fitted"}) || m.Warnings() != nil {
		t.Error(m)
	}
	if m := fit(t, "sho(p~3.1,q in [1,50])+noise", x, y, gp.BestFit()); says(m.Notes(), "limit") {
		t.Errorf("a bound is taken for a limit:\n%v", m)
	}
}

func TestTheGridOfACurveResolvesTheMeansCycle(t *testing.T) {
	const period = 0.41
	x, y := nightly(t, 1)
	m := fit(t, "se(l=10,sf=16)+noise(sn=3)", x, y, gp.Mean("6*sin(2*pi*x/P) where P=0.41"))
	grid := must(must(m.Derivative(t.Context())).Table().Col("x"))
	if at := must(grid.Floats()); at[1]-at[0] > period/20 {
		t.Errorf("the step is %g", at[1]-at[0])
	}
}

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

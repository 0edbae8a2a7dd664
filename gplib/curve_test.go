package gplib_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/dist"
)

// scattered returns n sorted places between two ends.
func scattered(seed uint64, n int, lo, hi float64) []float64 {
	r := rand.New(rand.NewPCG(seed, 9))
	return dist.Sorted(each(make([]float64, n), func(float64) float64 { return lo + (hi-lo)*r.Float64() }))
}

// aboutMean returns a mean with every parameter fixed, plus noise of a share of its spread.
func aboutMean(t *testing.T, mean string, x []float64, share float64, seed uint64) []float64 {
	truth := must(fit(t, "noise(1)", x, x, gp.Mean(mean)).Predict(t.Context(), x)).Mean
	r, sd := rand.New(rand.NewPCG(seed, 3)), share*dist.SD(truth)
	return each(truth, func(v float64) float64 { return v + sd*r.NormFloat64() })
}

// withoutValues turns "where a=1, b=2" into "where a, b".
func withoutValues(mean string) string {
	body, declared, _ := strings.Cut(mean, " where ")
	var names []string
	for clause := range strings.SplitSeq(declared, ", ") {
		name, _, _ := strings.Cut(clause, "=")
		names = append(names, name)
	}
	return body + " where " + strings.Join(names, ", ")
}

var curves = []struct {
	mean   string
	lo, hi float64
}{
	{"top/(1+exp((mid-log(x))/s)) where top=2.3, mid=-9, s=0.7", 1e-6, 2e-3},
	{"lo + (hi-lo)/(1+(x/ec)^h) where lo=300, hi=9000, ec=40, h=2.5", 0, 200},
	{"Vm*x/(K+x) where Vm=212, K=0.06", 0.01, 1.1},
	{"a*exp(-x/s) + b*exp(-x/u) where a=5, s=3e-4, b=2, u=4e-3", 0, 0.01},
	{"L*(1-exp(-k*(x-t0))) where L=90, k=0.2, t0=1988", 1990, 2020},
	{"a*exp(-b*exp(-c*x)) where a=700, b=8, c=0.03", 0, 200},
	{"a*x^b where a=3e-5, b=2.7", 10, 900},
	{"a*exp(-(x-m)^2/(2*s^2)) + b*exp(-((x-n)/u)^2) where a=4, m=6563, s=3, b=-2, n=6590, u=5", 6540, 6620},
	{"a*log(x-c) where a=3, c=98", 100, 150},
	{"a*max(x-c,0) + b*x where a=-3, c=61, b=1", 20, 80},
	{"a*exp(-x/s)*cos(w*x+f) where a=2, s=9, w=3.3, f=1", 0, 20},
	{"a*sin(2*pi*(x-t0)/P) + b*sin(2*pi*(x-t1)/Q) where a=9, t0=2457010, P=41.3, b=3, t1=2457011, Q=5.77", 2457000, 2457400},
	{"K*kepler(x,P,tc,e,w) where K=30, P=17.2, tc=2457105, e=0.55, w=2", 2457000, 2457400},
	{"K*kepler(x,P,tc,e,w) + L*kepler(x,Q,td,f,v) where K=30, P=61, tc=105, e=0.3, w=2, L=11, Q=8.3, td=3, f=0.15, v=-1", 0, 400},
}

// The optimum must be at least as high as the values that made the data.
func TestACurveFindsItsOwnStarts(t *testing.T) {
	for _, c := range curves {
		for seed := range uint64(1) {
			x := scattered(seed, 80, c.lo, c.hi)
			y := aboutMean(t, "0 + "+c.mean, x, 0.05, seed)
			truth := fit(t, "noise", x, y, gp.Mean("0 + "+c.mean), gp.BestFit())
			m, err := gp.Fit(t.Context(), "noise", x, y, gp.Mean("0 + "+withoutValues(c.mean)), gp.BestFit())
			if err != nil || m.LogEvidence() < truth.LogEvidence() || says(m.Warnings(), "converged") {
				t.Fatalf("seed %d: the truth has the evidence %.2f, and the fit is %v\n%v", seed, truth.LogEvidence(), err, m)
			}
			if first := m.Params()[1]; first.Values[0] < 0 && truth.Params()[1].Values[0] > 0 && !strings.Contains(c.mean, "b=-") {
				t.Errorf("seed %d: %s is negative in\n%v", seed, first.Key, m)
			}
		}
	}
}

func TestACurveIsFoundUnderASlowerFunction(t *testing.T) {
	x := scattered(1, 150, 0, 60)
	y := aboutMean(t, "0 + K*sin(2*pi*x/P) where K=1, P=1.37", x, 0.5, 1)
	slow := must(must(gp.Cov("se(l=3,sf=8)")).Sample(t.Context(), x, 1)).Values[0]
	for i := range y {
		y[i] += slow[i]
	}
	m := fit(t, "se+noise", x, y, gp.Mean("K*sin(2*pi*(x-t0)/P) where K, t0, P"))
	near(t, "the period", must(m.Param("mean.P")), 1.37, 0.005)
	near(t, "the amplitude", must(m.Param("mean.K")), 1, 0.15)
}

func TestACurvesParametersTakeClauses(t *testing.T) {
	x := steps(40, 0.25)
	y := aboutMean(t, "0 + a*exp(-x/s) where a=5, s=2", x, 0.1, 1)
	at := func(clauses string) *gp.Model {
		return fit(t, "noise", x, y, gp.Mean("0 + a*exp(-x/s) where "+clauses))
	}
	free := at("a, s")
	near(t, "from a poor start", must(at("a~1000, s~0.01").Param("mean.s")), must(free.Param("mean.s")), 1e-4)
	near(t, "under a tight prior", must(at("a, s prior normal(3,0.001)").Param("mean.s")), 3, 0.001)
	near(t, "fixed", must(at("a, s=1").Param("mean.s")), 1, 0)
	wantMessage(t, at("a in [0,4], s").Warnings(), "mean.a is at its bound")

	// The function's band must allow for the parameters: at x = 0 it is that of a.
	errors := must(free.StandardErrors(t.Context()))
	se := errors.SE[slices.Index(errors.Keys, "mean.a")]
	near(t, "the band", must(free.Predict(t.Context(), 0)).LatentSD[0], se, 0.25*se)
}

func TestManyRowsStillLeaveACurveUncertain(t *testing.T) {
	x := steps(400, 0.025)
	m := fit(t, "noise", x, aboutMean(t, "0 + a*exp(-x/s) where a=5, s=2", x, 0.3, 1), gp.Mean("0 + a*exp(-x/s) where a, s"))
	errors := must(m.StandardErrors(t.Context()))
	se := errors.SE[slices.Index(errors.Keys, "mean.a")]
	near(t, "the band", must(m.Predict(t.Context(), 0)).LatentSD[0], se, 0.15*se)
	if math.IsInf(se, 0) {
		t.Error("the standard error is infinite")
	}
}

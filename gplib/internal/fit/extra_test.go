package fit

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/mcmc"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

var (
	df    = param.NewShape("lik.df", 4, 1, 100)
	slope = param.New("mean.a", param.Real)
)

func TestExtrasAreFittedOrFixed(t *testing.T) {
	extra := []param.Param{df, param.NewShape("lik.size", 1, 0.1, 10).FixedAt(30), slope}
	p, _ := fakeProblem("se+noise", extra, peak{0, of(8, 2, 0.3, 12, 30, -5), of(0.3, 0.3, 0.1, 0.25, 1, 0.5)})
	r := must(Maximise(t.Context(), p))
	checkTheta(t, r.Theta, of(8, 2, 0.3, 12, 30, -5), 1e-2)
	se := must(NewSpace(p).StandardErrors(t.Context(), p.Engine(nil), r.Theta))
	checkTheta(t, se, of(0.3, 0.3, 0.1, 0.25, 0.5), 1e-3)
}

func TestAnExtraStopsAtItsBound(t *testing.T) {
	p, _ := fakeProblem("se(1,1)", []param.Param{df}, peak{0, of(1, 1, 1e4), of(1, 1, 1)})
	r := must(Maximise(t.Context(), p))
	if bound, ok := p.Params()[2].AtBound(r.Theta[2]); !ok || bound != 100 {
		t.Errorf("df is %v, and is said to be at %v: %v", r.Theta[2], bound, ok)
	}
	if se := must(NewSpace(p).StandardErrors(t.Context(), p.Engine(nil), r.Theta)); !math.IsInf(se[0], 1) {
		t.Errorf("its standard error is %v", se)
	}
}

// A normal evidence and a normal default prior have a known posterior and integral.
func TestExtrasAreSampled(t *testing.T) {
	const sd, priorSD = 0.2, 2.0
	p, _ := fakeProblem("se(1,1)", []param.Param{df, slope}, peak{0, of(1, 1, 10, 3), of(1, 1, sd, sd)})
	start := must(NewLaunch(t.Context(), p, of(1, 1, 10, 3), 600))
	chains := must(start.Gather(t.Context(), p, []mcmc.Result{must(start.Chain(t.Context(), p, 0))}))
	var logDF, a []float64
	for _, theta := range chains.Draws[0] {
		logDF = append(logDF, math.Log(theta[2]))
		a = append(a, theta[3])
	}
	shrunk := func(at, centre, priorSD float64) float64 { return at + (centre-at)*sd*sd/(sd*sd+priorSD*priorSD) }
	checkTheta(t, of(stat.Mean(logDF, nil), stat.Mean(a, nil)), of(shrunk(math.Log(10), math.Log(4), 1.5), shrunk(3, 1, priorSD)), 0.02)
	checkTheta(t, of(stat.StdDev(logDF, nil), stat.StdDev(a, nil)), of(sd, sd), 0.15)

	overlap := func(d, priorSD float64) float64 {
		total := math.Hypot(sd, priorSD)
		return math.Log(sd/total) - d*d/(2*total*total)
	}
	mass := (math.Erf(math.Log(100.0/4)/1.5/math.Sqrt2) + math.Erf(math.Log(4)/1.5/math.Sqrt2)) / 2 // of df's prior within its bounds
	want := overlap(math.Log(10.0/4), 1.5) - math.Log(mass) + overlap(3-1, priorSD)
	if math.Abs(chains.LogEvidence-want) > 0.05 {
		t.Errorf("the log evidence is %v, want %v", chains.LogEvidence, want)
	}
}

func TestACovarianceIgnoresTheRestOfTheta(t *testing.T) {
	p := series("se+se*periodic+noise", 100)
	theta := NewSpace(p).data.typical()
	problem := exact.Problem{Cov: p.Cov, X: p.X, Y: p.Y}
	for _, e := range []Engine{p.Engine(linalg.NewWorker(1)), exact.NewBlocks(problem, exact.Split(p.X), linalg.NewWorker(1))} {
		at := func(theta []float64) []float64 {
			value := must(e.Evidence(t.Context(), theta))
			grad := slices.Repeat(of(math.NaN()), len(theta))
			must(0, e.Gradient(t.Context(), grad))
			return append(of(value), grad...)
		}
		checkTheta(t, at(append(slices.Clone(theta), 7)), append(at(theta), 0), 0)
	}
	p.Extra = []param.Param{df}
	longer := must(Maximise(t.Context(), p))
	if got := longer.Theta[len(theta)]; math.Abs(got-df.Value) > 1e-9 {
		t.Errorf("an extra that the engine ignores moved to %v", got)
	}
}

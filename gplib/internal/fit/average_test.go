package fit

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// averageOf fits and averages, and checks what holds of every average.
func averageOf(t *testing.T, p Problem) (*Result, *Averaged) {
	t.Helper()
	best := must(Maximise(t.Context(), p))
	a := must(Average(t.Context(), p, best))
	total := 0.0
	for k, d := range a.Draws {
		total += d.Weight
		if k > 0 && d.Weight > a.Draws[k-1].Weight {
			t.Errorf("draw %d is heavier than the one before", k)
		}
		for i, q := range p.Params() {
			v := d.Theta[i]
			if !(v >= q.Lo && v <= q.Hi) || q.Fixed && v != q.Value || v != d.Theta[q.Leader] {
				t.Errorf("draw %d has %v = %v", k, q, v)
			}
		}
	}
	if math.Abs(total-1) > 1e-12 || len(a.Draws) > mostDraws {
		t.Errorf("%d weights add up to %v", len(a.Draws), total)
	}
	return best, a
}

// logMoments returns the mean and sd of the logarithm of parameter i.
func logMoments(draws []Draw, i int) (mean, sd float64) {
	var logs, weights []float64
	for _, d := range draws {
		logs = append(logs, math.Log(d.Theta[i]))
		weights = append(weights, d.Weight)
	}
	return stat.PopMeanStdDev(logs, weights)
}

// onRows returns a problem for the exact engine, with y about its average.
func onRows(source string, x cov.Points, y []float64) (Problem, exact.Problem) {
	columns := make([]cov.Column, len(x))
	for j := range columns {
		columns[j].Name = "x" + strconv.Itoa(j)
	}
	y = slices.Clone(y)
	floats.AddConst(-stat.Mean(y, nil), y)
	e := exact.Problem{Cov: must(cov.Bind(source, columns, x, nil)), X: x, Y: y}
	engine := func(w *linalg.Worker) Engine { return exact.New(e, w) }
	return Problem{Cov: e.Cov, X: x, Y: y, Engine: engine, Copies: 1, Scalable: true}, e
}

// sineRows returns uniform columns, of which y follows the first.
func sineRows(rows, columns int, noise float64) (cov.Points, []float64) {
	random := rand.New(rand.NewPCG(uint64(rows), 1))
	x, y := make(cov.Points, columns), make([]float64, rows)
	for i := range y {
		for j := range x {
			x[j] = append(x[j], random.Float64())
		}
		y[i] = math.Sin(5*x[0][i]) + noise*random.NormFloat64()
	}
	return x, y
}

// A mixture is the posterior of the function at one point, over some draws.
type mixture struct{ means, sds, weights []float64 }

func predict(t *testing.T, e exact.Problem, draws []Draw, z float64) (x mixture) {
	t.Helper()
	w := linalg.NewWorker(1)
	for _, d := range draws {
		posterior := must(exact.Solve(t.Context(), w, e, d.Theta))
		m := must(posterior.Marginals(t.Context(), w, cov.Target{Cov: e.Cov, X: cov.Points{{z}}}))
		x.means = append(x.means, m.Mean[0])
		x.sds = append(x.sds, math.Sqrt(m.Variance[0]))
		x.weights = append(x.weights, d.Weight)
	}
	return x
}

func (x mixture) cdf(v float64) (p float64) {
	for k, weight := range x.weights {
		p += weight * distuv.Normal{Mu: x.means[k], Sigma: x.sds[k]}.CDF(v)
	}
	return p / floats.Sum(x.weights)
}

// onGrid returns the posterior of three positive parameters by the midpoint rule.
func onGrid(t *testing.T, p Problem, best *Result) (draws []Draw) {
	t.Helper()
	const steps, reach = 28, 5.0
	s := NewSpace(p)
	s.usePriors(best.Theta)
	f, centre := s.Objective(p.Engine(linalg.NewWorker(1)), false), s.Point(s.central(best.Theta))
	for cell := range steps * steps * steps {
		x := slices.Clone(centre)
		for k, step := range []int{cell % steps, cell / steps % steps, cell / steps / steps} {
			x[k] += reach * (float64(2*step+1)/steps - 1)
		}
		weight := math.Exp(must(f.Value(t.Context(), x)) - best.Value)
		if weight > 1e-9 {
			draws = append(draws, Draw{s.Theta(x), weight})
		}
	}
	return draws
}

func TestAverageMatchesQuadrature(t *testing.T) {
	x, y := sineRows(7, 1, 0.3)
	for name, data := range map[string]struct {
		x, y []float64
		at   float64
	}{
		"few rows":        {x[0], y, 1.1},
		"a ridge":         {of(10, 10, 90, 90), of(31, 35, 82, 78), 15},
		"collapsed noise": {of(0, 1, 2, 4, 5), of(0.1, 1.1, 1.6, 0.4, -0.7), 3},
		"no signal":       {of(0, 1, 2, 3, 4, 5), of(1, -1, 0.8, -1.2, 1.1, -0.6), 6},
	} {
		t.Run(name, func(t *testing.T) {
			p, e := onRows("se+noise", cov.Points{data.x}, data.y)
			best, a := averageOf(t, p)
			grid := onGrid(t, p, best)
			for i := range 3 {
				mean, sd := logMoments(a.Draws, i)
				wantMean, wantSD := logMoments(grid, i)
				if math.Abs(mean-wantMean) > 0.2*wantSD || math.Abs(sd/wantSD-1) > 0.2 {
					t.Errorf("log parameter %d is %.3g ± %.3g, want %.3g ± %.3g", i, mean, sd, wantMean, wantSD)
				}
				var inside, total float64
				for _, d := range grid {
					total += d.Weight
					if d.Theta[i] > a.Lower[i] && d.Theta[i] < a.Upper[i] {
						inside += d.Weight
					}
				}
				if share := inside / total; share < 0.9 || share > 0.985 {
					t.Errorf("the interval of parameter %d holds %.3f", i, share)
				}
			}
			want := predict(t, e, grid, data.at)
			for count, tolerance := range map[int]float64{len(a.Draws): 0.025, 8: 0.06} {
				got := predict(t, e, a.Draws[:count], data.at)
				for _, z := range of(-3, -1, -0.3, 0, 0.3, 1, 3) {
					v := stat.Mean(want.means, want.weights) + z*stat.Mean(want.sds, want.weights)
					if math.Abs(got.cdf(v)-want.cdf(v)) > tolerance {
						t.Errorf("%d draws put %.3f below %.3g, want %.3f", count, got.cdf(v), v, want.cdf(v))
					}
				}
			}
		})
	}
}

// Peaks this narrow leave the priors nothing to say. The fake engine has no curvature.
func TestEveryMethodFindsANormalPosterior(t *testing.T) {
	size := param.NewShape("lik.size", 1, 0.01, 100)
	for _, c := range []struct {
		method, source string
		cost           float64
		at, sd         []float64
	}{
		{"importance", "periodic(p~17)+noise", 0.1, of(17, 1, 2, 0.3, 12, 3), of(1e-4, 0.1, 0.05, 0.1, 0.1, 0.03)},
		{"chains", "periodic(p~17)+se+noise", 0.1, of(17, 1, 2, 8, 1, 0.3, 12, 3), of(1e-4, 0.1, 0.05, 0.1, 0.1, 0.1, 0.1, 0.03)},
		{"sigma points", "periodic(p~17)+noise", 100, of(17, 1, 2, 0.3, 12, 3), of(1e-4, 0.1, 0.05, 0.1, 0.1, 0.03)},
		{"the optimum", "periodic(p~17)+noise", 1e6, of(17, 1, 2, 0.3, 12, 3), of(1e-4, 0.1, 0.05, 0.1, 0.1, 0.03)},
	} {
		t.Run(c.method, func(t *testing.T) {
			p, _ := fakeProblem(c.source, []param.Param{df, size}, peak{0, c.at, c.sd})
			p.Cost = c.cost
			_, a := averageOf(t, p)
			if alone := len(a.Draws) == 1; alone != (c.method == "the optimum") {
				t.Fatalf("there are %d draws", len(a.Draws))
			}
			for i, want := range c.sd {
				mean, sd := logMoments(a.Draws, i)
				if math.Abs(mean-math.Log(c.at[i])) > 0.4*want || len(a.Draws) > 1 && math.Abs(sd/want-1) > 0.3 {
					t.Errorf("log parameter %d is %.5g ± %.3g, want %.5g ± %.3g", i, mean, sd, math.Log(c.at[i]), want)
				}
				if width := math.Log(a.Upper[i]/a.Lower[i]) / (2 * tailSDs); math.Abs(width/want-1) > 0.3 {
					t.Errorf("the interval of parameter %d has sd %.3g, want %.3g", i, width, want)
				}
			}
		})
	}
}

// The end of an interval from n independent draws errs by 2.7/√n sds. The shortest chain
// has 40 trajectories, and should be worth as many draws.
func TestTheIntervalsOfAShortChainAreSteady(t *testing.T) {
	const seeds, sd = 20, 0.02
	at := of(30, 1, 3, 0.5, 10, 0.5, 0.3)
	p, _ := fakeProblem("se+se+matern32+noise", nil, peak{0, at, slices.Repeat(of(sd), len(at))})
	p.Cost = 0.8
	best := must(Maximise(t.Context(), p))
	var misses []float64
	for seed := range uint64(seeds) {
		p.Seed = seed
		a := must(Average(t.Context(), p, best))
		if len(a.Draws) <= fewestDraws || a.Evaluations > 600 {
			t.Fatalf("%d draws from %d evaluations are not a short chain's", len(a.Draws), a.Evaluations)
		}
		for i, centre := range at {
			misses = append(misses, math.Log(centre/a.Lower[i])/sd-tailSDs, math.Log(a.Upper[i]/centre)/sd-tailSDs)
		}
	}
	bias, spread := stat.MeanStdDev(misses, nil)
	if math.Abs(bias) > 0.1 || spread > 2.7/math.Sqrt(40) {
		t.Errorf("the ends of the intervals miss by %.2f ± %.2f sds", bias, spread)
	}
}

func TestPeaksAreWeighedByMassNotHeight(t *testing.T) {
	// The lengths lie alike about the prior's median, 25. The lower peak has 6/e times the mass.
	p, _ := fakeProblem("se+noise", nil, peak{0, of(10, 1, 0.3), of(0.1, 0.05, 0.05)}, peak{-1, of(62.5, 1, 0.3), of(0.1, 0.15, 0.1)})
	_, a := averageOf(t, p)
	long := 0.0
	for _, d := range a.Draws {
		if d.Theta[0] > 25 {
			long += d.Weight
		}
	}
	if want := 6 / (6 + math.E); math.Abs(long-want) > 0.07 {
		t.Errorf("the lower peak has weight %.3f, want %.3f", long, want)
	}
}

func TestAverageKeepsBoundsTiesAndPriors(t *testing.T) {
	x, y := sineRows(12, 1, 0.2)
	p, _ := onRows("se(l=@a, sf in [2,3])+matern32(l=@a, sf=0.1)+noise(sn prior lognormal(-3, 0.01))", x, y)
	_, a := averageOf(t, p)
	if mean, sd := logMoments(a.Draws, 4); math.Abs(mean+3) > 0.01 || math.Abs(sd/0.01-1) > 0.2 {
		t.Errorf("the log of the noise is %.4g ± %.3g", mean, sd)
	}
	if a.Lower[1] < 2 || a.Upper[1] > 3 || a.Upper[1]-a.Lower[1] < 0.7 || a.Lower[3] != 0.1 || a.Upper[3] != 0.1 {
		t.Errorf("the intervals are from %v to %v", a.Lower, a.Upper)
	}
}

func TestIdleColumnsIdleAndTheNoiseReturns(t *testing.T) {
	const noise = 0.2
	x, y := sineRows(32, 20, noise)
	p, _ := onRows("se(ard)+noise", x, y)
	best, a := averageOf(t, p)
	if best.Theta[21] > noise/3 {
		t.Fatalf("the optimum has noise %.3g, so it does not overfit", best.Theta[21])
	}
	if mean, _ := logMoments(a.Draws, 21); math.Abs(mean-math.Log(noise)) > 0.5 {
		t.Errorf("the noise is %.3g", math.Exp(mean))
	}
	for j := range x {
		if mean, _ := logMoments(a.Draws, j); (math.Exp(mean) < 3) != (j == 0) {
			t.Errorf("column %d has length %.3g", j, math.Exp(mean))
		}
	}
}

func TestRowsWithoutNoiseAreInterpolated(t *testing.T) {
	x, y := sineRows(20, 1, 0)
	p, e := onRows("se+noise", x, y)
	_, a := averageOf(t, p)
	at := predict(t, e, a.Draws, 0.5)
	if miss := stat.Mean(at.means, at.weights) + stat.Mean(y, nil) - math.Sin(2.5); math.Abs(miss) > 1e-5 {
		t.Errorf("the average misses by %.2g", miss)
	}
}

func TestAmpleRowsCostNothingUnlessTheOptimumHasCollapsed(t *testing.T) {
	x, y := sineRows(240, 2, 0.2)
	p, _ := onRows("se[x0]+noise", x, y)
	best, a := averageOf(t, p)
	if len(a.Draws) != 1 || !slices.Equal(a.Draws[0].Theta, best.Theta) || a.Evaluations != 0 {
		t.Errorf("%d evaluations gave %v", a.Evaluations, a.Draws)
	}
	// The log of a noise has sd 1/√(2n).
	if sd := math.Log(a.Upper[2]/a.Lower[2]) / (2 * tailSDs); math.Abs(sd*math.Sqrt(480)-1) > 0.1 {
		t.Errorf("the log of the noise has sd %.3g", sd)
	}
	p, _ = onRows("se[x0]+linear[x1](c=0.5)+noise", x, y)
	best, a = averageOf(t, p)
	if mean, _ := logMoments(a.Draws, 3); best.Theta[3] > 1e-3 || math.Exp(mean) < 0.02 {
		t.Errorf("a slope's amplitude is %.3g at the optimum, and %.3g on average", best.Theta[3], math.Exp(mean))
	}
}

func TestAverageIsRepeatableAndHasNoUnits(t *testing.T) {
	x, y := sineRows(15, 2, 0.2)
	p, _ := onRows("se(ard)+noise", x, y)
	best, a := averageOf(t, p)
	oneThread := linalg.WithThreads(t.Context(), func() int { return 1 })
	if again := must(Average(oneThread, p, best)); !reflect.DeepEqual(a, again) {
		t.Error("a second average differs")
	}
	floats.Scale(1000, x[1])
	floats.Scale(0.01, y)
	p, _ = onRows("se(ard)+noise", x, y)
	_, scaled := averageOf(t, p)
	for k, d := range a.Draws {
		checkTheta(t, floats.DivTo(make([]float64, 4), scaled.Draws[k].Theta, of(1, 1000, 0.01, 0.01)), d.Theta, 1e-3)
	}
}

func TestAverageStopsWhenCancelled(t *testing.T) {
	x, y := sineRows(15, 1, 0.2)
	p, _ := onRows("se+noise", x, y)
	best := must(Maximise(t.Context(), p))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Average(ctx, p, best); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDefaultPriorsHaveTheirGradientsAndUnitMass(t *testing.T) {
	x, y := sineRows(10, 5, 0.2)
	p, _ := onRows("se(ard)+periodic[x0](sf in [0.1,9])+rq[x1](l in [0.01,50])+noise", x, y)
	s := NewSpace(p)
	theta := s.data.typical()
	s.usePriors(theta)
	u := newUnbounded(s.Objective(p.Engine(linalg.NewWorker(1)), false))
	v := u.locate(s.Point(theta), slices.Repeat(of(1), s.Len()))
	v[1] += 2
	v[2] += 4
	grad := make([]float64, len(v))
	must(u.density(t.Context(), v, grad))
	for k, got := range grad {
		const step = 1e-6
		above, below := slices.Clone(v), slices.Clone(v)
		above[k] += step
		below[k] -= step
		want := (must(u.Value(t.Context(), above)) - must(u.Value(t.Context(), below))) / (2 * step)
		if math.Abs(got-want) > 1e-4*max(1, math.Abs(want)) {
			t.Errorf("slope %d is %v, want %v", k, got, want)
		}
	}

	list := lengthList{coordinates: []int{0, 1, 2}, typical: of(0, 0, 0), cases: lengthCases(3)}
	mass := 0.0
	for cell := range 20 * 20 * 20 {
		mass += math.Exp(list.logDensity(of(float64(cell%20-8), float64(cell/20%20-8), float64(cell/400-8)), grad))
	}
	if math.Abs(mass-1) > 1e-4 {
		t.Errorf("the prior of a list has mass %v", mass)
	}
}

func TestACycleIsSmoothUnlessTheRowsInsist(t *testing.T) {
	for gain, want := range map[float64]float64{25: 1, 100: 0.022} {
		spiky := peak{gain, of(17, 0.022, 1, 0.3), of(1, 0.02, 0.1, 0.1)}
		smooth := peak{0, of(17, 1, 1, 0.3), of(1, 0.3, 0.1, 0.1)}
		p, _ := fakeProblem("periodic(p=17)+noise", nil, spiky, smooth)
		a := must(Average(t.Context(), p, &Result{Optimum: Optimum{Theta: spiky.at}}))
		if mean, _ := logMoments(a.Draws, 1); math.Abs(mean-math.Log(want)) > 0.2 {
			t.Errorf("with %v nats for a spiky cycle, the smoothness is %.3g, want %v", gain, math.Exp(mean), want)
		}
	}
}

package structural

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("%s:\n got %.8g\nwant %.8g", what, got, want)
	}
}

// A fixture is a series with uneven times, a tie, a long gap, a regressor and a shift, and the dense engine's view of it.
type fixture struct {
	form         *Form
	theta        []float64
	past, future *Series
	x, ahead     cov.Points
	cov          *cov.Covariance
	dense        *exact.Posterior
}

func newFixture(t *testing.T) (f fixture) {
	const n, ahead, shiftRow = 70, 6, 25
	random := dist.Random(1)
	times := make([]float64, n+ahead)
	for i := 1; i < len(times); i++ {
		times[i] = times[i-1] + 0.5 + float64(random.IntN(3))/2
	}
	times[9] = times[8]
	floats.AddConst(40, times[50:])
	regressor := list.Map(times, func(float64) float64 { return random.NormFloat64() })
	y := list.Make(n, func(i int) float64 { return math.Sin(times[i]) + regressor[i] + random.NormFloat64()/3 })
	rows := func(lo, hi int) Rows {
		return Rows{T: times[lo:hi], Basis: [][]float64{slices.Repeat([]float64{3}, hi-lo), regressor[lo:hi]}}
	}
	f.form = &Form{Basis: 2, Seasons: []Season{{Period: 6.3, Harmonics: 3}, {Period: 20, Harmonics: 55}}}
	f.theta = []float64{0.3, 0.02, 0.1, 0.05, 4, 0.4, 0.5, 1, 1.5, 90, 0.5, 0.7, 1}
	past := rows(0, n)
	past.Y, past.Shifts = y, map[int]float64{shiftRow: 4}
	f.past, f.future = f.form.NewSeries(past, 0), f.form.NewSeries(rows(n, n+ahead), times[n-1])

	f.x, f.ahead = cov.Points{times[:n], regressor[:n]}, cov.Points{times[n:], regressor[n:]}
	source := fmt.Sprintf("matern12[t](l=0.5,sf=0.4) + linear[u](c=0,sf=1) + const(3) + linear[t](c=0,sf=0.02) + brownian[t](sf=0.1) + damped[t](l=4,sf=0.05)"+
		"+ season[t](p=6.3,harmonics=3,decay=1.5,sf=1)*matern12[t](l=90,sf=1) + season[t](p=20,harmonics=55,decay=0.7,sf=0.5)*matern12[t](l=1,sf=1)"+
		"+ changepoint[t](const(0),const(2),at=%g,width=0.001) + noise(0.3)", times[shiftRow]-0.2)
	f.cov = must(cov.Bind(source, []cov.Column{{Name: "t"}, {Name: "u"}}, f.x, nil))
	values := list.Map(f.cov.Params, func(p cov.Param) float64 { return p.Value })
	f.dense = must(exact.Solve(t.Context(), linalg.NewWorker(1), exact.Problem{Cov: f.cov, X: f.x, Y: y}, values))
	return f
}

func (f fixture) priors() []Prior {
	return list.Map(f.theta, func(v float64) Prior { return Prior{Mu: math.Log(v), Sigma: 0.7} })
}

func TestTheFilterEqualsTheDenseEngine(t *testing.T) {
	f, ctx, w := newFixture(t), t.Context(), linalg.NewWorker(1)
	x := list.Map(f.theta, math.Log)
	evidence := must(f.form.NewPosterior(f.past.Rows, 0, f.priors()).Value(ctx, x)) - LogPrior(f.priors(), x)
	near(t, "evidence", []float64{evidence}, []float64{f.dense.LogEvidence()}, 1e-9)

	filter := f.form.Solve(f.past, f.theta)
	got, want := filter.Predict(f.future), must(f.dense.Marginals(ctx, w, cov.Target{Cov: f.cov, X: f.ahead}))
	floats.Add(want.Variance, want.Noise)
	near(t, "forecast", slices.Concat(got.Mean, got.Variance), slices.Concat(want.Mean, want.Variance), 1e-9)

	last := f.x.Slice(f.x.Len()-1, f.x.Len())
	got = filter.Pattern(f.form.NewSeries(Rows{T: last[0]}, 0), func(season, _ int) bool { return season == 0 })
	want = must(f.dense.Marginals(ctx, w, cov.Target{Cov: f.cov.Part(f.cov.Summands()[6]), X: last}))
	near(t, "pattern", slices.Concat(got.Mean, got.Variance), slices.Concat(want.Mean, want.Variance), 1e-9)
}

func TestTheSmootherEqualsTheDenseEngine(t *testing.T) {
	f, ctx, w := newFixture(t), t.Context(), linalg.NewWorker(1)
	rows := []int{0, 9, 25, 49, 50, 69}
	parts := must(f.form.Smooth(ctx, f.past, f.theta, rows))
	summand := func(k int) cov.Marginals {
		return must(f.dense.Marginals(ctx, w, cov.Target{Cov: f.cov.Part(f.cov.Summands()[k]), X: f.x.Pick(rows)}))
	}
	swings := summand(0)
	near(t, "swings", slices.Concat(parts[SwingPart].Mean, parts[SwingPart].Variance), slices.Concat(swings.Mean, swings.Variance), 1e-9)
	rest := make([]float64, len(rows))
	for _, k := range []int{1, 2, 3, 4, 5, 8} {
		floats.Add(rest, summand(k).Mean)
	}
	floats.Add(parts[TrendPart].Mean, parts[MeanPart].Mean)
	near(t, "trend and mean", parts[TrendPart].Mean, rest, 1e-9)

	outliers, _, err := f.form.Shocks(ctx, f.past, f.theta)
	mean, variance, _ := f.dense.LeaveOneOut(ctx, w)
	want := list.Make(len(mean), func(i int) float64 { return (f.past.Y[i] - mean[i]) / math.Sqrt(variance[i]) })
	near(t, "outliers", must(outliers, err), want, 1e-8)
}

// The average at phase 0 has the covariance S(t) times the mean of exp(−|t−tᵢ|/l) with the row at t.
func TestTheMeanSeasonsEqualTheDenseAnswer(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	times, n := f.x[0], f.x.Len()
	dense := linalg.New(n, n)
	evaluator := f.cov.Evaluator(linalg.NewWorker(1), f.x)
	evaluator.Set(list.Map(f.cov.Params, func(p cov.Param) float64 { return p.Value }))
	must(0, evaluator.Fill(ctx, dense))
	symmetric := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			symmetric.SetSym(i, j, dense.At(i, j))
		}
	}
	average := must(f.form.MeanSeasons(ctx, f.past, f.theta))
	for k, season := range f.form.Seasons {
		own := f.theta[SeasonAt(k):]
		variances := make([]float64, 2*season.Harmonics)
		setHarmonics(variances, own[SeasonSize], own[SeasonDecay])
		cross, prior := mat.NewVecDense(n, nil), 0.0
		for i, time := range times {
			kept := dist.Mean(list.Map(times, func(u float64) float64 { return math.Exp(-math.Abs(u-time) / own[SeasonLength]) }))
			shape := floats.Sum(list.Make(season.Harmonics, func(h int) float64 {
				return variances[2*h] * math.Cos(2*math.Pi*float64(h+1)*time/season.Period)
			}))
			cross.SetVec(i, kept*shape)
			prior += kept * square(own[SeasonSize]) / float64(n)
		}
		var weights mat.VecDense
		must(0, weights.SolveVec(symmetric, cross))
		got := average.Pattern(f.form.NewSeries(Rows{T: []float64{0}}, 0), func(s, _ int) bool { return s == k })
		want := []float64{floats.Dot(weights.RawVector().Data, f.past.Y), prior - mat.Dot(&weights, cross)}
		near(t, "the mean and the variance", slices.Concat(got.Mean, got.Variance), want, 1e-9)
	}
}

// A shift that is free to take any size lowers the misfit by its z².
func TestAShiftsScoreIsWhatItGains(t *testing.T) {
	const row = 40
	f := newFixture(t)
	misfit := func(shift float64) float64 {
		rows := f.past.Rows
		rows.Shifts = map[int]float64{25: 4, row: shift}
		p := f.form.NewPosterior(rows, 0, f.priors())
		must(p.Value(t.Context(), list.Map(f.theta, math.Log)))
		return p.pass.misfit
	}
	_, shifts, err := f.form.Shocks(t.Context(), f.past, f.theta)
	near(t, "z²", []float64{square(must(shifts, err)[row])}, []float64{misfit(0) - misfit(1e6)}, 1e-5)
}

func TestSimulatedTotalsHaveTheJointVariance(t *testing.T) {
	const paths = 20_000
	f, totals := newFixture(t), make([]float64, paths)
	must(0, f.form.Solve(f.past, f.theta).Simulate(t.Context(), f.future, paths, dist.Random(1), func(path, _ int, y float64) { totals[path] += y }))
	mean, joint, err := f.dense.Joint(t.Context(), linalg.NewWorker(1), f.ahead)
	sd := math.Sqrt(floats.Sum(must(joint, err).Data) + float64(len(mean))*square(f.theta[Noise]))
	near(t, "moments in sds", []float64{(dist.Mean(totals) - floats.Sum(mean)) / sd, dist.SD(totals) / sd}, []float64{0, 1}, 0.02)
}

func TestTheGradientMatchesDifferences(t *testing.T) {
	const step = 1e-5
	f, ctx := newFixture(t), t.Context()
	p := f.form.NewPosterior(f.past.Rows, 0, f.priors())
	x := list.Map(f.theta, func(v float64) float64 { return math.Log(v) + 0.3 })
	want := list.Make(len(x), func(i int) float64 {
		above, below := slices.Clone(x), slices.Clone(x)
		above[i] += step
		below[i] -= step
		return (must(p.Value(ctx, above)) - must(p.Value(ctx, below))) / (2 * step)
	})
	got := make([]float64, len(x))
	must(p.Value(ctx, x))
	near(t, "gradient", must(got, p.Gradient(ctx, got)), want, 0.02)
}

func TestTheAverageMatchesSamplingFromThePrior(t *testing.T) {
	const rows, samples = 14, 60_000
	ctx, random := t.Context(), dist.Random(2)
	form := &Form{Basis: 1}
	priors := []Prior{{-1, 1}, {-2, 1}, {-1, 1}, {-2, 1}, {1, 1}, {-1, 1}, {1, 1}}
	y := list.Make(rows, func(i int) float64 { return float64(i-rows/2)/3 + random.NormFloat64() })
	p := form.NewPosterior(Rows{T: list.Floats(rows), Y: y, Basis: [][]float64{slices.Repeat([]float64{20}, rows)}}, 0, priors)

	points := list.Make(samples, func(int) []float64 {
		return list.Map(priors, func(q Prior) float64 { return q.Mu + q.Sigma*random.NormFloat64() })
	})
	logs := list.Map(points, func(x []float64) float64 { return must(p.Value(ctx, x)) - LogPrior(priors, x) })
	total := floats.LogSumExp(logs)
	want := make([]float64, len(priors))
	for k, x := range points {
		floats.AddScaled(want, math.Exp(logs[k]-total), x)
	}

	a := must(p.Average(ctx, must(p.Mode(ctx, nil, 0.01)), 800, 100, random))
	got := make([]float64, len(priors))
	for _, d := range a.Draws {
		floats.AddScaled(got, d.Weight, list.Map(d.Theta, math.Log))
	}
	near(t, "evidence less the prior's estimate", []float64{a.LogEvidence - total + math.Log(samples)}, []float64{0}, 0.1)
	floats.Sub(got, want)
	near(t, "error in the mean of log theta", got, make([]float64, len(got)), 0.15)
}

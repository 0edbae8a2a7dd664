package vecchia

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/quadrature"
)

var sources = []string{
	"matern12[a,b]+noise",
	"matern32[a,b](ard)+se[a]*periodic[b]+linear[a]*noise",
	"rq[a,exp(b)]*group[site]+iid[site]+noise[site]",
	"matern[sphere(a,b)](angle)+custom[a](exp(-r/l) where l)+noise",
	"changepoint[a](se[b], brownian[a](c=-1))+const",
}

// small sizes make many blocks of few rows.
var small = Sizes{Neighbours: 6, Block: 16, Near: 12, Far: 6}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func points(n int, seed uint64) cov.Points {
	random := rand.New(rand.NewPCG(seed, 1))
	uniform := func(int) float64 { return 3 * random.Float64() }
	return cov.Points{list.Make(n, uniform), list.Make(n, uniform), list.Make(n, func(i int) float64 { return float64(i % 3) })}
}

var columns = []cov.Column{{Name: "a"}, {Name: "b"}, {Name: "site"}}

// problem has a trend and error bars.
func problem(source string, n int) (exact.Problem, []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	x := points(n, 1)
	c := must(cov.Bind(source, columns, x, nil))
	theta := list.Map(c.Params, func(p cov.Param) float64 {
		if p.Fixed {
			return p.Value
		}
		return 0.4 + random.Float64()
	})
	return exact.Problem{
		Cov: c.WithTrend(cov.Trend{Degree: 1, SD: 3, Columns: []int{0}, Centres: []float64{1.5}, Scales: []float64{1}}), X: x,
		Y:     list.Make(n, func(i int) float64 { return math.Sin(2*x[1][i]) + x[0][i] + 0.5*random.NormFloat64() }),
		Known: list.Make(n, func(i int) float64 { return 0.05 * float64(1+i%2) }),
	}, theta
}

func layoutOf(t *testing.T, p exact.Problem, theta []float64, sizes Sizes) *Layout {
	return must(NewLayout(t.Context(), linalg.NewWorker(2), p.Cov, theta, p.X, sizes))
}

// withEveryNeighbour returns a layout of many blocks, each conditioned on all the earlier rows.
func withEveryNeighbour(t *testing.T, p exact.Problem, theta []float64) *Layout {
	n := len(p.Y)
	l := layoutOf(t, p, theta, Sizes{Neighbours: n, Block: n, Near: n, Far: n})
	l.blocks = nil
	for lo := 0; lo < n; lo += 7 {
		hi := min(n, lo+7)
		l.blocks = append(l.blocks, block{rows: l.order[:hi], members: hi - lo})
	}
	return l
}

func agree(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*max(1, math.Abs(want[i]))) {
			t.Errorf("%s, element %d, is %.10g, want %.10g", what, i, got[i], want[i])
			return
		}
	}
}

type engine interface {
	Evidence(context.Context, []float64) (float64, error)
	Gradient(context.Context, []float64) error
}

// summary returns the evidence, and then the gradient.
func summary(t *testing.T, e engine, theta []float64) []float64 {
	all := make([]float64, 1+len(theta))
	all[0] = must(e.Evidence(t.Context(), theta))
	must(0, e.Gradient(t.Context(), all[1:]))
	return all
}

func checkGradient(t *testing.T, e engine, c *cov.Covariance, theta []float64, tolerance float64) {
	t.Helper()
	step := tolerance / 2
	grad := summary(t, e, theta)[1:]
	differences := list.Make(len(theta), func(i int) float64 {
		at := func(step float64) float64 {
			moved := slices.Clone(theta)
			moved[i] *= math.Exp(step)
			if i < len(c.Params) && !c.Params[i].Role.Positive() {
				moved[i] = theta[i] + step
			}
			return must(e.Evidence(t.Context(), moved))
		}
		return (at(step) - at(-step)) / (2 * step)
	})
	agree(t, "the gradient", grad, differences, tolerance)
}

func flat(m cov.Marginals) []float64 { return slices.Concat(m.Mean, m.Variance, m.Prior, m.Noise) }

func elements(m linalg.Matrix) []float64 { return slices.Concat(list.Make(m.Rows, m.Row)...) }

func TestEveryNeighbourIsExact(t *testing.T) {
	ctx, w, z := t.Context(), linalg.NewWorker(2), points(20, 2)
	for _, source := range sources {
		t.Run(source, func(t *testing.T) {
			p, theta := problem(source, 60)
			l := withEveryNeighbour(t, p, theta)
			agree(t, "the evidence and gradient", summary(t, New(l, p, w), theta), summary(t, exact.New(p, w), theta), 1e-7)

			got, want := must(Solve(ctx, w, l, p, theta)), must(exact.Solve(ctx, w, p, theta))
			targets := map[string]cov.Target{
				"the function": {Cov: p.Cov, X: z},
				"a summand":    {Cov: p.Cov.Part(p.Cov.Summands()[0]), X: z},
				"the trend":    {Cov: p.Cov.TrendPart(), X: z},
				"a slope":      {Cov: p.Cov, X: z, Step: 0.05},
			}
			for name, target := range targets {
				agree(t, name, flat(must(got.Marginals(ctx, w, target))), flat(must(want.Marginals(ctx, w, target))), 1e-6)
			}
			mean, joint, err := got.Joint(ctx, w, z)
			wantMean, wantJoint, _ := want.Joint(ctx, w, z)
			must(0, err)
			agree(t, "the joint", append(mean, elements(joint)...), append(wantMean, elements(wantJoint)...), 1e-6)

			mean, variance, err := got.LeaveOneOut(ctx, w)
			wantMean, wantVariance, _ := want.LeaveOneOut(ctx, w)
			must(0, err)
			agree(t, "leave-one-out", append(mean, variance...), append(wantMean, wantVariance...), 1e-7)
		})
	}
}

func TestGradient(t *testing.T) {
	for _, source := range sources {
		p, theta := problem(source, 90)
		checkGradient(t, New(layoutOf(t, p, theta, small), p, linalg.NewWorker(1)), p.Cov, theta, 1e-4)
	}
}

func TestCurvatureIsNearThatOfExactInference(t *testing.T) {
	ctx, w := t.Context(), linalg.NewWorker(1)
	p, theta := field(t, "matern32[a,b](l=0.3,sf=1)+noise(sn=0.2)", points(900, 1))
	got, want := linalg.New(3, 3), linalg.New(3, 3)
	e, dense := New(layoutOf(t, p, theta, Usual), p, w), exact.New(p, w)
	must(e.Evidence(ctx, theta))
	must(dense.Evidence(ctx, theta))
	must(0, cmp.Or(e.Curvature(ctx, 1, got), dense.Curvature(ctx, 1, want)))
	agree(t, "the curvature", elements(got), elements(want), 0.25)
}

// field returns a draw from a covariance whose values are all fixed.
func field(t *testing.T, source string, x cov.Points) (exact.Problem, []float64) {
	c, w := must(cov.Bind(source, columns, x, nil)), linalg.NewWorker(0)
	theta := list.Map(c.Params, func(p cov.Param) float64 { return p.Value })
	e, k := c.Evaluator(w, x), linalg.New(x.Len(), x.Len())
	e.Set(theta)
	must(0, e.Fill(t.Context(), k))
	must(0, w.Cholesky(t.Context(), k))
	random := rand.New(rand.NewPCG(3, 3))
	y := list.Make(x.Len(), func(int) float64 { return random.NormFloat64() })
	linalg.LowerMulVec(linalg.NoTrans, k, y, y)
	return exact.Problem{Cov: c, X: x, Y: y}, theta
}

// cloud returns points around a disc, and others inside it.
func cloud(n int) (around, inside cov.Points) {
	x := points(n, 1)
	covered := func(i int) bool { return math.Hypot(x[0][i]-1.5, x[1][i]-1.5) < 0.9 }
	return x.Pick(list.Where(n, func(i int) bool { return !covered(i) })), x.Pick(list.First(list.Where(n, covered), 300))
}

func TestAGapIsPredictedAsByExactInference(t *testing.T) {
	ctx, w := t.Context(), linalg.NewWorker(0)
	x, z := cloud(3500)
	p, theta := field(t, "matern32[a,b](l=1,sf=1)+matern12[a,b](l=0.05,sf=0.3)+noise(sn=0.1)", x)
	got, want := must(Solve(ctx, w, layoutOf(t, p, theta, Usual), p, theta)), must(exact.Solve(ctx, w, p, theta))
	if gap := want.LogEvidence() - got.LogEvidence(); math.Abs(gap) > 0.003*float64(x.Len()) {
		t.Errorf("the evidence is %g nats below the exact one", gap)
	}
	target := cov.Target{Cov: p.Cov, X: z}
	near, dense := must(got.Marginals(ctx, w, target)), must(want.Marginals(ctx, w, target))
	misses := list.Make(z.Len(), func(i int) float64 { return (near.Mean[i] - dense.Mean[i]) / math.Sqrt(dense.Variance[i]) })
	if miss := linalg.RMS(misses); miss > 0.15 {
		t.Errorf("the means miss by %g sds", miss)
	}
	for i, v := range dense.Variance {
		if ratio := near.Variance[i] / v; ratio < 1-1e-6 || ratio > 1.1 {
			t.Fatalf("a variance is %g times the exact one", ratio)
		}
	}
	alone := must(got.Marginals(ctx, w, target.Slice(7, 8)))
	agree(t, "a point alone", flat(alone), []float64{near.Mean[7], near.Variance[7]}, 1e-9)

	_, joint, err := got.Joint(ctx, w, z)
	_, wantJoint, _ := want.Joint(ctx, w, z)
	must(0, err)
	agree(t, "the joint covariance", elements(joint), elements(wantJoint), 0.03)

	sum := must(quadrature.Rule{Nodes: z, Weights: slices.Repeat([]float64{1}, z.Len())}.Sum(ctx, w, p.Cov, theta))
	mean, variance, err := got.Functional(ctx, sum)
	must(0, err)
	total := must(want.Marginals(ctx, w, cov.Target{Cov: p.Cov, X: z.Slice(0, 1), Functional: sum}))
	agree(t, "the variance of a total", []float64{variance}, total.Variance, 0.2)
	if miss := (mean - total.Mean[0]) / math.Sqrt(variance); math.Abs(miss) > 0.3 {
		t.Errorf("a total misses by %g sds", miss)
	}
}

func TestNeighboursFollowTheLengths(t *testing.T) {
	ctx, w := t.Context(), linalg.NewWorker(0)
	p, theta := field(t, "matern32[a,b](l=[0.02,3],sf=1)+noise(sn=0.05)", points(800, 1))
	even := slices.Clone(theta)
	even[0] = even[1]
	loss := func(layoutTheta []float64) float64 {
		got := must(New(layoutOf(t, p, layoutTheta, small), p, w).Evidence(ctx, theta))
		return must(exact.New(p, w).Evidence(ctx, theta)) - got
	}
	if scaled, plain := loss(theta), loss(even); scaled > plain/4 {
		t.Errorf("neighbours in the scaled space lose %g nats, and plain ones %g", scaled, plain)
	}
}

func TestASlopeDoesNotChooseTheNeighbours(t *testing.T) {
	ctx, w := t.Context(), linalg.NewWorker(0)
	p, theta := field(t, "matern12[a](l=0.5,sf=1)+linear[b](c=0,sf=10)+noise(sn=0.05)", points(800, 1))
	got := must(New(layoutOf(t, p, theta, Usual), p, w).Evidence(ctx, theta))
	if loss := must(exact.New(p, w).Evidence(ctx, theta)) - got; loss > 10 {
		t.Errorf("the evidence is %g nats below the exact one", loss)
	}
}

func TestNearestAgreesWithASort(t *testing.T) {
	z := points(2000, 1)
	s := newTree(z).searcher()
	for _, before := range []int{3, 40, 700, 1999} {
		s.aim(z, before)
		distances := list.Make(before, func(i int) (sum float64) {
			for j, v := range s.query {
				sum += (z[j][i] - v) * (z[j][i] - v)
			}
			return sum
		})
		slices.Sort(distances)
		got := list.Map(s.nearest(10, before), func(n neighbour) float64 { return n.distance })
		slices.Sort(got)
		agree(t, "the distances", got, list.First(distances, 10), 2e-6)
	}
}

// However unevenly the points lie, the first few leave none far from them.
func TestOrderCoversThePoints(t *testing.T) {
	const first = 100
	z := points(5000, 1)[:2]
	for i := range 4500 {
		z[0][i], z[1][i] = z[0][i]/100, float64(i%2)/100*z[1][i]
	}
	order, _ := maxMinOrder(z)
	if !slices.Equal(slices.Sorted(slices.Values(order)), sequence(z.Len())) {
		t.Fatal("the order is no permutation")
	}
	s := newTree(pick(z, order)).searcher()
	for i := range z.Len() {
		s.aim(z, i)
		if d := math.Sqrt(s.nearest(1, first)[0].distance); d > 0.45 { // a grid of 100 would leave 0.21
			t.Fatalf("point %d is %g from the first %d", i, d, first)
		}
	}
}

func TestASampleIsDenseAndWidespread(t *testing.T) {
	p, theta := problem(sources[0], 20_000)
	rows := layoutOf(t, p, theta, small).Sample(2000)
	if n := len(slices.Compact(slices.Sorted(slices.Values(rows)))); n != len(rows) || n < 1800 || n > 2000 {
		t.Fatalf("the sample has %d rows, and %d distinct ones", len(rows), n)
	}
	spacing := func(x, from cov.Points, k int) []float64 {
		s := newTree(x[:2]).searcher()
		return slices.Sorted(slices.Values(list.Make(from.Len(), func(i int) float64 {
			s.aim(from[:2], i)
			return math.Sqrt(s.nearest(k, x.Len())[0].distance)
		})))
	}
	x := p.X.Pick(rows)
	if own, all := spacing(x, x, 2)[len(rows)/2], spacing(p.X, x, 2)[len(rows)/2]; own > 1.5*all {
		t.Errorf("the sample's rows are %g apart, and all the rows %g", own, all)
	}
	if farthest := slices.Max(spacing(x, p.X, 1)); farthest > 1 { // of a side of 3
		t.Errorf("a row is %g from the sample", farthest)
	}
}

func TestRepeatsAndNoNoise(t *testing.T) {
	ctx, w := t.Context(), linalg.NewWorker(1)
	x := points(500, 1)
	p := exact.Problem{Cov: must(cov.Bind("se[a,b]", columns, x, nil)), X: x, Y: list.Map(x[0], math.Sin)}
	theta := []float64{1, 1}
	got := must(Solve(ctx, w, layoutOf(t, p, theta, Usual), p, theta))
	z := points(5, 2)
	agree(t, "an interpolation", must(got.Marginals(ctx, w, cov.Target{Cov: p.Cov, X: z})).Mean, list.Map(z[0], math.Sin), 1e-4)

	p, theta = problem("const+noise", 500) // all its rows are at one place
	evidence := must(New(layoutOf(t, p, theta, Usual), p, w).Evidence(ctx, theta))
	agree(t, "the evidence", []float64{evidence}, []float64{must(exact.New(p, w).Evidence(ctx, theta))}, 0.01)
}

func TestThreadsDoNotMatter(t *testing.T) {
	p, theta := problem(sources[1], 5000)
	results := list.Map([]int{1, 3}, func(threads int) []float64 {
		w := linalg.NewWorker(threads)
		l := must(NewLayout(t.Context(), w, p.Cov, theta, p.X, small))
		predicted := must(must(Solve(t.Context(), w, l, p, theta)).Marginals(t.Context(), w, cov.Target{Cov: p.Cov, X: points(300, 2)}))
		return append(summary(t, New(l, p, w), theta), flat(predicted)...)
	})
	agree(t, "the result on three threads", results[1], results[0], 0)
}

func TestCancelled(t *testing.T) {
	p, theta := problem(sources[0], 200)
	e := New(layoutOf(t, p, theta, small), p, linalg.NewWorker(2))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Evidence(ctx, theta); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestLaplace(t *testing.T) {
	ctx, w := t.Context(), linalg.NewWorker(1)
	for _, kind := range likelihood.Catalog {
		if kind.Conjugate || kind.PerClass || !kind.SuitsAnySites() {
			continue
		}
		t.Run(kind.Name, func(t *testing.T) {
			data, theta := problem(sources[0], 70)
			p := latent.Problem{Likelihood: kind, Covs: []*cov.Covariance{data.Cov}, X: data.X, Mean: slices.Repeat([]float64{0.2}, 70)}
			p.Y = list.Map(data.Y, func(y float64) float64 { return math.Floor(math.Abs(y)) })
			if kind.Support != likelihood.Counts {
				p.Y = list.Map(p.Y, func(y float64) float64 { return min(1, y) })
			}
			switch kind.Support {
			case likelihood.Classes:
				p.Shares = latent.NewShares(kind, p.Covs, p.X, p.Y)
			case likelihood.Successes:
				p.Trials = slices.Repeat([]float64{2}, 70)
			}
			for _, param := range kind.Params {
				theta = append(theta, param.Start)
			}
			whole := withEveryNeighbour(t, data, theta)
			dense := latent.New(p, w)
			dense.Precise()
			agree(t, "the evidence and gradient", summary(t, NewLaplace(whole, p, w), theta), summary(t, dense, theta), 1e-5)
			got, _, err := SolveLaplace(ctx, w, whole, p, theta)
			must(0, err)
			want, target := must(latent.Solve(ctx, w, p, theta)), cov.Target{Cov: data.Cov, X: points(5, 2)}
			agree(t, "a prediction", flat(must(got.Marginals(ctx, w, target))), flat(must(want.Marginals(ctx, w, target))), 1e-5)

			e := NewLaplace(layoutOf(t, data, theta, small), p, w)
			checkGradient(t, e, data.Cov, theta, 2e-3)
			if !e.converged {
				t.Errorf("no mode after %d steps", e.steps)
			}
		})
	}
}

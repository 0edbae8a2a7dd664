package sparse

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// problem returns n random rows in two columns under a string whose values are all fixed.
func problem(source string, n int) (exact.Problem, []float64) {
	random := rand.New(rand.NewPCG(3, 4))
	p := exact.Problem{X: cov.Points{nil, nil}}
	for range n {
		a, b := 4*random.Float64(), random.NormFloat64()
		p.X[0], p.X[1], p.Y = append(p.X[0], a), append(p.X[1], b), append(p.Y, math.Sin(2*a)*b+0.2*random.NormFloat64())
		p.Known = append(p.Known, 0.02*random.Float64())
	}
	p.Cov = must(cov.Bind(source, []cov.Column{{Name: "a"}, {Name: "b"}}, p.X, nil))
	var theta []float64
	for _, param := range p.Cov.Params {
		theta = append(theta, param.Value)
	}
	return p, theta
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(got[i]-w) <= tolerance*max(1, math.Abs(w))) {
			t.Errorf("%s[%d] is %.12g, want %.12g", what, i, got[i], w)
			return
		}
	}
}

const mixed = "se(l=[0.8,1.5],sf=0.9)+matern32[a](l=2,sf=0.3)+linear[b](c=-4,sf=0.03)*noise(sn=1.1)+noise(sn=0.1)"

func TestGradientMatchesDifferences(t *testing.T) {
	p, theta := problem(mixed, 2*blockRows+17)
	p.Cov = p.Cov.WithTrend(cov.Trend{Degree: 1, SD: 2, Columns: []int{0}, Centres: []float64{2}, Scales: []float64{1}})
	e, grad, want := New(p, p.X.Slice(0, 25), linalg.NewWorker(2)), slices.Clone(theta), slices.Clone(theta)
	for i, param := range p.Cov.Params {
		at := func(h float64) float64 {
			moved := slices.Clone(theta)
			if moved[i] += h; param.Role.Positive() {
				moved[i] = theta[i] * math.Exp(h)
			}
			return must(e.Evidence(t.Context(), moved))
		}
		want[i] = (at(1e-4) - at(-1e-4)) / 2e-4
	}
	must(e.Evidence(t.Context(), theta))
	must(0, e.Gradient(t.Context(), grad))
	near(t, "gradient", grad, want, 1e-5)
}

func TestRescaleEqualsEvaluatingAgain(t *testing.T) {
	p, theta := problem("se(l=1,sf=1)+noise(sn=0.2)", 100)
	p.Known = nil
	e, doubled := New(p, p.X.Slice(0, 15), linalg.NewWorker(1)), []float64{1, 2, 0.4}
	results := func() []float64 {
		grad := make([]float64, 3)
		misfit, _ := e.Misfit()
		must(0, e.Gradient(t.Context(), grad))
		return append(grad, misfit)
	}
	must(e.Evidence(t.Context(), theta))
	e.Rescale(doubled, 2)
	got := results()
	must(e.Evidence(t.Context(), doubled))
	near(t, "gradient and misfit", got, results(), 1e-9)
}

func TestEveryRowAsInducingPointIsExact(t *testing.T) {
	p, theta := problem("matern32(l=[0.8,1.5],sf=0.9)+se[a](l=2,sf=0.3)+noise(sn=0.2)", 60)
	ctx, w := t.Context(), linalg.NewWorker(1)
	got, want := must(Solve(ctx, w, p, p.X, theta)), must(exact.Solve(ctx, w, p, theta))
	near(t, "evidence", []float64{got.LogEvidence()}, []float64{want.LogEvidence()}, 1e-8)
	at := cov.Points{{0.5, 2, 7}, {0, 1, -1}}
	for _, c := range []*cov.Covariance{p.Cov, p.Cov.Part(p.Cov.Summands()[1])} {
		a, b := must(got.Marginals(ctx, w, cov.Target{Cov: c, X: at})), must(want.Marginals(ctx, w, cov.Target{Cov: c, X: at}))
		near(t, "marginals", slices.Concat(a.Mean, a.Variance, a.Noise), slices.Concat(b.Mean, b.Variance, b.Noise), 1e-8)
	}
	_, a, errA := got.Joint(ctx, w, at)
	_, b, errB := want.Joint(ctx, w, at)
	near(t, "joint", a.Data, b.Data, 1e-8)
	meanA, varianceA, errC := got.LeaveOneOut(ctx, w)
	meanB, varianceB, errD := want.LeaveOneOut(ctx, w)
	near(t, "leave-one-out", slices.Concat(meanA, varianceA), slices.Concat(meanB, varianceB), 1e-8)
	must(0, errors.Join(errA, errB, errC, errD))
}

func TestSelectorBoundsCloseOnTheEvidence(t *testing.T) {
	p, theta := problem("se(l=[0.8,1.5],sf=0.9)+noise(sn=0.2)", 500)
	ctx, w := t.Context(), linalg.NewWorker(2)
	evidence, last := must(exact.Solve(ctx, w, p, theta)).LogEvidence(), math.Inf(-1)
	s := NewSelector(w, p.Cov, theta, p.X)
	for _, m := range []int{10, 25, 50, 100} {
		rows := must(s.Grow(ctx, m))
		got := must(Solve(ctx, w, p, p.X.Pick(rows), theta))
		_, atMost := got.Gap()
		if bound := got.LogEvidence(); len(rows) != m || bound <= last || bound > evidence || bound+atMost < evidence {
			t.Errorf("%d points give %g + %g after %g; the evidence is %g", len(rows), bound, atMost, last, evidence)
		}
		if random := must(Solve(ctx, w, p, p.X.Slice(0, m), theta)).LogEvidence(); m > 25 && random > got.LogEvidence() {
			t.Errorf("%d random points give %g, and greedy ones only %g", m, random, got.LogEvidence())
		}
		last = got.LogEvidence()
	}
	near(t, "last bound", []float64{last - evidence}, []float64{0}, 0.01)
}

func TestSelectorStopsAtTheRankOfK(t *testing.T) {
	for source, want := range map[string]int{"se(l=1,sf=1)+noise(sn=1)": 7, "linear(c=0,sf=1)": 2, "noise(sn=1)": 1} {
		p, theta := problem(source, 7)
		x := cov.Points{slices.Repeat(p.X[0], 400), slices.Repeat(p.X[1], 400)}
		if rows := must(NewSelector(linalg.NewWorker(1), p.Cov, theta, x).Grow(t.Context(), 50)); len(rows) != want {
			t.Errorf("%s: got the rows %v, want %d", source, rows, want)
		}
	}
}

func TestThreadsDoNotMatter(t *testing.T) {
	p, theta := problem(mixed, 2500)
	run := func(threads int) []float64 {
		w, grad := linalg.NewWorker(threads), slices.Clone(theta)
		e := New(p, p.X.Pick(must(NewSelector(w, p.Cov, theta, p.X).Grow(t.Context(), 70))), w)
		bound := must(e.Evidence(t.Context(), theta))
		return append(must(grad, e.Gradient(t.Context(), grad)), bound)
	}
	near(t, "results", run(3), run(1), 0)
}

func TestCancel(t *testing.T) {
	p, theta := problem(mixed, 100)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, errSelect := NewSelector(linalg.NewWorker(1), p.Cov, theta, p.X).Grow(ctx, 10)
	_, errSolve := Solve(ctx, linalg.NewWorker(1), p, p.X, theta)
	if !errors.Is(errSelect, context.Canceled) || !errors.Is(errSolve, context.Canceled) {
		t.Errorf("got %v and %v", errSelect, errSolve)
	}
}

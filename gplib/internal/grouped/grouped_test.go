package grouped

import (
	"context"
	"fmt"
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
)

// sources have every sort of block, and of weight.
var sources = []string{
	"iid[id]+noise",
	"iid[id]+linear[t]*iid[id]+linear[t]+noise[item]",
	"(const+poly[t])*iid[id]+iid[item]+linear[t]*noise",
	"iid[id]+iid[id,item]+iid[class]+noise",
	"se[t]*iid[id]+iid[id]+iid[item]+noise[item]",
	"(matern32[t]+noise)*iid[id]+rq[t]*iid[id]*iid[item]+group[item]",
	"changepoint[t](iid[id], iid[item])+noise",
	"se[t]+iid[id]+noise",
	"(se[t]+noise)*const+iid[id]",
	"rq[t]+matern32[t]*iid[item]+se[t]*iid[id]+noise",
	"linear[exp(t)]*iid[id]+se[t^2]*iid[id]+linear[t^2]*noise",
}

// points come in no order. Each class lies within one id, and the items cross them.
func points(n, ids int, random *rand.Rand) cov.Points {
	x := make(cov.Points, 4)
	for i := range n {
		id := float64(random.IntN(ids))
		for j, v := range []float64{float64(random.IntN(6)) / 2, id, float64(i % 3), 2*id + float64(random.IntN(2))} {
			x[j] = append(x[j], v)
		}
	}
	return x
}

func problem(source string, n, ids int) (exact.Problem, []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	x := points(n, ids, random)
	c := must(cov.Bind(source, []cov.Column{{Name: "t"}, {Name: "id"}, {Name: "item"}, {Name: "class"}}, x, nil))
	return exact.Problem{
		Cov: c.WithTrend(cov.Trend{Degree: 1, SD: 3, Columns: []int{0}, Centres: []float64{1.5}, Scales: []float64{1}}), X: x,
		Y:     list.Make(n, func(i int) float64 { return math.Sin(x[1][i]) + x[0][i] + random.NormFloat64() }),
		Known: list.Make(n, func(i int) float64 { return 0.01 * float64(1+i%2) }),
	}, list.Make(len(c.Params), func(int) float64 { return 0.4 + random.Float64() })
}

// newPoints has new ids, points off the grid of t, and a class that has moved to another id.
func newPoints() cov.Points {
	z := points(25, 12, rand.New(rand.NewPCG(2, 2)))
	z[1][0], z[3][0] = 0, 5
	z[0][1], z[0][2] = 0.7, 3.4
	return z
}

func layoutOf(p exact.Problem) *Layout { return NewLayout(NewPlan(p.Cov, p.X)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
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
	Curvature(context.Context, float64, linalg.Matrix) error
}

// summary returns the evidence, the curvature and the gradient.
func summary(t *testing.T, e engine, theta []float64) []float64 {
	evidence := must(e.Evidence(t.Context(), theta))
	h, grad := linalg.New(len(theta), len(theta)), make([]float64, len(theta))
	if e.Curvature(t.Context(), 1, h) != nil || e.Gradient(t.Context(), grad) != nil {
		t.Fatal("cancelled")
	}
	h.MirrorLower()
	return slices.Concat([]float64{evidence}, h.Data, grad)
}

func checkGradient(t *testing.T, e engine, c *cov.Covariance, theta []float64) {
	const step = 1e-4
	all := summary(t, e, theta)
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
	agree(t, "the gradient", all[len(all)-len(theta):], differences, 1e-3)
}

type posterior interface {
	Marginals(context.Context, *linalg.Worker, cov.Target) (cov.Marginals, error)
	Joint(context.Context, *linalg.Worker, cov.Points) ([]float64, linalg.Matrix, error)
}

func comparePredictions(t *testing.T, got, want posterior, c *cov.Covariance, theta []float64) {
	ctx, w, z := t.Context(), linalg.NewWorker(1), newPoints()
	first := func(ctx context.Context, x cov.Points) ([]float64, error) {
		e, k := c.Evaluator(w, x), linalg.New(1, x.Len())
		e.Set(theta)
		return k.Row(0), e.Cross(ctx, z.Slice(0, 1), k)
	}
	targets := map[string]cov.Target{
		"the function": {Cov: c, X: z},
		"its slope":    {Cov: c, X: z, Step: 0.01},
		"the trend":    {Cov: c.TrendPart(), X: z},
		"a functional": {Cov: c, X: z.Slice(0, 1), Functional: &cov.Functional{Variance: 100, Cross: first}},
	}
	for _, n := range c.Summands() {
		targets[n.String()] = cov.Target{Cov: c.Part(n), X: z}
	}
	flat := func(m cov.Marginals) []float64 { return slices.Concat(m.Mean, m.Variance, m.Prior, m.Noise) }
	for name, target := range targets {
		agree(t, name, flat(must(got.Marginals(ctx, w, target))), flat(must(want.Marginals(ctx, w, target))), 1e-6)
	}
	joint := func(p posterior) []float64 {
		mean, k, err := p.Joint(ctx, w, z)
		return must(slices.Concat(mean, k.Data), err)
	}
	agree(t, "the joint", joint(got), joint(want), 1e-6)
}

func TestItIsExact(t *testing.T) {
	for _, source := range sources {
		t.Run(source, func(t *testing.T) {
			ctx, w := t.Context(), linalg.NewWorker(2)
			p, theta := problem(source, 120, 9)
			l, dense := layoutOf(p), exact.New(p, w)
			dense.WithoutJitter()
			agree(t, "the evidence, curvature and gradient", summary(t, New(l, p, w), theta), summary(t, dense, theta), 1e-7)
			checkGradient(t, New(l, p, w), p.Cov, theta)
			got, want := must(Solve(ctx, w, l, p, theta)), must(exact.Solve(ctx, w, p, theta))
			comparePredictions(t, got, want, p.Cov, theta)
			both := func(mean, variance []float64, err error) []float64 { return must(slices.Concat(mean, variance), err) }
			agree(t, "the left-out rows", both(got.LeaveOneOut(ctx, w)), both(want.LeaveOneOut(ctx, w)), 1e-8)
		})
	}
}

func TestItIsLaplacesMethod(t *testing.T) {
	for _, kind := range likelihood.Catalog {
		if kind.Conjugate || kind.PerClass || !kind.SuitsAnySites() {
			continue
		}
		for _, source := range []string{"iid[id]+iid[item]", sources[1], sources[4], sources[7]} {
			t.Run(kind.Name+" "+source, func(t *testing.T) {
				ctx, w := t.Context(), linalg.NewWorker(1)
				given, theta := problem(source, 50, 9)
				p := latent.Problem{
					Likelihood: kind, Covs: []*cov.Covariance{given.Cov}, X: given.X, Mean: given.Known,
					Y: list.Map(given.Y, func(y float64) float64 { return math.Floor(max(0, y)) }),
				}
				if kind.Support == likelihood.Classes {
					p.Y = list.Map(p.Y, func(y float64) float64 { return min(y, 1) })
					p.Shares = latent.NewShares(kind, p.Covs, p.X, p.Y)
				}
				if kind.Support == likelihood.Successes {
					p.Trials = slices.Repeat([]float64{8}, len(p.Y))
					p.Y = list.Map(p.Y, func(y float64) float64 { return y / 8 })
				}
				for _, spec := range kind.Params {
					theta = append(theta, spec.Start)
				}
				l, dense := layoutOf(given), latent.New(p, w)
				dense.Precise()
				agree(t, "the evidence, curvature and gradient", summary(t, NewLaplace(l, p, w), theta), summary(t, dense, theta), 1e-5)
				checkGradient(t, NewLaplace(l, p, w), given.Cov, theta)
				got, want := must(SolveLaplace(ctx, w, l, p, theta)), must(latent.Solve(ctx, w, p, theta))
				comparePredictions(t, got, want, given.Cov, theta)
				flat := func(vectors []latent.Vector) []float64 {
					return slices.Concat(list.Map(vectors, func(v latent.Vector) []float64 { return slices.Concat(v.Mean, v.Cov, v.Noise) })...)
				}
				agree(t, "the left-out rows", flat(must(got.LeftOutVectors(ctx, w))), flat(must(want.LeftOutVectors(ctx, w))), 1e-5)
			})
		}
	}
}

func TestThePlanFindsTheBlocks(t *testing.T) {
	for source, want := range map[string]string{
		"iid[item]+iid[id]+noise":       "[1] 200 5",
		"iid[class]+iid[id]+noise":      "[1] 200 2",
		"se[t]*iid[id,item]+iid[id]":    "[1] 200 2",
		"se[t]*iid[item]+iid[id]+noise": "[1] 200 20",
		"se[t]+iid[id]+noise":           "[1] 200 8",
		"(se[t]+noise)*const+iid[id]":   "[] 1 202",
	} {
		p, _ := problem(source, 3000, 200)
		plan := NewPlan(p.Cov, p.X)
		if got := fmt.Sprint(plan.Columns, plan.Blocks, plan.Shared); got != want {
			t.Errorf("%s has the columns, blocks and shared weights %s, want %s", source, got, want)
		}
	}
}

func TestASmallNoiseKeepsItsDigits(t *testing.T) {
	p, _ := problem("iid[id]+noise", 70, 9)
	p.Known = nil
	for i, id := range p.X[1] {
		p.Y[i] = math.Sin(id) + 1e-4*p.Y[i]
	}
	w, theta := linalg.NewWorker(1), []float64{1, 1e-4}
	got, want := must(Solve(t.Context(), w, layoutOf(p), p, theta)), must(exact.Solve(t.Context(), w, p, theta))
	agree(t, "the evidence", []float64{got.LogEvidence()}, []float64{want.LogEvidence()}, 1e-7)
	if got.Warnings() != nil || must(Solve(t.Context(), w, layoutOf(p), p, []float64{1, 0})).Warnings() == nil {
		t.Error("only a noise below the floor should give a warning")
	}
}

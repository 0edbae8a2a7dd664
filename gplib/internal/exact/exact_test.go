package exact

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// The values of a Posterior are tested through the public API, against reference values.

func problem(t *testing.T, n int) (Problem, []float64) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	p := Problem{X: make(cov.Points, 2)}
	for range n {
		a, b := 10*random.Float64(), random.Float64()
		p.X[0], p.X[1], p.Y = append(p.X[0], a), append(p.X[1], b), append(p.Y, math.Sin(a)+b+0.2*random.NormFloat64())
	}
	var err error
	if p.Cov, err = cov.Bind(source, []cov.Column{{Name: "a"}, {Name: "b"}}, p.X, nil); err != nil {
		t.Fatal(err)
	}
	theta := make([]float64, len(p.Cov.Params))
	for i, param := range p.Cov.Params {
		theta[i] = param.Value
	}
	return p, theta
}

const source = "se(l=[1.5,2],sf=1.1)+periodic[0](nu=0.16,l=2,sf=0.5)+noise(sn=0.25)"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.10g, want %.10g", what, got, want)
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	ctx, w := t.Context(), linalg.NewWorker(0)
	p, theta := problem(t, 330)
	p.Known = slices.Repeat([]float64{0.01, 0.04}, 165)
	jittery := New(p, w)
	jittery.jitter = 0.01
	for name, e := range map[string]interface {
		Evidence(context.Context, []float64) (float64, error)
		Gradient(context.Context, []float64) error
	}{"engine": jittery, "blocks": NewBlocks(p, Split(p.X), w)} {
		grad := slices.Clone(theta)
		must(e.Evidence(ctx, theta))
		must(0, e.Gradient(ctx, grad))
		for i := range theta {
			at := func(h float64) float64 {
				moved := slices.Clone(theta)
				moved[i] *= math.Exp(h)
				return must(e.Evidence(ctx, moved))
			}
			check(t, name+" in "+p.Cov.Params[i].String(), grad[i], (at(1e-5)-at(-1e-5))/2e-5, 1e-6)
		}
	}
}

func TestCurvatureIsTheAverageInformation(t *testing.T) {
	const n, h = 25, 1e-6
	ctx, w := t.Context(), linalg.NewWorker(1)
	p, theta := problem(t, n)
	k := func(i int, step float64) *mat.Dense {
		moved, m, e := slices.Clone(theta), linalg.New(n, n), p.Cov.Evaluator(w, p.X)
		moved[i] *= math.Exp(step)
		e.Set(moved)
		must(0, e.Fill(ctx, m))
		m.MirrorLower()
		return mat.NewDense(n, n, m.Data)
	}
	var inverse mat.Dense
	must(0, inverse.Inverse(k(0, 0)))
	pulls := make([]mat.VecDense, len(theta))
	for i := range pulls {
		d := k(i, h)
		d.Sub(d, k(i, -h))
		d.Mul(d, &inverse)
		pulls[i].MulVec(d, mat.NewVecDense(n, p.Y))
	}
	e, got := New(p, w), linalg.New(len(theta), len(theta))
	must(e.Evidence(ctx, theta))
	must(0, e.Curvature(ctx, 1, got))
	for i := range theta {
		for j := range i + 1 {
			check(t, "the curvature", got.At(i, j), mat.Inner(&pulls[i], &inverse, &pulls[j])/2/(4*h*h), 1e-6)
		}
	}
}

func TestRescalingEqualsFactorisingAgain(t *testing.T) {
	ctx := t.Context()
	p, theta := problem(t, 40)
	scaled := slices.Clone(theta)
	for _, i := range p.Cov.Sizers(p.Cov.Root, func(cov.Param) bool { return true }) {
		scaled[i] *= 3
	}
	results := func(e *Engine) []float64 {
		h, grad := linalg.New(len(theta), len(theta)), slices.Clone(theta)
		must(0, e.Curvature(ctx, 1, h))
		must(0, e.Gradient(ctx, grad))
		return slices.Concat(h.Data, grad, []float64{e.misfit})
	}
	e := New(p, linalg.NewWorker(1))
	must(e.Evidence(ctx, scaled))
	want := results(e)
	must(e.Evidence(ctx, theta))
	e.Rescale(scaled, 3)
	for i, got := range results(e) {
		check(t, "a result", got, want[i], 1e-9)
	}
}

func TestOneBlockIsExact(t *testing.T) {
	p, theta := problem(t, anchorRows+blockRows)
	w := linalg.NewWorker(1)
	check(t, "the evidence", must(NewBlocks(p, Split(p.X), w).Evidence(t.Context(), theta)), must(New(p, w).Evidence(t.Context(), theta)), 1e-9)
}

func TestSplitUsesEveryRowOnce(t *testing.T) {
	p, _ := problem(t, 1001)
	split := Split(p.X)
	rows := slices.Sorted(slices.Values(slices.Concat(append(split.blocks, split.anchors)...)))
	if len(rows) != 1001 || len(slices.Compact(rows)) != 1001 {
		t.Errorf("%d rows", len(rows))
	}
}

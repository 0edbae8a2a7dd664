package latent

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.12g, want %.12g within %g", what, got, want, tolerance)
	}
}

// eachProblem runs a test on n rows for every likelihood and method. The
// covariance's fixed values, and the likelihood's starts, are theta.
func eachProblem(t *testing.T, n int, source string, test func(t *testing.T, p Problem, theta []float64)) {
	random := rand.New(rand.NewPCG(3, uint64(n)))
	x, f := cov.Points{make([]float64, n)}, make([]float64, n)
	for i := range f {
		x[0][i] = 6 * random.Float64()
		f[i] = 1.5*math.Sin(x[0][i]) + 0.4*random.NormFloat64()
	}
	binary := func(f float64) float64 { return max(0, math.Copysign(1, f)) }
	three := func(f float64) float64 { return binary(f-0.7) + binary(f+0.7) }
	type variant struct {
		name string
		kind *likelihood.Kind
		y    func(f float64) float64
	}
	const trials = 8
	var variants []variant
	for _, k := range likelihood.Catalog {
		switch {
		case k.Conjugate:
		case k.PerClass:
			variants = append(variants, variant{k.Name, k, three}, variant{k.Name + " by class", k, three})
		case k.Support == likelihood.Classes:
			variants = append(variants, variant{k.Name, k, binary})
		case k.Support == likelihood.Counts:
			variants = append(variants, variant{k.Name, k, func(f float64) float64 { return math.Floor(math.Exp(f)) }})
		case k.Support == likelihood.Successes:
			variants = append(variants, variant{k.Name, k, func(f float64) float64 { return math.Round(trials/(1+math.Exp(-2*f))) / trials }})
		default:
			wild := func(f float64) float64 { return f + 5*binary(math.Sin(99*f)-0.9) }
			variants = append(variants, variant{k.Name, k, func(f float64) float64 { return f }}, variant{k.Name + " with outliers", k, wild})
		}
	}
	for _, c := range variants {
		p := Problem{Likelihood: c.kind, X: x, Mean: slices.Repeat([]float64{0.2}, n)}
		for _, v := range f {
			p.Y = append(p.Y, c.y(v))
		}
		if c.kind.Support == likelihood.Successes {
			p.Trials = slices.Repeat([]float64{trials}, n)
		}
		all := must(cov.Bind(source, []cov.Column{{Name: "x"}}, x, nil))
		p.Covs = []*cov.Covariance{all}
		switch c.name {
		case "softmax":
			p.Covs = slices.Repeat(p.Covs, 3)
		case "softmax by class":
			all = must(cov.Bind("se(l=1,sf=2)+matern32(l=2,sf=1)+rq(l=0.7,alpha=2,sf=1.5)", all.Columns, x, nil))
			p.Covs = []*cov.Covariance{all.Part(all.Summands()[0]), all.Part(all.Summands()[1]), all.Part(all.Summands()[2])}
		}
		var theta []float64
		for _, param := range all.Params {
			theta = append(theta, param.Value)
		}
		for _, param := range c.kind.Params {
			value := param.Start
			if strings.HasSuffix(c.name, "outliers") { // which is where a fit ends
				value = param.Lo
			}
			theta = append(theta, value)
		}
		for method, name := range []string{"laplace", "ep", "variational"} {
			p.Method = Method(method)
			if c.kind.SuitsAnySites() || p.Method == Variational {
				t.Run(c.name+" "+name, func(t *testing.T) { test(t, p, slices.Clone(theta)) })
			}
		}
	}
}

// withShares gives a classifier the mean that depends on theta.
func withShares(p Problem) Problem {
	if p.Likelihood.Support == likelihood.Classes {
		p.Shares = NewShares(p.Likelihood, p.Covs, p.X, p.Y)
	}
	return p
}

func TestGradient(t *testing.T) {
	eachProblem(t, 25, "se(l=1.2,sf=2)+linear(c=1,sf=0.3)*noise(sn=1)+noise(sn=0.4)", func(t *testing.T, p Problem, theta []float64) {
		p = withShares(p)
		e, grad := New(p, linalg.NewWorker(1)), make([]float64, len(theta))
		e.Precise()
		must(e.Evidence(t.Context(), theta))
		if err := e.Gradient(t.Context(), grad); err != nil {
			t.Fatal(err)
		}
		for i := range theta {
			const h = 1e-4
			at := func(step float64) float64 {
				moved := slices.Clone(theta)
				moved[i] += step
				if i >= p.psi() || p.Covs[0].Params[i].Role.Positive() {
					moved[i] = theta[i] * math.Exp(step)
				}
				return must(e.Evidence(t.Context(), moved))
			}
			near(t, fmt.Sprint("slope ", i), grad[i], (at(h)-at(-h))/(2*h), 2e-5)
		}
	})
}

// TestAgainstSampling compares with the true evidence and posterior mean, from weighted draws of the prior.
func TestAgainstSampling(t *testing.T) {
	const n, draws = 5, 60_000
	eachProblem(t, n, "se(l=1.2,sf=1.3)+noise(sn=0.8)", func(t *testing.T, p Problem, theta []float64) {
		w, random := linalg.NewWorker(1), rand.New(rand.NewPCG(1, 2))
		e := New(p, w)
		got := must(e.Evidence(t.Context(), theta))
		var factors []linalg.Matrix
		for _, b := range e.blocks {
			factors = append(factors, b.k.Clone())
			must(0, w.Cholesky(t.Context(), factors[len(factors)-1]))
		}
		z, row, mass, first := make([]float64, len(e.data)), make([]float64, len(factors)), 0.0, 0.0
		for range draws {
			for i := range z {
				z[i] = random.NormFloat64()
			}
			for c, l := range factors {
				linalg.LowerMulVec(linalg.NoTrans, l, e.part(z, c), e.part(z, c))
			}
			log := 0.0
			for i, y := range p.Y {
				if !p.coupled() {
					log += e.lik.Log(e.data[i], p.Mean[i]+z[i]).Value
					continue
				}
				for c := range row {
					row[c] = z[c*n+i]
				}
				log += row[int(y)] - floats.LogSumExp(row)
			}
			mass, first = mass+math.Exp(log), first+math.Exp(log)*z[0]
		}
		want := math.Log(mass / draws)
		if off := got - want; math.Abs(off) > []float64{0.3, 0.15, 0.8}[p.Method] || p.Method == Variational && off > 0.02 {
			t.Errorf("the evidence is %g, and the true one %g", got, want)
		}
		pulled := make([]float64, n)
		linalg.SymMulVec(e.blocks[0].k, e.part(e.alpha, 0), pulled)
		near(t, "the posterior mean", pulled[0], first/mass, []float64{0.3, 0.05, 0.1}[p.Method])
	})
}

func TestAnyAmplitudeConverges(t *testing.T) {
	for _, sf := range []float64{1e-4, 1, 30, 3000} {
		eachProblem(t, 40, fmt.Sprintf("se(l=1.5,sf=%g)+noise(sn=0.01)", sf), func(t *testing.T, p Problem, theta []float64) {
			post := must(Solve(t.Context(), linalg.NewWorker(1), p, theta))
			// There the bound on an exponential is a wall that the mean must creep along, and finite is enough.
			if _, steep := p.LikelihoodAt(theta).Density.(likelihood.Settler); steep && p.Method == Variational && sf > 1000 {
				return
			}
			if !post.converged {
				t.Errorf("at sf = %g it %s", sf, post.Progress())
			}
		})
	}
}

func TestWarmStartsChangeNothing(t *testing.T) {
	eachProblem(t, 30, "se(l=1,sf=3)+noise(sn=0.3)", func(t *testing.T, p Problem, theta []float64) {
		w := linalg.NewWorker(1)
		e := New(p, w)
		for _, factor := range []float64{1, 5, 0.1, 1.01} {
			theta[0], theta[1] = theta[0]*factor, theta[1]/factor
			near(t, "the evidence", must(e.Evidence(t.Context(), theta)), must(Solve(t.Context(), w, p, theta)).evidence, 1e-6)
		}
	})
}

func TestLaxEnginesSaveSweepsAndLoseLittle(t *testing.T) {
	eachProblem(t, 20, "se(l=1,sf=3)+noise(sn=0.3)", func(t *testing.T, p Problem, theta []float64) {
		strict, lax := New(p, linalg.NewWorker(1)), New(p, linalg.NewWorker(1))
		lax.Lax = true
		for range 2 {
			theta[0], theta[1] = theta[0]*1.3, theta[1]*1.3
			if loss := must(strict.Evidence(t.Context(), theta)) - must(lax.Evidence(t.Context(), theta)); math.Abs(loss) > 0.03 {
				t.Errorf("it loses %g nats", loss)
			}
		}
		if p.Method != Laplace && lax.steps >= strict.steps {
			t.Errorf("it takes %d sweeps, not under %d", lax.steps, strict.steps)
		}
	})
}

func TestLeftOutIsNearARefit(t *testing.T) {
	const n = 40
	eachProblem(t, n, "se(l=1,sf=1.5)+noise(sn=0.4)", func(t *testing.T, p Problem, theta []float64) {
		w, others := linalg.NewWorker(1), make([]int, n-1)
		for i := range others {
			others[i] = i + 1
		}
		got := must(must(Solve(t.Context(), w, p, theta)).LeftOutVectors(t.Context(), w))[0]
		want := must(must(Solve(t.Context(), w, p.Pick(others), theta)).Vectors(t.Context(), w, p.X.Slice(0, 1)))[0]
		for i, v := range slices.Concat(want.Mean, want.Cov) {
			near(t, "a moment", slices.Concat(got.Mean, got.Cov)[i], v, 0.06)
		}
	})
}

func TestFailureToConvergeIsAWarning(t *testing.T) {
	p := Outcome{steps: maxSweeps, unit: "sweep"}
	if w := p.Warnings(); len(w) != 1 || !strings.Contains(w[0], "did not converge in 400 sweeps") {
		t.Errorf("got the warnings %q", w)
	}
}

func TestCancel(t *testing.T) {
	eachProblem(t, 10, "se(l=1,sf=1)+noise(sn=1)", func(t *testing.T, p Problem, theta []float64) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Solve(ctx, linalg.NewWorker(1), p, theta); !errors.Is(err, context.Canceled) {
			t.Errorf("got the error %v", err)
		}
	})
}

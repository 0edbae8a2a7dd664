package statespace

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func TestMain(m *testing.M) {
	must(0, errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")))
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

func near(t tester, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(got[i]-w) <= tolerance*max(1, math.Abs(w))) {
			t.Fatalf("%s[%d] is %.13g, want %.13g", what, i, got[i], w)
		}
	}
}

// points returns unsorted places from lo to hi, some tied, with a level and a covariate.
func points(random *rand.Rand, n int, lo, hi float64) cov.Points {
	x := make(cov.Points, 3)
	for i := range n {
		t := lo + (hi-lo)*random.Float64()
		if random.IntN(4) == 0 {
			t = math.Round(t)
		}
		x[0], x[1], x[2] = append(x[0], t), append(x[1], float64(i%2)), append(x[2], random.NormFloat64())
	}
	return x
}

// problem returns n random rows under a string whose values are all fixed.
func problem(source string, n int, seed uint64) (exact.Problem, []float64) {
	random := rand.New(rand.NewPCG(seed, 1))
	p := exact.Problem{X: points(random, n, 0, 10)}
	for _, t := range p.X[0] {
		p.Y = append(p.Y, math.Sin(t)+0.3*random.NormFloat64())
	}
	p.Cov = must(cov.Bind(source, []cov.Column{{Name: "t"}, {Name: "g"}, {Name: "u"}}, p.X, nil))
	var theta []float64
	for _, param := range p.Cov.Params {
		theta = append(theta, param.Value)
	}
	return p, theta
}

func series(p exact.Problem) *Series { return NewSeries(p, must(p.Cov.StateSpace())) }

type differentiable interface {
	WithoutJitter()
	Evidence(context.Context, []float64) (float64, error)
	Gradient(context.Context, []float64) error
	Residuals([]float64)
}

func evaluate(ctx context.Context, e differentiable, theta []float64, n int) (grad, residuals []float64) {
	e.WithoutJitter()
	grad, residuals = slices.Clone(theta), make([]float64, n)
	must(e.Evidence(ctx, theta))
	e.Residuals(residuals)
	return must(grad, e.Gradient(ctx, grad)), residuals
}

// byRoot returns an engine that has just taken the evidence by the square-root filter.
func byRoot(ctx context.Context, s *Series, theta []float64) *Engine {
	e := New(s, linalg.NewWorker(1))
	e.WithoutJitter()
	must(e.Evidence(ctx, theta))
	must(e.evaluateByRoot(ctx))
	return e
}

// compare checks every result of both filters against the dense engine's.
func compare(t tester, p exact.Problem, theta []float64, tolerance float64) {
	ctx, w := t.Context(), linalg.NewWorker(1)
	s := series(p)
	want := must(exact.Solve(ctx, w, p, theta))
	comparePosteriors(t, must(Solve(ctx, w, s, theta)), want, p.Cov, tolerance)
	gotGrad, gotResiduals := evaluate(ctx, New(s, w), theta, len(p.Y))
	wantGrad, wantResiduals := evaluate(ctx, exact.New(p, w), theta, len(p.Y))
	near(t, "gradient", gotGrad, wantGrad, tolerance)
	near(t, "residuals", gotResiduals, wantResiduals, tolerance)

	if kalman.StateSize(p.Cov, theta)*len(p.Y) > 4000 { // too slow for a test
		return
	}
	e := byRoot(ctx, s, theta)
	comparePosteriors(t, e.root, want, p.Cov, tolerance)
	e.Residuals(gotResiduals)
	near(t, "square-root residuals", gotResiduals, wantResiduals, tolerance)
	must(0, e.Gradient(ctx, gotGrad))
	near(t, "gradient by differences", gotGrad, wantGrad, max(tolerance, 1e-5))
}

func comparePosteriors(t tester, got, want posterior, c *cov.Covariance, tolerance float64) {
	ctx, w := t.Context(), linalg.NewWorker(1)
	near(t, "evidence", []float64{got.LogEvidence()}, []float64{want.LogEvidence()}, tolerance)
	at := points(rand.New(rand.NewPCG(2, 2)), 12, -2, 12)
	parts := []*cov.Covariance{c, c.Part(c.Summands()[0])}
	if trend := c.TrendPart(); trend != nil {
		parts = append(parts, trend)
	}
	for _, part := range parts {
		target := cov.Target{Cov: part, X: at}
		a, b := must(got.Marginals(ctx, w, target)), must(want.Marginals(ctx, w, target))
		near(t, "marginals", slices.Concat(a.Mean, a.Variance, a.Noise), slices.Concat(b.Mean, b.Variance, b.Noise), tolerance)
	}
	meanA, a, errA := got.Joint(ctx, w, at)
	meanB, b, errB := want.Joint(ctx, w, at)
	near(t, "joint", slices.Concat(meanA, a.Data), slices.Concat(meanB, b.Data), tolerance)
	meanA, varianceA, errC := got.LeaveOneOut(ctx, w)
	meanB, varianceB, errD := want.LeaveOneOut(ctx, w)
	near(t, "leave-one-out", slices.Concat(meanA, varianceA), slices.Concat(meanB, varianceB), tolerance)
	must(0, errors.Join(errA, errB, errC, errD))
}

// expression draws a string of exact terms.
func expression(t *rapid.T, depth int) string {
	forms := []string{
		"matern12[t](l=#,sf=#)", "matern32[t](l=#,sf=#)", "matern52[t](l=#,sf=#)", "cosine[t](nu=#,sf=#)", "cosine[t](p=#,sf=#)",
		"sho[t](p=#,q=#,sf=#)",
		"const(sf=#)", "linear[t](c=#,sf=0.1)", "linear[t,u](c=#,sf=0.1)", "brownian[t](c=-#,sf=0.3)", "poly[u](degree=2,c=#,sf=0.2)",
		"group[g](w=[#,-#],kappa=[#,#],levels=[0,1])",
	}
	if depth > 0 {
		forms = append(forms[:3], "(@+@)", "(@+@)", "@*@", "@*@", "0.5*@", "changepoint[t](@,@,at=5,width=#)")
	}
	var text strings.Builder
	for _, r := range forms[rapid.Uint64().Draw(t, "form")%uint64(len(forms))] {
		switch r {
		case '#':
			fmt.Fprint(&text, float64(rapid.IntRange(3, 15).Draw(t, "value"))/10)
		case '@':
			text.WriteString(expression(t, rapid.IntRange(0, depth-1).Draw(t, "depth")))
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

func TestExactModelsEqualDenseOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := expression(t, 2) + rapid.SampledFrom([]string{"", "+" + expression(t, 0), "+linear[t](c=-1,sf=0.1)*noise(sn=0.5)"}).Draw(t, "more") + "+noise(sn=0.4)"
		p, theta := problem(source, rapid.SampledFrom([]int{40, 1, 2, 9, chunkRows, chunkRows + 30}).Draw(t, "rows"), rapid.Uint64().Draw(t, "seed"))
		if rapid.Bool().Draw(t, "error bars") {
			for _, u := range p.X[2] {
				p.Known = append(p.Known, 0.1*u*u)
			}
		}
		if degree := rapid.IntRange(-2, 2).Draw(t, "degree"); degree >= 0 {
			p.Cov = p.Cov.WithTrend(cov.Trend{Degree: degree, SD: 2, Columns: []int{0, 2}, Centres: []float64{5, 0}, Scales: []float64{3, 1}})
		}
		t.Log(source)
		compare(t, p, theta, 1e-8)
	})
}

func TestSeasonsAndDampedTrendsEqualDenseOnes(t *testing.T) {
	for _, source := range []string{
		"season[t](p=3,harmonics=4,decay=1.2,sf=1)*matern12[t](l=9,sf=1)",
		"damped[t](l=2,c=-1,sf=0.7)",
		"damped[t](l=30,c=-0.2,sf=0.3)*linear[u](c=1,sf=0.5)+season[t](nu=0.4,harmonics=1,decay=1,sf=1)",
	} {
		for _, rows := range []int{30, chunkRows + 30} {
			p, theta := problem(source+"+noise(sn=0.3)", rows, 1)
			compare(t, p, theta, 1e-8)
		}
	}
}

func TestNoiseAloneHasAnEmptyState(t *testing.T) {
	p, theta := problem("noise(sn=0.3)", 5, 1)
	compare(t, p, theta, 1e-8)
}

func TestLoneMaternsOverSeveralChunks(t *testing.T) {
	for _, name := range []string{"matern12", "matern32", "matern52"} {
		p, theta := problem(name+"[t](l=0.7,sf=1.3)+noise(sn=0.3)", 2*chunkRows+1, 1)
		compare(t, p, theta, 1e-8)
	}
}

func TestOscillatorsAtEveryQuality(t *testing.T) {
	for _, q := range []float64{0.01, 0.3, 0.499, 0.49901, 0.5, 0.5 + 1e-9, 0.501, 0.50101, 2, 1e4} {
		term := fmt.Sprintf("sho[t](p=1.7,q=%v,sf=1.3)", q)
		for source, n := range map[string]int{term: chunkRows + 30, term + "+sho[t](p=4,q=3,sf=1)": chunkRows + 30, term + "*cosine[t](p=3,sf=1)": 40} {
			t.Run(source, func(t *testing.T) {
				p, theta := problem(source+"+noise(sn=0.3)", n, 1)
				compare(t, p, theta, 1e-8)
			})
		}
	}
}

func TestNearModelsAreCloseToDenseOnes(t *testing.T) {
	for _, source := range []string{"se[t](l=0.7,sf=1.3)", "se[t](l=0.05,sf=1)", "periodic[t](p=3,l=0.6,sf=1)", "se[t](l=6,sf=1)*periodic[t](nu=0.4,l=2,sf=1)+se[t](l=9,sf=1)*se[t](l=3,sf=1)"} {
		p, theta := problem(source+"+noise(sn=0.3)", 70, 1)
		compare(t, p, theta, 1e-5)
	}
}

func TestNearModesKeepTheirTolerance(t *testing.T) {
	for source, k := range map[string]func(d float64) float64{
		"se[t](l=1,sf=1)":               func(d float64) float64 { return math.Exp(-d * d / 2) },
		"periodic[t](p=7,l=0.05,sf=1)":  func(d float64) float64 { return math.Exp(400 * (math.Cos(2*math.Pi*d/7) - 1)) },
		"periodic[t](p=7,l=1,sf=1)":     func(d float64) float64 { return math.Exp(math.Cos(2*math.Pi*d/7) - 1) },
		"periodic[t](p=7,l=10000,sf=1)": func(d float64) float64 { return math.Exp(1e-8 * (math.Cos(2*math.Pi*d/7) - 1)) },
	} {
		p, theta := problem(source, 2, 1)
		modes := p.Cov.Modes(theta)
		for d := 0.0; d < 30; d += 0.01 {
			var sum, spectrum complex128
			omega := complex(math.Expm1(d/4), 0)
			for _, m := range modes {
				sum += m.Coef[0] * cmplx.Exp(-m.Rate*complex(d, 0))
				spectrum += m.Coef[0] * m.Rate / (m.Rate*m.Rate + omega*omega)
			}
			near(t, source, []float64{real(sum)}, []float64{k(d)}, cov.ModeTolerance)
			if real(spectrum) < 0 {
				t.Fatalf("%s has the spectrum %g at %g", source, real(spectrum), real(omega))
			}
		}
	}
}

func TestSlopesEqualDenseOnes(t *testing.T) {
	ctx, w := t.Context(), linalg.NewWorker(1)
	// The square-root filter's slope leaves out the rough part of the stand-in for se, which is 10⁻⁴ of it.
	for smooth, rootTolerance := range map[string]float64{"matern52": 2e-5, "se": 2e-4} {
		p, theta := problem("matern52[t](l=2,sf=1)*linear[u](c=-3,sf=0.3)+"+smooth+"[t](l=1,sf=1)+noise(sn=0.3)", 50, 1)
		dense := must(exact.Solve(ctx, w, p, theta))
		for _, column := range []int{0, 2} {
			target := cov.Target{Cov: p.Cov, X: points(rand.New(rand.NewPCG(1, 2)), 9, -1, 11)}.Slope(theta, column, 10)
			slopes := func(of posterior) []float64 {
				m := must(of.Marginals(ctx, w, target))
				return slices.Concat(m.Mean, m.Variance)
			}
			near(t, "slope", slopes(must(Solve(ctx, w, series(p), theta))), slopes(dense), 2e-5)
			near(t, "square-root slope", slopes(byRoot(ctx, series(p), theta).root), slopes(dense), rootTolerance)
		}
	}
}

func TestGradientMatchesDifferencesAfterRescale(t *testing.T) {
	p, theta := problem("matern32[t](l=2,sf=1)*cosine[t](nu=0.3,sf=1)+group[g](w=[1,2],kappa=[1,1])*periodic[t](p=4,l=1,sf=0.5)+noise(sn=0.3)", 300, 1)
	e, grad, want := New(series(p), linalg.NewWorker(1)), slices.Clone(theta), slices.Clone(theta)
	must(e.Evidence(t.Context(), theta))
	for _, i := range p.Cov.Sizers(p.Cov.Root, func(cov.Param) bool { return true }) {
		theta[i] *= math.Pow(2, p.Cov.Params[i].Role.Power())
	}
	e.Rescale(theta, 2)
	must(0, e.Gradient(t.Context(), grad))
	for i := range theta {
		at := func(h float64) float64 {
			moved := slices.Clone(theta)
			if moved[i] += h; p.Cov.Params[i].Role.Positive() {
				moved[i] = theta[i] * math.Exp(h)
			}
			return must(e.Evidence(t.Context(), moved))
		}
		want[i] = (at(1e-5) - at(-1e-5)) / 2e-5
	}
	near(t, "gradient", grad, want, 1e-6)
}

// Scaling the function and the noise together carries an information of 2 for each row.
func TestCurvatureOfTheOverallAmplitude(t *testing.T) {
	p, theta := problem("matern32[t](l=2,sf=1)+noise(sn=0.3)", 5000, 1)
	e, h := New(series(p), linalg.NewWorker(2)), linalg.New(3, 3)
	must(e.Evidence(t.Context(), theta))
	must(0, e.Curvature(t.Context(), 1, h))
	near(t, "information", []float64{h.At(1, 1) + 2*h.At(2, 1) + h.At(2, 2)}, []float64{2 * 5000}, 0.01)
	root := linalg.New(3, 3)
	must(0, byRoot(t.Context(), series(p), theta).Curvature(t.Context(), 1, root))
	near(t, "the square-root filter's information", root.Data, h.Data, 1e-5)
}

func TestThinnedKeepsNeighboursAndTheSpan(t *testing.T) {
	p, _ := problem("matern32[t](l=2,sf=1)", 30_000, 1)
	thin := series(p).Thinned()
	times := thin.times()
	if len(times) > 4000 || !slices.IsSorted(times) || times[0] > 0.1 || times[len(times)-1] < 9.5 {
		t.Errorf("%d rows from %g to %g", len(times), times[0], times[len(times)-1])
	}
	near(t, "rows", cov.Pick(p.Y, thin.rows), thin.Y, 0)
}

func TestRefusals(t *testing.T) {
	p, theta := problem("se[t](l=1,sf=1)*periodic[t](p=1,l=0.05,sf=1)", 5, 1)
	if _, err := Solve(t.Context(), linalg.NewWorker(1), series(p), theta); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a huge state gives %v", err)
	}
	p, theta = problem("matern12[t](l=1,sf=1)+noise(sn=1)", 5, 1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Solve(ctx, linalg.NewWorker(1), series(p), theta); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
}

func BenchmarkEngine(b *testing.B) {
	const n = 20_000
	for _, source := range []string{"sho[t](p=1,q=2,sf=1)", "sho[t](p=1,q=2,sf=1)+sho[t](p=9,q=0.3,sf=1)", "matern32[t](l=1,sf=1)", "matern32[t](l=1,sf=1)+matern32[t](l=9,sf=1)", "se[t](l=1,sf=1)", "matern32[t](l=9,sf=1)*periodic[t](p=1,l=1,sf=1)"} {
		p, theta := problem(source+"+noise(sn=0.3)", n, 1)
		e, grad := New(series(p), linalg.NewWorker(1)), slices.Clone(theta)
		for name, work := range map[string]func(){
			"evidence": func() { must(e.Evidence(b.Context(), theta)) },
			"root":     func() { must(kalman.Solve(b.Context(), *e.filter.forRoot(0), theta)) },
			"gradient": func() { must(0, e.Gradient(b.Context(), grad)) },
		} {
			b.Run(fmt.Sprint(name, "/", p.Cov.Root), func(b *testing.B) {
				must(e.Evidence(b.Context(), theta))
				for b.Loop() {
					work()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/row")
			})
		}
	}
}

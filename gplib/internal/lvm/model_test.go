package lvm

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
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

func bind(source string, x cov.Points) (*cov.Covariance, []float64) {
	columns := make([]cov.Column, len(x))
	for k := range columns {
		columns[k].Name = fmt.Sprint("x", k)
	}
	c := must(cov.Bind(source, columns, x, nil))
	theta := make([]float64, len(c.Params))
	for i, p := range c.Params {
		theta[i] = p.Value
	}
	return c, theta
}

func matrix(rows [][]float64) linalg.Matrix {
	return linalg.FromSlice(len(rows), len(rows[0]), slices.Concat(rows...))
}

func centred(y linalg.Matrix) linalg.Matrix {
	for j, column := range columnsOf(y) {
		mean := stat.Mean(column, nil)
		for i, v := range column {
			y.Set(i, j, v-mean)
		}
	}
	return y
}

func normals(random *rand.Rand, dims, n int) cov.Points {
	x := newPoints(dims, n)
	for _, column := range x {
		for i := range column {
			column[i] = random.NormFloat64()
		}
	}
	return x
}

// sheet returns n latent points of two dimensions, and five noisy functions of them.
func sheet(n int) (cov.Points, linalg.Matrix) {
	random := rand.New(rand.NewPCG(3, 3))
	x, y := normals(random, 2, n), linalg.New(n, 5)
	for i := range n {
		for j := range y.Cols {
			a := float64(j)
			y.Set(i, j, math.Sin(x[0][i]*math.Cos(a)+x[1][i]*math.Sin(a)+a)+0.05*random.NormFloat64())
		}
	}
	return x, centred(y)
}

// uncertain makes a variational solution about x.
func uncertain(x cov.Points, theta []float64, inducing int, sd float64) Solution {
	random := rand.New(rand.NewPCG(4, 4))
	s := Solution{Theta: theta, X: x, SD: normals(random, len(x), x.Len()), Inducing: normals(random, len(x), inducing)}
	for _, column := range s.SD {
		for i, v := range column {
			column[i] = sd * math.Exp(0.3*v)
		}
	}
	return s
}

func TestReferenceValues(t *testing.T) {
	var cases []struct {
		Name, Model string
		X, Y        [][]float64
		Expected    struct {
			LogLikelihood float64 `json:"log_likelihood"`
			Grad          map[string]any
			GradX         [][]float64 `json:"grad_x"`
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/gplvm.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(len(cases), err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			x := columnsOf(matrix(c.X))
			bound, theta := bind(c.Model, x)
			e, grad := newExact(linalg.NewWorker(0), bound, centred(matrix(c.Y)), x), make([]float64, len(theta))
			near(t, "the log likelihood", must(e.Evidence(t.Context(), theta)), c.Expected.LogLikelihood, 1e-8)
			if err := e.Gradient(t.Context(), grad); err != nil {
				t.Fatal(err)
			}
			for i, p := range bound.Params {
				want := c.Expected.Grad[p.Key]
				if p.Element >= 0 {
					want = want.([]any)[p.Element]
				}
				near(t, p.String(), grad[i], want.(float64), 1e-8)
			}
			for i, row := range c.Expected.GradX {
				for k, want := range row {
					near(t, "the gradient in x", e.x.slopes[k][i], want, 1e-8)
				}
			}
		})
	}
}

var sources = []string{
	"se(l=0.9,sf=1.2)+noise(sn=0.3)",
	"noise(sn=0.2)+se(l=[0.8,1.7],sf=0.7)+noise(sn=0.3)",
	"se[1,0](l=[0.8,1.7],sf=0.7)+noise(sn=0.3)",
	"matern12(l=2,sf=1)+matern32[0](l=1,sf=0.5)+matern52(l=[1,2],sf=0.4)+noise(sn=0.3)",
	"rq(l=1.1,alpha=2,sf=1)*periodic[1](nu=0.2,l=1.5,sf=1)+const(sf=0.4)+noise(sn=0.3)",
	"linear(c=0.2,sf=0.5)+poly(c=1,sf=0.2)+se(l=1,sf=1)*cosine(nu=0.1,sf=1)+noise(sn=0.3)",
	"changepoint[0](se(l=1,sf=1),linear(c=0.1,sf=1),at=0.1,width=0.5)+noise(sn=0.3)",
	"se(l=1,sf=1)+linear(c=0.3,sf=0.2)*noise(sn=1)+noise(sn=0.2)",
}

// eachModel visits both models under every string that they take.
func eachModel(t *testing.T, n int, visit func(t *testing.T, c *cov.Covariance, y linalg.Matrix, s Solution)) {
	x, y := sheet(n)
	for _, source := range sources {
		c, theta := bind(source, x)
		t.Run("exact "+source, func(t *testing.T) { visit(t, c, y, Solution{Theta: theta, X: x}) })
		if PlainNoise(c) {
			t.Run("variational "+source, func(t *testing.T) { visit(t, c, y, uncertain(x, theta, 6, 0.3)) })
		}
	}
}

func released(w *linalg.Worker, c *cov.Covariance, y linalg.Matrix, s Solution) *objective {
	space := fit.NewSpace(fit.Problem{Cov: c.Released(), X: s.X, Y: columnsOf(y)[0]})
	return newObjective(newModel(w, c, y, s), space)
}

// difference is the slope along a line, by the five-point rule.
func difference(t *testing.T, f *objective, x, along []float64) float64 {
	const h = 2e-4
	at := func(step float64) float64 {
		return must(f.evaluate(t.Context(), floats.AddScaledTo(slices.Clone(x), x, step, along), slices.Clone(x)))
	}
	return (8*(at(h)-at(-h)) - (at(2*h) - at(-2*h))) / (12 * h)
}

func TestGradientsMatchDifferences(t *testing.T) {
	eachModel(t, 11, func(t *testing.T, c *cov.Covariance, y linalg.Matrix, s Solution) {
		f := released(linalg.NewWorker(1), c, y, s)
		x := f.vector(s.Theta)
		grad := slices.Clone(x)
		must(f.evaluate(t.Context(), x, grad))
		for i := range x {
			along := make([]float64, len(x))
			along[i] = 1
			near(t, fmt.Sprint("slope ", i), grad[i], difference(t, f, x, along), 1e-6)
		}
	})
}

// With many rows there are several bands and blocks.
func TestManyRowsWhateverTheThreads(t *testing.T) {
	x, y := sheet(400)
	for _, source := range []string{sources[1], sources[5]} {
		c, theta := bind(source, x)
		for _, s := range []Solution{{Theta: theta, X: x}, uncertain(x, theta, 6, 0.3)} {
			one, three := released(linalg.NewWorker(1), c, y, s), released(linalg.NewWorker(3), c, y, s)
			at := one.vector(theta)
			grad, other := slices.Clone(at), slices.Clone(at)
			if must(one.evaluate(t.Context(), at, grad)) != must(three.evaluate(t.Context(), at, other)) || !slices.Equal(grad, other) {
				t.Errorf("%s: the threads change the result", source)
			}
			along := normals(rand.New(rand.NewPCG(5, 5)), 1, len(at))[0]
			near(t, "the slope along a line", floats.Dot(grad, along), difference(t, one, at, along), 1e-6)
		}
	}
}

// With certain coordinates and an inducing point on each, the bound is the exact likelihood less the divergence.
func TestVariationalMeetsExact(t *testing.T) {
	x, y := sheet(12)
	at := normals(rand.New(rand.NewPCG(6, 6)), 2, 5)
	for _, source := range []string{sources[0], sources[3]} {
		c, theta := bind(source, x)
		s := uncertain(x, theta, 1, 1e-8)
		s.Inducing = x
		exactMap, want, _ := Solve(t.Context(), c, y, Solution{Theta: theta, X: x})
		sparseMap, bound, _ := Solve(t.Context(), c, y, s)
		near(t, "the bound", bound+newVariational(linalg.NewWorker(1), c, y, s).divergence(), want, 1e-4)
		a, b := must(sparseMap.At(t.Context(), at)), must(exactMap.At(t.Context(), at))
		for i := range at.Len() {
			near(t, "a mean", a.Mean.At(i, 3), b.Mean.At(i, 3), 1e-4)
			near(t, "a variance", a.Variance[i]+a.Noise[i], b.Variance[i]+b.Noise[i], 1e-4)
		}
	}
}

// The cubature's error falls as sd⁴, so for small sds the two integrators check each other.
func TestClosedFormMeetsCubature(t *testing.T) {
	x, y := sheet(30)
	c, theta := bind(sources[1], x)
	s := uncertain(x, theta, 8, 0.02)
	closed, nodes := newVariational(linalg.NewWorker(1), c, y, s), newVariational(linalg.NewWorker(1), c, y, s)
	if _, ok := closed.integrator.(*gaussians); !ok {
		t.Fatal("se has a closed form")
	}
	nodes.integrator = newCubature(&nodes.latents)
	near(t, "the bound", must(nodes.Evidence(t.Context(), theta)), must(closed.Evidence(t.Context(), theta)), 1e-6)
}

func TestPlacingGradientMatchesDifferences(t *testing.T) {
	eachModel(t, 11, func(t *testing.T, c *cov.Covariance, y linalg.Matrix, s Solution) {
		m, _, _ := Solve(t.Context(), c, y, s)
		const h = 1e-6
		x := cov.Points{{0.3, 0.3 + h, 0.3 - h, 0.3, 0.3}, {-0.4, -0.4, -0.4, -0.4 + h, -0.4 - h}}
		values, dx, err := m.reader(5).logDensities(t.Context(), x, slices.Repeat([][]float64{{0.5, math.NaN(), -1, 0.2, 0}}, 5))
		if err != nil {
			t.Fatal(err)
		}
		near(t, "the first slope", dx.At(0, 0), (values[1]-values[2])/(2*h), 1e-6)
		near(t, "the second slope", dx.At(0, 1), (values[3]-values[4])/(2*h), 1e-6)
	})
}

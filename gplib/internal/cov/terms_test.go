package cov

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// testData has two numeric columns, a date and a text.
func testData(n int, seed uint64) ([]Column, Points) {
	random := rand.New(rand.NewPCG(seed, 1))
	x := make(Points, 4)
	for i := range n {
		x[0], x[1] = append(x[0], 3*random.Float64()), append(x[1], random.NormFloat64())
		x[2], x[3] = append(x[2], 18000+float64(random.IntN(4))), append(x[3], float64(i%3))
	}
	return []Column{{Name: "a", Origin: 1.5}, {Name: "blood pressure"}, {Name: "day", Time: true, Origin: 18002}, {Name: "site", Levels: []string{"n", "s", "w"}}}, x
}

func userTerms() []*Kind {
	k := func(x, z, p []float64) float64 {
		return math.Exp(-math.Abs(x[0]-z[0])/p[0]) * (x[0] + p[1]) * (z[0] + p[1])
	}
	plain, _ := Custom("mine(l, shift~-1)", k, nil)
	derived, _ := Custom("derived(l, shift~-1)", k, func(x, z, p, grad []float64) {
		grad[0] = k(x, z, p) * math.Abs(x[0]-z[0]) / (p[0] * p[0])
		grad[1] = k(x, z, p) * (1/(x[0]+p[1]) + 1/(z[0]+p[1]))
	})
	return []*Kind{plain, derived}
}

// sources use every term, and every way to combine them.
var sources = []string{
	"none+matern32[0]",
	"se[0,1]", "se[0,1,2](ard)", "matern12[0,1](ard)", "matern32[0,1](ard)", "matern52[0,1]", "rq[0,1](ard)",
	"periodic[0,1]", "periodic[0,1](p, ard)", "cosine[0,1]", "cosine[0](p)", "sho[0]", "sho[1]*sho[0]",
	"linear[0,1]", "poly[0,1]", "poly[0](degree=1)", "poly[1](3)", "const+noise", "brownian[0](c~-1)",
	"season[0]", "season[0](p, harmonics=1)", "damped[0](c~-1)",
	"changepoint[0](se[1]+noise, 2*linear[0]*noise)", "group[site]", "se[0]*group[site](rank=2)+group[site]*noise",
	"(const+linear[0])*(se[0]+rq[1])*periodic[1]*0.5+noise", "mine[0]+derived[1]",
	"iid[site]+linear[0]*iid[site,day]+se[1]*iid[day]", "se[0]+noise[site]+linear[1]*noise[day]",
	"se[log(1+a^2), a](ard)+linear[a*day/1e4]", "periodic[exp(a/3)]*matern32[exp(a/3)]",
	"matern[0,1](ard)+matern[0]", "spherical[0,1,2](ard)", "matern32[0,1](angle)", "matern[1,0](angle)*se[0,1](angle)",
	`matern32[sphere(a/100,"blood pressure"/100)](angle)`,
	`matern52[day, sphere(a/100,"blood pressure"/100), a](ard)+se[sphere(a/100,"blood pressure"/100)]`,
	"custom[0,1](exp(-(r/l)^p) where l, p)", "custom[0](exp(-g*(x-z)^2)*cos(w*(x-z)) where g, w)", "custom[a^2](min(x,z))",
}

func randomTheta(c *Covariance, random *rand.Rand) []float64 {
	theta := make([]float64, len(c.Params))
	for i, p := range c.Params {
		if theta[i] = 0.4 + random.Float64(); p.Role == param.Origin {
			theta[i] = -theta[i]
		}
	}
	return theta
}

func bound(t *testing.T, source string, n int) (*Covariance, Points) {
	t.Helper()
	columns, x := testData(n, 1)
	c, err := Bind(source, columns, x, userTerms())
	if err != nil {
		t.Fatal(err)
	}
	return c, x
}

func kernelMatrix(t *testing.T, c *Covariance, x Points, theta []float64) linalg.Matrix {
	t.Helper()
	e, k := c.Evaluator(linalg.NewWorker(1), x), linalg.New(x.Len(), x.Len())
	e.Set(theta)
	if err := e.Fill(t.Context(), k); err != nil {
		t.Fatal(err)
	}
	k.MirrorLower()
	return k
}

func randomMatrix(rows, cols int, random *rand.Rand) linalg.Matrix {
	w := linalg.New(rows, cols)
	for i := range w.Data {
		w.Data[i] = random.NormFloat64()
	}
	return w
}

func inner(a, b linalg.Matrix) (sum float64) {
	for i := range a.Rows {
		sum += simd.Dot(a.Row(i), b.Row(i))
	}
	return sum
}

// difference is the central difference of f as *v moves, in its logarithm if it is positive.
func difference(v *float64, positive bool, f func() float64) float64 {
	const h = 1e-6
	old := *v
	at := func(step float64) float64 {
		if *v = old + step; positive {
			*v = old * math.Exp(step)
		}
		return f()
	}
	d := (at(h) - at(-h)) / (2 * h)
	*v = old
	return d
}

func checkClose(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 2e-5*max(1, math.Abs(want))) {
		t.Errorf("%s is %.9g, want %.9g", what, got, want)
	}
}

func TestEveryTermIsTested(t *testing.T) {
	for _, k := range Catalog {
		if !strings.Contains(strings.Join(sources, " "), k.Name) {
			t.Errorf("no source uses %s", k.Name)
		}
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	for _, source := range sources {
		t.Run(source, func(t *testing.T) {
			n, random := 23, rand.New(rand.NewPCG(2, 2))
			if source == "se[0,1]" || strings.HasPrefix(source, "const") {
				n = stripWidth + 7 // more than one strip and one task
			}
			c, x := bound(t, source, n)
			theta, w, v := randomTheta(c, random), randomMatrix(n, n, random), randomMatrix(1, n, random).Row(0)
			w.MirrorLower()
			e, grad, pulls := c.Evaluator(linalg.NewWorker(2), x), slices.Clone(theta), linalg.New(n, len(theta))
			e.Set(theta)
			if e.Contract(t.Context(), w, grad) != nil || e.Apply(t.Context(), v, pulls) != nil {
				t.Fatal("cancelled")
			}
			for i, p := range c.Params {
				checkClose(t, "Contract in "+p.String(), grad[i], difference(&theta[i], p.Role.Positive(), func() float64 {
					return inner(w, kernelMatrix(t, c, x, theta))
				}))
				checkClose(t, "Apply in "+p.String(), pulls.At(n-2, i), difference(&theta[i], p.Role.Positive(), func() float64 {
					return simd.Dot(v, kernelMatrix(t, c, x, theta).Row(n-2))
				}))
			}
		})
	}
}

func TestCrossGradientsMatchDifferences(t *testing.T) {
	for _, source := range sources {
		t.Run(source, func(t *testing.T) {
			const n, m = 11, 4
			random := rand.New(rand.NewPCG(3, 3))
			c, x := bound(t, source, n)
			_, z := testData(m, 2)
			theta, w, k := randomTheta(c, random), randomMatrix(m, n, random), linalg.New(m, n)
			e, grad, dz := c.Evaluator(linalg.NewWorker(1), x), slices.Clone(theta), linalg.New(m, len(x))
			value := func() float64 {
				if e.Set(theta); e.Cross(t.Context(), z, k) != nil {
					t.Fatal("cancelled")
				}
				return inner(w, k)
			}
			opaque := slices.ContainsFunc(c.Terms, func(t *Term) bool { return t.Kind.Opaque || c.Derives(t) })
			if opaque {
				dz = linalg.Matrix{}
			}
			value()
			if err := e.ContractCross(t.Context(), z, w, grad, dz); err != nil {
				t.Fatal(err)
			}
			for i, p := range c.Params {
				checkClose(t, "the gradient in "+p.String(), grad[i], difference(&theta[i], p.Role.Positive(), value))
			}
			if opaque {
				return
			}
			for i := range m {
				for j := range 2 {
					checkClose(t, "the gradient in z", dz.At(i, j), difference(&z[j][i], false, value))
				}
			}
		})
	}
}

func TestMatricesArePositiveSemidefinite(t *testing.T) {
	for _, source := range sources {
		c, x := bound(t, source, 40)
		k := kernelMatrix(t, c, x, randomTheta(c, rand.New(rand.NewPCG(4, 4))))
		var eigen mat.EigenSym
		eigen.Factorize(mat.NewSymDense(k.Rows, k.Data), false)
		if values := eigen.Values(nil); values[0] < -1e-12*slices.Max(values) {
			t.Errorf("%s has the eigenvalue %g", source, values[0])
		}
	}
}

// The reference file covers the other terms.
func TestFormulas(t *testing.T) {
	x := Points{{1, 2.5}, {-1, 0.5}, {18000, 18003}, {0, 2}}
	sigmoid := func(v float64) float64 { return 1 / (1 + math.Exp(-v)) }
	for source, want := range map[string]float64{
		"cosine[0,1](nu=0.1,sf=2)":                                    4 * math.Cos(2*math.Pi*0.1*3),
		"poly[0,1](3,c=1.5,sf=2)":                                     4 * 3.5 * 3.5 * 3.5,
		"brownian[0](c=0.25,sf=2)":                                    4 * 0.75,
		"season[0](p=4,harmonics=2,decay=1,sf=2)":                     4 * (math.Cos(0.75*math.Pi) + math.Cos(1.5*math.Pi)/2) / 1.5,
		"damped[0](l=2,c=0,sf=3)":                                     9 * 4 * (math.Exp(-0.5) + math.Exp(-1.25) - math.Exp(-0.75)),
		"3*periodic[day](p=1w,l=2)":                                   3 * math.Exp(-2*math.Sin(3*math.Pi/7)*math.Sin(3*math.Pi/7)/4),
		"changepoint[0](const(2),const(3),at=2,width=0.5)":            4*sigmoid(2)*sigmoid(-1) + 9*sigmoid(-2)*sigmoid(1),
		`group[site](2,w=[1,2,3,4,5,6],kappa=1,levels=["w","n","s"])`: 3*1 + 4*2,
	} {
		columns, _ := testData(1, 1)
		c, err := Bind(source, columns, x, nil)
		if err != nil {
			t.Fatal(err)
		}
		theta := make([]float64, len(c.Params))
		for i, p := range c.Params {
			theta[i] = p.Value
		}
		if got := kernelMatrix(t, c, x, theta).At(1, 0); math.Abs(got-want) > 1e-13*math.Abs(want) {
			t.Errorf("%s gives %v, want %v", source, got, want)
		}
	}
}

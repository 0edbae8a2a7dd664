package quadrature

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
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
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.15g, want %.15g within %g", what, got, want, tolerance)
	}
}

// bind returns a covariance whose parameters are all fixed, and their values.
func bind(source string, x cov.Points) (c *cov.Covariance, theta []float64) {
	c = must(cov.Bind(source, make([]cov.Column, len(x)), x, nil))
	for _, p := range c.Params {
		theta = append(theta, p.Value)
	}
	return c, theta
}

func average(t *testing.T, source string, x cov.Points, box design.Box, nodes int) (variance float64, cross []float64, exact bool) {
	t.Helper()
	c, theta := bind(source, x)
	f, exact, err := Average(t.Context(), linalg.NewWorker(1), c, theta, box, nodes)
	if err != nil {
		t.Fatal(err)
	}
	return f.Variance, must(f.Cross(t.Context(), x)), exact
}

func interval(lo, hi float64) design.Box { return design.Box{Lo: []float64{lo}, Hi: []float64{hi}} }

func TestKernelIntegralsMatchTheReference(t *testing.T) {
	var cases []struct {
		Name, Model string
		Interval    [2]float64
		X           [][]float64
		Expected    struct {
			Cross    []float64 `json:"kernel_integral"`
			Variance float64   `json:"prior_var"`
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("../../testdata/quadrature.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		width := c.Interval[1] - c.Interval[0]
		variance, cross, _ := average(t, c.Model, cov.Points{slices.Concat(c.X...)}, interval(c.Interval[0], c.Interval[1]), 0)
		near(t, c.Name+": the prior variance", variance*width*width, c.Expected.Variance, 1e-13)
		for i, want := range c.Expected.Cross {
			near(t, c.Name+": the kernel's integral", cross[i]*width, want, 1e-13)
		}
	}
}

// Each method is checked against nested Gauss–Legendre rules, cut where k has a kink.
func TestOneInput(t *testing.T) {
	x, box := cov.Points{{-1, 0.3, 0.5, 1.7, 2, 2.6}}, interval(0.3, 2)
	for source, tolerance := range map[string]float64{
		"se(l=300,sf=1)": 1e-14, "se(l=0.1,sf=2)+const(sf=3)+noise(sn=1)": 1e-13,
		"matern12(l=0.4,sf=1)": 1e-13, "matern32(l=0.4,sf=1)": 1e-13, "3*matern52(l=40,sf=1)": 1e-13,
		"rq(l=0.5,alpha=1.3,sf=1)": 1e-13, "rq(l=3,alpha=0.01,sf=1)": 1e-13, "rq(l=0.5,alpha=1e5,sf=1)": 1e-13,
		"periodic(p=0.7,l=0.8,sf=1)": 1e-13, "matern12(l=2,sf=1)*cosine(nu=2,sf=1)": 1e-13, "se(l=1,sf=1)*(se(l=0.3,sf=1)+noise(sn=1))": 1e-13,
		"linear(c=1,sf=1)*linear(c=0,sf=1)*linear(c=3,sf=1)": 1e-13, "poly(degree=5,c=1,sf=0.1)": 1e-12,
		"changepoint(se(l=1,sf=1),se(l=0.2,sf=2),at=0.5,width=0.02)": 1e-9, "brownian(c=-1,sf=1)": 1e-5,
	} {
		c, theta := bind(source, x)
		const n = 60
		once := func(v float64) (total float64) {
			cuts := slices.Compact(slices.Sorted(slices.Values([]float64{0.3, 0.5, max(0.3, min(2, v)), 2})))
			for i, hi := range cuts[1:] {
				nodes, weights, k := make([]float64, n), make([]float64, n), linalg.New(1, n)
				quad.Legendre{}.FixedLocations(nodes, weights, cuts[i], hi)
				e := c.Evaluator(linalg.NewWorker(1), cov.Points{nodes})
				e.Set(theta)
				if err := e.Cross(t.Context(), cov.Points{{v}}, k); err != nil {
					t.Fatal(err)
				}
				for j, w := range weights {
					total += w * k.At(0, j) / box.Width(0)
				}
			}
			return total
		}
		variance, cross, exact := average(t, source, x, box, 512)
		near(t, source+": the variance", variance, (quad.Fixed(once, 0.3, 0.5, n, nil, 0)+quad.Fixed(once, 0.5, 2, n, nil, 0))/box.Width(0), tolerance)
		for i, v := range x[0] {
			near(t, source, cross[i], once(v), tolerance)
		}
		if exact != (tolerance <= 1e-13) {
			t.Errorf("%s: exact is %v", source, exact)
		}
	}
}

func TestSeveralInputsAgreeWithAFineRule(t *testing.T) {
	x := cov.Points{{0, 0.5, 3}, {10, 14, 20}, {1, 2, 1}}
	box := design.Box{Lo: []float64{0, 10, 2}, Hi: []float64{1, 20, 2}}
	for source, tolerance := range map[string]float64{
		"se(l=[0.5,4,1],sf=1)": 1e-13, "matern52(l=[0.5,4,1],sf=1)": 1e-6, "rq(l=[1,9,1],alpha=2,sf=1)": 1e-13, "linear(c=1,sf=0.1)": 1e-13,
		"se[0](l=1,sf=1)*periodic[1](p=13,l=2,sf=1)*group[2](w=[1,2],kappa=[1,1])": 1e-13,
		"se[0](l=1,sf=1)*se[1](l=5,sf=1)*cosine[0,1](nu=0.1,sf=1)":                 1e-13,
	} {
		c, theta := bind(source, x)
		a := averager{worker: linalg.NewWorker(1), theta: theta}
		want := must(a.byRule(t.Context(), c, NewRule(box, 900)))
		variance, cross, _ := average(t, source, x, box, 400)
		near(t, source+": the variance", variance, want.Variance, tolerance)
		for i, z := range must(want.Cross(t.Context(), x)) {
			near(t, source, cross[i], z, tolerance)
		}
	}
}

func TestScatteredNodesServeManyInputs(t *testing.T) {
	x, box := slices.Repeat(cov.Points{{0.2}}, 6), design.Box{Lo: make([]float64, 6), Hi: slices.Repeat([]float64{1}, 6)}
	want, wantCross, _ := average(t, "se(l=0.6,sf=1)", x, box, 0)
	got, cross, exact := average(t, "se(l=1,sf=1)*se(l=0.75,sf=1)", x, box, 1024)
	if near(t, "the variance", got, want, 2e-3); exact {
		t.Error("a rule counts as exact")
	}
	near(t, "the cross term", cross[0], wantCross[0], 2e-3)
}

func TestManyCycles(t *testing.T) {
	const length = 5000.25
	variance, cross, _ := average(t, "cosine(nu=1,sf=1)", cov.Points{{0}}, interval(0, length), 0)
	near(t, "the variance", variance*length*length, 1/(2*math.Pi*math.Pi), 1e-6)
	near(t, "the cross term", cross[0]*length, 1/(2*math.Pi), 1e-9)
	c, theta := bind("cosine(nu=1,sf=1)", cov.Points{{0}})
	if _, _, err := Average(t.Context(), linalg.NewWorker(1), c, theta, interval(0, 1e9), 0); !errors.Is(err, ErrTooFine) {
		t.Errorf("a billion cycles gave %v", err)
	}
}

func TestChooseFillsTheGap(t *testing.T) {
	x := cov.Points{{0.05, 0.15, 0.25, 0.85, 0.95, 0.1, 0.54, 0.55, 0.9, 0.7}}
	c, theta := bind("se(l=0.08,sf=1)", x)
	w := linalg.NewWorker(1)
	f, _, _ := Average(t.Context(), w, c, theta, interval(0, 1), 0)
	if got := must(Choose(t.Context(), w, c, theta, f, x, slices.Repeat([]float64{1}, 10), 5, 2)); got[0] != 6 && got[0] != 7 || got[1] != 9 {
		t.Errorf("chose %v, want one of the two in the middle and then 0.7", cov.Pick(x[0], got))
	}
}

package model

import (
	"math"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

func curveProblem(t *testing.T, l *likelihood.Kind, method string, n int, edit ...func(*Spec)) *Problem {
	x := list.Make(n, func(i int) float64 { return math.Mod(float64(i)*0.618, 1) * 6 }) // out of order
	y := list.Make(n, func(i int) float64 { return math.Floor(2 + 1.5*math.Sin(x[i]) + math.Cos(float64(i*i))) })
	r := Reader{Spec: DefaultSpec()}
	r.Spec.Cov = "matern32(l~1.5,sf~1)+noise(sn~0.5)"
	r.Spec.Mean = "sqrt(x) + a*sin(x/b) where a=0.7, b=1.3"
	r.Spec.Likelihood, r.Spec.Method = l.Name, method
	for _, change := range edit {
		change(&r.Spec)
	}
	y = list.Map(y, math.Abs)
	if l.Support == likelihood.Classes {
		y = list.Map(y, func(v float64) float64 { return math.Mod(v, 2) })
	}
	if slices.Contains(l.Extras, obs.Trials) {
		r.Extras = input.Extras{obs.Trials: {Values: []float64{6}, Place: func(int) string { return "" }}}
	}
	request, err := r.Read(x, y)
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(request)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func checkMeanGradient(t *testing.T, p *Problem, method *infer.Kind, screen bool) {
	const step = 4e-3
	theta := infer.Starts(p.Params)
	s, err := p.Solver(t.Context(), method, theta)
	if err != nil {
		t.Fatal(err)
	}
	search, err := p.Search(s)
	if err != nil {
		t.Fatal(err)
	}
	if screen {
		search.Engine = search.Screen
	}
	engine := search.Engine(linalg.NewWorker(1))
	evidence := func(i int, by float64) float64 {
		moved := slices.Clone(theta)
		moved[i] += by
		value, err := engine.Evidence(t.Context(), moved)
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	grad := make([]float64, len(theta))
	evidence(0, 0)
	if err := engine.Gradient(t.Context(), grad); err != nil {
		t.Fatal(err)
	}
	for i := p.Mean.First; i < len(theta); i++ {
		want := (evidence(i, step) - evidence(i, -step)) / (2 * step)
		if !(math.Abs(grad[i]-want) < 5e-3*math.Abs(want)+2e-4) { // sites settle no closer for a fit
			t.Errorf("the slope in %s is %v, want %v", p.Params[i], grad[i], want)
		}
	}
}

func TestEveryEngineHasTheGradientInAMean(t *testing.T) {
	for _, l := range likelihood.Catalog {
		for _, method := range infer.Catalog {
			if method.Takes(l) == nil && !l.PerClass {
				t.Run(l.Name+" "+method.Name, func(t *testing.T) { checkMeanGradient(t, curveProblem(t, l, method.Name, 25), method, false) })
			}
		}
	}
}

func TestACurveAloneHasItsGradient(t *testing.T) {
	alone := func(s *Spec) { s.Cov, s.Mean = "none", "0 + a*sin(x/b) where a=0.7, b=1.3" }
	for _, l := range likelihood.Catalog {
		for _, name := range []string{"laplace", "grouped"} {
			method, _ := infer.Find(name)
			if method.Takes(l) == nil && !l.PerClass && !l.ScaleFromNoise {
				t.Run(l.Name+" "+name, func(t *testing.T) { checkMeanGradient(t, curveProblem(t, l, name, 25, alone), method, false) })
			}
		}
	}
}

func TestAStandInHasTheGradientInAMean(t *testing.T) {
	for name, rows := range map[string]int{"exact": 500, "statespace": 7000, "sparse": 500} {
		method, _ := infer.Find(name)
		t.Run(name, func(t *testing.T) {
			checkMeanGradient(t, curveProblem(t, likelihood.Catalog[0], name, rows), method, true)
		})
	}
}

func FuzzMean(f *testing.F) {
	for _, mean := range []string{
		"x0 + x1 + x0*x1", "0 + factor(x2)*x1 - offset(log(x0))", "x1[b]*a + x2[1] where a in [0,9]",
		"K*kepler(x0,P,tc,e,w) where K, P~2, tc, e prior uniform(0,1), w=1", "max(a,x0)^b/sin(w*x0+f) where a, b, w, f",
	} {
		f.Add(mean)
	}
	x := []any{
		list.Make(21, func(i int) float64 { return float64(i+1) / 4 }),
		slices.Repeat([]string{"a", "b", "c"}, 7),
		list.Make(21, func(i int) float64 { return float64(i % 2) }),
	}
	y := list.Make(21, func(i int) float64 { return math.Sin(float64(i * i)) })
	f.Fuzz(func(t *testing.T, mean string) {
		r := Reader{Spec: DefaultSpec()}
		r.Spec.Cov, r.Spec.Mean = "noise", mean
		request, err := r.Read(x, y)
		if err != nil {
			return
		}
		p, err := New(request)
		if err != nil {
			return
		}
		values, _ := p.Mean.At(p.Rows.X, infer.Starts(p.Params))
		if slices.ContainsFunc(values, math.IsNaN) {
			t.Errorf("%q starts at %v", mean, values)
		}
		if d := p.Mean.Design; d != nil && !p.Mean.Formula.Suits(d) {
			t.Errorf("%q has a design that could not be loaded: %+v", mean, d)
		}
	})
}

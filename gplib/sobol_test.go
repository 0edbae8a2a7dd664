package gplib_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func TestSobolIndicesOfIshigami(t *testing.T) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 1))
	var x [][]float64
	var y []float64
	for range 200 {
		p := each(make([]float64, 3), func(float64) float64 { return math.Pi * (2*random.Float64() - 1) })
		x = append(x, p)
		y = append(y, math.Sin(p[0])*(1+0.1*math.Pow(p[2], 4))+7*math.Pow(math.Sin(p[1]), 2))
	}
	m := fit(t, "se(ard)+noise", x, y)
	s := must(m.Sobol(ctx, slices.Repeat([][]float64{{-math.Pi, math.Pi}}, 3)))
	t.Log(s)
	first, total := []float64{0.3139, 0.4424, 0}, []float64{0.5576, 0.4424, 0.2437}
	for j := range first {
		near(t, "a first-order index", s.First[j]-first[j], 0, 0.02)
		near(t, "a total index", s.Total[j]-total[j], 0, 0.02)
		if first[j] < s.FirstLower[j] || first[j] > s.FirstUpper[j] || total[j] < s.TotalLower[j] || total[j] > s.TotalUpper[j] || s.TotalUpper[j]-s.TotalLower[j] > 0.1 {
			t.Errorf("the intervals of input %d miss or are wide:\n%v", j, s)
		}
	}
	if r := must(m.Relevance(ctx)); !slices.Equal(r.Inputs, s.Inputs) {
		t.Errorf("Relevance ranks the inputs otherwise:\n%v", r)
	}
	must(must(s.Plot(ctx)).PNG())
}

// Relevance moves one input of real rows, and Sobol moves them all. Inputs that go together make no difference unless they also interact.
func TestRelevanceIsTheRootOfTheTotalIndex(t *testing.T) {
	for name, c := range map[string]struct{ together, interaction float64 }{"going together": {0.8, 0}, "interacting": {0, 4}} {
		random := rand.New(rand.NewPCG(1, 1))
		var x [][]float64
		var y []float64
		for range 80 {
			a := random.Float64() - 0.5
			b := c.together*a + (1-c.together)*(random.Float64()-0.5)
			x = append(x, []float64{a, b})
			y = append(y, a+0.5*b+c.interaction*a*b)
		}
		m := fit(t, "se(l=3,sf=10)+noise(sn=0.001)", x, y)
		r, s := must(m.Relevance(t.Context())), must(m.Sobol(t.Context(), nil))
		near(t, name+": the ratio of the effects", r.Effect[1]/r.Effect[0], math.Sqrt(s.Total[1]/s.Total[0]), 0.05)
	}
}

func TestEffectsAndIndicesWithChoices(t *testing.T) {
	ctx := t.Context()
	const n = 40
	dose := steps(n, 1.0/(n-1))
	site := slices.Repeat([]string{"north", "south"}, n/2)
	y := noisy(dose, 0.01, func(v float64) float64 { return 3 * v })
	for i := 1; i < n; i += 2 {
		y[i]++
	}
	m := fit(t, "se[dose]+iid[site]+noise", must(table.New(table.Numbers("dose", dose), table.Texts("site", site))), y, gp.BestFit())

	// The variances are 3²/12 for the whole of dose, and ¼ for site.
	for bounds, share := range map[any]float64{nil: 0.76, "dose in [0,0.5]": 3.0 / 7, "site in {south, north}, dose in {0,1}": 0.9} {
		s := must(m.Sobol(ctx, bounds))
		allNear(t, "the indices", slices.Concat(s.First, s.Total), []float64{share, 1 - share, share, 1 - share}, 0.02)
	}
	_, err := m.Sobol(ctx, "does in [0,1]")
	wantError(t, err, `no input "does"`)
	_, err = m.Sobol(ctx, "site in [0,1]")
	wantError(t, err, "holds levels")

	e := must(m.Effects(ctx))
	allNear(t, "the effect of dose", e.Mean[0], each(e.X[0], func(v float64) float64 { return 3*v + 0.5 }), 0.03)
	allNear(t, "the effect of site", e.Mean[1], []float64{1.5, 2.5}, 0.03)
	must(must(e.Plot(ctx)).PNG())
}

func TestAnIdleInputHasNoShareInAnyModel(t *testing.T) {
	const n = 60
	random := rand.New(rand.NewPCG(1, 1))
	var x [][]float64
	var counts, classes []float64
	for _, v := range steps(n, 1.0/n) {
		x = append(x, []float64{v, random.Float64()})
		counts = append(counts, math.Round(math.Exp(1+3*v+0.1*random.NormFloat64())))
		classes = append(classes, math.Round(v))
	}
	const cov = "se(l=[0.5,20],sf=2)"
	for name, m := range map[string]*gp.Model{
		"counts":      fit(t, cov, x, counts, gp.Likelihood("poisson")),
		"classes":     must(gp.Classify(t.Context(), cov, x, classes)),
		"a transform": fit(t, cov+"+noise(sn=0.1)", x, counts, gp.Transform("log")),
		"sparse":      fit(t, cov+"+noise(sn=0.1)", x, classes, gp.Method("sparse"), gp.Inducing(10)),
	} {
		if s := must(m.Sobol(t.Context(), unitSquare)); s.First[0] < 0.95 || s.Total[1] > 0.02 || !(s.TotalUpper[1] > s.TotalLower[1]) {
			t.Errorf("%s:\n%v", name, s)
		}
	}
}

func TestInputsThatGoTogetherCannotSupportAnAnswer(t *testing.T) {
	ctx := t.Context()
	for name, c := range map[string]struct {
		slack, ripple float64
		warned        bool
	}{
		"a mixture":          {slack: 0.05, ripple: 0.5, warned: true},
		"independent inputs": {slack: 5, ripple: 0.5},
		"a plain function":   {slack: 0.3},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		var x [][]float64
		var y []float64
		for range 60 {
			a, b := random.Float64(), random.Float64()
			x = append(x, []float64{a, b, 2 - a - b + c.slack*random.Float64()})
			y = append(y, a+c.ripple*math.Sin(6*b)+0.01*random.NormFloat64())
		}
		cov := "se(l=20,sf=20)+noise(sn=0.01)"
		if c.ripple > 0 {
			cov = "se(l=0.4,sf=1)+noise(sn=0.01)"
		}
		m := fit(t, cov, x, y)
		for _, r := range []interface {
			Warnings() []string
			String() string
		}{must(m.Sobol(ctx, nil)), must(m.Effects(ctx)), must(m.Relevance(ctx))} {
			if says(r.Warnings(), "unlike any row") != c.warned || strings.Contains(r.String(), "warning:") != c.warned {
				t.Errorf("%s:\n%v", name, r)
			}
		}
	}
}

package gplib_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// trial is an experiment over the years, with a dose, a treatment and a site.
type trial struct {
	year, dose, site, y []float64
	trt                 []string
}

func newTrial(n int) (d trial) {
	r := rand.New(rand.NewPCG(4, 5))
	for i := range n {
		year, dose, trt := 2000+20*float64(i)/float64(n), 1+9*r.Float64(), []string{"placebo", "drug", "high"}[i%3]
		y := 500 + 0.02*(year-2008)*(year-2008) + 2*math.Sqrt(dose) + math.Sin(year) + 0.3*r.NormFloat64()
		if trt == "high" {
			y += 1 + 0.3*dose
		}
		d.year, d.dose, d.trt, d.y = append(d.year, year), append(d.dose, dose), append(d.trt, trt), append(d.y, y)
		d.site = append(d.site, float64(5+5*(i%2)))
	}
	return d
}

func (d trial) table() *table.Table {
	return must(table.New(table.Numbers("year", d.year), table.Numbers("dose", d.dose), table.Texts("trt", d.trt), table.Numbers("site", d.site)))
}

// coefficients returns the names, and the columns of numbers by their own names.
func coefficients(t *testing.T, m *gp.Model, opts ...gp.Option) (names []string, numbers map[string][]float64) {
	t.Helper()
	all := must(m.Coefficients(t.Context(), opts...))
	numbers = map[string][]float64{}
	for _, c := range all.Columns()[1:] {
		numbers[c.Name()] = must(c.Floats())
	}
	return all.Columns()[0].Strings(), numbers
}

// gls returns the estimates and sds of generalised least squares, and the restricted log likelihood up to a constant.
func gls(h [][]float64, y []float64, k func(i, j int) float64) (beta, sd []float64, restricted float64) {
	n, p := len(y), len(h)
	covariance := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range n {
			covariance.SetSym(i, j, k(i, j))
		}
	}
	var factor mat.Cholesky
	factor.Factorize(covariance)
	var l mat.TriDense
	factor.LTo(&l)
	var a, r, inverse mat.Dense
	var b, estimate, left mat.VecDense
	_ = a.Solve(&l, mat.NewDense(p, n, slices.Concat(h...)).T())
	_ = b.SolveVec(&l, mat.NewVecDense(n, y))
	var qr mat.QR
	qr.Factorize(&a)
	_ = qr.SolveVecTo(&estimate, false, &b)
	qr.RTo(&r)
	_ = inverse.Inverse(r.Slice(0, p, 0, p))
	left.MulVec(&a, &estimate)
	left.SubVec(&b, &left)
	restricted = -(factor.LogDet() + mat.Dot(&left, &left)) / 2
	for j := range p {
		sd = append(sd, floats.Norm(inverse.RawRowView(j), 2))
		restricted -= math.Log(math.Abs(r.At(j, j)))
	}
	return estimate.RawVector().Data, sd, restricted
}

const trialMean = "year + year^2 + sqrt( dose ) + trt + dose + dose*trt + factor(site)"

func (d trial) regressors() [][]float64 {
	n := len(d.y)
	at := func(level string, values []float64) []float64 {
		h := slices.Clone(values)
		for i := range h {
			if d.trt[i] != level {
				h[i] = 0
			}
		}
		return h
	}
	ones := slices.Repeat([]float64{1}, n)
	return [][]float64{
		ones, d.year, squares(d.year), each(d.dose, math.Sqrt), at("high", ones), at("placebo", ones), d.dose,
		at("high", d.dose), at("placebo", d.dose), each(d.site, func(s float64) float64 { return s/5 - 1 }),
	}
}

func (d trial) matern32(l, sf, sn float64) func(i, j int) float64 {
	return func(i, j int) float64 {
		r := math.Sqrt(3) * math.Abs(d.year[i]-d.year[j]) / l
		k := sf * sf * (1 + r) * math.Exp(-r)
		if i == j {
			k += sn * sn
		}
		return k
	}
}

// The years make year and year^2 all but collinear, and the intercept a distant extrapolation.
func TestEveryEngineGivesGeneralisedLeastSquares(t *testing.T) {
	d := newTrial(90)
	beta, sd, _ := gls(d.regressors(), d.y, d.matern32(2, 0.8, 0.3))
	for _, method := range []string{"exact", "statespace", "grouped", "sparse"} {
		opts := []gp.Option{gp.Mean(trialMean), gp.Method(method)}
		if method == "sparse" {
			opts = append(opts, gp.Inducing(90))
		}
		m := fit(t, "matern32[year](l=2,sf=0.8)+noise(0.3)", d.table(), d.y, opts...)
		names, got := coefficients(t, m, gp.Level(0.9))
		const want = "intercept year year^2 sqrt( dose ) trt[high] trt[placebo] dose dose*trt[high] dose*trt[placebo] site[10]"
		if strings.Join(names, " ") != want {
			t.Fatalf("the names are %q", names)
		}
		for k, name := range names {
			near(t, method+": "+name, got["estimate"][k], beta[k], 1e-4*sd[k])
			near(t, method+": the sd of "+name, got["sd"][k], sd[k], 1e-4*sd[k])
			near(t, method+": the interval of "+name, got["upper"][k], beta[k]+1.644854*sd[k], 1e-3*sd[k])
		}
	}
}

func TestTheEvidenceIsTheRestrictedLikelihood(t *testing.T) {
	d := newTrial(60)
	var gaps []float64
	for _, p := range [][3]float64{{2, 0.8, 0.3}, {1, 0.5, 0.4}, {4, 1.5, 0.2}} {
		m := fit(t, fmt.Sprintf("matern32[year](l=%g,sf=%g)+noise(%g)", p[0], p[1], p[2]), d.table(), d.y, gp.Mean(trialMean))
		_, _, restricted := gls(d.regressors(), d.y, d.matern32(p[0], p[1], p[2]))
		gaps = append(gaps, m.LogEvidence()-restricted)
	}
	allNear(t, "the evidence less the restricted likelihood", gaps[1:], []float64{gaps[0], gaps[0]}, 1e-3)
}

func TestAStrongRegressionKeepsItsNoise(t *testing.T) {
	x := steps(300, 1)
	y := noisy(x, 1e-3, func(v float64) float64 { return 1e6 + 10*v })
	for _, method := range []string{"exact", "statespace", "grouped"} {
		m := fit(t, "noise", x, y, gp.Mean("x"), gp.Method(method))
		_, got := coefficients(t, m)
		near(t, method+": the noise", must(m.Param("0.sn")), 1e-3, 1e-4)
		near(t, method+": the slope's sd", got["sd"][1], must(m.Param("0.sn"))/math.Sqrt(300*(300*300-1)/12.0), 1e-9)
	}
}

func TestFewRowsWidenAnInterval(t *testing.T) {
	x := steps(6, 1)
	_, got := coefficients(t, fit(t, "noise", x, noisy(x, 1, math.Sqrt), gp.Mean("x")))
	if sds := (got["upper"][1] - got["estimate"][1]) / got["sd"][1]; sds < 2.2 || sds > 3.5 {
		t.Errorf("the interval reaches %.2f sds, and Student's t on 4 degrees of freedom 2.78", sds)
	}
}

func TestTheFirstLevelIsLeftOutOnlyWhereTheRestStandsForIt(t *testing.T) {
	d := newTrial(30)
	for mean, want := range map[string]string{
		"0 + trt":                       "trt[drug] trt[high] trt[placebo]",
		"0 + trt + factor(site)":        "trt[drug] trt[high] trt[placebo] site[10]",
		"trt*dose":                      "intercept trt[drug]*dose trt[high]*dose trt[placebo]*dose",
		"trt + trt*factor(site)":        "intercept trt[high] trt[placebo] trt[drug]*site[10] trt[high]*site[10] trt[placebo]*site[10]",
		"1 + (dose+year) - DOSE/site":   "intercept (dose+year) -DOSE/site",
		"trt[high] + dose*site[5]":      "intercept trt[high] dose*site[5]",
		"trt + a + b*dose where a=1, b": "trt[high] trt[placebo]",
		"a*sqrt(dose) where a":          "intercept",
	} {
		names, _ := coefficients(t, fit(t, "noise", d.table(), d.y, gp.Mean(mean), gp.BestFit()))
		if strings.Join(names, " ") != want {
			t.Errorf("%s has %q, want %s", mean, names, want)
		}
	}
}

func TestAPolynomialHasCoefficientsInTheColumnsUnits(t *testing.T) {
	d := newTrial(200)
	x := []*table.Column{table.Numbers("a", d.dose), table.Numbers("b", each(d.year, func(v float64) float64 { return v - 2000 }))}
	names, got := coefficients(t, fit(t, "noise(0.3)", x, d.y, gp.Mean("quadratic")))
	_, want := coefficients(t, fit(t, "noise(0.3)", x, d.y, gp.Mean(strings.Join(names[1:], "+"))))
	for k, name := range names {
		near(t, name, got["estimate"][k], want["estimate"][k], 0.01*want["sd"][k])
		near(t, "the sd of "+name, got["sd"][k], want["sd"][k], 0.01*want["sd"][k])
	}
}

// With one factor, the rates of a Poisson regression are the counts over the exposures.
func TestARateModelIsAPoissonRegression(t *testing.T) {
	for _, copies := range []int{1, 30} {
		x := []*table.Column{
			table.Texts("type", slices.Repeat([]string{"a", "a", "a", "b", "b", "b"}, copies)),
			table.Numbers("service", slices.Repeat([]float64{100, 50, 2000, 300, 10, 900}, copies)),
		}
		m := fit(t, "none", x, slices.Repeat([]float64{2, 0, 18, 9, 0, 31}, copies), gp.Likelihood("poisson"), gp.Mean("type + offset(log(service))"))
		_, got := coefficients(t, m)
		a, b := 20*float64(copies), 40*float64(copies)
		allNear(t, "the estimates", got["estimate"], []float64{math.Log(20.0 / 2150), math.Log(40.0 / 1210 / (20.0 / 2150))}, 1e-4)
		allNear(t, "the sds", got["sd"], []float64{math.Sqrt(1 / a), math.Sqrt(1/a + 1/b)}, 1e-4)
	}
}

func TestACurveAloneIsMaximumLikelihood(t *testing.T) {
	x, y := []float64{0, 0, 0, 1, 1, 1}, []float64{2, 0, 7, 9, 30, 21}
	m := fit(t, "none", x, y, gp.Likelihood("poisson"), gp.Mean("a + b*x where a, b"), gp.BestFit())
	allNear(t, "a and b", []float64{must(m.Param("mean.a")), must(m.Param("mean.b"))}, []float64{math.Log(3), math.Log(20.0 / 3)}, 1e-4)
}

func TestASearchTakesAFormulaThatFitsNothing(t *testing.T) {
	x := steps(40, 0.25)
	y := noisy(x, 0.1, func(v float64) float64 { return 5*v + math.Exp(-v) })
	ranking := must(gp.Search(t.Context(), x, y, gp.Mean("x + exp(-x/s) where s=1"), gp.Budget(10)))
	_, got := coefficients(t, ranking.Best())
	near(t, "the slope", got["estimate"][1], 5, 0.02)
	_, err := gp.Search(t.Context(), x, y, gp.Mean("x + exp(-x/s) where s"))
	wantError(t, err, "search", "fix them")
}

func TestSeparationIsNamedAndPredictsLittle(t *testing.T) {
	x := table.Texts("type", slices.Repeat([]string{"a", "b"}, 6))
	m := fit(t, "none", x, []float64{3, 0, 5, 0, 2, 0, 4, 0, 1, 0, 3, 0}, gp.Likelihood("poisson"), gp.Mean("type"))
	wantMessage(t, m.Warnings(), "type=b", "separation")
	allNear(t, "the expected counts", must(m.Predict(t.Context(), []string{"a", "b"})).Mean, []float64{3, 0}, 0.2)
}

func TestATermWithNoBracketsLeavesTheMeansColumnsAlone(t *testing.T) {
	d := newTrial(30)
	want := fit(t, "se[year,site](ard)+noise", d.table(), d.y, gp.Mean("trt + offset(dose/3)"), gp.BestFit())
	got := fit(t, "se(ard)+noise", d.table(), d.y, gp.Mean("trt + offset(dose/3)"), gp.BestFit())
	near(t, "beside an offset", reloadedAt(t, got, d.table()).LogEvidence(), want.LogEvidence(), 1e-9)
	got = fit(t, "se(ard)+noise", d.table(), d.y, gp.Mean("trt + dose"), gp.MeanOnly("dose", "site"), gp.BestFit())
	if labels := reloadedAt(t, got, d.table()).Params()[0].Labels; labels != nil {
		t.Errorf("se reads %q", labels)
	}
	wantMessage(t, fit(t, "se+noise", d.dose, d.y, gp.Mean("offset(x)"), gp.BestFit()).Warnings(), "se[x]")
}

func reloadedAt(t *testing.T, m *gp.Model, at any) *gp.Model {
	t.Helper()
	loaded := must(gp.Load(saved(t, m)))
	allNear(t, "a loaded prediction", summaryOf(must(loaded.Predict(t.Context(), at))), summaryOf(must(m.Predict(t.Context(), at))), 0)
	return loaded
}

func TestMistakesInAMeanNameThePlaceAndTheMend(t *testing.T) {
	d := newTrial(30)
	for mean, words := range map[string][]string{
		"dose +":                            {"ends where it needs"},
		"linaer":                            {"no mean", "linear"},
		"year + dsoe":                       {`did you mean "dose"`, "\n         ^"},
		"a*dose":                            {`"where a"`},
		"dose + year + (year-2*dose)":       {"collinear", "(year-2*dose) is a combination of dose, year", "leave one out"},
		"site + factor(site)":               {"collinear", "intercept"},
		"dose*step(-dose)":                  {"0 in every row"},
		"log(site-5)":                       {`row 1, column "site"`, "log of 0"},
		"factor(dose) + year":               {"more coefficients than the 30 rows"},
		"dose - 1":                          {`"0 +"`},
		"dose + 3":                          {"offset(3)"},
		"log(trt)":                          {"holds text", "trt[drug]"},
		"trt[low]":                          {`no level "low"`},
		"2*offset(dose)":                    {"whole summand"},
		"exp(factor(site))":                 {"factor takes one column"},
		"a*dose where a, b":                 {"b is declared", "does not use"},
		"a*dose where a~3 in [0,1]":         {"outside its range"},
		"a*dose where a~1y":                 {"date column"},
		"dose + a*dose where a":             {"collinear", "a does only what the intercept and"},
		"a*b*dose where a, b":               {"b does only what a can", "prior"},
		"a*step(year-c) where a, c":         {"no slope in c", "sigmoid"},
		"sqrt(-dose-a^2) where a":           {"no start", "a~VALUE", "root of"},
		"log(dose-a) where a=5":             {"no value at its start", "row "},
		"kepler(year,P,0,e,0) where P, e=1": {"outside its range [0,0.999]"},
	} {
		_, err := gp.Fit(t.Context(), "noise", d.table(), d.y, gp.Mean(mean))
		t.Run(mean, func(t *testing.T) { wantError(t, err, words...) })
	}

	m := fit(t, "noise", d.table(), d.y, gp.Mean("log(dose) + factor(site)"), gp.BestFit())
	d.site[2] = 7
	_, err := m.Predict(t.Context(), d.table())
	wantError(t, err, `row 3, column "site"`, `level "7"`, "iid")
	_, err = m.Add(t.Context(), d.table(), d.y)
	wantError(t, err, "row 3", `level "7"`)
	d.site[2], d.dose[4] = 5, 0
	_, err = m.Sample(t.Context(), d.table(), 1)
	wantError(t, err, `row 5, column "dose"`, "log of 0")
}

func TestComparePrefersTheMeanThatMadeTheData(t *testing.T) {
	x := steps(40, 0.25)
	y := noisy(x, 1, func(v float64) float64 { return 7 + 0.25*v })
	var models []*gp.Model
	for _, mean := range []string{"centre", "1", "x", "x + x^2 + sin(x)", "linear"} {
		models = append(models, fit(t, "noise", x, y, gp.Mean(mean), gp.BestFit()))
	}
	c := must(gp.Compare(models...))
	of := func(k int) float64 { return c.LogEvidence[slices.Index(c.Models, models[k])] }
	if of(2) < max(of(0), of(1), of(3))+1 {
		t.Errorf("the line is not ahead:\n%v", c)
	}
	near(t, "a constant by two names", of(1), of(0), 0.6) // one maximises the likelihood, and one the restricted likelihood
	near(t, "a line by two names", of(2), of(4), 0.3)
}

func TestDerivativesAndIntegralsOfAFormula(t *testing.T) {
	x := each(steps(60, 0.1), func(v float64) float64 { return v + 0.5 })
	y := noisy(x, 1e-3, func(v float64) float64 { return 1 + 2*math.Log(v) + 3*math.Exp(-v/1.5) + math.Sin(v) })
	m := fit(t, "noise", x, y, gp.Mean("log(x) + a*exp(-x/s) + offset(sin(x)) where a, s"))
	near(t, "the slope", must(m.Derivative(t.Context(), gp.At(2.0))).Mean[0], 1-2*math.Exp(-2/1.5)+math.Cos(2), 2e-3)
	primitive := func(v float64) float64 { return v + 2*(v*math.Log(v)-v) - 4.5*math.Exp(-v/1.5) - math.Cos(v) }
	near(t, "the integral", must(m.Integral(t.Context(), []float64{1, 5})).Mean, primitive(5)-primitive(1), 2e-3)
	_, err := m.Integral(t.Context(), []float64{-1, 5})
	wantError(t, err, "log of -1")
}

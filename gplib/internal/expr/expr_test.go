package expr

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

func bind(source string) (*Expr, error) {
	f, err := dsl.ParseFormula(source)
	if err != nil {
		return nil, err
	}
	return Bind(f.Body, Scope{Source: source, Variables: []string{"x", "Dose rate"}, Parameters: []string{"a", "slope", "w"}, Noun: "column"})
}

func mustBind(t *testing.T, source string) *Expr {
	t.Helper()
	e, err := bind(source)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

var psi = []float64{0.4, 1.7, 2.2}

// columns returns more rows than a block has.
func columns() [][]float64 {
	r := rand.New(rand.NewPCG(1, 2))
	column := func(int) []float64 { return list.Make(blockRows+44, func(int) float64 { return 0.1 + r.Float64() }) }
	return list.Make(2, column)
}

func values(e *Expr, x [][]float64, psi []float64) []float64 {
	v := make([]float64, len(x[0]))
	e.Value(v, x, psi)
	return v
}

var sources = map[string]func(x, z float64) float64{
	"a + slope*x - 2/dose_rate":          func(x, z float64) float64 { return 0.4 + 1.7*x - 2/z },
	"-x^2 + x^slope + a^'Dose rate'":     func(x, z float64) float64 { return -x*x + math.Pow(x, 1.7) + math.Pow(0.4, z) },
	"exp(-x/a)*log(x*slope)/log10(3+x)":  func(x, _ float64) float64 { return math.Exp(-x/0.4) * math.Log(x*1.7) / math.Log10(3+x) },
	"sqrt(abs(x-a)+1) + tanh(X*A)":       func(x, _ float64) float64 { return math.Sqrt(math.Abs(x-0.4)+1) + math.Tanh(x*0.4) },
	"sin(2*pi*x/w)*cos(x) + tan(a*x)":    func(x, _ float64) float64 { return math.Sin(2*math.Pi*x/2.2)*math.Cos(x) + math.Tan(0.4*x) },
	"atan(x/a) + sigmoid(slope*x)":       func(x, _ float64) float64 { return math.Atan(x/0.4) + 1/(1+math.Exp(-1.7*x)) },
	"min(x,a,dose_rate) + max(x,a*2)":    func(x, z float64) float64 { return min(x, 0.4, z) + max(x, 0.8) },
	"step(x-a)*x*12h + exp(a)":           func(x, _ float64) float64 { return math.Floor(min(x/0.4, 1))*x/2 + math.Exp(0.4) },
	"kepler(9*x,slope,dose_rate,0,w)":    func(x, z float64) float64 { return -math.Sin(2 * math.Pi * (9*x - z) / 1.7) },
	"kepler(9*x,slope,dose_rate,2*a,w)":  func(x, z float64) float64 { return velocity(9*x, 1.7, z, 0.8, 2.2) },
	"kepler(x,slope,a,dose_rate/1.2,-w)": func(x, z float64) float64 { return velocity(x, 1.7, 0.4, z/1.2, -2.2) },
	"a":                                  func(_, _ float64) float64 { return 0.4 },
}

// velocity follows the textbook, by way of the time of periastron and bisection.
func velocity(t, period, tc, e, w float64) float64 {
	ratio := math.Sqrt((1 + e) / (1 - e))
	atConjunction := 2 * math.Atan(math.Tan((math.Pi/2-w)/2)/ratio)
	tp := tc - period/(2*math.Pi)*(atConjunction-e*math.Sin(atConjunction))
	m := 2 * math.Pi * (t - tp) / period
	low, high := m-1, m+1
	for range 60 {
		if mid := (low + high) / 2; mid-e*math.Sin(mid) < m {
			low = mid
		} else {
			high = mid
		}
	}
	return math.Cos(2*math.Atan(ratio*math.Tan(low/2))+w) + e*math.Cos(w)
}

func TestValues(t *testing.T) {
	x := columns()
	for source, want := range sources {
		for i, got := range values(mustBind(t, source), x, psi) {
			if !(math.Abs(got-want(x[0][i], x[1][i])) < 1e-11) {
				t.Fatalf("%s is %v in row %d, want %v", source, got, i, want(x[0][i], x[1][i]))
			}
		}
	}
}

func TestEveryFunctionIsTested(t *testing.T) {
	all := ""
	for source := range sources {
		all += source
	}
	for _, f := range Functions {
		if !strings.Contains(all, f.Name+"(") {
			t.Errorf("no source calls %s", f.Name)
		}
	}
}

func TestDerivativesMatchDifferences(t *testing.T) {
	const h = 1e-7
	x := columns()
	n := len(x[0])
	dirty := func(int) []float64 { return slices.Repeat([]float64{9}, n) }
	for source := range sources {
		e := mustBind(t, source)
		d := Partials{Variables: list.Make(2, dirty), Parameters: list.Make(3, dirty)}
		e.Differentiate(make([]float64, n), x, psi, d)
		for k, exact := range slices.Concat(d.Variables, d.Parameters) {
			moved := func(by float64) []float64 {
				x, psi := slices.Clone(x), slices.Clone(psi)
				if k < len(x) {
					x[k] = list.Map(x[k], func(v float64) float64 { return v + by })
				} else {
					psi[k-len(x)] += by
				}
				return values(e, x, psi)
			}
			above, below := moved(h), moved(-h)
			for i := range n {
				if want := (above[i] - below[i]) / (2 * h); !(math.Abs(exact[i]-want) < 1e-5*(1+math.Abs(want))) {
					t.Fatalf("%s: derivative %d in row %d is %v, want %v", source, k, i, exact[i], want)
				}
			}
		}
	}
}

func TestLimitsAtZeroHaveFiniteDerivatives(t *testing.T) {
	for _, source := range []string{"exp(-(x/slope)^a)", "sqrt(x/a)", "1/(1+exp((a-log(x))/slope))"} {
		d := Partials{Parameters: [][]float64{{9}, {9}, nil}}
		mustBind(t, source).Differentiate(make([]float64, 1), [][]float64{{0}, nil}, psi, d)
		if d.Parameters[0][0] != 0 || d.Parameters[1][0] != 0 {
			t.Errorf("%s has the derivatives %v at x = 0", source, d.Parameters)
		}
	}
}

func TestGoroutinesShareAnExpression(t *testing.T) {
	e, x := mustBind(t, "exp(-x/a)*slope"), columns()
	var group sync.WaitGroup
	for g := range 4 {
		own := []float64{1, float64(g), 0}
		want := values(e, x, own)
		group.Go(func() {
			for range 200 {
				if !slices.Equal(values(e, x, own), want) {
					t.Error("the values changed")
				}
			}
		})
	}
	group.Wait()
}

func wantError(t *testing.T, source string, err error, offset int, message string) {
	t.Helper()
	var e *dsl.Error
	if !errors.As(err, &e) || offset >= 0 && e.Offset != offset || !strings.Contains(e.Message, message) {
		t.Errorf("%.40s: got %v, want %q at %d", source, err, message, offset)
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct {
		source  string
		offset  int
		message string
	}{
		{"1+dose_rat", 2, `did you mean "Dose rate"`},
		{"x*slpoe", 2, `did you mean "slope"`},
		{"x*top", 2, `"where top"`},
		{`"a"`, 0, `no column "a"`},
		{"x+sqr(x)", 2, `did you mean "sqrt"`},
		{"kepler(x,a)", 0, "kepler(t,P,tc,e,w), but has 2"},
		{"log(x,2)", 0, "1 argument"},
		{"sin(2w)", 4, "write 2*w"},
		{strings.Repeat("x+", MaxSteps) + "x", -1, "more than 2,000"},
	} {
		_, err := bind(c.source)
		wantError(t, c.source, err, c.offset, c.message)
	}
}

func TestFaultNamesTheInnermostCause(t *testing.T) {
	x := [][]float64{{1, 0}, {1, 1}}
	e := mustBind(t, "exp(-1/x) + 2*log(x)")
	if err := e.Fault(x, psi, 0, "row 1"); err != nil {
		t.Error(err)
	}
	wantError(t, "log", e.Fault(x, psi, 1, "row 2"), 14, "row 2: log(x) takes the log of 0")
	wantError(t, "kepler", mustBind(t, "kepler(x,1,0,1,0)").Fault(x, psi, 0, ""), 0, "eccentricity 1")
}

func TestLaTeX(t *testing.T) {
	for source, want := range map[string]string{
		"a*(x+1)/sqrt(x)":   `\frac{{a}\cdot \left({x}+\text{1}\right)}{\sqrt{{x}}}`,
		"(-x)^slope-(a-pi)": `{\left(-{x}\right)}^{{\text{slope}}}-\left({a}-\pi \right)`,
		"max(x,dose_rate)":  `\operatorname{max}\left({x},{\text{Dose rate}}\right)`,
	} {
		if got := mustBind(t, source).LaTeX(nil); got != want {
			t.Errorf("%s is %s, want %s", source, got, want)
		}
	}
	if got := LaTeXName(`}\input{$<b>`); got != `\text{  input   b }` {
		t.Errorf("got %s", got)
	}
}

func FuzzBind(f *testing.F) {
	for source := range sources {
		f.Add(source)
	}
	x := [][]float64{{0, -1, 2}, {1e300, 0.5, 3}}
	f.Fuzz(func(t *testing.T, source string) {
		e, err := bind(source)
		if err != nil {
			return
		}
		v := make([]float64, 3)
		e.Differentiate(v, x, psi, Partials{Parameters: [][]float64{make([]float64, 3), nil, nil}})
		for i := range v {
			if finite := !math.IsNaN(v[i]) && !math.IsInf(v[i], 0); finite != (e.Fault(x, psi, i, "") == nil) {
				t.Errorf("%q is %v, with the fault %v", source, v[i], e.Fault(x, psi, i, ""))
			}
		}
		if text := e.LaTeX(nil); strings.Count(text, "{") != strings.Count(text, "}") {
			t.Errorf("%q is typeset as %s", source, text)
		}
	})
}

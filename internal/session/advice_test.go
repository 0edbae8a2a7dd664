package session

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/session/sessiontest"
	"github.com/gpnb/gpnb/kernel"
)

const bikesFile = "date,rides,temp,day of week\n2020-01-01,1,2,a\n2020-01-02,3,4,b\n2020-01-03,2,1,a\n2020-01-04,5,7,b\n"

// bikesNotebook has a table, a model and a few plain variables, in a folder of its own.
func bikesNotebook(t *testing.T) *sessiontest.Notebook {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("bikes.csv", []byte(bikesFile), 0o644); err != nil {
		t.Fatal(err)
	}
	n := open(t)
	mustRun(t, n, `bikes := gp.Read("bikes.csv")
x, y := bikes.Col("temp"), bikes.Col("rides")
m := gp.Fit("se(1,1)+noise(1)", x, y)
m.Save("model.gpnb")
p := m.Predict(1)
xs, n, f, s := []float64{1, 2, 3}, 3, 2.5, "a"
type Point struct{ Lat, Lon float64 }`)
	return n
}

// The caret must stand at ‸, and the first message must end as given.
var slips = []struct{ code, want string }{
	{"‸bkes.Head(3)", "did you mean bikes?"},
	{"‸Bikes", "did you mean bikes?"},
	{"func g(factor float64) float64 { return ‸fcator }", "did you mean factor?"},
	{"‸shwo(1)", "did you mean show?"},
	{"gp.‸Fitt(1)", "did you mean Fit?"},
	{"fmt.‸println(1)", "undefined: fmt.println; did you mean Println?"},
	{`‸Fit("se", x, y)`, "did you mean gp.Fit?"},
	{"‸log(2)", "did you mean math.Log?"},
	{"2 * ‸pi", "did you mean math.Pi?"},
	{`gp.Fit("se", x, y).‸Predcit(1)`, "did you mean Predict?"},
	{"p.‸mean", "did you mean Mean?"},
	{"m.‸summary()", "?m lists what it has"},
	{"Point{‸Latt: 1}", "did you mean Lat?"},
	{"[]*Point{{‸lon: 1}}", "did you mean Lon?"},
	{"‸stat.Mean(xs, nil)", `add import "gonum.org/v1/gonum/stat"`},
	{"show(‸later); later := 1", "used before it is declared"},
	{"1 + ‸later", "would have declared it, but failed"},

	{"bikes.‸rides", `write bikes.Col("rides")`},
	{"few := bikes.Select(\"temp\")\nfew.‸temp", `write few.Col("temp")`},
	{"bikes‸$rides", `write bikes.Col("rides")`},
	{`‸bikes["rides"]`, `write bikes.Col("rides")`},
	{"‸x[0]", "its values are x.Floats() or x.Strings()"},
	{"‸x * 2", "Derive makes a column from each row"},
	{"len(‸bikes)", "write bikes.Len()"},

	{"bikes.Col(‸'rides')", `double quotes: "rides"`},
	{"bikes.Col(‸'x')", `double quotes: "x"`},
	{"bikes.Col(‸rides)", `double quotes: "rides"`},
	{"gp.Fit(‸se, x, y)", `double quotes: "se"`},
	{"s == ‸'a'", `double quotes: "a"`},
	{"bikes.Col(‸“rides”)", `write "`},
	{"1 ‸− 2", "write -"},
	{`gp.Read(‸"C:\Users\me.csv")`, "write `C:\\Users\\me.csv`"},
	{`gp.Cov(‸"se["a b"]")`, `or write each as \"`},
	{`show(‸f"{n}")`, `fmt.Sprintf("n = %v", n)`},

	{"‸z = 3", "write := in place of ="},
	{"for ‸i = 0; i < 3; i++ {}", "write := in place of ="},
	{"‸z <- 3", "write := in place of <-"},
	{"‸my.data <- 3", "my_data := ..."},
	{"n ‸<- 4", "to assign, write ="},
	{"if ‸n = 3 {}", "to compare, write =="},

	{"gp.Fit‸(\"se\", bikes.Col(\"temp\"), y\nm.Plot()", "this ( is not closed; add its )"},
	{"for range 3 {\n\tif n > 1 ‸{\n\t\tn--\n}", "this { is not closed; add its }"},
	{"[]float64‸{1, 2)", "close it with }"},
	{"for { show(1)‸) }", "closes nothing; remove it, or add its partner"},
	{`show(‸"hello)`, `not closed; end it with "`},
	{`gp.Fit(‸"se, x, bikes.Col("rides"))`, `not closed; end it with "`},
	{"s = ‸`a\nb", "not closed; end it with `"},
	{"show(1,\n2‸\n)", "even before its closing bracket"},
	{"bikes.Head(3)\n\t‸.Describe()", "end the line before with the dot"},

	{"‸True", "did you mean true?"},
	{"var e error = ‸None", "Go's is nil"},
	{"‸NA", "math.NaN()"},
	{"‸np.mean(xs)", "see ?math and ?mat"},
	{"‸c(1, 2)", "[]float64{1, 2, 3}"},
	{"xs.‸append(4)", "write xs = append(xs, ...)"},
	{`‸print "a"`, "fmt.Println(...)"},
	{"m.Predict(‸[1, -2.5])", "[]float64{1, -2.5}"},
	{"‸[[1,2],[3,4]]", "[][]float64{{1,2},{3,4}}"},
	{"‸['a', 'bc']", `[]string{"a", "bc"}`},
	{"‸[v for v in xs]", "in a loop"},
	{`v := ‸{"a": 1}`, `map[string]float64{"a": 1}`},
	{"3*n**‸f + 1", "math.Pow(float64(n), f)"},
	{"‸2*f^2 + 1", "math.Pow(f, 2)"},
	{"n = 1 ‸# it's (one", "a comment begins with //, not #"},
	{`gp.Fit("se", x, y, ‸mean='linear')`, `gp.Mean("linear")`},
	{"m.Predict(‸x=2)", "Predict(x any, opts ...gp.Option)"},
	{"gp.Fit(x, y‸)", "Fit(covariance string, x any, y any, opts ...gp.Option)"},
	{"gp.Fit(y ‸~ x)", `gp.Mean("dose + trt"))`},
	{"‸import numpy as np", "(see %help)"},
	{"‸def g(x):\n    return x", "{ return 2 * x }"},
	{"‸for i in range(3):\n    print(i)", "range values { ... }"},
	{"if n > 0‸:\n    show(n)", "with no colon"},
	{"if n > 0 ‸and f > 0 {}", "&&"},
	{"if n > 0 {\n}\n‸else {\n}", "the } before it"},
	{"bikes ‸%>% head()", `t.Sort("x").Head(5)`},

	{"math.Sqrt(‸n + 1)", "write float64(n + 1)"},
	{"math.Sqrt(‸n/2)", "convert first: float64(n) / 2"},
	{"‸f * ((n+1)/len(xs))", "convert first: float64(n+1) / float64(len(xs))"},
	{"math.Sqrt(‸time.Since(time.Now()))", "its method Seconds gives a number"},
	{"func g(k int) { ‸k += f }", "declare it as a float64"},
	{"‸s + 'c'", `double quotes: "c"`},
	{"‸s + s[0]", "write string(s[0])"},
	{`‸[]string{"a"} + s`, "append joins lists"},
	{"‸append(xs, 1); n", "write xs = append(...)"},
	{"‸f * n", "write float64(n)"},
	{"n * ‸0.5", "write float64(n)"},
	{"‸n += f", "as in n := 0.0"},
	{"xs[‸f]", "write int(f)"},
	{"xs[‸-1]", "write xs[len(xs)-1]"},
	{"for v := range xs { ‸f += v }", "for _, v := range xs"},
	{`‸"n = " + n`, "write fmt.Sprint(n)"},
	{"‸f % 2", "math.Mod(f, 2)"},
	{"‸m.LogEvidence + 1", "write m.LogEvidence()"},
	{`gp.Fit("se", x, y, ‸gp.BestFit)`, "write gp.BestFit()"},
	{"‸p.Mean()", "leave out the brackets"},

	// Here any advice would be wrong.
	{"total := ‸totl + 1", "undefined: totl"},
	{"‸list.Size", "undefined: list"},
	{"‸data", "undefined: data"},
	{"‸i", "undefined: i"},
	{"jobs := make(chan int); ‸job <- 1", "undefined: job; did you mean jobs?"},
	{"n * *‸f", "cannot indirect f (variable of type float64)"},
	{"var g float32; ‸g * n", "(mismatched types float32 and int)"},
	{"d := time.Second; ‸d / f", "(mismatched types time.Duration and float64)"},
	{"for v := range in { show(v ‸1) }", "missing ',' in argument list"},
	{"var b byte; ‸b + n", "(mismatched types byte and int)"},
	{"func id[T ~int](v T) { v := ‸:= 1 }", "found ':='"},
	{"type Trip struct { from int ‸5 }", "found 5"},
}

func TestSlipsGetTheirMend(t *testing.T) {
	n := bikesNotebook(t)
	for _, slip := range slips {
		before, after, _ := strings.Cut(slip.code, "‸")
		e, ok := errors.AsType[*kernel.Error](n.Run(t.Context(), before+after).Err)
		if !ok || len(e.Traceback) < 4 {
			t.Errorf("%s: got %v", slip.code, e)
			continue
		}
		message, line, caret := e.Traceback[0], []rune(e.Traceback[1]), len(e.Traceback[2])-1
		marked, _, _ := strings.Cut(after, "\n")
		if !strings.HasSuffix(message, slip.want) || string(line[caret:]) != marked || e.Traceback[len(e.Traceback)-1] != "Nothing in this cell ran." {
			t.Errorf("%s: want %s, got\n%s", slip.code, slip.want, strings.Join(e.Traceback, "\n"))
		}
	}
}

func TestSlipsThatAreFoundAsTheCellRuns(t *testing.T) {
	n := bikesNotebook(t)
	for code, want := range map[string]string{
		`gp.Load("modl.gpnb")`: `did you mean "model.gpnb"?`,
		`gp.Read("bikes")`:     `did you mean "bikes.csv"?`,
		`gp.Data("c02")`:       `did you mean "co2"?`,

		`gp.Fit("se", x, y, gp.Mean("temp + Rides"))`: `"Rides" is what the model predicts`,
		`gp.Fit("se", x, y, gp.Mean("y"))`:            `"y" is what the model predicts`,
		`gp.Fit("se", x, y, gp.Mean("temp + date"))`:  "A mean reads only the columns of x",
	} {
		if err := n.Run(t.Context(), code).Err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", code, err, want)
		}
	}
}

func TestARefusedCellSaysWhatRan(t *testing.T) {
	n := open(t)
	for code, want := range map[string]string{
		"fmt.Println(1)\nnothing":         "Nothing in this cell ran.",
		"%time nothing":                   "Nothing in this cell ran.",
		"fmt.Println(1)\n%who\n\nnothing": "Nothing from line 4 on ran.",
		"%time panic(1)":                  "    %time panic(1)",
	} {
		e, ok := errors.AsType[*kernel.Error](n.Run(t.Context(), code).Err)
		if !ok || e.Traceback[len(e.Traceback)-1] != want {
			t.Errorf("%q: got %#v, want %s", code, e, want)
		}
	}
}

func TestValidGoThatMisleadsGetsAWarning(t *testing.T) {
	n := open(t)
	for code, want := range map[string]string{
		"10^3":                 "math.Pow(10, 3)",
		"math.Exp(-1/2 * 3.0)": "write -1.0/2",
		"math.Pow(8, 4/3)":     "write 4.0/3",
		"print([]int{1})":      "use show or fmt.Println",

		"7/2 + 6^3":      "",
		"math.Sqrt(8/2)": "",
		"1.0/2 + 0/3":    "",
		"0x2^1":          "",
	} {
		got := n.Run(t.Context(), code).Stderr
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
	if got := mustRun(t, n, "time.Now().Unix").Text(); !strings.Contains(got, "to call it") {
		t.Errorf("a method that is not called shows %s", got)
	}
}

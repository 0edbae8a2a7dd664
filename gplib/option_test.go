package gplib_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

func TestAMeanFuncAndAMeanAdd(t *testing.T) {
	months := []float64{100, 10_000, 400, 2500, 900, 6400}
	incidents := []float64{0, 38, 2, 9, 3, 21}
	exposure := gp.MeanFunc(func(x []float64) float64 { return math.Log(x[0]) })
	rate := 73.0 / 20_300
	for _, mean := range []string{"centre", "constant"} {
		for _, opts := range [][]gp.Option{{exposure, gp.Mean(mean)}, {gp.Mean(mean), exposure}} {
			m := fit(t, "se(l=1,sf=1e-4)", months, incidents, append(opts, gp.Likelihood("poisson"))...)
			p := must(m.Predict(t.Context(), []float64{100, 10_000}))
			allNear(t, mean, []float64{p.Mean[0] / 100 / rate, p.Mean[1] / 10_000 / rate}, []float64{1, 1}, 0.01)
		}
	}
}

func TestNoOptionCancelsAnother(t *testing.T) {
	ctx := t.Context()
	mine := gp.Term("mine(l)", ornsteinUhlenbeck)
	for want, opts := range map[string][]gp.Option{
		"gp.Mean is given twice":   {gp.Mean("zero"), gp.Mean("linear")},
		"gp.Seed is given twice":   {gp.Seed(1), gp.Seed(2)},
		"gp.Errors is given twice": {gp.Errors(0.1), gp.Errors(0.2)},
		"mine":                     {mine, gp.Term("mine(l)", func(_, _, _ []float64) float64 { return 1 })},
		`gp.On("slurm")`:           {gp.Bayes(), gp.On("local"), gp.Jobs(3)},
		"sbatch":                   {gp.Bayes(), gp.On("local", "--time=5")},
	} {
		_, err := gp.Fit(ctx, "se+noise", toyX, toyY, opts...)
		wantError(t, err, want)
	}
	m := fit(t, "se+noise", toyX, toyY, gp.Mean("zero"), gp.Mean("Zero"))
	_, err := m.Components(ctx, gp.At(1), gp.Range(0, 2))
	wantError(t, err, "gp.At", "gp.Range")
	_, err = m.Plot(ctx, gp.Range(0, 1), gp.Range(0, 2), gp.Range(0, 3))
	wantError(t, err, "gp.Range")

	svg := func(opts ...gp.Option) string {
		path := filepath.Join(t.TempDir(), "plot.svg")
		must(0, must(m.Plot(ctx, opts...)).Save(path))
		return string(must(os.ReadFile(path)))
	}
	if tall := svg(gp.Range(-2, 1), gp.Range(-500, 500)); !strings.Contains(tall, ">400<") || strings.Contains(svg(gp.Range(-2, 1)), ">400<") {
		t.Error("the second range does not set the y axis")
	}
}

func TestResumedRowsJoinAJournal(t *testing.T) {
	calls := 0
	f := func(x float64) float64 {
		calls++
		return x * x
	}
	bounds, path := []float64{-1, 1}, filepath.Join(t.TempDir(), "log.csv")
	earlier := must(gp.Minimize(t.Context(), f, bounds, gp.Budget(3), gp.Seed(5))).Table()
	must(gp.Minimize(t.Context(), f, bounds, gp.Budget(2), gp.Journal(path)))
	for range 2 {
		must(gp.Minimize(t.Context(), f, bounds, gp.Budget(6), gp.Journal(path), gp.Resume(earlier)))
	}
	if rows := must(gp.Read(path)).Len(); rows != 6 || calls != 6 {
		t.Errorf("the journal has %d rows after %d calls", rows, calls)
	}
}

func TestDocCommentsNameEveryOption(t *testing.T) {
	docs := map[string]string{}
	for _, path := range must(filepath.Glob("*.go")) {
		for _, d := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)).Decls {
			f, ok := d.(*ast.FuncDecl)
			if !ok {
				continue
			}
			name := f.Name.Name
			if f.Recv != nil {
				name = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + name
			}
			docs[name] = f.Doc.Text()
		}
	}
	for call, options := range gp.Accepted {
		doc := docs[strings.Fields(call)[0]]
		if call == "FitBy" { // whose comment refers to that one
			doc += docs["Fit"]
		}
		for _, option := range options {
			if !strings.Contains(doc, "["+option+"]") {
				t.Errorf("the comment on %s does not name [%s]", call, option)
			}
		}
	}
}

func TestAListOfValuesTakesALoneCallsError(t *testing.T) {
	m := must(gp.Fit(t.Context(), "se(l=2,sf=1)+noise(sn=0.3)", toyX, toyY))
	for name, option := range map[string]func(...any) gp.Option{"By": gp.By, "Cuts": gp.Cuts, "Phase": gp.Phase, "Seasons": gp.Seasons} {
		if err := option(m.Param("0.l")).Err(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if err := option(m.Param("0.period")).Err(); err == nil || !strings.Contains(err.Error(), "0.period") {
			t.Errorf("%s of a call that failed gives %v", name, err)
		}
	}
}

package gplib_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/datasets"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

func embedded(t *testing.T, cov string, y any, dims int, opts ...gp.Option) *gp.Embedding {
	t.Helper()
	e, err := gp.Embed(t.Context(), cov, y, dims, opts...)
	if err != nil {
		t.Fatalf("%s: %v", cov, err)
	}
	return e
}

func helixAt(t float64) []float64 { return []float64{math.Cos(t), math.Sin(t), t} }

func helix() (rows [][]float64) {
	for i := range 20 {
		rows = append(rows, helixAt(3*float64(i)/19))
	}
	return rows
}

func flow(rows, seed int) *table.Table { return must(datasets.SimulateFlow(rows, seed)) }

func patternsOf(t *table.Table) []string { return must(t.Col("pattern")).Strings() }

// neighbourErrors counts the points whose nearest other among the known has another label.
func neighbourErrors(points [][]float64, labels []string, known [][]float64, knownLabels []string) (wrong int) {
	for i, p := range points {
		nearest, label := math.Inf(1), ""
		for j, k := range known {
			if d := floats.Distance(p, k, 2); d > 0 && d < nearest {
				nearest, label = d, knownLabels[j]
			}
		}
		if label != labels[i] {
			wrong++
		}
	}
	return wrong
}

func TestEmbeddingSeparatesFlowPatternsBetterThanItsStart(t *testing.T) {
	data := flow(120, 1)
	labels, limit := patternsOf(data), gp.Iterations(100)
	wrong := func(opts ...gp.Option) int {
		x := embedded(t, "se+noise", data, 2, append(opts, gp.NoScale())...).Latent()
		return neighbourErrors(x, labels, x, labels)
	}
	pca := wrong(gp.Iterations(0))
	for _, o := range []gp.Option{gp.Optimizer("lbfgs"), gp.Optimizer("scg"), gp.Start("isomap")} {
		if got := wrong(o, limit); 3*got > pca {
			t.Errorf("%v: %d errors, and PCA has %d", o, got, pca)
		}
	}
}

func TestEmbeddingLikelihoodIsThatOfRegressions(t *testing.T) {
	y := append(helix(), helixAt(0))
	e := embedded(t, "matern32+noise(sn=0.1)", y, 1, gp.NoScale())
	total, at := 0.0, must(e.Reconstruct(t.Context(), 0.3))
	for j := range 3 {
		column := make([]float64, len(y))
		for i := range y {
			column[i] = y[i][j]
		}
		m := must(gp.Fit(t.Context(), e.Cov(), e.Latent(), column))
		total += m.LogEvidence()
		p := must(m.Predict(t.Context(), 0.3))
		allNear(t, "the reconstruction", []float64{at.Mean[0][j], at.SD[0][j], at.MapSD[0][j]}, []float64{p.Mean[0], p.SD[0], p.LatentSD[0]}, 1e-8)
	}
	near(t, "the log likelihood", e.LogLikelihood(), total, 1e-8)
}

func TestEmbeddingIgnoresUnits(t *testing.T) {
	y, other := helix(), helix()
	for _, row := range other {
		row[0], row[2] = 1e6+1e3*row[0], 1e-9*row[2]
	}
	a, b := embedded(t, "se+noise(sn=0.1)", y, 1, gp.Iterations(10)), embedded(t, "se+noise(sn=0.1)", other, 1, gp.Iterations(10))
	allNear(t, "the coordinates", slices.Concat(b.Latent()...), slices.Concat(a.Latent()...), 1e-6)
	ra, rb := must(a.Reconstruct(t.Context(), 0.2)), must(b.Reconstruct(t.Context(), 0.2))
	allNear(t, "the reconstruction", []float64{rb.Mean[0][0] - 1e6, rb.SD[0][0]}, []float64{1e3 * ra.Mean[0][0], 1e3 * ra.SD[0][0]}, 1e-5)
}

func TestPlaceANewRow(t *testing.T) {
	for _, method := range []string{"exact", "variational"} {
		e := embedded(t, "se+noise", helix(), 1, gp.Method(method), gp.Iterations(200))
		x, want, nan := e.Latent(), helixAt(1.5), math.NaN()
		placed := must(e.Place(t.Context(), [][]float64{want, {want[0], nan, nan}, {9, 9, 9}, {1, 0, 3}}))
		for i := range 2 {
			if v := placed.Latent[i][0]; (v-x[9][0])*(v-x[10][0]) >= 0 {
				t.Errorf("%s: row %d is at %g, not between %g and %g", method, i, v, x[9][0], x[10][0])
			}
			allNear(t, "the reconstruction", placed.Mean[i], want, 0.01)
		}
		wantMessage(t, placed.Warnings(), "resembles 2 rows, first row 2")
		allNear(t, "one flat row", must(e.Place(t.Context(), want)).Latent[0], placed.Latent[0], 1e-6)
	}
}

func TestPlaceRowsOfATable(t *testing.T) {
	train, test := flow(120, 1), flow(70, 2)
	e := embedded(t, "", train, 2, gp.NoScale(), gp.Iterations(60))
	gappy := must(must(test.Drop("oil2")).With(table.Numbers("OIL2", slices.Repeat([]float64{math.NaN()}, 70))))
	placed := must(e.Place(t.Context(), gappy))
	if wrong := neighbourErrors(placed.Latent, patternsOf(test), e.Latent(), patternsOf(train)); wrong > 7 {
		t.Errorf("%d of 70 rows lie beside another pattern", wrong)
	}
	covered := 0
	for i, truth := range must(must(test.Col("oil2")).Floats()) {
		if math.Abs(placed.Mean[i][2]-truth) < 2*placed.SD[i][2] {
			covered++
		}
	}
	if covered < 56 {
		t.Errorf("only %d of 70 hidden cells are within 2 sd", covered)
	}
	_, err := e.Place(t.Context(), must(test.Drop("oil2")))
	wantError(t, err, `no column "oil2"`, "NaN")
	_, err = e.Place(t.Context(), []float64{1, 2})
	wantError(t, err, "rows of 12 values")
	_, err = e.Place(t.Context(), slices.Repeat([]float64{math.NaN()}, 12))
	wantError(t, err, "every cell is missing")
}

func TestVariationalFindsTheNumberOfDimensions(t *testing.T) {
	var y [][]float64
	noise := noisy(make([]float64, 600), 0.03, func(float64) float64 { return 0 })
	for i := range 100 {
		a, b := float64(i%10)/4, float64(i/10)/4
		y = append(y, []float64{a, b, math.Sin(a), math.Cos(b), a * b / 2, math.Sin(a + b)})
		floats.Add(y[i], noise[6*i:6*i+6])
	}
	for cov, kind := range map[string]gp.EvidenceKind{"": gp.LowerBound, "matern52(ard)+noise": gp.Approximate} {
		e := embedded(t, cov, y, 4, gp.Method("variational"), gp.Inducing(20), gp.Iterations(200))
		if r := slices.Sorted(slices.Values(e.Relevance())); r[1] > 0.05 || r[2] < 0.5 || e.EvidenceKind() != kind {
			t.Errorf("%q: the relevances are %.3f, and the likelihood is %s", cov, r, e.EvidenceKind())
		}
		wantMessage(t, []string{e.String()}, "use 2 of the 4 dimensions")
	}
}

func TestEmbedObeysTheString(t *testing.T) {
	e := embedded(t, "se(l=@a,sf=1.5)+matern32(l=@a,sf in [0.2,0.4])+noise(sn in [0.3,1])", helix(), 1)
	p := map[string]float64{}
	for _, param := range e.Params() {
		p[param.Key] = param.Values[0]
	}
	if p["0.l"] != p["1.l"] || p["0.sf"] != 1.5 || p["1.sf"] < 0.2 || p["1.sf"] > 0.4 || p["2.sn"] < 0.3 || p["2.sn"] > 0.301 {
		t.Errorf("the parameters are %v", p)
	}
	wantMessage(t, e.Warnings(), "2.sn=0.3")
	own := steps(20, 0.1)
	still := embedded(t, "se(l~2,sf~3)+noise(sn~0.5)", helix(), 1, gp.Start(own), gp.Iterations(0))
	allNear(t, "the start", slices.Concat(still.Latent()...), own, 0)
	near(t, "the starting length", still.Params()[0].Values[0], 2, 1e-12)
	near(t, "sf under a tight prior", embedded(t, "se(sf prior lognormal(0,0.001))+noise", helix(), 1).Params()[1].Values[0], 1, 0.01)
}

func TestEmbedWarnsOfOddData(t *testing.T) {
	y := append(helix(), helixAt(0), []float64{1, math.NaN(), 2}, helixAt(1))
	for i := range y {
		y[i] = append(y[i], 7)
	}
	e := embedded(t, "se", y, 1, gp.Iterations(3))
	wantMessage(t, e.Warnings(), "1 row dropped", `constant column left out of the fit: "y3"`, "1 repeated row", "no noise", "stopped after 3 iterations")
	if x, rows := e.Latent(), e.Rows(); len(x) != 22 || rows[21] != 22 || x[20][0] != x[0][0] {
		t.Errorf("rows %v are at %v", rows, x)
	}
	if r := must(e.Reconstruct(t.Context(), 0)); r.Mean[0][3] != 7 || r.SD[0][3] != 0 {
		t.Errorf("the constant column comes back as %g ± %g", r.Mean[0][3], r.SD[0][3])
	}
	wantMessage(t, embedded(t, "se(l=1e-9)+noise", helix(), 1).Warnings(), "pure noise")
	wantMessage(t, embedded(t, "", flow(2001, 1), 2, gp.Iterations(0)).Warnings(), "variational method was used", "labels the rows")
}

func TestEmbedRefuses(t *testing.T) {
	for _, c := range []struct {
		cov    string
		y      any
		dims   int
		option gp.Option
		want   string
	}{
		{y: helix(), dims: 3, want: "give at most 2"},
		{y: helix(), want: "give from 1"},
		{y: steps(9, 1), dims: 1, want: "only one column"},
		{y: slices.Repeat(helix()[:2], 5), dims: 1, want: "only 2 different rows"},
		{y: []string{"a", "b"}, dims: 1, want: "no column of numbers"},
		{"brownian+noise", helix(), 1, gp.Option{}, "brownian has no gradient"},
		{"se[0]+noise", helix(), 2, gp.Option{}, "reads the latent dimension x1"},
		{"se(len=1)", helix(), 1, gp.Option{}, `no parameter "len"`},
		{"se", helix(), 1, gp.Method("variational"), "+noise"},
		{"", helix(), 1, gp.Optimizer("neldermead"), "lbfgs or scg"},
		{"", helix(), 1, gp.Inducing(501), "at most 500"},
		{"", helix(), 1, gp.Start("tsne"), "pca, isomap"},
		{"", helix(), 1, gp.Start(steps(5, 1)), "it needs 20 of 1"},
		{"", helix(), 1, gp.Start(steps(20, 0)), "is constant"},
		{"", helix(), 1, gp.Labels([]int{1, 2}), "labels has 2"},
		{"", helix(), 1, gp.Labels("kind"), `no column "kind"`},
	} {
		_, err := gp.Embed(t.Context(), c.cov, c.y, c.dims, c.option)
		wantError(t, err, c.want)
	}
}

func TestEmbedReportsProgressAndStops(t *testing.T) {
	for _, o := range []gp.Option{gp.Method("exact"), gp.Method("variational"), gp.Start("isomap")} {
		ctx, cancel := context.WithCancel(t.Context())
		var updates []progress.Update
		_, err := gp.Embed(progress.With(ctx, func(u progress.Update) {
			if updates = append(updates, u); len(updates) == 3 {
				cancel()
			}
		}), "", flow(50, 1), 2, o)
		if cancel(); !errors.Is(err, context.Canceled) || len(updates) != 4 || !updates[3].Done {
			t.Errorf("the error is %v after %v", err, updates)
		}
	}
}

func TestEmbeddingSavesLoadsAndPlots(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "flow.gpnb"), flow(40, 1)
	for dims, method := range map[int]string{1: "exact", 3: "variational"} {
		e := embedded(t, "", data, dims, gp.Method(method), gp.Iterations(10), gp.Labels("Pattern"))
		if err := e.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded := must(gp.LoadEmbedding(path))
		a, b := must(e.Place(t.Context(), data.Head(2))), must(loaded.Place(t.Context(), data.Head(2)))
		if e.HTML() != loaded.HTML() || e.Table().String() != loaded.Table().String() || !reflect.DeepEqual(a.SD, b.SD) {
			t.Errorf("it was\n%v\nand is\n%v", e, loaded)
		}
		picture := filepath.Join(t.TempDir(), "flow.svg")
		if err := must(b.Plot(t.Context(), gp.PCA())).Save(picture); err != nil {
			t.Fatal(err)
		}
		must(loaded.Plot(t.Context(), gp.Labels("oil1")))
		if svg := string(must(os.ReadFile(picture))); strings.Count(svg, "<") < 80 {
			t.Errorf("the picture lacks the 80 points: %s", svg)
		}
	}
	_, err := gp.Load(path)
	wantError(t, err, "gp.LoadEmbedding")
	if err := must(gp.Fit(t.Context(), "se+noise", toyX, toyY)).Save(path); err != nil {
		t.Fatal(err)
	}
	_, err = gp.LoadEmbedding(path)
	wantError(t, err, "open it with gp.Load")
}

func ExampleEmbed() {
	ctx := context.Background()
	var y [][]float64 // points along a helix
	for t := 0.0; t < 3; t += 0.2 {
		y = append(y, []float64{math.Cos(t), math.Sin(t), t})
	}
	e, err := gp.Embed(ctx, "se+noise", y, 1)
	if err != nil {
		log.Fatal(err)
	}
	placed, err := e.Place(ctx, []float64{math.NaN(), math.NaN(), 1.1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f, and the truth is %.2f\n", placed.Mean[0], []float64{math.Cos(1.1), math.Sin(1.1), 1.1})
	// Output: [0.45 0.89 1.10], and the truth is [0.45 0.89 1.10]
}

func ExampleLoadEmbedding() {
	iris, _ := gp.Data("iris")
	e, err := gp.Embed(context.Background(), "se+noise", iris.Head(20), 2, gp.Labels("species"), gp.Iterations(20))
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	if err := e.Save(filepath.Join(dir, "iris.gpnb")); err != nil {
		log.Fatal(err)
	}
	loaded, err := gp.LoadEmbedding(filepath.Join(dir, "iris.gpnb"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Len(), loaded.Table().Names(), loaded.Cov() == e.Cov())
	// Output: 20 [x0 x1 species] true
}

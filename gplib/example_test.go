package gplib_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"

	gp "github.com/gpnb/gpnb/gplib"
)

func ExampleFit() {
	ctx := context.Background()
	x := []float64{-1.5, -1, -0.75, -0.4, -0.25, 0}
	y := []float64{-1.65, -1.1, -0.33, 0.22, 0.55, 0.88}
	m, err := gp.Fit(ctx, "se+noise(sn=0.3)", x, y)
	if err != nil {
		log.Fatal(err)
	}
	p, err := m.Predict(ctx, 0.2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("l = %.2f, y* = %.1f ± %.1f\n", must(m.Param("0.l")), p.Mean[0], 2*p.SD[0])
	// Output: l = 0.99, y* = 1.0 ± 1.1
}

func ExampleBestFit() {
	ctx := context.Background()
	m := must(gp.Fit(ctx, "se+noise(sn=0.3)", toyX, toyY, gp.BestFit()))
	p := must(m.Predict(ctx, 0.2))
	fmt.Println(m.Table())
	fmt.Printf("y* = %.2f, variance %.2f\n", p.Mean[0], p.SD[0]*p.SD[0])
	// Output:
	// parameter  term   value    status
	// 0.l        se     0.99031  fitted
	// 0.sf       se     1.2679   fitted
	// 1.sn       noise  0.3      fixed
	// y* = 0.95, variance 0.21
}

func ExampleData() {
	co2 := must(gp.Data("co2")).Head(120)
	m := must(gp.Fit(context.Background(), "se+periodic(p)+noise", must(co2.Col("year")), must(co2.Col("ppm"))))
	fmt.Printf("a period of %.2f years\n", must(m.Param("1.p")))
	// Output: a period of 1.00 years
}

func ExampleDataFile() {
	defer os.RemoveAll("gpnb-data")
	path := must(gp.DataFile("simulated-trial"))
	fmt.Println(path, must(gp.Read(path)).Names())
	// Output: gpnb-data/simulated-trial.csv [patient arm week pressure]
}

func ExampleCov() {
	k := must(gp.Cov("se(l=1,sf=1.27)+noise(sn=0.3)"))
	fmt.Printf("%.2f\n", must(k.Matrix(context.Background(), []float64{-1.5, -1})).Rows())
	fmt.Printf("%.2f\n", must(k.Cross(context.Background(), 0.2, toyX)).Rows())
	// Output:
	// [[1.70 1.42] [1.42 1.70]]
	// [[0.38 0.79 1.03 1.35 1.46 1.58]]
}

func ExampleCompare() {
	ctx := context.Background()
	fmt.Println(must(gp.Compare(must(gp.Fit(ctx, "noise", toyX, toyY)), must(gp.Fit(ctx, "se+noise", toyX, toyY)))))
	// Output:
	// model                 log evidence  behind  kind   fitted    BIC
	// se+noise                     -2.51     0.0  exact       3  10.39
	// noise, constant mean         -7.91     5.4  exact       1  17.61
	// note: some models take the level of y as known, so a constant mean is scored at its best value too
}

func ExampleTerm() {
	ou := gp.Term("ou(l)", func(x, z, p []float64) float64 { return math.Exp(-math.Abs(x[0]-z[0]) / p[0]) })
	m := must(gp.Fit(context.Background(), "ou(l=2,sf=1)+noise(sn=0.3)", toyX, toyY, ou))
	builtIn := must(gp.Fit(context.Background(), "matern12(l=2,sf=1)+noise(sn=0.3)", toyX, toyY))
	fmt.Println(math.Abs(m.LogEvidence()-builtIn.LogEvidence()) < 1e-12)
	// Output: true
}

func ExampleLoad() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "toy.gpnb")
	if err := must(gp.Fit(context.Background(), "se(l=1,sf=1.27)+noise(sn=0.3)", toyX, toyY)).Save(path); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(gp.Load(path)).Cov())
	// Output: se(l=1,sf=1.27)+noise(sn=0.3)
}

func ExampleRead() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "export.csv")
	if err := os.WriteFile(path, []byte("Tag;Höhe\n01.02.2024;1,5\n02.02.2024;2,25\n"), 0o644); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(gp.Read(path, gp.Dates("dmy"))))
	// Output:
	// Tag         Höhe
	// 2024-02-01  1.50
	// 2024-02-02  2.25
}

func ExampleLoadGroups() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "shops.gpnb")
	quarter, sales, shop := twoShops()
	must(0, must(gp.FitBy(context.Background(), "linear+noise", quarter, sales, shop, gp.BestFit())).Save(path))
	fmt.Println(must(gp.LoadGroups(path)).Names())
	// Output: [north south]
}

func ExampleLoadMixture() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "regimes.gpnb")
	x := steps(40, 0.25)
	y := noisy(x, 0.1, func(v float64) float64 { return math.Sin(v) + 5*math.Floor(v/5) })
	must(0, must(gp.Mix(context.Background(), "se+noise", x, y, gp.Experts(2), gp.BestFit())).Save(path))
	fmt.Printf("%q\n", must(gp.LoadMixture(path)).Regions())
	// Output: ["x < 5" "x ≥ 5"]
}

func ExampleWithContext() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_, err := gp.Read("table/testdata/wells.csv", gp.WithContext(ctx))
	fmt.Println(errors.Is(err, context.Canceled))
	// Output: true
}

func ExampleVariogram() {
	x, y := []float64{0, 1, 2, 3, 4}, []float64{1, 3, 5, 7, 9}
	fmt.Println(must(gp.Variogram(context.Background(), x, y, gp.Cutoff(2.5), gp.Bins(2))).Table())
	// Output:
	// pairs  distance  gamma
	//     4         1      2
	//     3         2      8
}

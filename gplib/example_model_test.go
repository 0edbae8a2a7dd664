package gplib_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	gp "github.com/gpnb/gpnb/gplib"
)

// toyModel is the regression of the first tutorial, at its best parameters as there.
func toyModel() *gp.Model {
	return must(gp.Fit(context.Background(), "se+noise(sn=0.3)", toyX, toyY, gp.BestFit()))
}

// co2Model is a trend and a yearly cycle in the first ten years at Mauna Loa.
func co2Model() *gp.Model {
	co2 := must(gp.Data("co2")).Head(120)
	return must(gp.Fit(context.Background(), "linear+periodic(p=1)+noise", must(co2.Col("year")), must(co2.Col("ppm"))))
}

func ExampleModel_Predict() {
	p := must(toyModel().Predict(context.Background(), []float64{-1, 0.2}, gp.Level(0.9)))
	fmt.Printf("%.2f to %.2f\n", p.Lower, p.Upper)
	// Output: [-1.53 0.20] to [-0.36 1.70]
}

func ExampleModel_Plot() {
	figure := must(toyModel().Plot(context.Background(), gp.Range(-2, 1))).Title("Six points")
	fmt.Printf("%s\n", must(figure.PNG())[1:4])
	// Output: PNG
}

func ExampleModel_Add() {
	m := toyModel()
	grown := must(m.Add(context.Background(), 0.2, 1.0))
	fmt.Println(m.Len(), grown.Len(), m.Cov() == grown.Cov())
	// Output: 6 7 true
}

func ExampleModel_Sample() {
	samples := must(toyModel().Sample(context.Background(), []float64{-1, 0, 1}, 5, gp.Seed(2)))
	fmt.Println(len(samples.Values), "functions at", len(samples.Values[0]), "points")
	// Output: 5 functions at 3 points
}

func ExampleModel_Score() {
	score := must(toyModel().Score(context.Background(), []float64{-1.2, 0.2}, []float64{-1.3, 0.9}))
	fmt.Printf("RMSE %.2f, coverage %.0f%%\n", score.RMSE, 100*score.Coverage)
	// Output: RMSE 0.04, coverage 100%
}

func ExampleModel_LeaveOneOut() {
	fmt.Printf("RMSE %.2f\n", must(toyModel().LeaveOneOut(context.Background())).RMSE)
	// Output: RMSE 0.18
}

func ExampleModel_Components() {
	for _, part := range must(co2Model().Components(context.Background(), gp.At(1965.4))).Parts {
		fmt.Printf("%s adds %.1f ppm\n", part.Name, part.Mean[0])
	}
	// Output:
	// 0: linear adds 1.4 ppm
	// 1: periodic adds 2.7 ppm
}

func ExampleModel_Derivative() {
	slope := must(toyModel().Derivative(context.Background(), gp.At(-0.75)))
	fmt.Printf("%.1f ± %.1f\n", slope.Mean[0], slope.SD[0])
	// Output: 2.1 ± 0.4
}

func ExampleModel_Backtest() {
	for _, forecast := range must(co2Model().Backtest(context.Background(), gp.Cuts(1964, 1966))).Folds {
		fmt.Printf("%d months, RMSE %.1f ppm\n", len(forecast.Observed), forecast.RMSE)
	}
	// Output:
	// 21 months, RMSE 0.6 ppm
	// 31 months, RMSE 0.7 ppm
}

func ExampleModel_StandardErrors() {
	e := must(toyModel().StandardErrors(context.Background()))
	fmt.Printf("%s is from %.1f to %.1f\n", e.Keys[0], e.Lower[0], e.Upper[0])
	// Output: 0.l is from 0.3 to 3.6
}

func ExampleModel_Relevance() {
	x := make([][]float64, 30)
	y := make([]float64, len(x))
	for i := range x {
		x[i] = []float64{float64(i % 6), float64(i / 6)}
		y[i] = x[i][1] * x[i][1]
	}
	r := must(must(gp.Fit(context.Background(), "se(ard)+noise(sn=0.1)", x, y)).Relevance(context.Background()))
	fmt.Println(r.Inputs, r.Effect[1] < 0.01)
	// Output: [x1 x0] true
}

func ExampleTerms() {
	first := gp.Terms()[0]
	fmt.Println(first.Name, "is", first.Formula)
	// Output: se is sf² exp(−r²/2)
}

// rentModel has a slope in the area, and a level for each owner.
func rentModel() *gp.Model {
	x, rent := rents()
	return must(gp.Fit(context.Background(), "iid[owner]+noise", x, rent, gp.Mean("area"), gp.BestFit()))
}

func ExampleModel_Coefficients() {
	t := must(rentModel().Coefficients(context.Background()))
	fmt.Printf("%s: %.1f\n", must(t.Col("name")).Strings(), must(must(t.Col("estimate")).Floats()))
	// Output: [intercept area]: [300.1 8.0]
}

func ExampleModel_RandomEffects() {
	t := must(rentModel().RandomEffects(context.Background()))
	fmt.Printf("%s: %.0f\n", must(t.Col("level")).Strings(), must(must(t.Col("estimate")).Floats()))
	// Output: [A B C D E]: [-59 18 91 -33 -17]
}

func ExampleModel_Predict_along() {
	p := must(rentModel().Predict(context.Background(), gp.Along("owner"), gp.Hold("area", 70)))
	fmt.Printf("%.0f\n", p.Mean)
	// Output: [802 878 952 827 843]
}

func ExampleModel_Effects() {
	e := must(rentModel().Effects(context.Background()))
	fmt.Printf("%s: %.0f\n", e.Inputs[1], e.Mean[1])
	// Output: owner: [802 878 952 827 843]
}

func ExampleModel_Sobol() {
	s := must(rentModel().Sobol(context.Background(), "area in [40,100]"))
	fmt.Printf("%s explain %.1f of the variance\n", s.Inputs, s.First)
	// Output: [area owner] explain [0.9 0.1] of the variance
}

func ExampleModel_Diagnose() {
	figure := must(toyModel().Diagnose(context.Background()))
	fmt.Printf("%s\n", must(figure.PNG())[1:4])
	// Output: PNG
}

func ExampleModel_Surface() {
	s := must(toyModel().Surface(context.Background(), "0.l", "0.sf"))
	fmt.Printf("the highest is %.1f\n", slices.Max(slices.Concat(s.LogEvidence...)))
	// Output: the highest is -4.2
}

func ExampleModel_Variogram() {
	v := must(toyModel().Variogram(context.Background(), gp.Cutoff(1.6), gp.Bins(2)))
	fmt.Printf("%.1f in the data, and %.1f in the model\n", v.Gamma, v.Model)
	// Output: [0.5 2.3] in the data, and [0.3 0.9] in the model
}

func ExamplePrediction_Save() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "predicted.csv")
	must(0, must(toyModel().Predict(context.Background(), gp.Range(-2, 1))).Save(path))
	fmt.Printf("%q\n", must(gp.Read(path)).Names())
	// Output: ["x" "mean" "sd" "latent sd" "lower" "upper" "median"]
}

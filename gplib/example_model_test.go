package gplib_test

import (
	"context"
	"fmt"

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

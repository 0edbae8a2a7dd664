package gplib_test

import (
	"context"
	"fmt"
	"log"
	"math"

	gp "github.com/gpnb/gpnb/gplib"
)

func ExampleMinimize() {
	f := func(x float64) float64 { return x*x/10 + math.Sin(x) }
	study, err := gp.Minimize(context.Background(), f, []float64{-10, 10}, gp.Budget(20))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("f(%.1f) = %.3f\n", study.Best[0], study.Value)
	// Output: f(-1.3) = -0.795
}

func ExampleNewStudy() {
	ctx := context.Background()
	study, err := gp.NewStudy(ctx, []float64{20, 80}, gp.Names("heat", "yield"), gp.Maximize())
	if err != nil {
		log.Fatal(err)
	}
	for range 4 {
		batch, err := study.Ask(ctx, 3)
		if err != nil {
			log.Fatal(err)
		}
		var yields []float64
		for _, x := range batch.X {
			yields = append(yields, 90*math.Exp(-(x[0]-62)*(x[0]-62)/625))
		}
		if study, err = study.Tell(ctx, batch, yields); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("a yield of %.0f at a heat of %.0f\n", study.Value, study.Best[0])
	// Output: a yield of 90 at a heat of 62
}

func ExampleIntegrate() {
	r, err := gp.Integrate(context.Background(), math.Sin, []float64{0, math.Pi}, gp.Budget(15))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f, with an sd under 0.0001: %v\n", r.Mean, r.SD < 1e-4)
	// Output: 2.0000, with an sd under 0.0001: true
}

func ExampleModel_Integral() {
	ctx := context.Background()
	m, err := gp.Fit(ctx, "se(l=1,sf=1.27)+noise(sn=0.3)", toyX, toyY)
	if err != nil {
		log.Fatal(err)
	}
	r, err := m.Integral(ctx, []float64{-1.5, 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r)
	// Output:
	// the integral is -0.64 ± 0.19; with 95% probability, from -1.02 to -0.26
	// for x from -1.5 to 0; the function averages -0.43 ± 0.13
}

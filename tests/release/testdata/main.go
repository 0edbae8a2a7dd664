// A program in a module of its own, which uses the library as any Go package.
package main

import (
	"context"
	"fmt"
	"log"

	gp "github.com/gpnb/gpnb/gplib"
)

func main() {
	ctx := context.Background()
	x := []float64{-1.5, -1, -0.75, -0.4, -0.25, 0}
	y := []float64{-1.65, -1.1, -0.33, 0.22, 0.55, 0.88}
	m, err := gp.Fit(ctx, "se+noise(sn=0.3)", x, y, gp.BestFit())
	if err != nil {
		log.Fatal(err)
	}
	p, err := m.Predict(ctx, 0.2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.2f, variance %.2f\n", p.Mean[0], p.SD[0]*p.SD[0])
}

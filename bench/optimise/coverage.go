package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	gp "github.com/gpnb/gpnb/gplib"
)

// coverage prints how often a result lies in the 95% interval that its batch expected.
func coverage() {
	fmt.Print("| Results inside their 95% intervals, in batches of 4 | Results | % |\n|---|--:|--:|\n")
	mean := 0.0
	for _, p := range problems {
		var inside, all int
		for i := range min(*seeds, 3) {
			held, results := p.covered(*first + i)
			inside += held
			all += results
		}
		percent := 100 * float64(inside) / float64(all)
		fmt.Printf("| %s | %d | %.1f |\n", p.name, all, percent)
		mean += percent / float64(len(problems))
	}
	fmt.Printf("| Mean | | %.1f |\n\n", mean)
}

// covered spends the budget on a study, and counts its results.
func (p problem) covered(seed int) (inside, all int) {
	ctx := context.Background()
	random := rand.New(rand.NewPCG(uint64(seed), 3))
	study := must(gp.NewStudy(ctx, p.space, p.goals(), gp.Seed(seed)))
	for len(study.X) < p.budget {
		batch := must(study.Ask(ctx, 4))
		expected := batch.Expected().Columns()[len(batch.X[0]):] // each result's median, lower and upper
		var results [][]float64
		for i, x := range batch.X {
			y := p.f(x)
			y[0] += p.noise * random.NormFloat64()
			results = append(results, y)
			for m := range len(expected) / 3 {
				lower, upper := must(expected[3*m+1].Floats()), must(expected[3*m+2].Floats())
				all++
				if lower[i] <= y[m] && y[m] <= upper[i] {
					inside++
				}
			}
		}
		study = must(study.Tell(ctx, batch, results))
	}
	return inside, all
}

// Experts prints the held-out log score of gp.Mix beside that of one GP, as a
// Markdown table. Arguments pick data by name.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
)

const repeats, testRows = 10, 2000

// A split is rows to fit and rows to score.
type split struct {
	x, testX [][]float64
	y, testY []float64
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// mcycle returns ten folds of the motorcycle data.
func mcycle() []split {
	t := must(gp.Data("mcycle"))
	x, y := must(must(t.Col("times")).Floats()), must(must(t.Col("accel")).Floats())
	splits := make([]split, repeats)
	for place, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(y)) {
		for k := range splits {
			if s := &splits[k]; place%repeats == k {
				s.testX, s.testY = append(s.testX, x[i:i+1]), append(s.testY, y[i])
			} else {
				s.x, s.y = append(s.x, x[i:i+1]), append(s.y, y[i])
			}
		}
	}
	return splits
}

// generate draws data sets over the unit cube, with the mean and the noise's sd that truth gives.
func generate(rows, inputs int, truth func(x []float64) (mean, sd float64)) (splits []split) {
	random := rand.New(rand.NewPCG(2, 2))
	draw := func(n int) (x [][]float64, y []float64) {
		for range n {
			row := make([]float64, inputs)
			for j := range row {
				row[j] = random.Float64()
			}
			mean, sd := truth(row)
			x, y = append(x, row), append(y, mean+sd*random.NormFloat64())
		}
		return x, y
	}
	for range repeats {
		var s split
		s.x, s.y = draw(rows)
		s.testX, s.testY = draw(testRows)
		splits = append(splits, s)
	}
	return splits
}

// loudIf returns the sd of noise that is ten times larger in some places.
func loudIf(loud bool) float64 {
	if loud {
		return 0.5
	}
	return 0.05
}

func wave(x []float64) float64 { return math.Sin(6*x[0] + 2*x[len(x)-1]) }

var cases = []struct {
	name   string
	splits []split
}{
	{"mcycle, ten folds", mcycle()},
	{"noise jumps tenfold", generate(200, 1, func(x []float64) (float64, float64) { return wave(x), loudIf(x[0] > 0.6) })},
	{"a burst of noise", generate(200, 1, func(x []float64) (float64, float64) { return wave(x), loudIf(math.Abs(x[0]-0.5) < 0.1) })},
	{"noise grows steadily", generate(200, 1, func(x []float64) (float64, float64) { return wave(x), 0.03 + 0.5*x[0] })},
	{"slow, then fast waves", generate(200, 1, func(x []float64) (float64, float64) { return math.Sin(4*x[0] + 70*max(0, x[0]-0.6)), 0.1 })},
	{"a chirp", generate(200, 1, func(x []float64) (float64, float64) { return math.Sin(6 / (x[0] + 0.15)), 0.1 })},
	{"a step", generate(200, 1, func(x []float64) (float64, float64) { return wave(x) + 2*math.Floor(x[0]+0.6), 0.1 })},
	{"2 inputs, noisy beyond a slant", generate(300, 2, func(x []float64) (float64, float64) { return wave(x), loudIf(x[0]+x[1] > 1) })},
	{"2 inputs, a noisy disc", generate(300, 2, func(x []float64) (float64, float64) {
		return wave(x), loudIf(math.Hypot(x[0]-0.5, x[1]-0.5) < 0.3)
	})},
	{"6 inputs, noisy along one", generate(300, 6, func(x []float64) (float64, float64) { return wave(x), loudIf(x[3] > 0.5) })},
	{"stationary, 40 rows", generate(40, 1, func(x []float64) (float64, float64) { return wave(x), 0.2 })},
	{"stationary", generate(200, 1, func(x []float64) (float64, float64) { return wave(x), 0.2 })},
	{"stationary, 2 inputs", generate(300, 2, func(x []float64) (float64, float64) { return wave(x), 0.2 })},
	{"noise alone", generate(200, 1, func([]float64) (float64, float64) { return 0, 1 })},
}

func main() {
	ctx := context.Background()
	fmt.Println("| Data | Experts | One GP | Mixture | Coverage of 95% | Seconds |\n|---|---|--:|--:|--:|--:|")
	for _, c := range cases {
		if len(os.Args) > 1 && !slices.ContainsFunc(os.Args[1:], func(word string) bool { return strings.Contains(c.name, word) }) {
			continue
		}
		var counts []int
		var single, mixed, covered, rows, seconds float64
		for _, s := range c.splits {
			began := time.Now()
			mix := must(gp.Mix(ctx, "se(ard)+noise", s.x, s.y))
			seconds += time.Since(began).Seconds() / repeats
			score, n := must(mix.Score(ctx, s.testX, s.testY)), float64(len(s.testY))
			single += n * must(mix.Single().Score(ctx, s.testX, s.testY)).LogScore
			mixed, covered, rows, counts = mixed+n*score.LogScore, covered+n*score.Coverage, rows+n, append(counts, len(mix.Experts()))
		}
		experts := strings.Trim(strings.ReplaceAll(fmt.Sprint(slices.Compact([]int{slices.Min(counts), slices.Max(counts)})), " ", " to "), "[]")
		fmt.Printf("| %s | %s | %.3f | %.3f | %.1f%% | %.2f |\n", c.name, experts, single/rows, mixed/rows, 100*covered/rows, seconds)
	}
}

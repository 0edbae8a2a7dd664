// Calibration prints the held-out log loss of each method of gp.Classify at its best
// parameters, with the time of a fit, as a Markdown table. Arguments pick data by name.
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

const folds = 5

// A split is rows to fit and rows to score.
type split struct {
	x, testX [][]float64
	y, testY []string
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// crossValidate splits a bundled data set, with its numeric columns as they are.
func crossValidate(name, label string, without ...string) []split {
	t := must(gp.Data(name))
	y := must(t.Col(label)).Strings()
	x := make([][]float64, len(y))
	for _, c := range t.Columns() {
		if c.Name() != label && !slices.Contains(without, c.Name()) {
			for i, v := range must(c.Floats()) {
				x[i] = append(x[i], v)
			}
		}
	}
	splits := make([]split, folds)
	for place, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(y)) {
		for k := range splits {
			if s := &splits[k]; place%folds == k {
				s.testX, s.testY = append(s.testX, x[i]), append(s.testY, y[i])
			} else {
				s.x, s.y = append(s.x, x[i]), append(s.y, y[i])
			}
		}
	}
	return splits
}

// waves draws classes from the softmax of sine waves over a square. The taller they are, the less the classes overlap.
func waves(rows, classes int, height float64, repeats int) (splits []split) {
	random := rand.New(rand.NewPCG(2, 2))
	draw := func(n int) (x [][]float64, y []string) {
		for range n {
			a, b := 4*random.Float64(), 4*random.Float64()
			class, best := 0, math.Inf(-1)
			for c := range classes {
				turn := 2.1 * float64(c)
				if f := height*math.Sin(1.3*(a*math.Cos(turn)+b*math.Sin(turn))+turn) - math.Log(random.ExpFloat64()); f > best {
					class, best = c, f
				}
			}
			x, y = append(x, []float64{a, b}), append(y, fmt.Sprint(class))
		}
		return x, y
	}
	for range repeats {
		var s split
		s.x, s.y = draw(rows)
		s.testX, s.testY = draw(2000)
		splits = append(splits, s)
	}
	return splits
}

func main() {
	ctx, methods := context.Background(), []string{"laplace", "ep", "variational"}
	fmt.Printf("| Data | %s |\n|---|---|---|---|\n", strings.Join(methods, " | "))
	for _, data := range []struct {
		name   string
		splits []split
	}{
		{"wine", crossValidate("wine", "cultivar")},
		{"iris", crossValidate("iris", "species")},
		{"crabs", crossValidate("crabs", "sex", "sp")},
		{"2 sharp classes, 100 rows", waves(100, 2, 8, 5)},
		{"2 mixed classes, 100 rows", waves(100, 2, 1.5, 5)},
		{"3 sharp classes, 100 rows", waves(100, 3, 8, 5)},
		{"3 mixed classes, 100 rows", waves(100, 3, 1.5, 5)},
		{"2 sharp classes, 1,000 rows", waves(1000, 2, 8, 1)},
		{"3 sharp classes, 400 rows", waves(400, 3, 8, 1)},
	} {
		if len(os.Args) > 1 && !slices.ContainsFunc(os.Args[1:], func(word string) bool { return strings.Contains(data.name, word) }) {
			continue
		}
		fmt.Print("| ", data.name)
		for _, method := range methods {
			var loss, seconds float64
			for _, s := range data.splits {
				began := time.Now()
				m := must(gp.Classify(ctx, "se(ard)", s.x, s.y, gp.Method(method), gp.BestFit()))
				seconds += time.Since(began).Seconds() / float64(len(data.splits))
				loss += must(m.Score(ctx, s.testX, s.testY)).LogLoss / float64(len(data.splits))
			}
			fmt.Printf(" | %.3f (%.2g s)", loss, seconds)
		}
		fmt.Println(" |")
	}
}

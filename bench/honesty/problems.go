package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	gp "github.com/gpnb/gpnb/gplib"
)

const testRows = 200

// A problem is rows to fit and rows to score. A numeric y has sd 1 over all of them.
type problem struct {
	X, TestX [][]float64
	Y, TestY []float64

	class      string
	likelihood string // empty for Gaussian noise
}

func newProblem(class string, x [][]float64, y []float64, rows int) problem {
	return problem{X: x[:rows], TestX: x[rows:], Y: y[:rows], TestY: y[rows:], class: class}
}

// A span is a range of whole numbers.
type span struct{ lo, hi int }

func (s span) draw(random *rand.Rand) int {
	return int(logUniform(random, float64(s.lo), float64(s.hi+1)))
}

func (s span) String() string {
	if s.lo == s.hi {
		return fmt.Sprint(s.lo)
	}
	return fmt.Sprintf("%d–%d", s.lo, s.hi)
}

var (
	sizes  = []span{{5, 12}, {13, 35}, {36, 100}}
	widths = []span{{1, 1}, {2, 5}, {6, 20}}
)

func standardise(y []float64) {
	mean, sd := stat.PopMeanStdDev(y, nil)
	for i := range y {
		y[i] = (y[i] - mean) / sd
	}
}

// sample returns rows of a function with sd 1. In half of the samples every column
// matters, and in the others only some. A third have normal, correlated columns.
func sample(random *rand.Rand, from family, rows, columns int) (x [][]float64, f []float64) {
	active := columns
	if random.IntN(2) == 0 {
		active = span{1, columns}.draw(random)
	}
	truth := from(random, active)
	normal, correlation := random.IntN(3) == 0, 0.6*random.Float64()
	for range rows {
		row, shared := make([]float64, columns), random.NormFloat64()
		for j := range row {
			row[j] = math.Sqrt(12) * (random.Float64() - 0.5)
			if normal {
				row[j] = math.Sqrt(correlation)*shared + math.Sqrt(1-correlation)*random.NormFloat64()
			}
		}
		x = append(x, row)
		f = append(f, truth(row[:active]))
	}
	standardise(f)
	return x, f
}

// generated returns count problems for each class of size and width. Their noise is 2% to 100% of the signal.
func generated(random *rand.Rand, families []family, count int) (all []problem) {
	for _, size := range sizes {
		for _, width := range widths {
			for i := range count {
				rows := size.draw(random)
				x, y := sample(random, families[i%len(families)], rows+testRows, width.draw(random))
				noise := logUniform(random, 0.02, 1)
				for i := range y {
					y[i] += noise * random.NormFloat64()
				}
				standardise(y)
				all = append(all, newProblem(fmt.Sprintf("%v × %v", size, width), x, y, rows))
			}
		}
	}
	return all
}

// realTables returns count subsamples of the bundled tables for each class of size.
func realTables(random *rand.Rand, count int) (all []problem) {
	tables := []struct {
		name, y string
		without []string
	}{
		{"diabetes", "progression", nil},
		{"wine", "alcohol", []string{"cultivar"}},
		{"crabs", "RW", []string{"sp", "sex"}},
		{"iris", "sepal_length", []string{"species"}},
		{"mcycle", "accel", nil},
		{"wine", "flavanoids", []string{"cultivar"}},
	}
	for _, size := range sizes {
		for i := range count {
			source := tables[i%len(tables)]
			t := must(gp.Data(source.name))
			order := random.Perm(t.Len())
			x, y := make([][]float64, len(order)), make([]float64, len(order))
			for _, c := range t.Columns() {
				if slices.Contains(source.without, c.Name()) {
					continue
				}
				for row, v := range must(c.Floats()) {
					if c.Name() == source.y {
						y[order[row]] = v
					} else {
						x[order[row]] = append(x[order[row]], v)
					}
				}
			}
			standardise(y)
			all = append(all, newProblem(fmt.Sprintf("%v, real", size), x, y, size.draw(random)))
		}
	}
	return all
}

// discrete returns count problems of two classes, and as many of counts, on 20 to 100 rows and up to 10 columns.
func discrete(random *rand.Rand, families []family, count int) (all []problem) {
	for _, likelihood := range []string{"probit", "poisson"} {
		for i := range count {
			rows := span{20, 100}.draw(random)
			x, y := sample(random, families[i%len(families)], rows+testRows, span{1, 10}.draw(random))
			class := "20–100, classes"
			height, rate := logUniform(random, 1, 8), logUniform(random, 1, 20)
			for i, f := range y {
				if likelihood == "poisson" {
					class = "20–100, counts"
					y[i] = distuv.Poisson{Lambda: rate * math.Exp(min(3, f)*height/8), Src: random}.Rand()
				} else {
					y[i] = distuv.Bernoulli{P: 1 / (1 + math.Exp(-height*f)), Src: random}.Rand()
				}
			}
			p := newProblem(class, x, y, rows)
			p.likelihood = likelihood
			all = append(all, p)
		}
	}
	return all
}

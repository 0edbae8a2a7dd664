package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/optimize/functions"

	"github.com/gpnb/gpnb/bench/internal/known"
	gp "github.com/gpnb/gpnb/gplib"
)

// A problem is a function with a known minimum.
type problem struct {
	name   string
	f      func([]float64) float64
	bounds [][]float64
	least  float64
	budget int
	noise  float64
	target float64 // for the median regret; 0 for none
	option gp.Option
}

var (
	branin       = functions.BraninHoo{}.Func
	braninBounds = [][]float64{{-5, 10}, {0, 15}}
)

const braninLeast = 5 / (4 * math.Pi)

func square(v float64) float64 { return v * v }

func goldsteinPrice(x []float64) float64 {
	a, b := x[0], x[1]
	return (1 + square(a+b+1)*(19-14*a+3*a*a-14*b+6*a*b+3*b*b)) * (30 + square(2*a-3*b)*(18-32*a+12*a*a+48*b-36*a*b+27*b*b))
}

func styblinskiTang(x []float64) (y float64) {
	for _, v := range x {
		y += (v*v*v*v - 16*v*v + 5*v) / 2
	}
	return y
}

// inDisc fails outside a disc, on whose edge its minimum lies.
func inDisc(x []float64) float64 {
	if math.Hypot(x[0], x[1]) > 1 {
		return math.NaN()
	}
	return x[0] + x[1]
}

// flakyBranin fails at one point in five, with no pattern.
func flakyBranin(x []float64) float64 {
	if rand.New(rand.NewPCG(math.Float64bits(x[0]), math.Float64bits(x[1]))).IntN(5) == 0 {
		return math.NaN()
	}
	return branin(x)
}

var problems = []problem{
	{name: "Branin", f: branin, bounds: braninBounds, least: braninLeast, budget: 40, target: 0.01},
	{name: "Hartmann-3", f: known.Hartmann3, bounds: cube(3, 0, 1), least: known.Hartmann3Least, budget: 50, target: 0.05},
	{name: "Branin, by the bound", f: branin, bounds: braninBounds, least: braninLeast, budget: 40, option: gp.Acquisition("bound")},
	{name: "Hartmann-3, by the bound", f: known.Hartmann3, bounds: cube(3, 0, 1), least: known.Hartmann3Least, budget: 50, option: gp.Acquisition("bound")},
	{name: "Branin, noise of sd 1", f: branin, bounds: braninBounds, least: braninLeast, budget: 40, noise: 1},
	{name: "Hartmann-3, noise of sd 0.2", f: known.Hartmann3, bounds: cube(3, 0, 1), least: known.Hartmann3Least, budget: 50, noise: 0.2},
	{name: "Branin that fails at random", f: flakyBranin, bounds: braninBounds, least: braninLeast, budget: 40},
	{name: "A plane that fails outside a disc", f: inDisc, bounds: cube(2, -1.5, 1.5), least: -math.Sqrt2, budget: 40},
	{name: "Gramacy-Lee", f: functions.GramacyLee{}.Func, bounds: cube(1, 0.5, 2.5), least: -0.86901113, budget: 30},
	{name: "Six-hump camel", f: functions.CamelSix{}.Func, bounds: [][]float64{{-3, 3}, {-2, 2}}, least: -1.03162845, budget: 40},
	{name: "Goldstein-Price", f: goldsteinPrice, bounds: cube(2, -2, 2), least: 3, budget: 40},
	{name: "Rosenbrock", f: functions.ExtendedRosenbrock{}.Func, bounds: cube(2, -5, 10), budget: 40},
	{name: "Ackley-2", f: functions.Ackley{}.Func, bounds: cube(2, -20, 30), budget: 40},
	{name: "Levy-4", f: functions.Levy{}.Func, bounds: cube(4, -10, 10), budget: 60},
	{name: "Styblinski-Tang-3", f: styblinskiTang, bounds: cube(3, -5, 5), least: 3 * -39.16616571, budget: 50},
	{name: "Hartmann-6", f: known.Hartmann6, bounds: cube(6, 0, 1), least: known.Hartmann6Least, budget: 80},
	{name: "Beale", f: functions.Beale{}.Func, bounds: cube(2, -4.5, 4.5), budget: 40},
	{name: "Holder table", f: functions.HolderTable{}.Func, bounds: cube(2, -10, 10), least: -19.20850257, budget: 40},
	{name: "Branin among 6 idle inputs", f: func(x []float64) float64 { return branin(x[:2]) }, bounds: append(braninBounds, cube(6, 0, 1)...), least: braninLeast, budget: 60},
}

// run returns the regret of one search, and that of as many random points.
func (p problem) run(seed int) (regret, byChance float64) {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	observe := func(x []float64) float64 { return p.f(x) + p.noise*random.NormFloat64() }
	study := must(gp.Minimize(context.Background(), observe, p.bounds, gp.Budget(p.budget), gp.Seed(seed), p.option))
	luckiest, x := math.Inf(1), make([]float64, len(p.bounds))
	for range p.budget {
		for j, ends := range p.bounds {
			x[j] = ends[0] + random.Float64()*(ends[1]-ends[0])
		}
		if y := observe(x); y < luckiest {
			luckiest, byChance = y, p.f(x)-p.least
		}
	}
	return p.f(study.Best) - p.least, byChance
}

// regrets prints the table, and returns the problems that miss their target.
func regrets() (missed []string) {
	fmt.Print("| Function | Evaluations | Median regret | 90th percentile | Random search, median | ms a step |\n|---|---|---|---|---|---|\n")
	for _, p := range problems {
		if !wanted("regret", p.name) {
			continue
		}
		regret, byChance, start := make([]float64, *seeds), make([]float64, *seeds), time.Now()
		for i := range regret {
			regret[i], byChance[i] = p.run(i + 1)
		}
		step := 1e3 * time.Since(start).Seconds() / float64(*seeds*p.budget)
		fmt.Printf("| %s | %d | %.2g | %.2g | %.2g | %.1f |\n", p.name, p.budget, quantile(regret, 0.5), quantile(regret, 0.9), quantile(byChance, 0.5), step)
		if p.target > 0 && !(quantile(regret, 0.5) < p.target) {
			missed = append(missed, p.name)
		}
	}
	fmt.Println()
	return missed
}

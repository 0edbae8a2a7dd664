package main

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/optimize/functions"

	"github.com/gpnb/gpnb/bench/internal/known"
)

// A problem has objectives to minimise, and then limits that must be at most 0.
// In x, a choice is its place in the list.
type problem struct {
	name, space        string
	f                  func(x []float64) []float64
	objectives, limits int
	budget             int
	noise              float64
	least              float64   // of a sole objective
	reference          []float64 // up to which several objectives' volume counts
}

func cube(d int, lo, hi float64) string {
	sides := make([]string, d)
	for j := range sides {
		sides[j] = fmt.Sprintf("x%d in [%g,%g]", j, lo, hi)
	}
	return strings.Join(sides, ", ")
}

func sole(f func([]float64) float64) func([]float64) []float64 {
	return func(x []float64) []float64 { return []float64{f(x)} }
}

func square(v float64) float64 { return v * v }

func branin(u []float64) float64 {
	return functions.BraninHoo{}.Func([]float64{15*u[0] - 5, 15 * u[1]})
}

// reactor has a best heat and rate that depend on the solvent. Its least is 0.
func reactor(x []float64) float64 {
	heat, layers, rate, solvent := x[0], x[1], math.Log10(x[2]), int(x[3])
	miss := square((heat-[]float64{40, 72, 55, 85}[solvent])/30) + square((rate+[]float64{1, 2.6, 2, 3}[solvent])/1.5) + square((layers-6)/4)
	return 1 - []float64{0.7, 1, 0.85, 0.6}[solvent]*math.Exp(-miss)
}

// gramacy is the constrained problem of Gramacy and others (2016).
func gramacy(x []float64) []float64 {
	a, b := x[0], x[1]
	return []float64{a + b, 1.5 - a - 2*b - 0.5*math.Sin(2*math.Pi*(a*a-2*b)), a*a + b*b - 1.5}
}

// vessel is the cost of a pressure vessel, whose plates come in sixteenths of an inch (Sandgren 1990).
func vessel(x []float64) []float64 {
	shell, head, r, l := x[0]/16, x[1]/16, x[2], x[3]
	cost := 0.6224*shell*r*l + 1.7781*head*r*r + 3.1661*shell*shell*l + 19.84*shell*shell*r
	return []float64{cost, 0.0193*r - shell, 0.00954*r - head, 1 - math.Pi*r*r*(l+4*r/3)/1296000}
}

func braninCurrin(x []float64) []float64 {
	a := x[0]
	currin := (1 - math.Exp(-0.5/x[1])) * (((2300*a+1900)*a+2092)*a + 60) / (((100*a+500)*a+4)*a + 20)
	return []float64{branin(x), currin}
}

func zdt1(x []float64) []float64 {
	g := 1 + 3*(x[1]+x[2]+x[3])
	return []float64{x[0], g - math.Sqrt(x[0]*g)}
}

func dtlz2(x []float64) []float64 {
	r := 1 + square(x[2]-0.5) + square(x[3]-0.5)
	a, b := x[0]*math.Pi/2, x[1]*math.Pi/2
	return []float64{r * math.Cos(a) * math.Cos(b), r * math.Cos(a) * math.Sin(b), r * math.Sin(a)}
}

// These were fixed before any default was tuned.
var problems = []problem{
	{name: "Branin", space: cube(2, 0, 1), f: sole(branin), objectives: 1, budget: 30, least: 5 / (4 * math.Pi)},
	{name: "Levy-4", space: cube(4, -10, 10), f: sole(functions.Levy{}.Func), objectives: 1, budget: 60},
	{name: "Hartmann-6", space: cube(6, 0, 1), f: sole(known.Hartmann6), objectives: 1, budget: 60, least: known.Hartmann6Least},
	{name: "Reactor, mixed", space: "heat in [20,100], layers in 1..8, rate in log[1e-4,1], solvent in {a, b, c, d}", f: sole(reactor), objectives: 1, budget: 40},
	{name: "Vessel, mixed and constrained", space: "shell in 1..40, head in 1..40, r in [10,100], l in [10,200]", f: vessel, objectives: 1, limits: 3, budget: 40, least: 6059.714},
	{name: "Gramacy, constrained", space: cube(2, 0, 1), f: gramacy, objectives: 1, limits: 2, budget: 30, least: 0.599788},
	{name: "Hartmann-3, noisy", space: cube(3, 0, 1), f: sole(known.Hartmann3), objectives: 1, budget: 40, noise: 0.2, least: known.Hartmann3Least},
	{name: "Branin-Currin, two goals", space: cube(2, 0, 1), f: braninCurrin, objectives: 2, budget: 30, reference: []float64{18, 6}},
	{name: "ZDT1, two goals", space: cube(4, 0, 1), f: zdt1, objectives: 2, budget: 30, reference: []float64{1.1, 1.1}},
	{name: "DTLZ2, three goals", space: cube(4, 0, 1), f: dtlz2, objectives: 3, budget: 30, reference: []float64{1.1, 1.1, 1.1}},
	{name: "Hartmann-6 in 20 inputs", space: cube(20, 0, 1), f: sole(func(x []float64) float64 { return known.Hartmann6(x[:6]) }), objectives: 1, budget: 80, least: known.Hartmann6Least},
	{name: "Rosenbrock-30", space: cube(30, -2, 3), f: sole(functions.ExtendedRosenbrock{}.Func), objectives: 1, budget: 80},
}

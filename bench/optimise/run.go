package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	gp "github.com/gpnb/gpnb/gplib"
)

func (p problem) goals() gp.Option {
	var clauses []string
	for m := range p.objectives {
		clauses = append(clauses, fmt.Sprintf("min f%d", m))
	}
	for m := range p.limits {
		clauses = append(clauses, fmt.Sprintf("c%d <= 0", m))
	}
	return gp.Goals(strings.Join(clauses, ", "))
}

// run returns the loss of one search: its regret, or its hypervolume negated. Every method is judged by the
// true values at the points that it tried; under noise, at the one point that it recommends.
func (p problem) run(method string, seed int) float64 {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	var feasible [][]float64
	observe := func(x []float64) []float64 {
		y := p.f(x)
		if !slices.ContainsFunc(y[p.objectives:], func(c float64) bool { return c > 0 }) {
			feasible = append(feasible, slices.Clone(y[:p.objectives]))
		}
		y[0] += p.noise * random.NormFloat64()
		return y
	}
	var best []float64
	if method == "gpnb" {
		best = must(gp.Minimize(context.Background(), observe, p.space, p.goals(), gp.Budget(p.budget), gp.Seed(seed))).Best
	} else {
		best = peer().serve(p.request(method, seed), observe).Best
	}
	switch {
	case p.objectives > 1:
		return -hypervolume(feasible, p.reference)
	case p.noise > 0:
		return p.f(best)[0] - p.least
	case feasible == nil:
		return math.Inf(1)
	}
	return slices.MinFunc(feasible, slices.Compare)[0] - p.least
}

// hypervolume returns the volume below the reference that some points dominate, slice by slice.
func hypervolume(points [][]float64, reference []float64) (volume float64) {
	if len(reference) == 0 {
		return 1
	}
	points = slices.SortedFunc(slices.Values(points), slices.Compare)
	var below [][]float64
	for i, p := range points {
		below = append(below, p[1:])
		top := reference[0]
		if i+1 < len(points) {
			top = min(top, points[i+1][0])
		}
		if top > p[0] {
			volume += (top - p[0]) * hypervolume(below, reference[1:])
		}
	}
	return volume
}

// time returns the CPU seconds that a method takes to fit 100 random trials in the unit cube and suggest one more.
func (p problem) time(method string, seed int) float64 {
	const trials = 100
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	r := p.request(method, seed)
	r.Budget = 1
	for range trials {
		x := make([]float64, len(r.Space))
		for j := range x {
			x[j] = random.Float64()
		}
		r.X = append(r.X, x)
		r.Y = append(r.Y, p.f(x))
	}
	if method != "gpnb" {
		return peer().serve(r, p.f).Seconds
	}
	ctx, start := context.Background(), cpuTime()
	study := must(gp.NewStudy(ctx, p.space, p.goals(), gp.Seed(seed)))
	must(must(study.Tell(ctx, r.X, r.Y)).Ask(ctx, 1))
	return (cpuTime() - start).Seconds()
}

func (p problem) request(method string, seed int) request {
	r := request{Method: method, Objectives: p.objectives, Limits: p.limits, Budget: p.budget, Seed: seed, Noisy: p.noise > 0, Reference: p.reference}
	for _, in := range must(dsl.ParseSpace(p.space)) {
		s := side{Lo: in.Lo.Number, Hi: in.Hi.Number, Log: in.Domain == dsl.Logarithmic, Whole: in.Domain == dsl.Integer, Choices: len(in.Choices)}
		r.Space = append(r.Space, s)
	}
	return r
}

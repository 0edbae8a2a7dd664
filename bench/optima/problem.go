package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	gp "github.com/gpnb/gpnb/gplib"
)

// A problem is data drawn from a random covariance, in random units.
type problem struct {
	shape        string
	terms        []term
	x, testX     [][]float64
	y, testY     []float64
	spans, lows  []float64 // of the columns
	size         float64   // of y
	pointsAcross float64   // of a column
}

// A term is a name in a shape, with the values that made the data.
type term struct {
	name   string
	pinned bool // its amplitude is 1
	values map[string][]float64
}

var shapes = []string{
	"se", "matern12", "matern32", "matern52", "rq", "periodic", "se*cosine", "se*periodic", "matern32*periodic",
	"se+se", "se+matern32", "rq+linear", "se+periodic", "matern32+periodic", "linear+periodic", "matern52+cosine",
	"periodic+periodic", "se+se*periodic", "se+periodic+periodic", "se+linear*periodic", "se+se*periodic+rq", "se*cosine+se*cosine",
	"se(ard)", "se(ard)", "matern52(ard)", "matern32(ard)",
}

type dice struct{ *rand.Rand }

func (d dice) between(lo, hi float64) float64 { return lo + (hi-lo)*d.Float64() }
func (d dice) scale(lo, hi float64) float64   { return math.Exp(d.between(math.Log(lo), math.Log(hi))) }

func generate(ctx context.Context, seed, fewest, most int) (*problem, error) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
	p := &problem{shape: shapes[d.IntN(len(shapes))] + "+noise", size: d.scale(1e-4, 1e6)}
	n, columns := int(d.scale(float64(fewest), float64(most))), 1
	if strings.Contains(p.shape, "ard") {
		columns = 2 + d.IntN(5)
	}
	p.pointsAcross = math.Pow(float64(n), 1/float64(columns))
	rows := p.place(d, n, columns)
	p.choose(d)
	prior, err := gp.Cov(p.write("=", func(t term, name string) []float64 { return t.values[name] }))
	if err != nil {
		return nil, err
	}
	draw, err := prior.Sample(ctx, rows, 1, gp.Seed(seed))
	if err != nil {
		return nil, err
	}
	y, level := draw.Values[0], p.size*d.scale(0.01, 1000)
	for i := range y {
		y[i] += level
	}
	p.x, p.y, p.testX, p.testY = rows[:n], y[:n], rows[n:], y[n:]
	return p, nil
}

// place returns n rows, evenly, randomly or seasonally spaced, and then 100 test rows.
func (p *problem) place(d dice, n, columns int) [][]float64 {
	rows := make([][]float64, n+100)
	for range columns {
		span, spacing, seasons := d.scale(1e-5, 1e8), d.IntN(3), float64(3+d.IntN(5))
		low := span * d.scale(0.01, 1000) * float64(d.IntN(3)-1)
		p.spans, p.lows = append(p.spans, span), append(p.lows, low)
		for i := range rows {
			u := d.Float64()
			switch {
			case spacing == 0 && columns == 1 && i < n:
				u = float64(i) / float64(n-1)
			case spacing == 1:
				season, within := math.Modf(u * seasons)
				u = (season + 0.6*within) / seasons
			}
			rows[i] = append(rows[i], low+span*u)
		}
	}
	return rows
}

// choose draws the true parameters.
func (p *problem) choose(d dice) {
	for _, summand := range strings.Split(p.shape, "+") {
		for k, name := range strings.Split(summand, "*") {
			t := term{name: strings.TrimSuffix(name, "(ard)"), pinned: k > 0, values: map[string][]float64{}}
			for _, param := range t.params() {
				t.values[param] = p.draw(d, t, param, 1)
			}
			if strings.Contains(summand, "*") && t.name != "linear" && k == 0 { // the decay of a cycle
				t.values["l"] = []float64{p.spans[0] * d.scale(0.1, 2)}
			}
			p.terms = append(p.terms, t)
		}
	}
}

func (t term) params() []string {
	names, ok := map[string][]string{
		"rq": {"l", "alpha", "sf"}, "periodic": {"nu", "l", "sf"}, "cosine": {"nu", "sf"}, "linear": {"c", "sf"}, "noise": {"sn"},
	}[t.name]
	if !ok {
		names = []string{"l", "sf"}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "sf" && t.pinned })
}

// draw returns a random value of a parameter, from a range that widens by the given factor each way.
func (p *problem) draw(d dice, t term, param string, wider float64) []float64 {
	within := func(lo, hi float64) float64 { return d.scale(lo/wider, hi*wider) }
	span := p.spans[0]
	var v float64
	switch {
	case param == "l" && t.name != "periodic":
		var lengths []float64
		for _, span := range p.spans {
			lengths = append(lengths, span*within(min(0.2, 2/p.pointsAcross), float64(len(p.spans)*len(p.spans))/2))
		}
		return lengths
	case param == "l":
		v = within(0.5, 3)
	case param == "nu":
		v = d.scale(2.5/wider, p.pointsAcross/5*min(2, wider)) / span
	case param == "alpha":
		v = within(0.2, 5)
	case param == "c":
		v = p.lows[0] + span*d.between(0.5-wider, 0.5+wider)
	case param == "sn":
		v = p.size * within(0.02, 0.5)
	case t.name == "linear":
		v = p.size * within(0.3, 3) / span
	default:
		v = p.size * within(0.3, 3)
	}
	return []float64{v}
}

// write returns the covariance with each parameter fixed ("=") or started ("~") at a value.
func (p *problem) write(clause string, value func(t term, param string) []float64) string {
	var b strings.Builder
	for i, t := range p.terms {
		var args []string
		for _, param := range t.params() {
			args = append(args, param+clause+strings.ReplaceAll(fmt.Sprint(value(t, param)), " ", ","))
		}
		if t.pinned {
			b.WriteString("*")
		} else if i > 0 {
			b.WriteString("+")
		}
		fmt.Fprintf(&b, "%s(%s)", t.name, strings.Join(args, ","))
	}
	return b.String()
}

// restart returns the covariance with random starts. The search is helped: restart 0
// is at the truth, and every other one starts at the true frequencies.
func (p *problem) restart(d dice, k int) string {
	return p.write("~", func(t term, param string) []float64 {
		if k == 0 || param == "nu" && k%2 == 0 {
			return t.values[param]
		}
		return p.draw(d, t, param, 3)
	})
}

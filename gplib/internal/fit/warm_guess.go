package fit

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A variation returns alternatives to a theta.
type variation func(theta []float64) [][]float64

// warmClimbs is how many guesses survive each variation.
const warmClimbs = 2

// guess settles what is new one choice at a time, the sharpest first, and then the
// balance between new and old. The survivors all differ in the first choice.
func (w *Warm) guess(ctx context.Context) ([][]float64, error) {
	g := newGuesser(w.space, w.problem, w.heritage.Theta)
	sharpness := func(c *choice) int {
		return slices.Index([]param.Role{param.Smoothness, param.Centre, param.Length, param.Frequency, param.Change}, c.role)
	}
	slices.SortStableFunc(g.choices, func(a, b *choice) int { return sharpness(b) - sharpness(a) })
	start := w.inherited()
	w.balance(g, start, nil)
	var variations []variation
	for _, c := range g.choices {
		variations = append(variations, func(theta []float64) (all [][]float64) {
			for _, values := range w.options(g, c) {
				next := slices.Clone(theta)
				c.set(next, values)
				w.balance(g, next, theta)
				all = append(all, next)
			}
			return all
		})
	}
	if variations == nil && !slices.ContainsFunc(products(g.cov.Root), func(n *cov.Node) bool { return w.size(n) == 0 }) {
		return [][]float64{w.space.Point(start)}, nil
	}
	variations = append(variations, w.contrasts, func(theta []float64) [][]float64 { return w.rebalanced(g, theta) })
	points := [][]float64{w.space.Point(start)}
	for stage, vary := range variations {
		var guesses []guess
		for family, x := range points {
			for option, theta := range vary(w.space.Theta(x)) {
				if stage == 0 {
					family = option
				}
				guesses = append(guesses, guess{x: w.space.Point(theta), family: strconv.Itoa(family)})
			}
		}
		if len(guesses) > len(points) || stage == 0 {
			var err error
			points, err = w.standIn.screen(ctx, guesses, warmClimbs)
			if err != nil {
				return nil, err
			}
		}
	}
	return points, nil
}

// options puts what the parent's residuals suggest before a choice's own options, and thins those.
func (w *Warm) options(g *guesser, c *choice) [][]float64 {
	p := g.cov.Params[c.params[0]]
	var clue Clue
	if j := p.Columns()[0]; j < len(w.heritage.Clues) {
		clue = w.heritage.Clues[j]
	}
	var options [][]float64
	switch c.role {
	case param.Frequency:
		return append(g.allowed(c, clue.Cycles), c.options[:min(6, len(c.options))]...)
	case param.Smoothness:
		return [][]float64{{0.5}, {1.2}, {5}}
	case param.Centre: // from far away, a linear factor changes little
		a := g.axis(c.params[0])
		return append(slices.Clone(c.options), []float64{a.Quantile(0) - 3*a.Span}, []float64{a.Quantile(1) + 3*a.Span})
	case param.Change:
		for _, at := range clue.Changes {
			options = append(options, []float64{at})
		}
		for _, share := range []float64{0.15, 0.3, 0.45, 0.55, 0.7, 0.85} {
			options = append(options, []float64{g.axis(c.params[0]).Quantile(share)})
		}
		return options
	}
	return c.options
}

// balance gives each product its inherited size, or that of an earlier guess. A
// new one is as large as the noise or, the slower it is, the closer to y.
func (w *Warm) balance(g *guesser, theta, earlier []float64) {
	all := products(g.cov.Root)
	noise := g.noise
	if i := slices.IndexFunc(all, (*cov.Node).White); i >= 0 {
		noise = cmp.Or(w.size(all[i]), noise)
	}
	for _, n := range all {
		switch sd := w.size(n); {
		case sd == 0:
			g.scale(n, theta, noise*math.Pow(max(1, g.size/noise), 0.6*max(0, g.slowness(n, theta))))
		case earlier != nil:
			g.scale(n, theta, g.sd(n, earlier))
		}
	}
}

// stretch multiplies the lengths under n by a factor.
func (w *Warm) stretch(n *cov.Node, theta []float64, factor float64) {
	terms := n.Terms()
	for i, p := range w.problem.Cov.Params {
		if p.Role == param.Length && slices.Contains(terms, p.Term) {
			theta[i] *= factor
		}
	}
}

// contrasts makes the two sides of a new changepoint differ, in size or in speed.
func (w *Warm) contrasts(theta []float64) [][]float64 {
	all, s := [][]float64{theta}, w.space.data
	var visit func(n *cov.Node)
	visit = func(n *cov.Node) {
		for _, child := range n.Children {
			visit(child)
		}
		at := slices.IndexFunc(s.cov.Params, func(p cov.Param) bool { return p.Term == n.Term && p.Role == param.Change })
		if at < 0 || !math.IsNaN(w.heritage.Theta[at]) {
			return
		}
		for k, side := range n.Children {
			quieter, slower := slices.Clone(theta), slices.Clone(theta)
			s.scale(side, quieter, s.sd(side, theta)/3)
			w.stretch(side, slower, 3)
			w.stretch(n.Children[1-k], slower, 0.8)
			all = append(all, quieter)
			if !slices.Equal(slower, theta) {
				all = append(all, slower)
			}
		}
	}
	visit(s.cov.Root)
	return all
}

// rebalancings are factors for the size of the new products, for the noise, and for the old lengths.
var rebalancings = []struct{ fresh, noise, stretch float64 }{
	{0.25, 1, 1}, {4, 1, 1}, {1, 0.4, 1}, {1, 1, 4}, {4, 1, 4}, {4, 1, 16},
}

// rebalanced tries the new products larger and smaller, and lets the old ones give
// up the fast variation that they may have been standing in for.
func (w *Warm) rebalanced(g *guesser, theta []float64) [][]float64 {
	all := [][]float64{theta}
	for _, v := range rebalancings {
		next := slices.Clone(theta)
		for _, n := range products(g.cov.Root) {
			switch sd := g.sd(n, theta); {
			case n.White():
				g.scale(n, next, sd*v.noise)
			case w.size(n) == 0:
				g.scale(n, next, sd*v.fresh)
			default:
				w.stretch(n, next, v.stretch)
			}
		}
		same := func(other []float64) bool { return distance(w.space.Point(other), w.space.Point(next)) < 1e-6 }
		if !slices.ContainsFunc(all, same) {
			all = append(all, next)
		}
	}
	return all
}

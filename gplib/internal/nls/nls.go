// Package nls finds starts for the parameters of a mean's curve, by nonlinear least squares.
//
// It draws many guesses on the scales of the data, solves each for the parameters in which
// the curve is linear, and descends from the best. The regressors are projected out throughout.
//
// A period is guessed from a periodogram. The search looks at the rows as they are, and at their
// second differences, where a slow function hides nothing. Up to four distinct curves, with the
// user's own start among them, are then each fitted in full.
package nls

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Curve is a formula's, with the rows that it is to follow.
type Curve struct {
	*mean.Formula
	x      cov.Points
	y      []float64 // less the offsets
	errors []float64 // may be nil

	random   *rand.Rand
	sample   []int // the rows on which guesses are tried
	richest  int   // the curve's column with the most values, or −1
	summands []dsl.Node
	parts    map[dsl.Node]*expr.Expr
	probes   []probe
	angles   []int // the parameters that repeat after 2π
}

// New returns the curve of a formula that has one.
func New(f *mean.Formula, x cov.Points, y, errors []float64, seed uint64) *Curve {
	const mostRows = 1500
	c := &Curve{Formula: f, x: x, y: y, errors: errors, random: dist.Random(seed), parts: map[dsl.Node]*expr.Expr{}}
	c.sample = list.Indices(len(y))
	if len(y) > mostRows {
		c.sample = slices.Sorted(slices.Values(c.random.Perm(len(y))[:mostRows]))
	}
	c.richest = c.richestColumn()
	n := f.Curve.Syntax()
	for sum, ok := n.(*dsl.Binary); ok && sum.Op == '+'; sum, ok = n.(*dsl.Binary) {
		c.summands = append(c.summands, sum.Y)
		n = sum.X
	}
	c.summands = append(c.summands, n)
	slices.Reverse(c.summands)
	c.angles = c.findAngles()
	c.probes = c.newProbes()
	return c
}

func (c *Curve) richestColumn() int {
	if len(c.Curve.Variables()) == 0 {
		return -1
	}
	count := func(j int) int { return len(slices.Compact(dist.Sorted(cov.Pick(c.x[j], c.sample)))) }
	return slices.MaxFunc(c.Curve.Variables(), func(a, b int) int { return count(a) - count(b) })
}

// part returns a part of the curve as an expression of its own.
func (c *Curve) part(n dsl.Node) *expr.Expr {
	if c.parts[n] == nil {
		c.parts[n], _ = expr.Bind(n, c.Scope) // the whole has been bound
	}
	return c.parts[n]
}

// given returns the value of each parameter for which known holds, and NaN for the rest.
// A prior's median stands for a start.
func (c *Curve) given(known func(param.Param) bool) []float64 {
	return list.Map(c.Params, func(p param.Param) float64 {
		switch {
		case !known(p):
			return math.NaN()
		case !p.HasValue() && p.Prior != nil:
			return p.Prior.Median()
		}
		return p.Value
	})
}

func (c *Curve) where(keep func(param.Param) bool) []int {
	return list.Where(len(c.Params), func(k int) bool { return keep(c.Params[k]) })
}

// Starts returns a few starts that may lead to different peaks of the evidence, the
// likeliest first. regressors span the part of the mean that is integrated out.
func (c *Curve) Starts(regressors linalg.Span, place mean.Place) ([]mean.Start, error) {
	const mostStarts, rowsToDifference = 4, 20
	if err := c.checkIdentified(regressors); err != nil {
		return nil, err
	}
	free := c.where(func(p param.Param) bool { return !p.Fixed })
	plain := c.plainView(c.sample, regressors)
	found := c.searches(plain)
	// Differences between neighbours hide whatever varies slowly, as a covariance may.
	if len(c.sample) >= rowsToDifference && len(free) > 0 && c.richest >= 0 {
		found = append(found, c.searches(c.differencedView(regressors))...)
	}
	whole := plain
	if len(c.sample) < len(c.y) {
		whole = c.plainView(list.Indices(len(c.y)), regressors)
		if found[0] != nil {
			found[0][0] = c.descend(whole, found[0][0].psi, free)
		}
	}
	var starts []mean.Start
	for rank := range mostStarts {
		for _, ends := range found {
			if rank >= len(ends) || !dist.Finite(whole.at(c, ends[rank].psi).cost) {
				continue
			}
			psi := c.withinATurn(ends[rank].psi)
			if !slices.ContainsFunc(starts, func(s mean.Start) bool { return c.alike(plain, s.Values, psi) }) {
				starts = append(starts, mean.Start{Values: psi, Units: c.units(whole, psi, free)})
			}
		}
	}
	if starts == nil {
		return nil, c.explainNoStart(place)
	}
	return list.First(starts, mostStarts), nil
}

// StartsUnder returns further starts, by generalised least squares. factor is the Cholesky
// factor of the rows' covariance, scaled so that it keeps about the size of y.
func (c *Curve) StartsUnder(factor linalg.Matrix, regressors linalg.Span, known []mean.Start) (starts []mean.Start) {
	const mostStarts = 3
	all := list.Indices(len(c.y))
	free := c.where(func(p param.Param) bool { return !p.Fixed })
	plain := c.plainView(all, regressors)
	whitened := c.complete(&view{rows: all, factor: factor}, regressors)
	found := c.searches(whitened)
	for _, e := range slices.Concat(slices.Concat(found[1:]...), found[0]) {
		psi := c.withinATurn(e.psi)
		if !slices.ContainsFunc(slices.Concat(known, starts), func(s mean.Start) bool { return c.alike(plain, s.Values, psi) }) {
			starts = append(starts, mean.Start{Values: psi, Units: c.units(plain, psi, free)})
		}
	}
	return list.First(starts, mostStarts)
}

// searches returns the ends of a search over all the free parameters and then, if some have a start or a prior,
// the best with those held there. Least squares knows nothing of the priors or the covariance, and may lead away from both.
func (c *Curve) searches(v *view) [][]end {
	free := c.where(func(p param.Param) bool { return !p.Fixed })
	found := [][]end{c.search(v, c.given(param.Param.HasValue), free)}
	spoken := func(p param.Param) bool { return p.HasValue() || p.Prior != nil }
	if open := c.where(func(p param.Param) bool { return !spoken(p) }); len(open) < len(free) {
		found = append(found, list.First(c.search(v, c.given(spoken), open), 1))
	}
	return found
}

// search returns the best end that it finds, and then those that are nearly as good.
// It guesses the parameters that are NaN in given, and moves those that are free.
func (c *Curve) search(v *view, given []float64, free []int) []end {
	const closeNats, rounds = 4, 2
	g := c.newGuesser(v.unexplained(c.y, make([]float64, len(c.y))))
	ends := c.descendFromBest(v, g, given, free)
	// One summand at a time is guessed afresh, in the light of what the others leave.
	for round := 0; round < rounds && len(c.summands) > 1 && ends != nil; round++ {
		for _, s := range c.summands {
			partial := slices.Clone(ends[0].psi)
			for _, k := range c.part(s).Parameters() {
				partial[k] = given[k]
			}
			if slices.ContainsFunc(partial, math.IsNaN) {
				others := values(c.Curve, c.x, ends[0].psi)
				floats.Sub(others, values(c.part(s), c.x, ends[0].psi))
				left := v.unexplained(c.y, others)
				ends = c.ranked(v, append(ends, c.descendFromBest(v, c.newGuesser(left), partial, free)...))
			}
		}
	}
	var distinct []end
	for _, e := range ends {
		behind := float64(len(v.y)) / 2 * math.Log(e.cost/ends[0].cost)
		known := slices.ContainsFunc(distinct, func(other end) bool { return c.alike(v, e.psi, other.psi) })
		if distinct == nil || behind < closeNats && !known {
			distinct = append(distinct, c.upright(v, e, free))
		}
	}
	return distinct
}

func (c *Curve) descendFromBest(v *view, g *guesser, given []float64, free []int) []end {
	const guessesEach, mostGuesses, descents = 50, 300, 12
	open := len(list.Filter(given, math.IsNaN))
	linear := c.linear(free)
	var guesses []end
	for range max(1, min(mostGuesses, guessesEach*open)) {
		e := v.at(c, g.guess(given))
		if dist.Finite(e.cost) {
			guesses = append(guesses, c.solveLinear(v, e, linear))
		}
	}
	return c.ranked(v, list.Map(list.First(c.ranked(v, guesses), descents), func(e end) end { return c.descend(v, e.psi, free) }))
}

// sameCost is the ratio within which two ends draw one curve.
const sameCost = 1 + 1e-6

// ranked sorts ends by their cost. Of those that draw the best curve it puts first the slowest, since on an even
// grid a cycle and its aliases agree at every row; and then the one with the fewest negative parameters,
// as an amplitude or a width is expected to be positive.
func (c *Curve) ranked(v *view, ends []end) []end {
	const sameSlope = 1.01
	if len(ends) == 0 {
		return nil
	}
	slices.SortStableFunc(ends, func(a, b end) int { return cmp.Compare(a.cost, b.cost) })
	best := list.Filter(ends, func(e end) bool { return e.cost <= sameCost*ends[0].cost })
	if len(best) < 2 {
		return ends
	}
	slopes := list.Map(best, func(e end) float64 { return c.steepness(v.x, e.psi) })
	order := list.Indices(len(best))
	demerits := list.Map(order, func(i int) int {
		if slopes[i] > sameSlope*slices.Min(slopes) {
			return math.MaxInt
		}
		return len(list.Filter(best[i].psi, math.Signbit))
	})
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(demerits[a], demerits[b]) })
	copy(ends, cov.Pick(best, order))
	return ends
}

// steepness is how far the curve moves for a small step along its richest column.
func (c *Curve) steepness(x cov.Points, psi []float64) float64 {
	if c.richest < 0 {
		return 0
	}
	step := 1e-6 * (slices.Max(x[c.richest]) - slices.Min(x[c.richest]))
	moved := slices.Clone(x)
	moved[c.richest] = list.Map(x[c.richest], func(v float64) float64 { return v + step })
	return floats.Distance(values(c.Curve, moved, psi), values(c.Curve, x, psi), 2)
}

// alike reports whether two sets of values draw much the same curve, or the same summands.
// Aliases count as alike only if no row tells them apart.
func (c *Curve) alike(v *view, a, b []float64) bool {
	const exactShare, wholeShare, summandShare = 1e-3, 0.02, 0.5
	within := func(e *expr.Expr, share float64) bool {
		return !apart(v.see(values(e, v.x, a)), v.see(values(e, v.x, b)), share)
	}
	if within(c.Curve, exactShare) {
		return true
	}
	between := c.Between(v.x)
	if apart(values(c.Curve, between, a), values(c.Curve, between, b), summandShare) {
		return false
	}
	return within(c.Curve, wholeShare) ||
		!slices.ContainsFunc(c.summands, func(s dsl.Node) bool { return !within(c.part(s), summandShare) })
}

func apart(a, b []float64, share float64) bool {
	return floats.Distance(a, b, 2) > share*max(floats.Norm(a, 2), floats.Norm(b, 2))
}

func values(e *expr.Expr, x cov.Points, psi []float64) []float64 {
	v := make([]float64, x.Len())
	e.Value(v, x, psi)
	return v
}

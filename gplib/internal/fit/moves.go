package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

func (g *guesser) wantsResiduals() bool { return slices.ContainsFunc(g.choices, (*choice).cyclic) }

// Within these, two values lead to the same peak of the evidence.
const (
	nearRatio  = 0.5  // in the logarithm
	nearCycles = 0.3  // over the span
	nearAngle  = 15   // degrees
	nearPlace  = 0.02 // of the span
)

// nextPeak is about how many cycles over the span lie between a peak and its neighbour's slope.
const nextPeak = 0.7

// pairReach is how many choices to each side one is paired with, so that the
// moves of a long string grow with its length and not with the square.
const pairReach = 8

// moves returns guesses that differ from an optimum in one choice, or in which
// two summands have exchanged their parts.
func (g *guesser) moves(best, residuals []float64) []guess {
	var guesses []guess
	add := func(theta []float64, family ...any) {
		g.copyTies(theta)
		guesses = append(guesses, guess{x: g.space.Point(theta), family: fmt.Sprint(family...)})
	}
	for k, c := range g.choices {
		alternatives := g.alternatives(c, best, residuals)
		for i, values := range alternatives {
			for variant := range 2 {
				theta := g.revived(best, c.summand)
				c.set(theta, values)
				if variant == 1 {
					g.restart(c, theta)
				}
				add(theta, k, " ", i)
			}
		}
		for m := max(0, k-pairReach); m < min(len(g.choices), k+pairReach+1); m++ {
			other := g.choices[m]
			if m < k && c.role == other.role && len(c.params) == len(other.params) && (c.role == param.Length || c.cyclic()) {
				add(g.exchanged(best, c, other), k, "↔", m)
			}
			length, imitating := g.imitatedLength(c, best)
			if imitating && other.role == param.Length && other.summand != c.summand {
				for i, values := range alternatives {
					add(g.withLengthMoved(best, c, other, length, values), k, "→", m, " ", i)
				}
			}
		}
	}
	return guesses
}

// alternatives returns the options of a choice that are far from its value at an optimum.
func (g *guesser) alternatives(c *choice, best, residuals []float64) [][]float64 {
	p, now := g.cov.Params[c.params[0]], cov.Pick(best, c.params)
	options := slices.Clone(c.options)
	near := func(values []float64) bool {
		for k, v := range values {
			if math.Abs(math.Log(v/now[k])) > nearRatio {
				return false
			}
		}
		return true
	}
	switch {
	case c.cyclic():
		f, span := c.frequency(now[0]), g.axis(c.params[0]).Span
		frequencies := []float64{f / 2, f / 3, 2 * f, 3 * f, f + nextPeak/span, f - nextPeak/span}
		if residuals != nil {
			for _, s := range g.spectra(p.Columns()[0]) {
				frequencies = append(frequencies, s.residualCandidates(residuals)...)
			}
		}
		if i := c.params[0]; g.gapped(i) {
			frequencies = append(frequencies, g.fringes(c, f)...)
			span = g.whole.scales[i].Span
		}
		options = append(g.allowed(c, frequencies), options...)
		near = func(v []float64) bool { return math.Abs(c.frequency(v[0])-f)*span < nearCycles }
	case c.role == param.Angle:
		near = func(v []float64) bool { return math.Abs(math.Remainder(v[0]-now[0], 180)) < nearAngle }
	case c.role.Place():
		near = func(v []float64) bool { return math.Abs(v[0]-now[0]) < nearPlace*g.axis(c.params[0]).Span }
	case c.role == param.Length && len(now) > 1 && len(now) <= mostSwitches:
		// Switch one column on or off.
		for k := range now {
			values, long := slices.Clone(now), c.options[0][k]
			values[k] = 3 * long
			if now[k] > long {
				values[k] = long / 4
			}
			options = append(options, values)
		}
	}
	return slices.DeleteFunc(options, near)
}

// fringes returns frequencies for data with a long gap. The gap cuts each peak into
// narrow fringes, as the phases on its two sides agree or not, and a climb cannot
// leave the one that it starts on. So these lie all over the peak at f, ever closer
// to it, and at several phases on each of the likeliest other peaks.
func (g *guesser) fringes(c *choice, f float64) []float64 {
	const (
		widest, narrowest = 0.5, 0.003 // in cycles over the clump
		ratio             = 0.85
		peaks, phases     = 4, 6
	)
	i := c.params[0]
	var frequencies []float64
	for cycles := widest; cycles > narrowest; cycles *= ratio {
		step := cycles / g.clump.scales[i].Span
		frequencies = append(frequencies, f+step, f-step)
	}
	for _, option := range c.options[:min(peaks, len(c.options))] {
		for phase := 1.0; phase < phases; phase++ {
			frequencies = append(frequencies, c.frequency(option[0])+phase/phases/g.whole.scales[i].Span)
		}
	}
	return frequencies
}

// revived returns theta with a summand large enough to feel a gradient.
func (g *guesser) revived(best []float64, summand int) []float64 {
	theta, n := slices.Clone(best), g.cov.Summands()[summand]
	if floor := g.noiseAt(best) / 2; g.sd(n, theta) < floor {
		g.scale(n, theta, floor)
	}
	return theta
}

func (g *guesser) noiseAt(theta []float64) float64 {
	for _, n := range g.cov.Summands() {
		if n.White() {
			return max(g.sd(n, theta), g.noise/4)
		}
	}
	return g.noise
}

// restart forgets the shape and the size that the summand of a choice had, as
// they suited the old value. It also lifts a noise that had died away.
func (g *guesser) restart(c *choice, theta []float64) {
	n := g.cov.Summands()[c.summand]
	terms := n.Terms()
	for i, p := range g.cov.Params {
		shape := p.Role == param.Smoothness || p.Role == param.Shape || p.Role == param.Quality || p.Role == param.Width || p.Role == param.Order
		if shape && unset(p) && slices.Contains(terms, p.Term) && !slices.Contains(c.params, i) {
			theta[i] = g.base[i]
		}
	}
	g.resize(n, theta, g.sizeAt(max(0, g.slowness(n, theta))))
	for _, n := range g.cov.Summands() {
		if n.White() {
			g.scale(n, theta, g.noiseAt(theta))
		}
	}
}

// imitatedLength reports whether a periodic term is so spiky, or has so few
// cycles, that it may only be imitating an se; and that se's length, l/2πν.
func (g *guesser) imitatedLength(c *choice, best []float64) (length float64, imitating bool) {
	p := g.cov.Params[c.params[0]]
	l := slices.IndexFunc(g.cov.Params, func(q cov.Param) bool { return q.Term == p.Term && q.Role == param.Smoothness })
	if !c.cyclic() || l < 0 {
		return 0, false
	}
	f := c.frequency(best[c.params[0]])
	const spiky, fewCycles = 0.4, 2
	return best[l] / (2 * math.Pi * f), best[l] < spiky || f*g.axis(c.params[0]).Span < fewCycles
}

// withLengthMoved gives the length and size of an imitating cycle to another summand, and tries it on a new frequency.
func (g *guesser) withLengthMoved(best []float64, cycle, smooth *choice, length float64, frequency []float64) []float64 {
	theta, summands := slices.Clone(best), g.cov.Summands()
	borrowed, own := g.sd(summands[cycle.summand], best), g.sd(summands[smooth.summand], best)
	smooth.set(theta, slices.Repeat([]float64{length}, len(smooth.params)))
	cycle.set(theta, frequency)
	g.restart(cycle, theta)
	g.scale(summands[smooth.summand], theta, max(borrowed, own))
	g.scale(summands[cycle.summand], theta, max(min(borrowed, own), g.noiseAt(best)))
	return theta
}

// exchanged returns theta with the values of two choices, and the sizes of their summands, swapped.
func (g *guesser) exchanged(best []float64, a, b *choice) []float64 {
	theta, summands := slices.Clone(best), g.cov.Summands()
	for _, pair := range [][2]*choice{{a, b}, {b, a}} {
		to, from := pair[0], pair[1]
		for k, i := range to.params {
			// The same column may be read by both, or not; keep the share of its span.
			ratio := g.axis(i).Span / g.axis(from.params[k]).Span
			if to.role == param.Frequency {
				ratio = 1 / ratio
			}
			theta[i] = best[from.params[k]] * ratio
		}
		g.scale(summands[to.summand], theta, max(g.noiseAt(best)/2, g.sd(summands[from.summand], best)))
	}
	return theta
}

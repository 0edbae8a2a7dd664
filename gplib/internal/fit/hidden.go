package fit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// hiddenCycles returns guesses for each cycle on uneven times, or within bounds, from
// a periodogram of what the other terms leave. On uneven times their power leaks to
// every frequency, so that a weak cycle does not show in y. Nor does it show in the
// model's residuals, once the term has settled on one of its aliases.
func (g *guesser) hiddenCycles(ctx context.Context, t *pool, best []float64) ([]guess, error) {
	var guesses []guess
	for k, c := range g.choices {
		if !c.cyclic() || g.axis(c.params[0]).Even() && g.cov.Params[c.params[0]].Unconstrained() {
			continue
		}
		left, err := t.residuals(ctx, g.space.Point(g.silenced(best, c.summand)), true)
		if err != nil || left == nil {
			return nil, err
		}
		span, now := g.axis(c.params[0]).Span, c.frequency(best[c.params[0]])
		for i, f := range g.strongestWithin(c, left) {
			if math.Abs(f-now)*span < nearCycles {
				continue
			}
			for variant := range 2 {
				theta := g.revived(best, c.summand)
				c.set(theta, []float64{c.frequency(f)})
				if variant == 1 {
					g.restart(c, theta)
				}
				g.copyTies(theta)
				guesses = append(guesses, guess{x: g.space.Point(theta), family: fmt.Sprint(k, " hidden ", i)})
			}
		}
	}
	return guesses, nil
}

// silenced returns theta with the variance of a summand handed over to the noise.
func (g *guesser) silenced(best []float64, summand int) []float64 {
	const trace = 1e-3
	theta, summands := slices.Clone(best), g.cov.Summands()
	sd := g.sd(summands[summand], best)
	g.scale(summands[summand], theta, trace*sd)
	if i := slices.IndexFunc(summands, (*cov.Node).White); i >= 0 {
		g.scale(summands[i], theta, math.Hypot(sd, g.sd(summands[i], best)))
	}
	return theta
}

// strongestWithin returns the frequencies of the highest and the sharpest peaks of r that a choice may take.
func (g *guesser) strongestWithin(c *choice, r []float64) []float64 {
	const highest, sharpest = 6, 3
	s := g.spectrumOf(c)
	lo, hi := g.frequencyRange(c)
	within := func(power []float64, most int) []float64 {
		cycles := slices.DeleteFunc(peaks(power, len(power)), func(n float64) bool { return n < lo*s.span || n > hi*s.span })
		return cycles[:min(most, len(cycles))]
	}
	power := s.periodogram(cov.Pick(r, s.order))
	return s.distinct(slices.Concat(within(power, highest), within(prominence(power), sharpest)))
}

// frequencyRange returns the ends of a cyclic choice's side of the box.
func (g *guesser) frequencyRange(c *choice) (lo, hi float64) {
	k := g.space.of[c.params[0]]
	a, b := c.frequency(math.Exp(g.space.Lo[k])), c.frequency(math.Exp(g.space.Hi[k]))
	return min(a, b), max(a, b)
}

// spectrumOf returns the likeliest spectrum for a choice. Uneven times can show cycles
// far shorter than their gaps, so there it reaches as high as the user's bounds do.
func (g *guesser) spectrumOf(c *choice) *spectrum {
	if g.choiceSpectra[c] != nil {
		return g.choiceSpectra[c]
	}
	p := g.cov.Params[c.params[0]]
	column := p.Columns()[0]
	a := g.bulk.axes[column]
	s := g.spectra(column)[0]
	_, hi := g.frequencyRange(c)
	top := min(hi, maxCycles/a.Span)
	if p.Bounded() && !a.Even() && top > topFrequency(a) {
		s = newSpectrumTo(g.x[column], a, top)
	}
	g.choiceSpectra[c] = s
	return s
}

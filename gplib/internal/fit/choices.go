package fit

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A choice is a parameter, or one term's list of lengths, in which the evidence
// often has several peaks, with the values worth trying.
type choice struct {
	role    param.Role
	params  []int
	summand int
	options [][]float64 // for each, a value for each parameter
}

func (c *choice) cyclic() bool { return c.role.Cyclic() }

func (c *choice) set(theta, values []float64) {
	for k, i := range c.params {
		theta[i] = values[k]
	}
}

// frequency turns a value of a cyclic choice into a frequency, and back.
func (c *choice) frequency(v float64) float64 {
	if c.role == param.Period {
		return 1 / v
	}
	return v
}

func (g *guesser) findChoices(known []float64) {
	params := g.cov.Params
	for summand, n := range g.cov.Summands() {
		for _, t := range n.Terms() {
			for i, p := range params {
				if p.Term != t || p.Element > 0 || !unset(p) || p.Leader != i || known != nil && !math.IsNaN(known[i]) {
					continue
				}
				c := &choice{role: p.Role, summand: summand}
				for j := i; j < len(params) && params[j].Term == t && params[j].Name == p.Name; j++ {
					c.params = append(c.params, j)
				}
				c.options = g.options(c, n)
				if len(c.options) > 0 {
					g.choices = append(g.choices, c)
				}
			}
		}
	}
}

func (g *guesser) options(c *choice, summand *cov.Node) [][]float64 {
	p := g.cov.Params[c.params[0]]
	values := p.Role.Starts(g.bulk.scales[c.params[0]])
	switch {
	case p.Role == param.Length:
		return g.lengths(c)
	case c.cyclic():
		return g.cycles(c)
	case p.Role == param.Shape && p.Term.Kind.Stationary:
		return nil // only a user's term, of which nothing is known, needs several
	case p.Role == param.Centre && len(summand.Children) == 0:
		return nil
	case p.Role == param.Centre:
		values = slices.Insert(values, 0, g.axis(c.params[0]).Mean)
	}
	options := make([][]float64, len(values))
	for k, v := range values {
		options[k] = slices.Repeat([]float64{v}, len(c.params))
	}
	return options
}

// Neighbouring lengths of a ladder differ by at most rungRatio, unless that would take too many.
const (
	rungRatio  = 3
	mostRungs  = 12
	outerRungs = 4 // for lengths that reach across the gaps between clumps
)

// mostSwitches is the longest list of lengths whose columns are also tried one at a time.
const mostSwitches = 20

// ladder returns lists of lengths that go from long to short in equal ratios.
func ladder(long, short []float64, most int) [][]float64 {
	rungs := 2 + int(min(float64(most-2), max(0, math.Log(long[0]/short[0])/math.Log(rungRatio))))
	options := make([][]float64, rungs)
	for rung := range options {
		for k := range long {
			options[rung] = append(options[rung], long[k]*math.Pow(short[k]/long[k], float64(rung)/float64(rungs-1)))
		}
	}
	return options
}

// lengths returns a ladder from the longest length to the shortest and, for a
// list, each column alone.
func (g *guesser) lengths(c *choice) [][]float64 {
	var short, long, far, bulk []float64
	for _, i := range c.params {
		p := g.params[i]
		shortest, _ := g.reach(i)
		bounded := func(length float64) float64 { return min(p.Hi, max(2*p.Lo, length)) }
		short = append(short, max(p.Lo, min(p.Hi/2, shortest)))
		long = append(long, bounded(g.clump.scales[i].Long))
		bulk = append(bulk, bounded(g.bulk.scales[i].Long))
		far = append(far, bounded(g.whole.scales[i].Long))
	}
	options := ladder(long, short, mostRungs)
	if !slices.Equal(bulk, long) {
		outer := ladder(bulk, long, mostRungs)
		options = append(options, outer[:min(outerRungs, len(outer)-1)]...)
	}
	if !slices.Equal(far, bulk) {
		options = append(options, far)
	}
	if len(c.params) > 1 && len(c.params) <= mostSwitches {
		for k, i := range c.params {
			values := slices.Clone(long)
			values[k] = widest(g.clump.axes, g.cov.Params[i].Columns()).SD / 4
			options = append(options, values)
		}
	}
	return options
}

// cycles returns the periodograms' candidates, and fractions of the first: the
// strongest peak may be a harmonic.
func (g *guesser) cycles(c *choice) [][]float64 {
	p := g.cov.Params[c.params[0]]
	const (
		mostColumns, mostRanks = 8, 12
		slowest                = 0.7 // cycles over the span, of a last candidate
	)
	var lists [][]float64
	for _, j := range p.Columns()[:min(mostColumns, len(p.Columns()))] {
		for _, s := range g.spectra(j) {
			lists = append(lists, list.First(g.candidates(s), mostRanks))
		}
	}
	frequencies := list.Interleave(lists...)
	if len(frequencies) > 0 {
		frequencies = slices.Insert(frequencies, min(3, len(frequencies)), frequencies[0]/2)
		frequencies = slices.Insert(frequencies, min(6, len(frequencies)), frequencies[0]/3)
	}
	if g.quality(c.params[0]) >= 0 {
		frequencies = list.Interleave(frequencies, g.broadPeaks(c))
	}
	frequencies = append(frequencies, slowest/g.axis(c.params[0]).Span)
	if !p.Unconstrained() {
		frequencies = slices.Concat(frequencies, g.cyclesWithin(c))
	}
	return g.allowed(c, frequencies)
}

// broadPeaks returns a ladder of frequencies, for an oscillator that shows no line in a periodogram.
func (g *guesser) broadPeaks(c *choice) []float64 {
	const lengths, rungs = 4, 6 // in a period; of the ladder
	short, long := g.reach(c.params[0])
	var frequencies []float64
	for _, period := range slices.Backward(ladder([]float64{long / 2}, []float64{min(long/4, lengths*short)}, rungs)) {
		frequencies = append(frequencies, 1/period[0])
	}
	return frequencies
}

// cyclesWithin returns the best frequencies inside the user's bounds or near
// their prior, which may lie far from the strongest peaks.
func (g *guesser) cyclesWithin(c *choice) []float64 {
	p, k := g.cov.Params[c.params[0]], g.space.of[c.params[0]]
	const mostPeaks, wanted = 1000, 4
	s := g.spectra(p.Columns()[0])[0]
	rest := s.detrend(cov.Pick(g.y, s.order), usualTrend)
	var frequencies []float64
	for _, cycles := range peaks(s.periodogram(rest), mostPeaks) {
		if v := c.frequency(cycles / s.span); v >= p.Lo && v <= p.Hi && len(frequencies) < wanted {
			frequencies = append(frequencies, cycles/s.span)
		}
	}
	if p.Prior != nil {
		return append(frequencies, c.frequency(p.Prior.Median()))
	}
	return append(frequencies, c.frequency(math.Exp((g.space.Lo[k]+g.space.Hi[k])/2)))
}

// allowed returns as options the frequencies that lie in the box.
func (g *guesser) allowed(c *choice, frequencies []float64) [][]float64 {
	var options [][]float64
	const slack = 0.01 // in the logarithm
	k := g.space.of[c.params[0]]
	for _, f := range frequencies {
		if v := c.frequency(f); math.Log(v) >= g.space.Lo[k]-slack && math.Log(v) <= g.space.Hi[k]+slack {
			options = append(options, []float64{v})
		}
	}
	return options
}

func (g *guesser) spectra(column int) []*spectrum {
	if g.columnSpectra[column] == nil {
		g.columnSpectra[column] = g.newSpectra(column)
	}
	return g.columnSpectra[column]
}

// newSpectra returns the spectra in which a column's cycles may show, the likeliest first.
func (s *dataScales) newSpectra(column int) []*spectrum {
	const fewClumps = 8 // across which no cycle could be made out
	x := s.x[column]
	bulk := s.bulk.axes[column]
	clump := s.clump.axes[column]
	switch {
	case clump.Span == bulk.Span:
		return []*spectrum{newSpectrum(x, bulk)}
	case fewClumps*len(clump.Sorted) < len(bulk.Sorted):
		return []*spectrum{newSpectrum(x, bulk), newSpectrum(x, clump)}
	case topFrequency(bulk) < bulk.Nyquist():
		return []*spectrum{newSpectrum(x, clump)} // the bulk's could not reach its frequencies
	}
	return []*spectrum{newSpectrum(x, clump), newSpectrum(x, bulk)}
}

func (g *guesser) candidates(s *spectrum) []float64 {
	if g.peaks[s] == nil {
		g.peaks[s] = s.candidates(g.y)
	}
	return g.peaks[s]
}

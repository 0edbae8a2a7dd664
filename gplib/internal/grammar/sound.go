package grammar

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/param"
)

// MinCycles is how often a cycle must repeat in the data. A slower one is only a trend.
const MinCycles = 1.5

// What makes a term idle.
const (
	deadShare   = 0.02    // of the noise, below which a summand has died away
	alikeNoise  = 1.2     // the ratio within which two noises are the same
	fadedCycles = 1.0 / 3 // in a length, below which a cycle fades before it repeats
)

// sound reports whether each term of a fitted form does what its name says: no
// summand has died away, each cycle repeats before it fades, and each change
// has data on both sides and changes something.
func (g *Grammar) sound(f Form) bool {
	last := f[len(f)-1]
	dead := func(p Product) bool { return last.is(noise) && p[0].Sides == nil && p[0].Size < deadShare*last[0].Size }
	return !slices.ContainsFunc(f, dead) && !g.hasIdleTerm(f)
}

func (g *Grammar) hasIdleTerm(f Form) bool {
	for _, p := range f {
		for _, t := range p {
			if t.family() == changepoint && g.isIdleChangepoint(t) || t.cyclic() && g.isIdleCycle(t, p) {
				return true
			}
		}
	}
	return false
}

func (g *Grammar) isIdleChangepoint(t Term) bool {
	at, inner := t.value(param.Change), g.Inputs[t.Columns[0]].Inner
	before, after := t.Sides[0][0], t.Sides[1][0]
	larger, smaller := max(before[0].Size, after[0].Size), min(before[0].Size, after[0].Size)
	same := before.is(noise) && after.is(noise) && larger < alikeNoise*smaller
	return same || at < inner[0] || at > inner[1] || slices.ContainsFunc(t.Sides, g.hasIdleTerm)
}

// isIdleCycle reports whether a cycle, a factor of p, is too slow for the data or fades too soon.
func (g *Grammar) isIdleCycle(t Term, p Product) bool {
	const atLimit = 1.01 * MinCycles // where the fit stops a cycle that would be slower still
	nu, column := t.value(param.Frequency), t.Columns[0]
	fades := func(s Term) bool {
		k := slices.Index(s.Columns, column)
		return s.smooth() && k >= 0 && s.values(param.Length)[k]*nu < fadedCycles
	}
	return nu*g.Inputs[column].span() < atLimit || slices.ContainsFunc(p, fades)
}

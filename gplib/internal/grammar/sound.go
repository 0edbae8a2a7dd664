package grammar

import "slices"

// MinCycles is how often a cycle must repeat in the data. A slower one is only a trend.
const MinCycles = 1.5

// sound reports whether each term of a fitted form does what its name says: no
// summand has died away, each cycle repeats before it fades, and each change
// has data on both sides and changes something.
func (g *Grammar) sound(f Form) bool {
	last := f[len(f)-1]
	dead := func(p Product) bool { return last.is(noise) && p[0].Sides == nil && p[0].Size < 0.02*last[0].Size }
	return !slices.ContainsFunc(f, dead) && !g.poses(f)
}

func (g *Grammar) poses(f Form) bool {
	for _, p := range f {
		for _, t := range p {
			if t.Kind == changepoint {
				at, inner := t.Values["at"][0], g.Inputs[t.Columns[0]].Inner
				before, after := t.Sides[0][0], t.Sides[1][0]
				same := before.is(noise) && after.is(noise) && max(before[0].Size, after[0].Size) < 1.2*min(before[0].Size, after[0].Size)
				if same || at < inner[0] || at > inner[1] || slices.ContainsFunc(t.Sides, g.poses) {
					return true
				}
			}
			if !t.cyclic() {
				continue
			}
			nu, column := t.Values["nu"][0], t.Columns[0]
			fades := func(s Term) bool {
				k := slices.Index(s.Columns, column)
				return s.smooth() && k >= 0 && s.Values["l"][k]*nu < 1.0/3
			}
			if nu*g.Inputs[column].span() < 1.01*MinCycles || slices.ContainsFunc(p, fades) {
				return true
			}
		}
	}
	return false
}

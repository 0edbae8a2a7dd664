package grammar

import (
	"cmp"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A move returns the neighbours of a sum, which is a whole form or the side of a
// changepoint. The columns of focus are those in which something may be left to explain.
type move func(g *Grammar, f Form, focus []int) []Form

// neighbours returns the canonical forms that are one of the moves away from f.
func (g *Grammar) neighbours(f Form, focus []int, moves ...move) []Form {
	var forms []Form
	for _, m := range moves {
		for _, next := range g.everywhere(m, f, focus) {
			next = next.canonical()
			if g.allows(next) {
				forms = append(forms, next)
			}
		}
	}
	return forms
}

// everywhere makes a move in f, and inside each of its changepoints.
func (g *Grammar) everywhere(m move, f Form, focus []int) []Form {
	forms := m(g, f, focus)
	for i, p := range f {
		if !p.is(changepoint) {
			continue
		}
		for k, side := range p[0].Sides {
			for _, next := range g.everywhere(m, side, focus) {
				if next[len(next)-1].white() == p.white() && (!p.white() || len(next) == 1) {
					t := p[0]
					t.Sides = replaced(t.Sides, k, next)
					forms = append(forms, replaced(f, i, Product{t}))
				}
			}
		}
	}
	return forms
}

// replaced returns a copy of s with the given elements in the place of element i.
func replaced[S ~[]E, E any](s S, i int, with ...E) S { return slices.Concat(s[:i], with, s[i+1:]) }

func added[S ~[]E, E any](s S, e E) S { return append(slices.Clone(s), e) }

// chosen returns those of the kinds that are among the bases.
func (g *Grammar) chosen(kinds []string) []string {
	var chosen []string
	for _, kind := range kinds {
		if slices.Contains(g.Bases, kind) {
			chosen = append(chosen, kind)
		}
	}
	return chosen
}

// extremes returns the smoothest and the roughest of the smooth bases. Growth tries
// only these, and a later move finds the best of the family.
func (g *Grammar) extremes() []string {
	family := g.chosen(members(smooth))
	slices.SortStableFunc(family, func(a, b string) int { return smootherFirst(kindOf(a), kindOf(b)) })
	if len(family) > 2 {
		return []string{family[0], family[len(family)-1]}
	}
	return family
}

// The different values that a column needs for a curve, and for a cycle or a change.
const curveValues, cycleValues = 3, 8

// newTerms returns each kind on each column that suits it.
func (g *Grammar) newTerms(columns []int, kinds ...[]string) []Term {
	var terms []Term
	for _, kind := range g.chosen(slices.Concat(kinds...)) {
		for _, j := range columns {
			t, needed := Term{Kind: kind, Columns: []int{j}}, 2
			if t.smooth() {
				needed = curveValues
			} else if t.cyclic() || t.family() == changepoint {
				needed = cycleValues
			}
			if in := g.Inputs[j]; in.Distinct >= needed && (in.Levels > 0) == (t.family() == group) && (t.smooth() || !in.Sphere) {
				terms = append(terms, t)
			}
		}
	}
	return terms
}

// numeric returns the columns that a smooth term may read together: they hold numbers, and not always the same.
func (g *Grammar) numeric() (columns []int) {
	for j, in := range g.Inputs {
		if in.Levels == 0 && in.Distinct > 1 && !in.Covered {
			columns = append(columns, j)
		}
	}
	return columns
}

// add adds a summand. A drifting cycle comes in one step, as neither half of it may pay alone.
func add(g *Grammar, f Form, focus []int) (forms []Form) {
	if len(f) == 1 && f[0].is(constant) {
		return nil // it stands for nothing, and is better exchanged
	}
	first, family := len(f) == 1 && f[0].white(), g.extremes()
	if all := g.numeric(); first && len(all) > 1 {
		for _, kind := range g.chosen(members(smooth)) {
			forms = append(forms, added(f, Product{{Kind: kind, Columns: all}}))
		}
	} else if first {
		family = members(smooth)
	}
	for _, t := range g.newTerms(focus, members(linear), family, members(cyclic, group)) {
		forms = append(forms, added(f, Product{t}))
		if envelopes := g.extremes(); t.cyclic() && len(envelopes) > 0 {
			forms = append(forms, added(f, Product{{Kind: envelopes[0], Columns: t.Columns}, t}))
		}
	}
	return append(forms, added(f, Product{plain(constant)}))
}

// multiply gives a summand another factor, or its smooth factor another column.
func multiply(g *Grammar, f Form, focus []int) (forms []Form) {
	for i, p := range f {
		columns := slices.Clone(focus)
		for _, t := range f.Terms() {
			if len(t.Columns) == 1 {
				columns = append(columns, t.Columns[0])
			}
		}
		columns = slices.Compact(slices.Sorted(slices.Values(columns)))
		factors := slices.Concat(g.newTerms(columns, g.extremes(), members(linear, group)), g.newTerms(focus, members(cyclic)))
		for _, t := range factors {
			forms = append(forms, replaced(f, i, added(p, t)))
		}
		k := slices.IndexFunc(p, Term.smooth)
		for _, j := range columns {
			if k >= 0 && slices.Contains(g.numeric(), j) && !g.Inputs[p[k].Columns[0]].Covered && !slices.Contains(p[k].Columns, j) {
				place, _ := slices.BinarySearch(p[k].Columns, j)
				t := p[k].with(param.Length, slices.Insert(slices.Clone(p[k].values(param.Length)), place, g.Inputs[j].span()))
				t.Columns = slices.Insert(slices.Clone(t.Columns), place, j)
				forms = append(forms, replaced(f, i, replaced(p, k, t)))
			}
		}
	}
	return forms
}

// remove takes away a summand, a factor, or one side of a changepoint, or splits a product into a sum.
func remove(_ *Grammar, f Form, _ []int) (forms []Form) {
	for i, p := range f {
		if len(f) > 1 && !p.white() {
			forms = append(forms, replaced(f, i))
		}
		for k, t := range p {
			if rest := replaced(p, k); len(rest) > 0 {
				forms = append(forms, replaced(f, i, rest), replaced(f, i, rest, Product{t}))
			}
			for _, side := range t.Sides {
				forms = append(forms, replaced(f, i, side...))
			}
		}
	}
	return forms
}

// narrow takes from a smooth term the columns along which it changes least: one,
// two, and so on, and the second least alone.
func narrow(g *Grammar, f Form, _ []int) (forms []Form) {
	for i, p := range f {
		k := slices.IndexFunc(p, Term.smooth)
		if k < 0 || len(p[k].Columns) < 2 {
			continue
		}
		t, lengths := p[k], p[k].values(param.Length)
		spans := func(j int) float64 { return lengths[slices.Index(t.Columns, j)] / g.Inputs[j].span() }
		order := slices.SortedStableFunc(slices.Values(t.Columns), func(a, b int) int { return cmp.Compare(spans(b), spans(a)) })
		drops := [][]int{order[1:2]}
		for count := 1; count < len(order); count++ {
			drops = append(drops, order[:count])
		}
		for _, drop := range drops {
			var kept []int
			for place, j := range t.Columns {
				if !slices.Contains(drop, j) {
					kept = append(kept, place)
				}
			}
			narrowed := t.with(param.Length, cov.Pick(lengths, kept))
			narrowed.Columns = cov.Pick(t.Columns, kept)
			forms = append(forms, replaced(f, i, replaced(p, k, narrowed)))
		}
	}
	return forms
}

// exchange puts a term of another kind in the place of one.
func exchange(g *Grammar, f Form, focus []int) (forms []Form) {
	for i, p := range f {
		for k, t := range p {
			for _, other := range g.substitutes(t, focus) {
				if other.Kind != t.Kind {
					forms = append(forms, replaced(f, i, replaced(p, k, other)))
				}
			}
		}
	}
	return forms
}

func (g *Grammar) substitutes(t Term, focus []int) (terms []Term) {
	// Other members of the term's family start from its values in one role.
	relatives := func(role param.Role, values []float64) {
		for _, kind := range members(t.family()) {
			terms = append(terms, Term{Kind: kind, Columns: t.Columns, Size: t.Size}.with(role, values))
		}
	}
	switch t.family() {
	case smooth:
		relatives(param.Length, t.lengths())
		if len(t.Columns) == 1 {
			terms = append(terms, g.newTerms(t.Columns, members(linear, cyclic))...)
			terms = append(terms, plain(constant))
		}
	case cyclic:
		relatives(param.Frequency, t.values(param.Frequency))
	case linear:
		terms = g.newTerms(t.Columns, g.extremes())
	case constant:
		terms = g.newTerms(focus, g.extremes(), members(linear, cyclic))
	}
	return terms
}

// change adds a step, or lets a summand or the whole signal change, begin or end.
func change(g *Grammar, f Form, focus []int) (forms []Form) {
	level := Form{{plain(constant)}}
	for _, t := range g.newTerms(focus, members(changepoint)) {
		between := func(before, after Form) Product {
			t.Sides = []Form{before, after}
			return Product{t}
		}
		if last := len(f) - 1; f[last].white() {
			forms = append(forms, added(f, between(level, level)))
			if last > 1 {
				forms = append(forms, Form{between(f[:last], f[:last]), f[last]})
			}
		}
		for i, p := range f {
			if p.is(changepoint) {
				continue
			}
			forms = append(forms, replaced(f, i, between(Form{p}, Form{p})))
			if !p.white() {
				forms = append(forms, replaced(f, i, between(Form{p}, level)), replaced(f, i, between(level, Form{p})))
			}
		}
	}
	return forms
}

package grammar

import (
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Sentences describes each summand of a fitted form in plain words.
func (g *Grammar) Sentences(f Form) []string {
	sentences := make([]string, len(f))
	for i, p := range f {
		sentences[i] = g.sentence(p)
	}
	return sentences
}

// sentence names the factor that says most, and lets the others qualify it.
func (g *Grammar) sentence(p Product) string {
	cycles, curves := p.only(cyclic), p.only(smooth)
	lines, groups := p.only(linear), p.only(group)
	var s string
	switch {
	case p.is(noise):
		return "noise of sd " + rounded(p[0].Size, 3)
	case p.is(constant):
		return "a constant level"
	case p.is(changepoint):
		return g.change(p[0])
	case p.is(group):
		return "a level for each " + g.Inputs[p[0].Columns[0]].Name
	case len(cycles) > 0:
		s = g.cycle(cycles, curves)
	case len(curves) > 0:
		s = g.curve(curves[0])
	default:
		s, lines = g.polynomial(lines), nil
	}
	for _, t := range lines {
		s += ", " + g.growth(t)
	}
	for _, t := range groups {
		s += ", differing by " + g.Inputs[t.Columns[0]].Name
	}
	return s
}

// mostlyLevel is the smoothness above which three quarters of a periodic term's variance is a constant.
const mostlyLevel = 1.8

func (g *Grammar) cycle(cycles, curves Product) string {
	period := func(t Term) string { return g.distance(t.Columns[0], 1/t.value(param.Frequency), 3) }
	s := "a cycle of " + period(cycles[0])
	if len(cycles) > 1 {
		s += " that interacts with one of " + period(cycles[1])
	}
	switch {
	case len(curves) == 0:
		return s
	case len(cycles) > 1:
		return s + ", drifting over about " + g.reach(curves[0])
	case cycles[0].values(param.Smoothness) != nil && cycles[0].value(param.Smoothness) > mostlyLevel:
		return s + " whose level and shape drift over about " + g.reach(curves[0])
	}
	return s + " whose shape drifts over about " + g.reach(curves[0])
}

func (g *Grammar) curve(t Term) string {
	texture := kindOf(t.Kind).Search.Texture
	switch {
	case t.onset() < 1:
		return "variation on many scales, the shortest about " + g.reach(t)
	case len(t.Columns) == 1 && t.lengths()[0] > g.Inputs[t.Columns[0]].span()/2:
		return "a " + texture + " trend that bends over about " + g.reach(t)
	}
	return texture + " variation over about " + g.reach(t)
}

func (g *Grammar) reach(t Term) string {
	var parts []string
	for k, l := range t.lengths() {
		parts = append(parts, g.distance(t.Columns[k], l, 2))
	}
	return list(parts)
}

func (g *Grammar) polynomial(lines Product) string {
	first, last := g.Inputs[lines[0].Columns[0]].Name, g.Inputs[lines[len(lines)-1].Columns[0]].Name
	switch {
	case len(lines) == 1:
		return "a straight line in " + first
	case lines[0].Columns[0] == lines[1].Columns[0]:
		return "a parabola in " + first
	}
	return "an interaction of " + first + " and " + last
}

// growth describes what a linear factor does to the rest of its product.
func (g *Grammar) growth(t Term) string {
	switch in, c := g.Inputs[t.Columns[0]], t.value(param.Centre); {
	case c <= in.Lo:
		return "growing steadily with " + in.Name
	case c >= in.Hi:
		return "shrinking steadily with " + in.Name
	default:
		return "growing on both sides of " + in.place(c)
	}
}

func (g *Grammar) change(t Term) string {
	in := g.Inputs[t.Columns[0]]
	before := t.Sides[0]
	after := t.Sides[1]
	manner, where := "", " at "+in.place(t.value(param.Change))
	if t.value(param.Width) > in.span()/30 {
		manner, where = "gradual ", " around "+in.place(t.value(param.Change))
	}
	if len(before) == 1 && len(after) == 1 && before[0].is(constant) && after[0].is(constant) {
		return "a " + manner + "step" + where
	}
	side := func(f Form) string {
		if len(f) > 1 || len(f[0]) > 1 || f[0].is(changepoint) {
			return "(" + strings.Join(g.Sentences(f), ", plus ") + ")"
		}
		return g.sentence(f[0])
	}
	return "a " + manner + "change" + where + " from " + side(before) + " to " + side(after)
}

func list(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

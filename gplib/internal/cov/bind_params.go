package cov

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/prior"
)

// ard is the argument that asks for one length for each column.
const ard = "ard"

func (b *binder) arguments(k *Kind, t *dsl.Term) arguments {
	args := arguments{}
	names := make([]string, len(k.Params))
	for i, spec := range k.Params {
		names[i] = spec.Name
	}
	has := func(match func(Spec) bool) bool { return slices.ContainsFunc(k.Params, match) }
	for i, a := range t.Args {
		name := a.Name
		switch {
		case name == "" && i >= len(names):
			b.fail(a.Offset, "too many values: %s has %s", t.Name, strings.Join(names, ", "))
		case name == "":
			name = names[i]
		case slices.Contains(names, name), name == angleSpec.Name && k.Turns():
		case name == "p" && has(func(s Spec) bool { return s.Role == param.Frequency }):
			name = frequencySpec.Name
		case name == ard && has(func(s Spec) bool { return s.PerColumn }):
			if a.String() != ard {
				b.fail(a.Offset, "ard takes no value; give one length for each column as l=[1,5] or l~[1,5]")
			}
		case k.misread[name] != "":
			b.fail(a.Offset, "%s %s; it has %s", t.Name, k.misread[name], strings.Join(names, ", "))
		default:
			b.fail(a.Offset, "%s has no parameter %.40q; it has %s", t.Name, name, strings.Join(names, ", "))
		}
		if earlier, seen := args[name]; seen {
			if a.Name == "p" || earlier.Name == "p" {
				name = "nu (or p = 1/nu)"
			}
			b.fail(a.Offset, "%s is given twice", name)
		}
		args[name] = a
	}
	return args
}

// parameter appends the numbers of one spec to the covariance's parameters.
func (b *binder) parameter(t *Term, spec Spec, args arguments) {
	a, given := args[spec.Name]
	if !given {
		a = t.Kind.defaults[spec.Name]
		a.Offset = t.syntax.Offset
	}
	if a.Name == "p" && spec.Role == param.Frequency {
		spec.Name, spec.Role = "p", param.Period
	}
	value := cmp.Or(a.Fixed, a.Start)
	_, wantsList := args[ard]
	labels := b.labels(t, spec, wantsList || value != nil && value.List)
	count := max(1, len(labels))
	if value != nil && value.List && len(value.Items) != count {
		b.fail(a.Offset, "%s needs %s here, not %d", spec.Name, describeCount(labels), len(value.Items))
	}
	if len(b.c.Params)+count > MaxParams {
		b.fail(a.Offset, "a covariance may have at most %d parameters", MaxParams)
	}
	t.params[spec.Name] = vector{len(b.c.Params), count}
	key := fmt.Sprintf("%d.%s", t.Index, spec.Name)
	for i := range count {
		p := Param{Param: param.New(key, spec.Role), Term: t, Name: spec.Name, tie: a.Tie, offset: a.Offset}
		p.Fixed = a.Fixed != nil
		p.Leader = len(b.c.Params)
		if labels != nil {
			p.Element, p.Label = i, labels[i]
		}
		if value != nil {
			p.Value = b.value(p, value.Items[min(i, len(value.Items)-1)])
		}
		b.constrain(&p, a)
		if p.Role == param.Origin {
			b.placeOrigin(&p, given)
		}
		b.c.Params = append(b.c.Params, p)
	}
}

// labels names the elements of a list parameter; it is nil for one number.
func (b *binder) labels(t *Term, spec Spec, wantsList bool) []string {
	var labels []string
	switch {
	case spec.PerColumn && t.Turned():
		labels = []string{"along", "across"}
	case spec.PerColumn && wantsList && len(t.dimensions) > 1:
		for _, inputs := range t.dimensions {
			labels = append(labels, b.c.Input(inputs[0]).Name)
		}
	case spec.PerLevel, spec.Role == param.Weight && t.whole == 1:
		for _, l := range t.levels {
			labels = append(labels, l.label)
		}
	case spec.Role == param.Weight:
		for i := range len(t.levels) * t.whole {
			labels = append(labels, fmt.Sprintf("%s,%d", t.levels[i/t.whole].label, i%t.whole))
		}
	}
	return labels
}

func describeCount(labels []string) string {
	if labels == nil {
		return "one value"
	}
	return fmt.Sprintf("%d values (for %.100s)", len(labels), strings.Join(labels, "; "))
}

// value reads a fixed or starting value of p.
func (b *binder) value(p Param, l dsl.Literal) float64 {
	v := b.number(p, l)
	mayBeZero := p.Fixed && p.Role.MayBeZero()
	switch {
	case math.Abs(v) > 1e150:
		b.fail(l.Offset, "%s is too large; the limit is 1e150", p.Name)
	case mayBeZero && v < 0:
		b.fail(l.Offset, "%s cannot be negative", p.Name)
	case p.Role.Positive() && !mayBeZero && v < 1e-150:
		b.fail(l.Offset, "%s must be above 0, by at least 1e-150", p.Name)
	}
	return v
}

// number reads a literal in the units of p.
func (b *binder) number(p Param, l dsl.Literal) float64 {
	suits := map[dsl.Kind]bool{dsl.Duration: p.Role.Span(), dsl.Rate: p.Role == param.Frequency, dsl.Date: p.Role.Place()}
	switch {
	case l.Kind == dsl.Number:
	case l.Kind == dsl.Duration && p.Role == param.Frequency:
		b.fail(l.Offset, "nu is a frequency; write p=%s for a period", l)
	case !suits[l.Kind]:
		b.fail(l.Offset, "%s cannot be %.40s; write a plain number", p.Name, l)
	case !b.c.Dated(p):
		j := slices.IndexFunc(p.Columns(), func(j int) bool { return !b.c.Input(j).Time })
		b.fail(l.Offset, "%s needs a date column, but %q holds numbers; write a plain number in its units",
			l, b.c.Input(p.Columns()[j]).Name)
	}
	return l.Float()
}

// constrain applies an argument's bounds and prior.
func (b *binder) constrain(p *Param, a dsl.Arg) {
	if a.Bounds != nil {
		p.Lo, p.Hi = max(p.Lo, b.number(*p, a.Bounds[0])), b.number(*p, a.Bounds[1])
	}
	if a.Prior != nil {
		args := make([]float64, len(a.Prior.Args))
		for i, l := range a.Prior.Args {
			if l.Kind == dsl.Text || l.Kind != dsl.Number && (!b.c.Dated(*p) || !prior.InUnits(a.Prior.Name, i)) {
				b.fail(l.Offset, "the prior needs a plain number here")
			}
			args[i] = l.Float()
		}
		var err error
		p.Prior, err = prior.New(a.Prior.Name, args)
		if err != nil {
			b.fail(a.Prior.Offset, "%v", err)
		}
	}
	b.reconcile(p)
}

// reconcile cuts p's prior to its bounds, and checks that they leave room for its start.
func (b *binder) reconcile(p *Param) {
	if p.Lo >= p.Hi {
		b.fail(p.offset, "the bounds leave %s no room: it must be above %g and below %g", p.Name, p.Lo, p.Hi)
	}
	if p.Prior != nil {
		p.Prior = p.Prior.Within(p.Lo, p.Hi)
		if p.Prior == nil {
			b.fail(p.offset, "the prior has no mass between %g and %g, where %s must lie", p.Lo, p.Hi, p.Name)
		}
		p.Lo, p.Hi = p.Prior.Lo, p.Prior.Hi
	}
	if p.Value < p.Lo || p.Value > p.Hi {
		b.fail(p.offset, "%s starts at %g, outside its range [%g,%g]", p.Name, p.Value, p.Lo, p.Hi)
	}
}

// setting reads a whole number that is never fitted.
func (b *binder) setting(args arguments, name string, fallback, limit int) int {
	a, given := args[name]
	if !given {
		return fallback
	}
	if a.Fixed != nil && !a.Fixed.List {
		l := a.Fixed.Items[0]
		if l.Kind == dsl.Number && l.Number >= 1 && l.Number <= float64(limit) && l.Number == math.Trunc(l.Number) {
			return int(l.Number)
		}
	}
	b.fail(a.Offset, "%s is a whole number from 1 to %d and is never fitted; write it as in %s=%d", name, limit, name, fallback)
	return 0
}

// tie gives all the parameters of one tie the same leader, start, bounds and prior.
func (b *binder) tie() {
	params := b.c.Params
	uses := map[string][]vector{}
	var names []string
	for _, p := range params {
		if p.tie != "" && p.Element <= 0 {
			if uses[p.tie] == nil {
				names = append(names, p.tie)
			}
			uses[p.tie] = append(uses[p.tie], p.Term.params[p.Name])
		}
	}
	for _, name := range names {
		first := uses[name][0]
		if len(uses[name]) == 1 {
			b.c.Warnings = append(b.c.Warnings, fmt.Sprintf("@%s appears once, so it ties nothing", name))
		}
		for _, v := range uses[name][1:] {
			if v.len != first.len {
				b.fail(params[v.first].offset, "@%s ties %d values to %d; give both terms ard, or neither", name, v.len, first.len)
			}
			for i := range v.len {
				b.merge(&params[first.first+i], &params[v.first+i])
			}
		}
	}
	for i, p := range params {
		leader := params[p.Leader]
		params[i].Value = leader.Value
		params[i].Lo, params[i].Hi = leader.Lo, leader.Hi
		params[i].Prior = leader.Prior
	}
}

func (b *binder) merge(leader, p *Param) {
	switch {
	case leader.Role.Positive() != p.Role.Positive():
		b.fail(p.offset, "@%s ties %s to %s, but only one of them must be positive", p.tie, p.Name, leader.Name)
	case leader.Prior != nil && p.Prior != nil:
		b.fail(p.offset, "@%s has a prior already; give it once", p.tie)
	case math.IsNaN(leader.Value):
		leader.Value = p.Value
	case !math.IsNaN(p.Value) && p.Value != leader.Value:
		b.fail(p.offset, "@%s has another start already; give it once", p.tie)
	}
	p.Leader = leader.Leader
	leader.Lo = max(leader.Lo, p.Lo)
	leader.Hi = min(leader.Hi, p.Hi)
	leader.Prior = cmp.Or(leader.Prior, p.Prior)
	b.reconcile(leader)
}

// placeOrigin keeps the start of a walk at or before the data.
func (b *binder) placeOrigin(p *Param, given bool) {
	first := slices.Min(b.x[p.Term.Columns[0]])
	switch {
	case !given:
		p.Fixed = true
		p.Pinned = true
		p.Value = first
	case p.Value > first:
		b.fail(p.offset, "the walk starts at c = %g, after the first x, %g; lower c or leave it out", p.Value, first)
	}
	p.Hi = min(p.Hi, first)
	b.reconcile(p)
}

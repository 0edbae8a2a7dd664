package cov

import (
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var customKind = Kind{
	Name:    "custom",
	Doc:     "A formula of your own in the inputs x and z, or their distance r, as in custom(exp(-r/l) where l).",
	Formula: "sf² times the formula",
	Params:  []Spec{amplitudeSpec},
	Opaque:  true,
	perUse:  writtenKind,
}

// The variables of a custom term's formula, by their places.
const (
	distanceVariable = iota
	firstVariable
	secondVariable
)

var customVariables = []string{"r", "x", "z"}

// writtenKind makes the kind of one custom term, whose parameters are those that it declares.
func writtenKind(b *binder, base Kind, t *dsl.Term) *Kind {
	declared := list.Filter(t.Args, func(a dsl.Arg) bool { return a.Name != amplitudeSpec.Name })
	if len(declared) > dsl.MaxParameters {
		b.fail(t.Offset, "a formula may declare at most %d parameters", dsl.MaxParameters)
	}
	names := list.Map(declared, func(a dsl.Arg) string { return a.Name })
	e, err := expr.Bind(t.Body, expr.Scope{Source: b.c.Source, Variables: customVariables, Parameters: names, Noun: "variable"})
	b.must(err)
	for k, a := range declared {
		switch {
		case slices.Contains(customVariables, a.Name):
			b.fail(a.Offset, "%s is a variable of the formula; give the parameter another name", a.Name)
		case slices.Index(names, a.Name) == k && !slices.Contains(e.Parameters(), k):
			b.fail(a.Offset, "the formula does not use %.40s", a.Name)
		}
	}
	kind := base
	kind.body = e
	kind.Stationary = !slices.ContainsFunc(e.Variables(), func(v int) bool { return v != distanceVariable })
	if !kind.Stationary {
		kind.reads = oneColumn
	}
	powers := unitPowers(e, len(declared))
	kind.Params = append(list.Make(len(declared), func(k int) Spec {
		return Spec{Name: names[k], Role: writtenRole(t.Body, declared[k], powers[k])}
	}), amplitudeSpec)
	kind.setUp = func(b *binder, t *Term, args arguments) { b.startInUnits(t, args, powers) }
	kind.latex = `\left(` + e.LaTeX(func(s expr.Symbol) string {
		if s.Class == expr.Parameter {
			return `{` + expr.LaTeXName(names[s.Index]) + `}_{#}`
		}
		return []string{`\left\|@-@'\right\|`, `@`, `@'`}[s.Index]
	}) + `\right)`
	kind.build = func(l *layout, term *Term) formula { return newWritten(l, term, len(declared)) }
	return &kind
}

// written is the formula of a custom term.
type written struct {
	*expr.Expr
	columns  []int
	first    int    // the place in theta of its parameters, which lie together
	positive []bool // of each
	x        feature
	k, r, xi buffer
	slopes   []buffer
}

func newWritten(l *layout, t *Term, count int) *written {
	specs := t.Kind.Params[:count]
	return &written{
		Expr: t.Kind.body, columns: t.Columns, first: t.params[t.Kind.Params[0].Name].first,
		positive: list.Map(specs, func(s Spec) bool { return s.Role.Positive() }),
		x:        l.features(len(t.Columns)), k: l.buffer(), r: l.buffer(), xi: l.buffer(),
		slopes: list.Map(specs, func(Spec) buffer { return l.buffer() }),
	}
}

func (t *written) prepare(_ []float64, x inputs, f features) {
	for j, column := range t.columns {
		copy(f[t.x+feature(j)], x.Points[column])
	}
}

func (t *written) variables(s *strip) [3][]float64 {
	return [...][]float64{distanceVariable: s.buffer(t.r), firstVariable: s.buffer(t.xi), secondVariable: s.col(t.x)}
}

func (t *written) params(s *strip) []float64 { return s.theta[t.first:][:len(t.positive)] }

func (t *written) value(s *strip) []float64 {
	v := t.variables(s)
	r := v[distanceVariable]
	clear(r)
	for x := t.x; x < t.x+feature(len(t.columns)); x++ {
		simd.AddSqDiff(r, s.row(x), s.col(x))
	}
	for j, square := range r {
		r[j] = math.Sqrt(square)
	}
	fill(v[firstVariable], s.row(t.x))
	k := s.buffer(t.k)
	t.Value(k, v[:], t.params(s))
	return k
}

func (t *written) contract(s *strip, c float64, w []float64) {
	v, psi := t.variables(s), t.params(s)
	slopes := list.Map(t.slopes, s.buffer)
	t.Differentiate(s.buffer(t.k), v[:], psi, expr.Partials{Parameters: slopes})
	for i, slope := range slopes {
		scale := c
		if t.positive[i] {
			scale *= psi[i]
		}
		s.grad[t.first+i] += scale * simd.Dot(w, slope)
	}
}

// isWritten reports whether the term has a formula of the user's.
func (t *Term) isWritten() bool { return t.Kind.body != nil }

// valuesText writes the formula's parameters for a message, as in " at l=2, a=3".
func (c *Covariance) valuesText(t *Term, theta []float64) string {
	args := c.args(t, theta, c.Digits(4, 4))
	args = args[:len(args)-1] // the amplitude
	if len(args) == 0 {
		return ""
	}
	return " at " + strings.Join(list.Map(args, dsl.Arg.String), ", ")
}

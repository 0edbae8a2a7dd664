// Package grammar is the structure search without its numerics: the forms that a
// covariance may take, the moves between them, the order in which to try them,
// and what a fitted form says in plain words. The moves follow Duvenaud et al.
// (2013), and the idea of the sentences Lloyd et al. (2014).
package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Form is a sum of products. Products of sums are never made, so that each
// covariance has one canonical form. Forms share their parts and are never changed.
type Form []Product

// A Product is one component of a form. A changepoint stands alone in its product.
type Product []Term

// A Term is a factor, with what was last fitted for it.
type Term struct {
	Kind    string
	Columns []int
	Sides   []Form // of a changepoint

	Values map[string][]float64 // by parameter; nil for a new term
	Size   float64              // the prior sd of its product; 0 for a new term
}

// An Input describes a column of x.
type Input struct {
	Name     string
	Selector dsl.Column // how a string names it
	Time     bool       // it counts days from 1970
	Sphere   bool       // it is a longitude that stands for its place, in km, which only a smooth term can read
	Covered  bool       // it is the latitude of such a place, and so joins no other column in a smooth term
	Levels   int        // 0 unless it holds text
	Distinct int        // values
	Lo, Hi   float64
	Inner    [2]float64 // a change outside these has too few rows on one side
}

func (in Input) span() float64 { return in.Hi - in.Lo }

// A Grammar makes the forms for some data.
type Grammar struct {
	Inputs    []Input
	Bases     []string
	MaxParams int
}

// Noise returns the form from which every other grows.
func Noise() Form { return Form{{plain(noise)}} }

// is reports whether the product is a lone term of the family.
func (p Product) is(family cov.Family) bool { return len(p) == 1 && p[0].family() == family }

// only returns the factors of a family.
func (p Product) only(family cov.Family) Product {
	var factors Product
	for _, t := range p {
		if t.family() == family {
			factors = append(factors, t)
		}
	}
	return factors
}

// white reports whether the product is noise, of one size or of several.
func (p Product) white() bool {
	return p.is(noise) || p.is(changepoint) && p[0].Sides[0][0].white()
}

func (p Product) count(family cov.Family) (n int) {
	for _, t := range p {
		if t.family() == family {
			n++
		}
	}
	return n
}

// Terms lists the terms as the language numbers them: left to right, a changepoint before its sides.
func (f Form) Terms() []Term {
	var terms []Term
	for _, t := range slices.Concat(f...) {
		terms = append(terms, t)
		for _, side := range t.Sides {
			terms = append(terms, side.Terms()...)
		}
	}
	return terms
}

// Cycles returns the number of frequencies in the form.
func (f Form) Cycles() int { return Product(f.Terms()).count(cyclic) }

// places counts the places in x at which a form lets the data change: its
// changepoints, and those where a linear factor pinches a smooth one or another
// column's line. Such a product could otherwise pass for a sum, with a parameter less.
func (f Form) places() (n int) {
	for _, p := range f {
		if p.is(changepoint) {
			n += 1 + p[0].Sides[0].places() + p[0].Sides[1].places()
		}
		interacts := len(p) > 1 && p[1].family() == linear && p[0].Columns[0] != p[1].Columns[0]
		if interacts || slices.ContainsFunc(p, Term.smooth) {
			n += p.count(linear)
		}
	}
	return n
}

// Map returns the form with each term changed, in the order of [Form.Terms].
func (f Form) Map(change func(index int, t Term) Term) Form {
	index := 0
	var visit func(Form) Form
	visit = func(f Form) Form {
		mapped := make(Form, len(f))
		for i, p := range f {
			for _, t := range p {
				t = change(index, t)
				index++
				if t.Sides != nil {
					t.Sides = []Form{visit(t.Sides[0]), visit(t.Sides[1])}
				}
				mapped[i] = append(mapped[i], t)
			}
		}
		return mapped
	}
	return visit(f)
}

// canonical sorts the factors and the summands, so that equivalent forms print alike.
func (f Form) canonical() Form {
	sorted := make(Form, len(f))
	for i, p := range f {
		sorted[i] = slices.Clone(p)
		if p.is(changepoint) {
			sorted[i][0].Sides = []Form{p[0].Sides[0].canonical(), p[0].Sides[1].canonical()}
		}
		slices.SortStableFunc(sorted[i], compareTerms)
	}
	slices.SortStableFunc(sorted, compareProducts)
	return sorted
}

func compareTerms(a, b Term) int {
	return cmp.Or(
		ranks[a.Kind]-ranks[b.Kind],
		slices.Compare(a.Columns, b.Columns),
		slices.CompareFunc(a.Sides, b.Sides, func(a, b Form) int { return slices.CompareFunc(a, b, compareProducts) }))
}

func compareProducts(a, b Product) int {
	switch {
	case a.white() == b.white():
		return slices.CompareFunc(a, b, compareTerms)
	case a.white():
		return 1
	}
	return -1
}

// String writes a form in the covariance language, with every parameter left to be fitted.
func (g *Grammar) String(f Form) string {
	summands := make([]string, len(f))
	for i, p := range f {
		factors := make([]string, len(p))
		for k, t := range p {
			factors[k] = g.term(t)
		}
		summands[i] = strings.Join(factors, "*")
	}
	return strings.Join(summands, "+")
}

func (g *Grammar) term(t Term) string {
	syntax := &dsl.Term{Name: t.Kind}
	if len(g.Inputs) > 1 {
		for _, j := range t.Columns {
			syntax.Columns = append(syntax.Columns, g.Inputs[j].Selector)
		}
	}
	switch {
	case t.Sides != nil:
		return syntax.String() + "(" + g.String(t.Sides[0]) + "," + g.String(t.Sides[1]) + ")"
	case len(t.Columns) > 1:
		return syntax.String() + "(ard)"
	}
	return syntax.String()
}

// skeleton is the same for forms that differ only in their roughness.
func (g *Grammar) skeleton(f Form) string {
	return g.String(f.Map(func(_ int, t Term) Term {
		if t.smooth() {
			t.Kind = plain(smooth).Kind
		}
		return t
	}).canonical())
}

// Params returns how many parameters a fit of the form sets.
func (g *Grammar) Params(f Form) (n int) {
	for _, p := range f {
		n++ // the amplitude
		for _, t := range p {
			switch t.family() {
			case changepoint: // has a place and a width, and no amplitude
				n += 1 + g.Params(t.Sides[0]) + g.Params(t.Sides[1])
			case group: // carries the amplitude
				n += 2*g.Inputs[t.Columns[0]].Levels - 1
			default:
				n += t.shapeParams()
			}
		}
	}
	return n
}

// shapeParams counts a term's fitted numbers other than its amplitude.
func (t Term) shapeParams() (n int) {
	for _, spec := range kindOf(t.Kind).Params {
		switch {
		case spec.PerColumn:
			n += len(t.Columns)
		case spec.Role != param.Amplitude && spec.Role != param.Setting:
			n++
		}
	}
	return n
}

// Limits on a form.
const (
	maxFactors = 3
	maxTerms   = 24
)

// allows reports whether a canonical form is within the limits, and says nothing twice.
func (g *Grammar) allows(f Form) bool {
	terms := f.Terms()
	unwanted := func(t Term) bool { return t.family() != noise && !slices.Contains(g.Bases, t.Kind) }
	return len(terms) <= maxTerms && !slices.ContainsFunc(terms, unwanted) && g.Params(f) <= g.MaxParams && !f.redundant()
}

// redundant reports whether a shorter form gives the same covariances, or all but.
func (f Form) redundant() bool {
	for i, p := range f {
		if len(p) > maxFactors || p.count(smooth) > 1 || p.count(cyclic) > 2 || p.count(linear) > 2 || p.count(group) > 1 {
			return true
		}
		if len(p) > 1 && p.count(constant)+p.count(noise)+p.count(changepoint) > 0 {
			return true
		}
		if p.is(changepoint) && slices.ContainsFunc(p[0].Sides, Form.redundant) {
			return true
		}
		// Two products can differ only by their lengths, frequencies or places of change.
		if i > 0 && compareProducts(f[i-1], p) == 0 && p.count(smooth)+p.count(cyclic)+p.count(changepoint) == 0 {
			return true
		}
	}
	return false
}

package cov

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Covariance is a string bound to the columns of some data. It is immutable.
type Covariance struct {
	Source   string
	Columns  []Column
	Terms    []*Term // left to right, a changepoint before its parts
	Params   []Param
	Root     *Node
	Warnings []string

	derivations []derivation
	derived     []derivedInput
	trend       *Node // the mean function's basis, if it has one
	layout      layout
}

// A Node is a term, a number, a sum or a product.
type Node struct {
	Term     *Term   // nil unless the node is a term
	Children []*Node // summands, factors or a changepoint's parts

	syntax  dsl.Expr
	formula formula
}

// IsProduct reports whether the node multiplies its children.
func (n *Node) IsProduct() bool {
	_, ok := n.syntax.(*dsl.Product)
	return ok
}

// Terms returns the terms at and below the node, left to right.
func (n *Node) Terms() []*Term {
	var terms []*Term
	if n.Term != nil {
		terms = append(terms, n.Term)
	}
	for _, child := range n.Children {
		terms = append(terms, child.Terms()...)
	}
	return terms
}

// White reports whether the node is noise alone.
func (n *Node) White() bool {
	switch {
	case len(n.Children) == 0:
		return n.Term != nil && n.Term.Kind.White
	case n.IsProduct():
		return slices.ContainsFunc(n.Children, (*Node).White)
	}
	return !slices.ContainsFunc(n.Children, func(c *Node) bool { return !c.White() })
}

// A Term is one use of a [Kind].
type Term struct {
	Index   int
	Kind    *Kind
	Columns []int // its inputs, which may be derived; see [Covariance.Derive]

	syntax     *dsl.Term
	parts      []*Node
	params     map[string]vector
	dimensions [][]int // its inputs, as [Covariance.Dimensions] groups them
	// What only some kinds have.
	whole  int // the degree or the rank
	levels []level
	frame  [][]float64 // if it has an angle: the directions of its d₀, d₁ and any d₂ among its inputs
}

// A vector locates a parameter in theta: one number, or a list.
type vector struct{ first, len int }

// index returns the place of element j. One number serves for every j.
func (v vector) index(j int) int { return v.first + min(j, v.len-1) }

// A Param is one number of a term.
type Param struct {
	param.Param
	Term *Term
	Name string // within the term, as in "l"

	tie    string
	offset int
}

// Columns returns the inputs in whose units the parameter is measured.
func (p Param) Columns() []int {
	if p.Element >= 0 && p.Role.PerColumn() && !p.Term.Turned() {
		return p.Term.dimensions[p.Element]
	}
	return p.Term.Columns
}

// Summands returns the nodes that the top level of the string adds up.
func (c *Covariance) Summands() []*Node {
	if _, ok := c.Root.syntax.(*dsl.Sum); ok {
		return c.Root.Children
	}
	return []*Node{c.Root}
}

// Part returns the covariance of one node alone. It takes the same theta.
func (c *Covariance) Part(n *Node) *Covariance {
	part := *c
	part.Root, part.trend = n, nil
	return &part
}

// HasGoTerm reports whether any term is a user's Go function, which is far slower than the rest.
func (c *Covariance) HasGoTerm() bool {
	return slices.ContainsFunc(c.Terms, func(t *Term) bool { return t.Kind.Signature != "" })
}

// HasOwnTerm reports whether the user wrote any term, in Go or as a formula.
func (c *Covariance) HasOwnTerm() bool {
	return c.HasGoTerm() || slices.ContainsFunc(c.Terms, (*Term).isWritten)
}

// HasNoise reports whether any term is noise.
func (c *Covariance) HasNoise() bool {
	return slices.ContainsFunc(c.Terms, func(t *Term) bool { return t.Kind.White })
}

// Dated reports whether the parameter is measured on date columns only.
func (c *Covariance) Dated(p Param) bool {
	columns := p.Columns()
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(j int) bool { return !c.Input(j).Time })
}

// Released returns the covariance with the values that the user fixed turned into starts.
func (c *Covariance) Released() *Covariance {
	free := *c
	free.Params = slices.Clone(c.Params)
	for i, p := range free.Params {
		if p.Fixed && !p.Pinned && (p.Value > 0 || !p.Role.Positive()) {
			free.Params[i].Fixed = false
		}
	}
	return &free
}

// Nudged returns theta with parameter i moved a little, and how far in the
// gradient's coordinate. It serves rough differences on data such as x.
func (c *Covariance) Nudged(theta []float64, i int, x Points) (moved []float64, nudge float64) {
	p := c.Params[i]
	moved = slices.Clone(theta)
	nudge = 1e-3
	switch {
	case p.Role.CycleSign() != 0:
		nudge = 1e-8 // the data may span many cycles
	case p.Role.Place():
		column := c.Derive(x)[p.Term.Columns[0]]
		nudge = -1e-7 * max(slices.Max(column)-slices.Min(column), 1e-6*math.Abs(theta[i]), 1e-100)
	case p.Role == param.Angle:
	case !p.Role.Positive():
		nudge *= max(math.Abs(theta[i]), 1e-100)
	}
	moved[i] += nudge
	if p.Role.Positive() {
		moved[i] = theta[i] * math.Exp(nudge)
	}
	return moved, nudge
}

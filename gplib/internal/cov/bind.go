package cov

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/internal/near"
)

// Bind parses source and resolves it against the data x, whose columns are
// described by columns. The custom kinds extend the catalog. A mistake is a
// [*dsl.Error].
func Bind(source string, columns []Column, x Points, custom []*Kind) (*Covariance, error) {
	b := &binder{c: &Covariance{Source: source, Columns: slices.Clone(columns)}, x: x, custom: custom}
	err := b.run(func(tree dsl.Expr) {
		b.findGroups(tree)
		b.c.Root = b.node(tree)
		b.tie()
		b.pin(b.c.Root)
		b.openColumns()
		b.c.Warnings = append(b.c.Warnings, b.c.LargeGroups()...)
	})
	if err != nil {
		return nil, err
	}
	return b.c, nil
}

// Check reports the mistakes in source that show without data.
func Check(source string, custom []*Kind) error {
	b := &binder{c: &Covariance{Source: source}, custom: custom}
	return b.run(func(tree dsl.Expr) {
		dsl.WalkTerms(tree, func(t *dsl.Term) { b.arguments(b.kind(t), t) })
	})
}

func (b *binder) node(e dsl.Expr) *Node {
	n := &Node{syntax: e}
	if t, ok := e.(*dsl.Term); ok {
		n.Term = b.term(t)
	}
	for _, operand := range dsl.Operands(e) {
		n.Children = append(n.Children, b.node(operand))
	}
	l := &b.c.layout
	switch e := e.(type) {
	case *dsl.Sum:
		n.formula = newSum(l, n.Children)
	case *dsl.Product:
		b.checkNoiseProduct(n)
		n.formula = newProduct(l, n.Children)
	case *dsl.Scale:
		n.formula = newConstant(l, e.Value)
	case *dsl.Term:
		n.Term.parts = n.Children
		n.formula = n.Term.Kind.build(l, n.Term)
		if sf, ok := n.Term.amplitude(); ok {
			n.formula = &scaled{n.formula, sf, l.buffer()}
		}
	}
	return n
}

func (b *binder) term(syntax *dsl.Term) *Term {
	if len(b.c.Terms) == MaxTerms {
		b.fail(syntax.Offset, "a covariance may have at most %d terms", MaxTerms)
	}
	t := &Term{Index: len(b.c.Terms), Kind: b.kind(syntax), syntax: syntax, params: map[string]vector{}}
	b.c.Terms = append(b.c.Terms, t)
	args := b.arguments(t.Kind, syntax)
	t.Columns = b.columns(t)
	t.dimensions = b.c.Dimensions(t.Columns)
	if _, named := args[angleSpec.Name]; named && t.Kind.Turns() {
		b.turn(t, args)
	}
	if t.Kind.setUp != nil {
		t.Kind.setUp(b, t, args)
	}
	for _, spec := range t.Kind.Params {
		if spec.Role != param.Setting {
			b.parameter(t, spec, args)
		}
		if t.Turned() && spec == lengthSpec {
			b.parameter(t, angleSpec, args)
		}
	}
	return t
}

func (b *binder) kind(t *dsl.Term) *Kind {
	var names []string
	for _, k := range slices.Concat(b.custom, Catalog) {
		if k.isCalled(t.Name) && k.perUse != nil {
			return k.perUse(b, *k, t)
		}
		if k.isCalled(t.Name) {
			return k.as(t)
		}
		names = append(names, k.Name)
	}
	for _, k := range Catalog {
		if advice, ok := k.misnamed[t.Name]; ok {
			b.fail(t.Offset, "%s", advice)
		}
	}
	if meant, ok := near.Name(t.Name, names); ok {
		b.fail(t.Offset, "there is no term %.40q; did you mean %s?", t.Name, meant)
	}
	b.fail(t.Offset, "there is no term %.40q; the terms are %s", t.Name, strings.Join(names, ", "))
	return nil
}

// checkNoiseProduct refuses se*noise: noise erases all that se says.
func (b *binder) checkNoiseProduct(n *Node) {
	white := slices.IndexFunc(n.Children, (*Node).White)
	for i, factor := range n.Children {
		terms := factor.Terms()
		varies := slices.ContainsFunc(terms, func(t *Term) bool { return !t.Kind.Stationary })
		if white >= 0 && i != white && len(terms) > 0 && !varies {
			b.fail(n.syntax.Pos(),
				"%s has no correlation between points, because noise is 0 for any two different rows; did you mean %s+%s?",
				n.syntax, factor.syntax, n.Children[white].syntax)
		}
	}
}

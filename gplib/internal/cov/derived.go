package cov

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A term reads inputs: the data's columns, and after them any that the string derives, as
// se[log(conc)] does. Points hold only the columns, so that users and verbs know no others.
// An evaluator derives the rest, and so must whatever indexes points by a term's inputs.

// A derivation is a function of the columns. It gives one input or, if it is a sphere, several.
type derivation interface {
	derive(x Points) Points
	// variables returns the columns that it reads.
	variables() []int
	// check reports a point at which it has no value.
	check(c *Covariance, x Points) error
}

// A derivedInput is one that a derivation gives.
type derivedInput struct {
	Column
	by derivation
}

// An expression is a derivation of one input.
type expression struct{ *expr.Expr }

func (e expression) derive(x Points) Points {
	values := make([]float64, x.Len())
	e.Value(values, x, nil)
	return Points{values}
}

func (e expression) variables() []int { return e.Variables() }

func (e expression) check(c *Covariance, x Points) error {
	return c.checkSize(e.Expr, x, maxDerived, func(v float64) string {
		return fmt.Sprintf("%.60s is %g, past the limit of %g; rescale it", e.Syntax(), v, maxDerived)
	})
}

// maxDerived keeps squares and products of a derived input inside float64.
const maxDerived = 1e70

// Input describes input j of the terms.
func (c *Covariance) Input(j int) Column {
	if j < len(c.Columns) {
		return c.Columns[j]
	}
	return c.derivedAt(j).Column
}

func (c *Covariance) derivedAt(j int) derivedInput { return c.derived[j-len(c.Columns)] }

// inputs describes all of them.
func (c *Covariance) inputs() []Column {
	if c.derived == nil {
		return c.Columns
	}
	return list.Make(len(c.Columns)+len(c.derived), c.Input)
}

// Derive returns the points' columns, followed by the derived inputs. Any that x has are computed afresh.
func (c *Covariance) Derive(x Points) Points {
	if c.derived == nil {
		return x
	}
	all := slices.Clone(x[:len(c.Columns)])
	for _, d := range c.derivations {
		all = append(all, d.derive(x)...)
	}
	return all
}

// Derives reports whether a term reads a derived input.
func (c *Covariance) Derives(t *Term) bool {
	return slices.ContainsFunc(t.Columns, func(j int) bool { return j >= len(c.Columns) })
}

// Reads returns the columns on which some terms depend, in order.
func (c *Covariance) Reads(terms ...*Term) []int {
	var read []int
	for _, t := range terms {
		for _, j := range t.Columns {
			if j < len(c.Columns) {
				read = append(read, j)
			} else {
				read = append(read, c.derivedAt(j).by.variables()...)
			}
		}
	}
	slices.Sort(read)
	return slices.Compact(read)
}

// CheckPoints reports a point at which the covariance has no value.
func (c *Covariance) CheckPoints(x Points) error {
	if err := c.checkLevels(x); err != nil {
		return err
	}
	for _, d := range c.derivations {
		if err := d.check(c, x); err != nil {
			return err
		}
	}
	return nil
}

// checkSize reports the first point at which e has no value, or one larger than limit.
func (c *Covariance) checkSize(e *expr.Expr, x Points, limit float64, complaint func(v float64) string) error {
	values := expression{e}.derive(x)[0]
	i := slices.IndexFunc(values, func(v float64) bool { return !(-limit <= v && v <= limit) })
	if i < 0 {
		return nil
	}
	place := "where " + strings.Join(list.Map(e.Variables(), func(j int) string {
		return fmt.Sprintf("%s=%.10g", c.Columns[j].Name, x[j][i])
	}), " and ")
	if err := e.Fault(x, nil, i, place); err != nil {
		return err
	}
	return &dsl.Error{Source: c.Source, Offset: e.Syntax().Pos(), Message: place + ": " + complaint(values[i])}
}

// derive returns the places among the inputs of an expression in the brackets of t.
func (b *binder) derive(syntax dsl.Node, t *Term) []int {
	names := b.columnNames()
	written := b.c.Source[syntax.Pos():syntax.End()]
	if j := FindColumn(names, written); j >= 0 && strings.EqualFold(names[j], written) {
		b.fail(syntax.Pos(), "to read the column of this name, put it in quotes: %q", names[j])
	}
	if call, ok := syntax.(*dsl.Call); ok && call.Func == sphereName {
		return b.sphere(call, t)
	}
	e := b.expression(syntax)
	return b.add(e.Syntax().String(), expression{e})
}

func (b *binder) columnNames() []string {
	return list.Map(b.c.Columns, func(c Column) string { return c.Name })
}

// expression binds a function of numeric columns.
func (b *binder) expression(syntax dsl.Node) *expr.Expr {
	names := b.columnNames()
	e, err := expr.Bind(syntax, expr.Scope{Source: b.c.Source, Variables: names, Noun: "column", NoParameters: true})
	b.must(err)
	if len(e.Variables()) == 0 {
		b.fail(syntax.Pos(), "%.60s reads no column, so it is the same in every row", syntax)
	}
	for _, j := range e.Variables() {
		if b.c.Columns[j].Levels != nil {
			b.fail(syntax.Pos(), "%.60s needs numbers, but column %q holds text", syntax, names[j])
		}
	}
	return e
}

// add returns the places of a derivation's inputs, which it appends unless one of that name has.
func (b *binder) add(name string, d derivation) []int {
	c := b.c
	if !slices.ContainsFunc(c.derived, func(input derivedInput) bool { return input.Name == name }) {
		b.must(d.check(c, b.x))
		c.derivations = append(c.derivations, d)
		for _, values := range d.derive(b.x) {
			c.derived = append(c.derived, derivedInput{Column{Name: name, Origin: dist.Sorted(values)[len(values)/2]}, d})
			b.x = append(slices.Clip(b.x), values)
		}
	}
	return list.Where(len(b.x), func(j int) bool { return j >= len(c.Columns) && c.Input(j).Name == name })
}

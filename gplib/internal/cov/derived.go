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

// A derivedInput is a function of the columns.
type derivedInput struct {
	Column
	*expr.Expr
}

// maxDerived keeps squares and products of a derived input inside float64.
const maxDerived = 1e70

// Input describes input j of the terms.
func (c *Covariance) Input(j int) Column {
	if j < len(c.Columns) {
		return c.Columns[j]
	}
	return c.derived[j-len(c.Columns)].Column
}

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
	for _, d := range c.derived {
		values := make([]float64, x.Len())
		d.Value(values, x, nil)
		all = append(all, values)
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
				read = append(read, c.derived[j-len(c.Columns)].Variables()...)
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
	return c.checkDerived(x)
}

func (c *Covariance) checkDerived(x Points) error {
	for k, values := range c.Derive(x)[len(c.Columns):] {
		i := slices.IndexFunc(values, func(v float64) bool { return !(-maxDerived <= v && v <= maxDerived) })
		if i < 0 {
			continue
		}
		d := c.derived[k]
		place := "where " + strings.Join(list.Map(d.Variables(), func(j int) string {
			return fmt.Sprintf("%s=%.10g", c.Columns[j].Name, x[j][i])
		}), " and ")
		if err := d.Fault(x, nil, i, place); err != nil {
			return err
		}
		return &dsl.Error{Source: c.Source, Offset: d.Syntax().Pos(),
			Message: fmt.Sprintf("%s: %.60s is %g, past the limit of %g; rescale it", place, d.Name, values[i], maxDerived)}
	}
	return nil
}

// derive returns the place among the inputs of an expression in a term's brackets.
func (b *binder) derive(syntax dsl.Node) int {
	c := b.c
	names := list.Map(c.Columns, func(c Column) string { return c.Name })
	written := c.Source[syntax.Pos():syntax.End()]
	if j := FindColumn(names, written); j >= 0 && strings.EqualFold(names[j], written) {
		b.fail(syntax.Pos(), "to read the column of this name, put it in quotes: %q", names[j])
	}
	e, err := expr.Bind(syntax, expr.Scope{Source: c.Source, Variables: names, Noun: "column", NoParameters: true})
	b.must(err)
	if len(e.Variables()) == 0 {
		b.fail(syntax.Pos(), "%.60s reads no column, so it is the same in every row", syntax)
	}
	for _, j := range e.Variables() {
		if c.Columns[j].Levels != nil {
			b.fail(syntax.Pos(), "%.60s needs numbers, but column %q holds text", syntax, names[j])
		}
	}
	name := e.Syntax().String()
	if k := slices.IndexFunc(c.derived, func(d derivedInput) bool { return d.Name == name }); k >= 0 {
		return len(c.Columns) + k
	}
	c.derived = append(c.derived, derivedInput{Column{Name: name}, e})
	b.must(c.checkDerived(b.x))
	b.x = c.Derive(b.x)
	j := len(b.x) - 1
	c.derived[len(c.derived)-1].Origin = dist.Sorted(b.x[j])[b.x.Len()/2]
	return j
}

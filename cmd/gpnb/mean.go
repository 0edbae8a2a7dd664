package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func meanUsage() string {
	return "the `MEAN`: a formula such as \"dose + trt + offset(log(n))\", or " + oneOf(gp.Means())
}

// meanColumns returns those that a formula in --mean names. The flag is known to be valid.
func meanColumns(data *table.Table, mean string) (columns []*table.Column, err error) {
	if mean == "" || slices.Contains(append(gp.Means(), "center"), strings.ToLower(strings.TrimSpace(mean))) {
		return nil, nil
	}
	formula, err := dsl.ParseFormula(mean)
	if err != nil {
		return nil, err
	}
	dsl.Walk(formula.Body, func(n dsl.Node) bool {
		name, ok := n.(*dsl.Name)
		if !ok || err != nil || isDeclared(formula, name, func(a, b string) bool { return a == b }) {
			return true
		}
		c, unknown := data.Col(name.Text)
		switch {
		case unknown == nil && !slices.Contains(columns, c):
			columns = append(columns, c)
		case unknown == nil || isDeclared(formula, name, strings.EqualFold):
		case n == formula.Body:
			err = usagef("there is no mean %.40q, and %v. Write a formula in those, or choose from %s", name.Text, unknown, oneOf(gp.Means()))
		default:
			message := fmt.Sprintf(`%v. A parameter is declared at the end, as in "where %.40s"`, unknown, name.Text)
			err = &dsl.Error{Source: mean, Offset: name.Offset, Message: message}
		}
		return true
	})
	return columns, err
}

// isDeclared reports whether a name is a parameter's, or pi.
func isDeclared(formula *dsl.Formula, name *dsl.Name, same func(a, b string) bool) bool {
	return !name.Quoted && (same(name.Text, "pi") || slices.ContainsFunc(formula.Where, func(a dsl.Arg) bool { return same(name.Text, a.Name) }))
}

// meanOnly returns the option for the columns of x that -x did not name, which --mean or --cov brought in.
func (f *fitFlags) meanOnly(data *table.Table, x []*table.Column) []gp.Option {
	named, err := pick(data, f.x)
	if err != nil || len(f.x) == 0 {
		return nil
	}
	var names []string
	for _, c := range x {
		if !slices.Contains(named, c) {
			names = append(names, c.Name())
		}
	}
	if names == nil {
		return nil
	}
	return []gp.Option{gp.MeanOnly(names...)}
}

type coefficientJSON struct {
	Name     string  `json:"name"`
	Estimate float64 `json:"estimate"`
	SD       float64 `json:"sd"`
	Lower    float64 `json:"lower"`
	Upper    float64 `json:"upper"`
}

// newCoefficientsJSON takes a table of coefficients, or nil.
func newCoefficientsJSON(t *table.Table) []coefficientJSON {
	rows := []coefficientJSON{}
	if t == nil {
		return rows
	}
	columns := t.Columns()
	numbers := make([][]float64, len(columns))
	for j := 1; j < len(columns); j++ {
		numbers[j], _ = columns[j].Floats()
	}
	for i, name := range columns[0].Strings() {
		rows = append(rows, coefficientJSON{name, numbers[1][i], numbers[2][i], numbers[3][i], numbers[4][i]})
	}
	return rows
}

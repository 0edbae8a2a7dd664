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
	return "the `MEAN`: a formula such as \"dose + trt + offset(log(n))\", or " + meanChoices()
}

func meanChoices() string {
	var names []string
	for _, m := range gp.Means() {
		names = append(names, m.Name)
	}
	return oneOf(names)
}

// meanWord looks up a --mean that is no formula.
func meanWord(flag string) (_ gp.MeanInfo, found bool) {
	word := strings.ToLower(strings.TrimSpace(flag))
	for _, m := range gp.Means() {
		if m.Name == word || slices.Contains(m.Aliases, word) {
			return m, true
		}
	}
	return gp.MeanInfo{}, false
}

// meanColumns returns those that a formula in --mean names. The flag is known to be valid.
func meanColumns(data *table.Table, mean string) ([]*table.Column, error) {
	if _, isWord := meanWord(mean); isWord || mean == "" {
		return nil, nil
	}
	formula, err := dsl.ParseFormula(mean)
	if err != nil {
		return nil, err
	}
	u := useOf(data)
	u.AddFormula(formula)
	if u.Unknown == nil {
		return namedBy(u, data), nil
	}
	name := u.Unknown[0]
	_, unknown := data.Col(name.Text)
	if name == formula.Body {
		return nil, usagef("there is no mean %.40q, and %v. Write a formula in those, or choose from %s", name.Text, unknown, meanChoices())
	}
	message := fmt.Sprintf(`%v. A parameter is declared at the end, as in "where %.40s"`, unknown, name.Text)
	return nil, &dsl.Error{Source: mean, Offset: name.Offset, Message: message}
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

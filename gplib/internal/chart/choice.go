package chart

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// A Choice is a column and some of its values, as a user gave them.
type Choice struct {
	Column string
	Values []any
}

// findColumn returns the input that an option names.
func findColumn(columns []cov.Column, option, name string) (int, error) {
	j, err := lookup.Find("input", name, obs.Names(columns))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", option, err)
	}
	return j, nil
}

func (c Choice) read(columns []cov.Column, option string) (column int, values []float64, err error) {
	column, err = findColumn(columns, option, c.Column)
	if err != nil {
		return 0, nil, err
	}
	for _, v := range c.Values {
		more, err := input.Values(columns[column], v, option)
		if err != nil {
			return 0, nil, err
		}
		values = append(values, more...)
	}
	return column, values, nil
}

// profile returns the one that the options ask for, but for its column.
func (o Options) profile(e *model.Estimate) (model.Profile, error) {
	p := model.Profile{Held: map[int]float64{}, Rows: list.Indices(e.Len()), Average: o.Average}
	for _, c := range o.Held {
		j, values, err := c.read(e.Cov.Columns, "gp.Hold")
		if err != nil {
			return p, err
		}
		name := e.Cov.Columns[j].Name
		if len(values) != 1 {
			return p, fmt.Errorf("gp.Hold takes one value of %q, not %d; for several levels use gp.Panels", name, len(values))
		}
		if earlier, held := p.Held[j]; held && earlier != values[0] {
			return p, fmt.Errorf("gp.Hold gives %q two values; leave one out", name)
		}
		if advice := e.YearAdvice(j, values[0]); advice != "" {
			return p, fmt.Errorf("gp.Hold: %s, in quotes", advice)
		}
		p.Held[j] = values[0]
	}
	return p, nil
}

// axes returns the columns to draw along: the one that is named, or else those
// on which the function depends, apart from any that are held.
func (o Options) axes(e *model.Estimate, p model.Profile) ([]int, error) {
	if o.Along == "" {
		columns := slices.DeleteFunc(shownColumns(e.Problem), func(j int) bool { return p.Holds(j) || within(e.Problem, p, j) >= 0 })
		if len(columns) == 0 {
			return nil, errors.New("no input is left to draw along; hold fewer")
		}
		return columns, nil
	}
	j, err := findColumn(e.Cov.Columns, "gp.Along", o.Along)
	if err != nil {
		return nil, err
	}
	name := e.Cov.Columns[j].Name
	if p.Holds(j) {
		return nil, fmt.Errorf("%q is both drawn along and held; leave one out", name)
	}
	if outer := within(e.Problem, p, j); outer >= 0 && o.Panels == nil {
		return nil, fmt.Errorf("the levels of %q lie within those of %q; choose one of those with gp.Hold", name, e.Cov.Columns[outer].Name)
	}
	return []int{j}, nil
}

// within returns a column that must be held before another has any effect, as a school
// must for the pupils of iid[school,pupil], or −1.
func within(of *model.Problem, p model.Profile, column int) int {
	if slices.Contains(of.Mean.Reads(len(of.Cov.Columns)), column) {
		return -1
	}
	outer := -1
	for _, n := range of.Cov.Summands() {
		levels := n.LevelColumns()
		if !slices.Contains(levels, column) {
			continue
		}
		k := slices.IndexFunc(levels, func(j int) bool { return j != column && !p.Holds(j) })
		if k < 0 {
			return -1
		}
		outer = levels[k]
	}
	return outer
}

// shownColumns leaves out those that only the noise or an offset reads, unless there are no others.
func shownColumns(p *model.Problem) []int {
	n := len(p.Cov.Columns)
	read := p.Mean.Reads(n)
	if p.Mean.Formula != nil {
		aside := p.Mean.Formula.Aside()
		read = list.Filter(read, func(j int) bool { return p.Discrete(j) || !slices.Contains(aside, j) })
	}
	for _, summand := range p.Cov.Summands() {
		if !summand.White() {
			read = slices.Concat(read, p.Cov.Reads(summand.Terms()...))
		}
	}
	if len(read) == 0 {
		return list.Indices(n)
	}
	return list.Where(n, func(j int) bool { return slices.Contains(read, j) })
}

// continuous returns those of some columns that have values between their rows'.
func continuous(p *model.Problem, columns []int) []int {
	return list.Filter(columns, func(j int) bool { return !p.Discrete(j) })
}

// isRandom reports whether a column holds the levels of a random effect.
func isRandom(p *model.Problem, column int) bool {
	return slices.ContainsFunc(p.Cov.Summands(), func(n *cov.Node) bool { return slices.Contains(n.LevelColumns(), column) })
}

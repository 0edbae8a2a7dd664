package input

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/days"
)

// Labels converts one column of labels of any kind to texts. Their values keep the order of numbers.
func Labels(data any, role string) (Column, error) {
	columns, err := Columns(data, role)
	if err != nil {
		return Column{}, err
	}
	c := columns[0]
	if len(columns) > 1 {
		return c, fmt.Errorf("the labels must be one column, but have %d rows of %d", c.Len(), len(columns))
	}
	c.Texts = c.Labels()
	return c, c.checkDistinct()
}

// Labels returns the values as texts, with "" where one is missing.
func (c Column) Labels() []string {
	if c.Texts != nil {
		return c.Texts
	}
	return list.Make(c.Len(), func(i int) string {
		switch v := c.Values[i]; {
		case math.IsNaN(v):
			return ""
		case c.Boolean:
			return strconv.FormatBool(v == 1)
		case c.Time:
			return days.Text(v, time.Microsecond)
		case v == 0: // and not −0
			return "0"
		default:
			return cmp.Or(c.digits[i], strconv.FormatFloat(v, 'f', -1, 64))
		}
	})
}

// checkDistinct refuses labels that may have merged before they came.
func (c Column) checkDistinct() error {
	for i, v := range c.Values {
		if math.Abs(v) >= ExactIntegers && c.digits[i] == "" {
			return fmt.Errorf("%s: a number as large as %g cannot be told from its neighbours; give the labels as text", c.Place(i), v)
		}
	}
	return nil
}

// Distinct returns the different labels in some rows of a column that [Labels] made, in order.
func (c Column) Distinct(rows []int) []string {
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b int) int {
		return cmp.Or(cmp.Compare(c.Values[a], c.Values[b]), strings.Compare(c.Texts[a], c.Texts[b]))
	})
	return slices.Compact(list.Map(rows, func(i int) string { return c.Texts[i] }))
}

// A Grouping is the groups in a column, in the order of their values.
type Grouping struct {
	By      string // the column's name
	Numeric bool   // the names are numbers that float64 holds
	Len     int    // of the column
	Names   []string
	Rows    [][]int
	Missing int // rows in no group
}

// Groups reads a column that gives each row its group.
func Groups(by any) (Grouping, error) {
	columns, err := Columns(by, "by")
	if err != nil {
		return Grouping{}, err
	}
	c := columns[0]
	if len(columns) > 1 {
		return Grouping{}, fmt.Errorf("by must be one column, but has %s of %d; join them into one text",
			phrase.Count(c.Len(), "row"), len(columns))
	}
	if err := c.checkDistinct(); err != nil {
		return Grouping{}, err
	}
	g := Grouping{
		By:      cmp.Or(c.Name, "group"),
		Numeric: c.Texts == nil && !c.Time && !c.Boolean && c.digits == nil,
		Len:     c.Len(),
	}
	c.Texts = c.Labels()
	rowsOf := map[string][]int{}
	var firsts []int
	for i, name := range c.Texts {
		if math.IsNaN(c.Values[i]) {
			g.Missing++
			continue
		}
		if rowsOf[name] == nil {
			firsts = append(firsts, i)
		}
		rowsOf[name] = append(rowsOf[name], i)
	}
	g.Names = c.Distinct(firsts)
	g.Rows = list.Map(g.Names, func(name string) []int { return rowsOf[name] })
	return g, nil
}

// Columns cuts data that has a row for each of the grouping's. A value that
// cannot be fitted is left for its group to find.
func (g Grouping) Columns(data any, role string) ([]Column, error) {
	columns, err := Split(data, role)
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, errEmpty(role)
	}
	for j, c := range columns {
		if c.Len() != g.Len {
			return nil, fmt.Errorf("%s has %s but by has %d", role, phrase.Count(c.Len(), "row"), g.Len)
		}
		if c.Place == nil {
			columns[j].Place = rowPlace(role)
		}
	}
	return columns, nil
}

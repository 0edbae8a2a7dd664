package cov

import (
	"math"
	"slices"
	"strconv"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Format writes the covariance with every parameter fixed at theta, rounded to
// the given significant digits. With 0 digits the text reads back exactly.
func (c *Covariance) Format(theta []float64, digits int) string {
	return c.FormatTo(theta, c.Digits(digits, digits))
}

// FormatTo is Format with digits for each parameter.
func (c *Covariance) FormatTo(theta []float64, digits Digits) string {
	return c.syntax(c.Root, theta, digits).String()
}

// String writes the node with its terms' names and columns only.
func (n *Node) String() string { return new(Covariance).syntax(n, nil, nil).String() }

// String writes the term's name and columns.
func (t *Term) String() string {
	return (&dsl.Term{Name: t.Kind.Name, Columns: t.syntax.Columns, Body: t.syntax.Body}).String()
}

func (c *Covariance) syntax(n *Node, theta []float64, digits Digits) dsl.Expr {
	var children []dsl.Expr
	for _, child := range n.Children {
		children = append(children, c.syntax(child, theta, digits))
	}
	switch e := n.syntax.(type) {
	case *dsl.Sum:
		return &dsl.Sum{Summands: children}
	case *dsl.Product:
		return &dsl.Product{Factors: children}
	case *dsl.Term:
		t := &dsl.Term{Name: n.Term.Kind.Name, Columns: e.Columns, Parts: children, Body: e.Body}
		if theta != nil {
			t.Args = c.args(n.Term, theta, digits)
		}
		return t
	}
	return n.syntax
}

func (c *Covariance) args(t *Term, theta []float64, digits Digits) []dsl.Arg {
	var args []dsl.Arg
	if t.whole > 0 {
		whole := &dsl.Value{Items: []dsl.Literal{{Number: float64(t.whole)}}}
		args = append(args, dsl.Arg{Name: t.Kind.Param(param.Setting), Fixed: whole})
	}
	for i, p := range c.Params {
		if p.Term != t {
			continue
		}
		if p.Element <= 0 {
			args = append(args, dsl.Arg{Name: p.Name, Fixed: &dsl.Value{List: p.Element == 0}})
		}
		v := args[len(args)-1].Fixed
		v.Items = append(v.Items, c.Literal(p, theta[i], digits[i]))
	}
	if t.levels != nil {
		v := &dsl.Value{List: true}
		for _, level := range t.levels {
			l := dsl.Literal{Number: level.value}
			if c.Columns[t.Columns[0]].Levels != nil {
				l = dsl.Literal{Kind: dsl.Text, Text: level.label}
			}
			v.Items = append(v.Items, l)
		}
		args = append(args, dsl.Arg{Name: "levels", Fixed: v})
	}
	return args
}

// InCalendar reports whether so many days from 1970 can be written as a date.
func InCalendar(days float64) bool {
	const year1, year10000 = -719162, 2932897
	return days >= year1 && days < year10000
}

// Literal writes v as a value of p: on a date column, in a readable unit of time.
func (c *Covariance) Literal(p Param, v float64, digits int) dsl.Literal {
	l, ticksPerDay := dsl.Literal{Number: v}, 86400.0
	if p.Role.Place() {
		// A place needs its digits after those that all the data share.
		if origin := c.Input(p.Term.Columns[0]).Origin; digits > 0 && v != origin && v != 0 {
			if math.Abs(v-origin) < 1 { // the data may be finer than seconds
				ticksPerDay *= 1000
			}
			digits += max(0, int(math.Ceil(math.Log10(math.Abs(v/(v-origin))))))
		}
		if p.Role == param.Origin {
			digits = 0 // rounding up would put it after the first x
		}
	}
	switch dated := c.Dated(p); {
	case dated && p.Role.Place():
		date := dsl.Literal{Kind: dsl.Date, Number: math.Round(v*ticksPerDay) / ticksPerDay}
		if InCalendar(v) && (digits > 0 || date.Number == v) {
			return date
		}
	case dated && p.Role.Span():
		l = inUnit(dsl.Duration, v, v, digits)
	case dated && p.Role == param.Frequency:
		l = inUnit(dsl.Rate, v, 1/v, digits)
	}
	if digits > 0 {
		l.Number, _ = strconv.ParseFloat(strconv.FormatFloat(l.Number, 'g', min(digits, 17), 64), 64)
	}
	return l
}

// inUnit writes v in the largest unit that suits a span of so many days. Unrounded,
// it must read back as v; days always do.
func inUnit(kind dsl.Kind, v, days float64, digits int) dsl.Literal {
	units := []string{"y", "d", "h", "min", "s"}
	i := slices.IndexFunc(units, func(unit string) bool {
		return unit == "s" || days >= 0.9*dsl.Literal{Kind: dsl.Duration, Number: 1, Unit: unit}.Float()
	})
	l := dsl.Literal{Kind: kind, Number: 1, Unit: units[i]}
	near := v / l.Float()
	for _, l.Number = range []float64{near, math.Nextafter(near, 0), math.Nextafter(near, math.Inf(1))} {
		if digits > 0 || l.Float() == v {
			return l
		}
	}
	return dsl.Literal{Kind: kind, Number: v, Unit: "d"}
}

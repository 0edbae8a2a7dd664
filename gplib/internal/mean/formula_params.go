package mean

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/prior"
)

// KeyPrefix begins the key of a mean's parameter, as in "mean.a".
const KeyPrefix = "mean."

func (f *Formula) bindParams(declared []dsl.Arg) error {
	for k, a := range declared {
		if f.Curve == nil || !slices.Contains(f.Curve.Parameters(), k) {
			return f.errorAt(a.Offset, `%.40s is declared, but the mean does not use it; take it out after "where"`, a.Name)
		}
		p := param.New(KeyPrefix+a.Name, param.Real)
		if err := cmp.Or(f.bindValue(&p, a), f.bindRange(&p, k, a)); err != nil {
			return err
		}
		f.Params = append(f.Params, p)
		given := a.Bounds
		if value := cmp.Or(a.Fixed, a.Start); value != nil {
			given = slices.Concat(given, value.Items)
		}
		f.dates = append(f.dates, slices.ContainsFunc(given, func(l dsl.Literal) bool { return l.Kind == dsl.Date }))
	}
	return nil
}

func (f *Formula) errorAt(offset int, format string, args ...any) error {
	return &dsl.Error{Source: f.Scope.Source, Offset: offset, Message: fmt.Sprintf(format, args...)}
}

func (f *Formula) bindValue(p *param.Param, a dsl.Arg) error {
	value := cmp.Or(a.Fixed, a.Start)
	switch {
	case a.Tie != "":
		return f.errorAt(a.Offset, "a mean has no ties; write %.40s wherever the same number is meant", a.Name)
	case value == nil:
		return nil
	case value.List:
		return f.errorAt(a.Offset, "%.40s is one number, not a list", a.Name)
	}
	numbers, err := f.numbers(value.Items)
	if err != nil {
		return err
	}
	if math.Abs(numbers[0]) > obs.MaxMagnitude {
		return f.errorAt(a.Offset, "%.40s is too large; the limit is %g", a.Name, obs.MaxMagnitude)
	}
	p.Value = numbers[0]
	p.Fixed = a.Fixed != nil
	return nil
}

// bindRange keeps parameter k to where its function has a value, to its bounds and to its prior.
func (f *Formula) bindRange(p *param.Param, k int, a dsl.Arg) error {
	p.Lo, p.Hi = f.Curve.Domain(k)
	if a.Bounds != nil {
		ends, err := f.numbers(a.Bounds)
		if err != nil {
			return err
		}
		p.Lo, p.Hi = max(p.Lo, ends[0]), min(p.Hi, ends[1])
	}
	if p.Lo >= p.Hi {
		return f.errorAt(a.Offset, "the bounds leave %.40s no room: it must be above %g and below %g", a.Name, p.Lo, p.Hi)
	}
	if a.Prior != nil {
		if err := f.bindPrior(p, a); err != nil {
			return err
		}
	}
	if usual := f.Curve.Prior(k); usual != nil && a.Prior == nil && !p.Fixed {
		p.Prior = usual.Within(p.Lo, p.Hi)
	}
	if p.Value < p.Lo || p.Value > p.Hi {
		return f.errorAt(a.Offset, "%.40s is given as %g, outside its range [%g,%g]", a.Name, p.Value, p.Lo, p.Hi)
	}
	return nil
}

func (f *Formula) bindPrior(p *param.Param, a dsl.Arg) error {
	for i, l := range a.Prior.Args {
		if l.Kind != dsl.Number && !prior.InUnits(a.Prior.Name, i) {
			return f.errorAt(l.Offset, "the prior needs a plain number here")
		}
	}
	args, err := f.numbers(a.Prior.Args)
	if err != nil {
		return err
	}
	whole, err := prior.New(a.Prior.Name, args)
	if err != nil {
		return f.errorAt(a.Prior.Offset, "%v", err)
	}
	p.Prior = whole.Within(p.Lo, p.Hi)
	if p.Prior == nil {
		return f.errorAt(a.Offset, "the prior has no mass between %g and %g, where %.40s must lie", p.Lo, p.Hi, a.Name)
	}
	p.Lo, p.Hi = p.Prior.Lo, p.Prior.Hi
	return nil
}

// numbers reads literals, with time in days.
func (f *Formula) numbers(literals []dsl.Literal) (values []float64, err error) {
	dated := slices.ContainsFunc(f.Curve.Variables(), func(j int) bool { return f.columns[j].Time })
	for _, l := range literals {
		switch {
		case l.Kind == dsl.Text:
			return nil, f.errorAt(l.Offset, "a parameter is a number, not a text")
		case l.Kind != dsl.Number && !dated:
			return nil, f.errorAt(l.Offset, "%s needs a date column, and the curve reads none; write a plain number in its units", l)
		}
		values = append(values, l.Float())
	}
	return values, nil
}

// Literal writes a value of parameter k to so many digits: as a date, if it was given as one.
func (f *Formula) Literal(k int, v float64, digits int) dsl.Literal {
	const firstDay, lastDay = -719_162, 2_932_896 // of the years 1 to 9999
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	if f.dates[k] && v >= firstDay && v <= lastDay {
		return dsl.Literal{Kind: dsl.Date, Number: v}
	}
	return dsl.Literal{Number: v}
}

// Format writes the formula with its parameters fixed at psi.
func (f *Formula) Format(psi []float64) string {
	tree, _ := dsl.ParseFormula(f.Scope.Source)
	for k, a := range tree.Where {
		tree.Where[k] = dsl.Arg{Name: a.Name, Fixed: &dsl.Value{Items: []dsl.Literal{{Number: psi[k]}}}}
	}
	return tree.String()
}

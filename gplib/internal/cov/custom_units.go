package cov

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A fit must start a custom term on the data's own scale, and so must know the units of its
// parameters. The formula shows them: exp(-g*r^2) is unchanged if r doubles and g falls fourfold.

// unitPowers returns for each parameter the power of x's unit in which it is measured. They
// are all 0 if there are too many to try, or if no powers leave the formula's shape unchanged.
func unitPowers(e *expr.Expr, count int) []float64 {
	const mostParams = 6
	candidates := []float64{0, 1, -1, 2, -2}
	powers := make([]float64, count)
	if count > mostParams {
		return powers
	}
	original := probeShape(e, powers, 1)
	for code := range int(math.Pow(float64(len(candidates)), float64(count))) {
		for k := range powers {
			powers[k] = candidates[code%len(candidates)]
			code /= len(candidates)
		}
		if slices.EqualFunc(original, probeShape(e, powers, 1.7), func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			return powers
		}
	}
	return make([]float64, count)
}

// probeShape returns the formula at a few arbitrary pairs, up to a factor, when x's unit is rescaled.
func probeShape(e *expr.Expr, powers []float64, scale float64) []float64 {
	x := []float64{0.31 * scale, 0.52 * scale, 0.83 * scale, 1.9 * scale}
	z := []float64{0.24 * scale, 0.81 * scale, 0.17 * scale, 0.4 * scale}
	r := list.Make(len(x), func(i int) float64 { return math.Abs(x[i] - z[i]) })
	psi := list.Make(len(powers), func(k int) float64 { return (1.1 + 0.13*float64(k)) * math.Pow(scale, powers[k]) })
	k := make([]float64, len(x))
	e.Value(k, [][]float64{distanceVariable: r, firstVariable: x, secondVariable: z}, psi)
	return list.Map(k, func(v float64) float64 { return v / k[0] })
}

// writtenRole returns the role of a declared parameter that has that power of x's unit.
func writtenRole(body dsl.Node, a dsl.Arg, power float64) param.Role {
	role := customRole(a)
	switch {
	case !role.Positive():
		return role
	case power == 1 && insideWave(body, a.Name):
		return param.Period
	case power == -1 && insideWave(body, a.Name):
		return param.Frequency
	case power == 1:
		return param.Length
	}
	return param.Shape
}

// insideWave reports whether a parameter stands in the argument of a sine or a cosine.
func insideWave(body dsl.Node, name string) (inside bool) {
	dsl.Walk(body, func(n dsl.Node) bool {
		call, ok := n.(*dsl.Call)
		if ok && (call.Func == "sin" || call.Func == "cos") {
			dsl.Walk(call, func(n dsl.Node) bool {
				used, ok := n.(*dsl.Name)
				inside = inside || ok && FindColumn([]string{name}, used.Text) == 0
				return true
			})
		}
		return true
	})
	return inside
}

// startInUnits gives a start to each parameter whose role does not know its unit, such as a rate.
func (b *binder) startInUnits(t *Term, args arguments, powers []float64) {
	const share = 0.25 // of the span: a typical length
	span := 0.0
	for _, j := range t.Columns {
		span = max(span, slices.Max(b.x[j])-slices.Min(b.x[j]))
	}
	for k, power := range powers {
		spec := t.Kind.Params[k]
		a := args[spec.Name]
		if spec.Role == param.Shape && power != 0 && span > 0 && a.String() == a.Name {
			a.Start = &dsl.Value{Items: []dsl.Literal{{Number: math.Pow(share*span, power), Offset: a.Offset}}}
			args[spec.Name] = a
		}
	}
}

package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: inside an interface, a type that yaegi declares has no name and no
// methods. Celsius matches float64 in a type switch, %T and %+v are wrong, a
// nested String method is ignored, and errors.As panics.
//
// So yaegi declares no types. Every conversion is explicit: one to an interface
// gives the value its real type, which compiled code cannot tell from its own,
// and an assertion erases it again.

// conversion lowers t(x).
func (f *function) conversion(x ast.Expr, t types.Type) value {
	if tv := f.info.Types[x]; tv.Value != nil && hasInfo(t, types.IsNumeric) {
		return f.constant(tv.Value, t) // t was a type parameter, or the checker would have done this
	}
	return f.convert(f.expr(x), t)
}

// convert returns v as a value of type t, to which it is assignable or convertible.
func (f *function) convert(v value, t types.Type) value {
	switch {
	case v.kind == untypedNil:
		return f.zero(t)
	case types.IsInterface(t):
		return f.box(v, t)
	case f.link.Type(v.typ) == f.link.Type(t):
		return v.as(t)
	}
	if cast := f.link.Op(Cast, v.typ, t); cast != "" {
		return f.operation(t, cast, v)
	}
	if v.kind == symbol {
		v = f.snapshot(v)
	}
	converted := compose(t, token.HighestPrec, "%s(%s)", f.link.Type(t), v)
	if hasInfo(t, types.IsNumeric) {
		return converted
	}
	// It may allocate, or panic, or be a condition, on which yaegi's conversions cannot branch.
	converted.risky = converted.risky || is[*types.Slice](v.typ)
	return f.snapshot(converted)
}

func (f *function) box(v value, t types.Type) value {
	if types.IsInterface(v.typ) && f.link.Type(v.typ) == f.link.Type(t) {
		return v.as(t)
	}
	if box := f.link.Op(Box, v.typ, t); box != "" {
		return f.operation(t, box, v)
	}
	// An operation would be computed in the interface's type.
	return f.snapshot(f.atom(v).as(t))
}

// assert lowers v, ok = x.(t).
func (f *function) assert(x value, t types.Type) []value {
	v, ok := f.temp(t), f.temp(boolType)
	f.emit("%s, %s = %s(%s)", v, ok, f.link.Op(Assert, x.typ, t), x)
	return []value{v, ok}
}

func (f *function) mustAssert(x value, t types.Type) value {
	f.notePlace(f.stmtPos)
	return f.operation(t, f.link.Op(MustAssert, x.typ, t), x)
}

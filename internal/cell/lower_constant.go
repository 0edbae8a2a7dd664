package cell

import (
	"go/constant"
	"go/types"
)

// Fault: yaegi evaluates a constant expression in the type of its destination,
// so var f float64 = 1/2 is 0.5, and it overflows where Go is exact.
//
// So the type checker's value stands for the whole expression, as a typed symbol.

func (f *function) constant(v constant.Value, t types.Type) value {
	t = types.Default(t)
	return value{text: f.link.Const(v, t), typ: t, kind: symbol}
}

func (f *function) integer(n int) value { return f.constant(constant.MakeInt64(int64(n)), intType) }

func (f *function) boolean(b bool) value { return f.constant(constant.MakeBool(b), boolType) }

func (f *function) quoted(s string) value {
	return f.constant(constant.MakeString(s), types.Typ[types.String])
}

// zero returns the zero value of t.
func (f *function) zero(t types.Type) value {
	switch {
	case hasInfo(t, types.IsNumeric):
		return f.constant(constant.MakeInt64(0), t)
	case hasInfo(t, types.IsString):
		return f.constant(constant.MakeString(""), t)
	case hasInfo(t, types.IsBoolean):
		return f.constant(constant.MakeBool(false), t)
	}
	return value{text: f.link.Zero(t), typ: t, kind: temporary}
}

// hasInfo reports whether t is a basic type with any of the given properties.
func hasInfo(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

func (f *function) one(t types.Type) value { return f.constant(constant.MakeInt64(1), t) }

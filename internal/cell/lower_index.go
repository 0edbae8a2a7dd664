package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Fault: an index out of range panics in package reflect, with words that give
// neither the index nor the length. Yaegi mistypes a slice of a compiled array,
// and allocates a whole array for each place where one is reached by pointer.
//
// So bounds are checked first. In a loop without calls that would halve the speed,
// and there it is left to reflect, unless a cell could recover and read the message.

const nilDereference = "invalid memory address or nil pointer dereference"

func (f *function) checksBounds() bool { return !f.tight || f.scope.recovers }

// enterLoop notes whether a loop's own statements make calls, until leave is called.
func (f *function) enterLoop(body *ast.BlockStmt) (leave func()) {
	outer := f.tight
	f.tight = !slices.ContainsFunc(body.List, func(s ast.Stmt) bool { return f.hasCall(s) })
	return func() { f.tight = outer }
}

// fault returns a statement that panics with a run-time error.
func (f *function) fault(message string) value {
	v := compose(nil, token.HighestPrec, "%s(%s)", f.link.Op(Fault), f.quoted(message))
	v.risky = true
	return v
}

// index returns x[i].
func (f *function) index(x, i value) value {
	if is[*types.Pointer](x.typ) {
		x = f.deref(x)
	}
	elem, length := types.Type(types.Typ[types.Byte]), "len("+x.text+")"
	switch t := x.typ.Underlying().(type) {
	case *types.Map:
		return f.entry(x, f.convert(i, t.Key()))
	case *types.Slice:
		elem = t.Elem()
	case *types.Array:
		elem, length = t.Elem(), f.integer(int(t.Len())).text
		if x.pointer != "" {
			// Yaegi indexes through a pointer only if it has spelt the type itself.
			p := value{text: f.newLocal("a", "*"+f.link.Type(x.typ)), typ: types.NewPointer(x.typ), kind: temporary}
			f.emit("%s = %s", p, f.address(x))
			x = p
		}
	}
	i = f.convert(i, intType)
	v := compose(elem, token.HighestPrec, "%s[%s]", x.operand(token.HighestPrec), i)
	v.risky = true
	if is[*types.Pointer](x.typ) {
		v.respell = func() value { return f.index(f.sliceOf(x), i) }
	}
	if f.checksBounds() {
		outside := fmt.Sprintf("%s >= %s", i, length)
		if i.kind != symbol {
			outside = fmt.Sprintf("%s < %s || %s", i, f.integer(0), outside)
		}
		v.checks = append(slices.Clip(v.checks), fmt.Sprintf("if %s { %s(%s, %s) }", outside, f.link.Op(BadIndex), i, length))
	}
	return v
}

// entry returns m[key].
func (f *function) entry(m, key value) value {
	v := compose(elementType(m.typ), token.HighestPrec, "%s[%s]", m.operand(token.HighestPrec), key)
	v.risky = true
	return v
}

func (f *function) slice(e *ast.SliceExpr) value {
	x := f.expr(e.X)
	var bounds [3]value
	for i, b := range []ast.Expr{e.Low, e.High, e.Max} {
		if b != nil {
			bounds[i] = f.expr(b)
		}
	}
	isSlice := is[*types.Slice](x.typ)
	x = f.atom(f.sliceOf(x))

	length := compose(intType, token.HighestPrec, "len(%s)", x)
	limit := length
	if isSlice {
		limit = compose(intType, token.HighestPrec, "cap(%s)", x)
	}
	for i, absent := range []value{f.integer(0), length, limit} {
		if bounds[i].typ == nil {
			bounds[i] = absent
		} else {
			bounds[i] = f.atom(f.convert(bounds[i], intType))
		}
	}
	f.notePlace(f.stmtPos)
	if f.checksBounds() {
		f.emit("%s(%s, %s, %s, %s)", f.link.Op(CheckSlice), list(bounds[:]), limit, f.boolean(e.Slice3), f.boolean(isSlice))
	}
	v := compose(x.typ, token.HighestPrec, "%s[%s:%s]", x, bounds[0], bounds[1])
	if e.Slice3 {
		v = compose(x.typ, token.HighestPrec, "%s[%s:%s:%s]", x, bounds[0], bounds[1], bounds[2])
	}
	return f.snapshot(v)
}

// sliceOf returns x[:] for an array or a pointer to one, and any other x as it is.
func (f *function) sliceOf(x value) value {
	if is[*types.Array](x.typ) {
		x = f.address(x)
	}
	if !is[*types.Pointer](x.typ) {
		return x
	}
	t := types.NewSlice(pointee(x.typ).Underlying().(*types.Array).Elem())
	f.notePlace(f.stmtPos)
	return f.operation(t, f.link.Op(Whole, x.typ, t), x)
}

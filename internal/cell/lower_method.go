package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: yaegi keeps the first definition of a method, does not copy the receiver
// of a method value, and picks wrongly among embedded fields and methods.
//
// So a method is a function whose first parameter is the receiver, and every step
// through an embedded field is written out.

func (f *function) selects(e *ast.SelectorExpr, kind types.SelectionKind) bool {
	sel := f.info.Selections[e]
	return sel != nil && sel.Kind() == kind
}

func (f *function) selector(e *ast.SelectorExpr) value {
	sel := f.info.Selections[e]
	if sel == nil {
		return f.ident(e.Sel) // of a package
	}
	t := f.typeOf(e)
	switch sel.Kind() {
	case types.FieldVal:
		return f.field(f.expr(e.X), sel.Index())
	case types.MethodExpr:
		recv := f.typeOf(e.X)
		m, _ := findMethod(recv, sel.Obj())
		return f.linkedMethod(recv, m)
	}
	fn, recv := f.method(e)
	f.notePlace(f.stmtPos)
	return f.operation(t, f.link.Op(Bind, fn.typ, recv.typ, t), fn, recv)
}

// field follows a path of field numbers from x.
func (f *function) field(x value, path []int) value {
	for _, i := range path {
		s := pointee(x.typ).Underlying().(*types.Struct)
		field := s.Field(i)
		if !field.Exported() && !Declared(field) {
			x.typ = field.Type() // what a compiled struct embeds in private is reached by promotion
			continue
		}
		base := x
		if x.pointer != "" && !is[*types.Pointer](x.typ) {
			base.text, base.prec = x.pointer, token.HighestPrec // p.f is cheaper than (*p).f
			if x.pointer[0] == '*' {
				base.prec = token.UnaryPrec
			}
		}
		indirect := is[*types.Pointer](x.typ)
		x = compose(field.Type(), token.HighestPrec, "%s.%s", base.operand(token.HighestPrec), FieldName(s, i))
		x.risky, x.foreign = x.risky || indirect, !Declared(field)
	}
	return x
}

// findMethod looks for a method again, as the checker may have seen a type parameter's.
func findMethod(recv types.Type, method types.Object) (m *types.Func, embedded []int) {
	obj, path, _ := types.LookupFieldOrMethod(recv, true, method.Pkg(), method.Name())
	return obj.(*types.Func), path[:len(path)-1]
}

// method returns the function that e selects, and the receiver to pass to it.
func (f *function) method(e *ast.SelectorExpr) (fn, recv value) {
	recv = f.expr(e.X)
	m, embedded := findMethod(recv.typ, f.info.Selections[e].Obj())
	for len(embedded) > 0 && !Compiled(pointee(recv.typ)) {
		recv, embedded = f.field(recv, embedded[:1]), embedded[1:]
	}

	isPointer := is[*types.Pointer](recv.typ)
	switch {
	case types.IsInterface(recv.typ):
	case Compiled(pointee(recv.typ)):
		if obj, _, _ := types.LookupFieldOrMethod(recv.typ, false, m.Pkg(), m.Name()); obj == nil {
			recv = f.address(recv)
		}
	default:
		if wantsPointer := is[*types.Pointer](m.Signature().Recv().Type()); wantsPointer && !isPointer {
			recv = f.address(recv)
		} else if isPointer && !wantsPointer {
			recv = f.deref(recv)
		}
		return f.global(f.scope.Method(m)), recv
	}
	return f.linkedMethod(recv.typ, m), recv
}

func (f *function) linkedMethod(recv types.Type, m *types.Func) value {
	return value{text: f.link.Method(recv, m), typ: WithReceiver(recv, m.Signature()), kind: symbol}
}

// Compiled reports whether t is a named type of a compiled package.
func Compiled(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && !Declared(named.Obj())
}

// Method returns the variable that holds a method that a cell declared. It is for
// the use of a [Linker] during a compilation, which then includes the method's
// code if the receiver is an instance of a generic type.
func (s *Scope) Method(m *types.Func) *Global {
	b := s.methods[m.Origin()]
	if b.generic == nil {
		return b.global
	}
	recv := types.Unalias(pointee(m.Signature().Recv().Type())).(*types.Named)
	return s.lowering.instantiate(b.generic, typeList(recv.TypeArgs()), withReceiver(m.Signature()))
}

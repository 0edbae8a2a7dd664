package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Fault: yaegi keeps one slot for each variable of a function, and replaces or
// overwrites it by rules of its own. Iterations of a loop share their variables,
// v := v is wrong, and a redeclared global is not the one that functions see.
//
// So every local gets a name of its own and is only ever assigned. One that a
// pointer or closure can reach is allocated each time it is declared, and used
// through a pointer. Globals are the linker's.

// findEscapes notes the variables under root that must live outside the frame.
func (f *function) findEscapes(root ast.Node) {
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		if v := f.addressedBy(n); v != nil {
			f.escapes[v] = true
		}
		switch n := n.(type) {
		case *ast.Ident:
			if v, ok := f.info.Uses[n].(*types.Var); ok && !v.IsField() && f.isCaptured(v, append(stack, n)) {
				f.escapes[v] = true
			}
		case *ast.AssignStmt:
			for _, lhs := range n.Lhs {
				f.assigned[f.rootVariable(lhs)] = true
			}
		case *ast.IncDecStmt:
			f.assigned[f.rootVariable(n.X)] = true
		case *ast.RangeStmt:
			f.assigned[f.rootVariable(n.Key)] = true
			f.assigned[f.rootVariable(n.Value)] = true
		}
		return true
	})
}

// addressedBy returns the variable to which, or into which, n takes a pointer, or nil.
func (f *function) addressedBy(n ast.Node) *types.Var {
	switch n := n.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return f.rootVariable(n.X)
		}
	case *ast.SliceExpr:
		if is[*types.Array](f.typeOf(n.X)) {
			return f.rootVariable(n.X)
		}
	case *ast.SelectorExpr:
		if f.takesAddress(n) {
			return f.rootVariable(n.X)
		}
	}
	return nil
}

// isCaptured reports whether a closure lies between v's declaration and its use at the end of path.
func (f *function) isCaptured(v *types.Var, path []ast.Node) bool {
	for i, n := range path {
		switch n := n.(type) {
		case *ast.FuncLit:
		case *ast.RangeStmt:
			if path[i+1] == n.X || !f.rangesOverFunc(n) {
				continue
			}
		default:
			continue
		}
		if v.Pos() < n.Pos() || v.Pos() >= n.End() {
			return true
		}
	}
	return false
}

// takesAddress reports whether selecting a method may take the address of its operand.
func (f *function) takesAddress(e *ast.SelectorExpr) bool {
	sel := f.info.Selections[e]
	if sel == nil || sel.Kind() != types.MethodVal || is[*types.Pointer](f.typeOf(e.X)) {
		return false
	}
	recv := sel.Obj().(*types.Func).Signature().Recv()
	return recv != nil && is[*types.Pointer](recv.Type())
}

// rootVariable returns the variable of which e is the whole or a part, or nil.
func (f *function) rootVariable(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := f.info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		if f.info.Selections[e] != nil && !is[*types.Pointer](f.typeOf(e.X)) {
			return f.rootVariable(e.X)
		}
	case *ast.IndexExpr:
		if is[*types.Array](f.typeOf(e.X)) {
			return f.rootVariable(e.X)
		}
	}
	return nil
}

// is reports whether t's underlying type is a T.
func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// declare creates a variable and sets it to init.
func (f *function) declare(v *types.Var, init value) {
	if f.escapes[v] && f.bindings[v] == nil {
		f.allocate(v)
	}
	if g := f.redeclared(v); g != nil {
		init = f.freeze(f.convert(init, g.Type)) // it may read the old variable
		f.emit("%s()", f.link.Renew(g))
	}
	f.store(f.variable(v), init)
}

// declareZero creates a variable with the zero value.
func (f *function) declareZero(v *types.Var) {
	if f.escapes[v] && f.bindings[v] == nil {
		f.allocate(v)
	} else {
		f.declare(v, f.zero(f.subst(v.Type())))
	}
}

// redeclared returns the Global that v takes over from an earlier cell, or nil.
func (f *function) redeclared(v *types.Var) *Global {
	if b := f.bindings[v]; b != nil && f.replaces[b.global] != nil {
		return b.global
	}
	return nil
}

// adopt declares v to be a slot of the frame that already holds its value.
func (f *function) adopt(v *types.Var, slot value) {
	slot.kind = variable
	if f.escapes[v] {
		f.declare(v, slot)
	} else {
		f.vars[v] = slot.as(f.subst(v.Type()))
	}
}

// allocate gives new storage to a variable that escapes.
func (f *function) allocate(v *types.Var) {
	t := f.subst(v.Type())
	if _, ok := f.vars[v]; !ok {
		f.vars[v] = through(f.newLocal(localPrefix(v), f.link.Type(types.NewPointer(t))), t)
	}
	f.emit("%s = new(%s)", f.vars[v].pointer, f.link.Type(t))
}

// renew gives a loop's variable new storage, with the same value, for the next iteration.
func (f *function) renew(v *types.Var) {
	if f.escapes[v] {
		f.declare(v, f.snapshot(f.variable(v)))
	}
}

// hiddenVariable declares a variable that the lowering shares with closures.
func (f *function) hiddenVariable(name string, t types.Type) *types.Var {
	v := types.NewVar(token.NoPos, nil, name, t)
	f.escapes[v] = true
	f.allocate(v)
	return v
}

func localPrefix(v *types.Var) string { return "v_" + v.Name() + "_" }

// through returns the variable of type t to which the named pointer points.
func through(pointer string, t types.Type) value {
	return value{text: "*" + pointer, typ: t, prec: token.UnaryPrec, pointer: pointer}
}

// variable returns the place of v.
func (f *function) variable(v *types.Var) value {
	if b := f.bindings[v]; b != nil && b.global != nil {
		return f.named(b)
	}
	if v.Pkg() == notebook {
		return f.operation(v.Type(), f.link.Op(Context))
	}
	if v.Pkg() != nil && !Declared(v) {
		return value{text: f.link.Object(v), typ: v.Type(), kind: variable}
	}
	if _, ok := f.vars[v]; !ok {
		t := f.subst(v.Type())
		if f.escapes[v] {
			f.captures = append(f.captures, v)
			f.vars[v] = through(f.lowerer.name(localPrefix(v)), t)
		} else {
			f.vars[v] = value{text: f.newLocal(localPrefix(v), f.link.Type(t)), typ: t, kind: variable}
		}
	}
	return f.vars[v]
}

// named returns the place of a top-level variable or function.
func (f *function) named(b *binding) value {
	if v, _ := b.obj.(*types.Var); !f.topLevel || f.parent != nil || v != nil && f.escapes[v] {
		b.global.shared = true
	}
	return f.global(b.global)
}

func (f *function) global(g *Global) value {
	return value{text: f.link.Global(g), typ: g.Type, kind: variable, global: g}
}

// address returns &v.
func (f *function) address(v value) value {
	t := types.NewPointer(v.typ)
	if v.respell != nil {
		v = v.respell()
	}
	if v.pointer == "" {
		p := f.temp(t)
		f.emit("%s = &%s", p, v)
		return p
	}
	p := value{text: v.pointer, typ: t, prec: token.UnaryPrec, risky: v.risky, checks: v.checks}
	if v.risky {
		p = f.snapshot(p)
		f.checkNotNil(p)
	}
	return p
}

func (f *function) checkNotNil(v value) { f.emit("%s", f.nilCheck(v)) }

func (f *function) nilCheck(v value) value {
	return compose(nil, token.LowestPrec, "if %s == nil { %s }", v, f.fault(nilDereference))
}

// deref returns *p.
func (f *function) deref(p value) value {
	p = p.operand(token.UnaryPrec)
	v := compose(pointee(p.typ), token.UnaryPrec, "*%s", p)
	v.pointer, v.risky = p.text, true
	if hasInfo(v.typ, types.IsString) { // reflect would give a text that says it is invalid
		v.checks = append(slices.Clip(v.checks), f.nilCheck(p).text)
	}
	return v
}

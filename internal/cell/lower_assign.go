package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: yaegi writes results straight into their destination. So x, y = f(y),
// f(x) gives both one value, and p = P{…} detaches the pointers to p. After
// v, ok := m[k] misses, v keeps what it had.
//
// So every assignment has one place and one value, and a parallel assignment goes
// through temporaries.

// A target is the left side of an assignment.
type target struct {
	place    value
	key      *value     // if set, place is a map
	declares *types.Var // if set, the assignment creates this variable
	blank    bool
}

func (f *function) assignStmt(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		f.assign(s.Lhs, func() []value { return f.valuesFor(len(s.Lhs), s.Rhs) })
		return
	}
	op := s.Tok - token.ADD_ASSIGN + token.ADD
	target, v := f.target(s.Lhs[0]), f.operandOf(op, s.Rhs[0])
	f.update(target(false), op, v)
}

func (f *function) incDecStmt(s *ast.IncDecStmt) {
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	f.update(f.target(s.X)(false), op, f.one(f.typeOf(s.X)))
}

// update lowers t op= v.
func (f *function) update(t target, op token.Token, v value) {
	if t.key != nil {
		f.noteLast(LastWrite, f.stmtPos)
		t.place = f.entry(f.atom(t.place), f.atom(*t.key))
	}
	if hasInfo(t.place.typ, types.IsString) {
		v = f.atom(v)
		f.checkGrowth(t.place, f.lengthOf(v))
	}
	f.emit("%s %s= %s", t.place, op, f.rightOperand(op, t.place.typ, v))
}

// assign lowers lhs = rhs(), or lhs := rhs().
func (f *function) assign(lhs []ast.Expr, rhs func() []value) {
	pending := make([]func(bool) target, len(lhs))
	for i, e := range lhs {
		pending[i] = f.target(e)
	}
	values := rhs()
	parallel := len(lhs) > 1
	targets := make([]target, len(lhs))
	for i := range targets {
		targets[i] = pending[i](parallel)
		if parallel {
			values[i] = f.freeze(values[i])
		}
	}
	for i, t := range targets {
		f.put(t, values[i])
	}
}

// target emits the calls in e. The function that it returns completes the
// target: if fixed is set, as one that assigning to other targets cannot move.
func (f *function) target(e ast.Expr) func(fixed bool) target {
	operand := func(e ast.Expr) func(bool) value {
		v := f.expr(e)
		return func(fixed bool) value {
			if fixed {
				return f.freeze(v)
			}
			return v
		}
	}
	// A struct or array is part of the target; a pointer, slice or map is an operand.
	container := func(e ast.Expr) func(bool) value {
		if t := f.typeOf(e); !is[*types.Struct](t) && !is[*types.Array](t) || !f.info.Types[e].Addressable() {
			return operand(e)
		}
		whole := f.target(e)
		return func(fixed bool) value { return whole(fixed).place }
	}

	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, isNew := f.info.Defs[e].(*types.Var); isNew || e.Name == "_" {
			return func(bool) target { return target{declares: v, blank: e.Name == "_"} }
		}
	case *ast.StarExpr:
		p := operand(e.X)
		return func(fixed bool) target { return target{place: f.deref(p(fixed))} }
	case *ast.SelectorExpr:
		if sel := f.info.Selections[e]; sel != nil {
			x := container(e.X)
			return func(fixed bool) target { return target{place: f.field(x(fixed), sel.Index())} }
		}
	case *ast.IndexExpr:
		x, i := container(e.X), operand(e.Index)
		return func(fixed bool) target {
			x, i := x(fixed), i(fixed)
			if m, ok := x.typ.Underlying().(*types.Map); ok {
				key := f.convert(i, m.Key())
				return target{place: x, key: &key}
			}
			return target{place: f.index(x, i)}
		}
	}
	place := f.expr(e)
	return func(bool) target { return target{place: place} }
}

// put assigns v to t.
func (f *function) put(t target, v value) {
	switch {
	case t.blank:
		f.discard(v)
	case t.declares != nil:
		f.declare(t.declares, v)
	case t.key != nil:
		v = f.convert(v, elementType(t.place.typ))
		if v.kind == compound || v.kind == symbol {
			v = f.snapshot(v) // or yaegi would first look the key up
		}
		f.noteLast(LastWrite, f.stmtPos)
		f.emit("%s = %s", f.entry(f.atom(t.place), f.atom(*t.key)), v)
	default:
		f.store(t.place, v)
	}
}

// store assigns v to a variable, field or element.
func (f *function) store(place, v value) {
	if place.foreign {
		v = f.guard(v)
	}
	f.emit("%s = %s", place, f.convert(v, place.typ))
}

// lookupEntry lowers v, ok = m[key].
func (f *function) lookupEntry(m, key value) []value {
	entry := f.index(m, key)
	v, ok := f.snapshot(f.zero(entry.typ)), f.temp(boolType)
	f.emit("%s, %s = %s", v, ok, entry)
	return []value{v, ok}
}

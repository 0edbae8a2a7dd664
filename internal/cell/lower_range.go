package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: yaegi cannot range over an integer. Over a string it takes quadratic
// time and misplaces what follows invalid UTF-8. It cannot assign to existing
// variables, and a change to the index changes the iteration.
//
// So its range is used only over slices, arrays and maps, with variables of its own.

func (f *function) rangeStmt(s *ast.RangeStmt) {
	f.begin(s.X)
	t := f.typeOf(s.X)
	if array, ok := pointee(t).Underlying().(*types.Array); ok && isBlank(s.Value) {
		if f.ordered {
			f.expr(s.X)
		}
		f.rangeCount(s, f.integer(int(array.Len())))
		return
	}
	x := f.expr(s.X)
	switch {
	case hasInfo(t, types.IsInteger):
		f.rangeCount(s, f.freeze(x))
	case hasInfo(t, types.IsString):
		f.rangeString(s, f.snapshot(f.convert(x, types.Typ[types.String])))
	case is[*types.Chan](t):
		f.rangeChannel(s, f.freeze(x))
	case is[*types.Signature](t):
		f.rangeFunc(s, x)
	case is[*types.Pointer](t):
		f.rangeContainer(s, f.sliceOf(x))
	default:
		f.rangeContainer(s, f.atom(x))
	}
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// iterate lowers one iteration, given the slots that hold its key and value.
func (f *function) iterate(s *ast.RangeStmt, slots ...value) {
	var lhs []ast.Expr
	var values []value
	for i, e := range []ast.Expr{s.Key, s.Value} {
		if isBlank(e) {
			continue
		}
		if s.Tok == token.DEFINE {
			if v := f.info.Defs[e.(*ast.Ident)].(*types.Var); !f.assigned[v] {
				f.adopt(v, slots[i])
				continue
			}
		}
		lhs, values = append(lhs, e), append(values, slots[i])
	}
	f.assign(lhs, func() []value { return values })
	f.stmts(s.Body.List)
}

func (f *function) rangeCount(s *ast.RangeStmt, n value) {
	i := f.snapshot(f.zero(n.typ))
	f.repeat(func() value { return f.compare(token.LSS, i, n) }, func() { f.iterate(s, i) }, func() {
		f.update(target{place: i}, token.ADD, f.one(n.typ))
	})
}

func (f *function) rangeString(s *ast.RangeStmt, x value) {
	i, n := f.snapshot(f.integer(0)), f.freeze(f.measure("len", x))
	r, next := f.temp(types.Universe.Lookup("rune").Type()), f.temp(intType)
	f.repeat(func() value { return f.compare(token.LSS, i, n) }, func() {
		f.emit("%s, %s = %s(%s, %s)", r, next, f.link.Op(DecodeRune), x, i)
		f.iterate(s, i, r)
	}, func() { f.store(i, next) })
}

func (f *function) rangeChannel(s *ast.RangeStmt, ch value) {
	var received []value
	f.repeat(func() value {
		received = f.receive(ch)
		return received[1]
	}, func() { f.iterate(s, received[0]) }, func() {})
}

// rangeContainer lowers a range over a slice, array or map.
func (f *function) rangeContainer(s *ast.RangeStmt, x value) {
	slots := []value{{text: f.lowerer.name("k"), typ: intType, kind: variable}}
	m, isMap := x.typ.Underlying().(*types.Map)
	if isMap {
		slots[0].typ = m.Key()
	}
	if !isBlank(s.Value) {
		slots = append(slots, value{text: f.lowerer.name("e"), typ: elementType(x.typ), kind: variable})
	}
	f.loopOf(func() {
		f.emit("for %s := range %s {", list(slots), x)
		before := f.work
		f.iterate(s, slots...)
		f.place(f.jump.next)
		// Memory bounds a loop with a plain body, unless a map grows or the elements are empty.
		if f.at(s); f.work > before || isMap || is[*types.Struct](elementType(x.typ)) {
			f.poll()
		}
		f.emit("}")
	})
}

package cell

import (
	"go/token"
	"go/types"
)

// Fault: yaegi's direct call of a function never sees a later cell's definition,
// drops the sign of a -0 argument, and packs variadic arguments wrongly.
//
// So a function is called through its variable. As that takes three times as
// long, a call is direct whenever none of the three can matter. Only a function
// of the same program can be called so, and a loop therefore brings along a copy
// of an earlier cell's function.

// An original is the source of the function that a global holds.
type original struct {
	declaredFunc
	unit  *unit
	epoch int // of the methods that it was checked against
}

// directName returns the name by which this program can call g directly, or "".
func (f *function) directName(g *Global) string {
	if g == nil {
		return ""
	}
	if o := g.original; f.defines[g] == "" && o != nil && o.epoch == f.scope.epoch && (f.depth > 0 || f.copied) {
		f.enqueue(&routine{unit: o.unit, title: o.name, copied: true}, o.decl, g)
	}
	return f.defines[g]
}

// shortcut emits a call of fn by means of emit, which is given the function to name.
func (f *function) shortcut(fn value, args []value, emit func(fn value)) {
	name := ""
	if !fn.typ.Underlying().(*types.Signature).Variadic() && takesPlainly(args) {
		name = f.directName(fn.global)
	}
	if name == "" {
		emit(fn)
		return
	}
	safe := value{text: f.link.Current(fn.global), typ: boolType, kind: variable}
	for i, arg := range args {
		args[i] = f.atom(arg)
		if hasInfo(arg.typ, types.IsFloat) && arg.kind != symbol {
			safe = infix(boolType, token.LAND, safe, f.compare(token.NEQ, args[i], f.zero(arg.typ)))
		}
	}
	f.branch(safe, func() { emit(value{text: name, kind: symbol}) }, func() { emit(fn) })
}

// takesPlainly reports whether no argument can hold a -0, except as a whole.
func takesPlainly(args []value) bool {
	for _, arg := range args {
		if is[*types.Struct](arg.typ) || is[*types.Array](arg.typ) || hasInfo(arg.typ, types.IsComplex) {
			return false
		}
	}
	return true
}

package cell

import (
	"go/token"
	"go/types"
)

// Fault: yaegi's direct call of a function never sees a later cell's definition,
// drops the sign of a -0 argument, and packs variadic arguments wrongly.
//
// So a function is called through its variable. As that takes twice as long, a
// call within one program is direct whenever none of the three can matter.

// shortcut emits a call of fn by means of emit, which is given the function to name.
func (f *function) shortcut(fn value, args []value, emit func(fn value)) {
	name := f.defines[fn.global]
	if name == "" || fn.typ.Underlying().(*types.Signature).Variadic() || !takesPlainly(args) {
		emit(fn)
		return
	}
	safe := compose(boolType, token.UnaryPrec, "!%s", f.link.Replaced(fn.global))
	for i, arg := range args {
		if args[i] = f.atom(arg); hasInfo(arg.typ, types.IsFloat) && arg.kind != symbol {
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

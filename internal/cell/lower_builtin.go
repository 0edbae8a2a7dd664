package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: yaegi lacks min, max, clear and new(value). Its panic wraps the value,
// its append spreads a lone slice, and a huge make or append kills the process.
//
// So these are written out or left to the run-time support, and the operands of
// the others are names of exactly the right types.

func (f *function) builtin(e *ast.CallExpr) []value {
	name := callee(f.info, e).Name()
	switch name {
	case "new":
		if f.info.Types[e.Args[0]].IsType() {
			return []value{f.newZero(f.typeOf(e.Args[0]))}
		}
		return []value{f.newValue(f.expr(e.Args[0]))}
	case "make":
		return []value{f.make(f.typeOf(e.Args[0]), f.values(e.Args[1:]))}
	case "append":
		return []value{f.append(f.values(e.Args), e.Ellipsis.IsValid())}
	}
	return f.applyBuiltin(name, f.values(e.Args))
}

// applyBuiltin lowers a built-in whose operands are all plain values.
func (f *function) applyBuiltin(name string, args []value) []value {
	switch name {
	case "len", "cap":
		return []value{f.measure(name, args[0])}
	case "min":
		return []value{f.extreme(token.LSS, Min, args)}
	case "max":
		return []value{f.extreme(token.GTR, Max, args)}
	case "complex", "real", "imag":
		return []value{f.complexPart(name, args)}
	case "recover":
		return []value{f.operation(anyType, f.link.Op(Recover))}
	case "copy":
		return []value{f.operation(intType, name, f.atom(args[0]), f.atom(args[1]))}
	}

	f.notePlace(f.stmtPos)
	switch name {
	case "delete":
		f.noteLast(LastWrite, f.stmtPos)
		f.emit("delete(%s, %s)", f.atom(args[0]), f.atom(f.convert(args[1], args[0].typ.Underlying().(*types.Map).Key())))
	case "close":
		f.emit("close(%s)", f.atom(args[0]))
	case "clear":
		f.emit("%s(%s)", f.link.Op(Clear), args[0])
	case "panic":
		f.emit("%s(%s)", f.link.Op(Panic), f.convert(args[0], anyType))
	case "print", "println":
		f.emit("%s(%s)", f.link.Op(Print), list(append([]value{f.boolean(name == "println")}, args...)))
	default:
		panic("unexpected built-in " + name)
	}
	return nil
}

// measure lowers len and cap.
func (f *function) measure(name string, x value) value {
	if array, ok := pointee(x.typ).Underlying().(*types.Array); ok {
		return f.integer(int(array.Len()))
	}
	v := compose(intType, token.HighestPrec, "%s(%s)", name, x)
	if f.ordered {
		return f.snapshot(v) // it counts as a call
	}
	return v
}

func (f *function) make(t types.Type, sizes []value) value {
	for i, size := range sizes {
		sizes[i] = f.atom(f.convert(size, intType))
	}
	if len(sizes) == 0 {
		sizes = append(sizes, f.integer(0))
	}
	f.notePlace(f.stmtPos)
	return f.operation(t, f.link.Op(Make, t), sizes[0], sizes[len(sizes)-1])
}

func (f *function) append(args []value, spread bool) value {
	t, elem := args[0].typ, elementType(args[0].typ)
	if len(args) == 1 {
		return args[0]
	}
	if !spread && types.Identical(elem.Underlying(), t.Underlying()) {
		args, spread = []value{args[0], f.pack(args[1:], t)}, true
	}
	if spread {
		if !hasInfo(args[1].typ, types.IsString) {
			args[1] = f.convert(args[1], t)
		}
		head, tail := f.atom(args[0]), f.atom(args[1])
		f.checkGrowth(head, f.lengthOf(tail))
		return f.snapshot(compose(t, token.HighestPrec, "append(%s, %s...)", head, tail))
	}
	for i := range args[1:] {
		args[i+1] = f.atom(f.convert(args[i+1], elem))
	}
	args[0] = f.atom(args[0])
	check := func() { f.checkGrowth(args[0], f.integer(len(args)-1)) }
	if len(args) == 2 { // the usual case, which has a quicker test
		f.when(infix(boolType, token.EQL, f.lengthOf(args[0]), f.capacityOf(args[0])), check)
	} else {
		check()
	}
	return f.snapshot(compose(t, token.HighestPrec, "append(%s)", list(args)))
}

func (f *function) lengthOf(x value) value { return compose(intType, token.HighestPrec, "len(%s)", x) }

func (f *function) capacityOf(x value) value {
	return compose(intType, token.HighestPrec, "cap(%s)", x)
}

// checkGrowth comes before more elements are added to x, a slice or a string.
// Only a long one is worth the call that looks at the free memory.
func (f *function) checkGrowth(x, more value) {
	const long = 1 << 16
	elem, capacity := types.Type(types.Typ[types.Byte]), f.integer(0)
	if is[*types.Slice](x.typ) {
		elem, capacity = elementType(x.typ), f.capacityOf(x)
	}
	f.when(infix(boolType, token.GTR, f.lengthOf(x), f.integer(long)), func() {
		length := f.snapshot(infix(intType, token.ADD, f.lengthOf(x), more))
		f.when(infix(boolType, token.GTR, length, capacity), func() {
			f.notePlace(f.stmtPos)
			f.emit("%s(%s, %s)", f.link.Op(Grow, elem), length, capacity)
		})
	})
}

// extreme lowers min or max. Only ties and NaNs need the run-time support.
func (f *function) extreme(beats token.Token, tie Op, args []value) value {
	best := f.snapshot(args[0])
	for _, arg := range args[1:] {
		arg = f.atom(f.convert(arg, best.typ))
		var otherwise func()
		if hasInfo(best.typ, types.IsFloat) {
			otherwise = func() {
				f.branch(infix(boolType, beats, best, arg), func() {}, func() {
					wide := types.Typ[types.Float64]
					f.store(best, f.operation(wide, f.link.Op(tie), f.convert(best, wide), f.convert(arg, wide)))
				})
			}
		}
		f.branch(infix(boolType, beats, arg, best), func() { f.store(best, arg) }, otherwise)
	}
	return best
}

// complexPart lowers complex, real and imag, in double precision.
func (f *function) complexPart(name string, args []value) value {
	operand, result, narrow := types.Complex128, types.Float64, types.Float32
	if name == "complex" {
		operand, result, narrow = types.Float64, types.Complex128, types.Complex64
	}
	kind := args[0].typ.Underlying().(*types.Basic).Kind()
	for i, arg := range args {
		args[i] = f.snapshot(f.convert(arg, types.Typ[operand]))
	}
	v := f.operation(types.Typ[result], name, args...)
	if kind != operand {
		return f.convert(v, types.Typ[narrow])
	}
	return v
}

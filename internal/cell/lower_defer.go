package cell

import (
	"go/ast"
	"go/types"
)

// Fault: yaegi reads a deferred call's arguments late, hangs on a deferred
// closure variable, skips the other deferred calls when one panics, and gives
// recover a wrapped value. A panic in a goroutine that it starts kills the process.
//
// So the run-time support keeps the deferred calls and starts the goroutines. The
// body of a function that defers becomes a closure, which Try runs.

// protect runs body, then the calls that it defers, and returns.
func (f *function) protect(body *ast.BlockStmt) {
	f.exit.frame = f.hiddenVariable("frame", anyType)
	frame := f.variable(f.exit.frame)
	f.store(frame, f.operation(anyType, f.link.Op(NewFrame)))

	inner := f.newFunction(f.routine, f)
	inner.exit = f.exit
	inner.stmts(body.List)
	f.emit("%s(%s, %s)", f.link.Op(Try), frame, f.closure(inner, signature(nil, nil)))
	f.leave()
}

func (f *function) deferStmt(s *ast.DeferStmt) {
	if callee(f.info, s.Call) == types.Universe.Lookup("recover") {
		f.emit("%s(%s)", f.link.Op(DeferRecover), f.variable(f.exit.frame))
		return
	}
	call := f.postponed(s.Call)
	f.emit("%s(%s, %s)", f.link.Op(Defer), f.variable(f.exit.frame), call)
}

func (f *function) goStmt(s *ast.GoStmt) {
	call := f.postponed(s.Call)
	f.notePlace(s.Pos())
	f.emit("%s(%s)", f.link.Op(Go), call)
}

// postponed evaluates a call's function and arguments, as a list for Defer or Go.
func (f *function) postponed(e *ast.CallExpr) value {
	var fn value
	var args []value
	if f.info.Types[e.Fun].IsBuiltin() {
		fn, args = f.builtinAsFunc(e)
	} else {
		fn, args = f.callOperands(e)
	}
	if sel, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok && f.selects(sel, types.MethodVal) && types.IsInterface(args[0].typ) {
		f.checkNotNil(args[0]) // an interface's method is looked up now
	}
	operands := []value{f.atom(fn)}
	for _, arg := range args {
		operands = append(operands, f.address(f.snapshot(arg)))
	}
	return list(operands)
}

// builtinAsFunc returns a function that applies a built-in, and its arguments.
func (f *function) builtinAsFunc(e *ast.CallExpr) (fn value, args []value) {
	inner := f.newFunction(f.routine, f)
	args = f.values(e.Args)
	params := make([]value, len(args))
	var kinds []types.Type
	for i, arg := range args {
		if arg.kind == untypedNil {
			args[i] = f.zero(anyType)
		}
		t := args[i].typ
		params[i], kinds = inner.parameter(f.link.Type(t), t), append(kinds, t)
	}
	inner.applyBuiltin(callee(f.info, e).Name(), params)
	return f.closure(inner, signature(kinds, nil)), args
}

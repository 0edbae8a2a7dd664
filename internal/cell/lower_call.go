package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Fault: yaegi spreads a []any that is passed as one variadic argument, and a
// call that returns a function replaces the variable that receives it. A panic
// in a callback kills the process if a library calls it on another goroutine.
//
// So each call is a statement whose results go into temporaries, variadic
// arguments are packed here, and a function handed to compiled code is guarded.

// call lowers a call, a conversion or a use of a built-in, and returns its results.
func (f *function) call(e *ast.CallExpr) []value {
	switch tv, fn := f.info.Types[e.Fun], callee(f.info, e); {
	case tv.IsType():
		return []value{f.conversion(e.Args[0], f.typeOf(e.Fun))}
	case tv.IsBuiltin():
		return f.builtin(e)
	case packageOf(fn) == NotebookPath && strings.HasPrefix(fn.Name(), hiddenMust):
		return f.must(e)
	}
	fn, args := f.callOperands(e)
	if packageOf(callee(f.info, e)) != "math" { // which never panics
		f.notePlace(e.Lparen)
		if fn.global == nil {
			f.noteLast(LastCall, e.Lparen)
		}
	}
	// A call that can fail may write a file, which a cell that has been stopped must not.
	if returnsError(fn.typ.Underlying().(*types.Signature)) {
		f.emit("%s()", f.link.Op(Resume))
	}
	return f.invoke(fn, args...)
}

// callOperands returns the function that e calls and one argument for each of its parameters.
func (f *function) callOperands(e *ast.CallExpr) (fn value, args []value) {
	obj := callee(f.info, e)
	if sel, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok && f.selects(sel, types.MethodVal) {
		var recv value
		fn, recv = f.method(sel)
		args = append(args, recv)
	} else if packageOf(obj) == NotebookPath && obj.Name() == hiddenResult {
		fn = value{text: f.link.Op(Result), typ: obj.Type(), kind: symbol}
	} else {
		fn = f.expr(e.Fun)
	}
	for _, arg := range f.values(e.Args) {
		if fn.kind == symbol && mayCallBackElsewhere(obj) {
			arg = f.guard(arg)
		}
		args = append(args, arg)
	}

	sig := fn.typ.Underlying().(*types.Signature)
	if last := sig.Params().Len() - 1; sig.Variadic() && !e.Ellipsis.IsValid() {
		args = append(args[:last:last], f.pack(args[last:], sig.Params().At(last).Type()))
	}
	for i, arg := range args {
		args[i] = f.convert(arg, sig.Params().At(i).Type())
	}
	return fn, args
}

// pack returns a slice of type t that holds the values, or nil if there are none.
func (f *function) pack(values []value, t types.Type) value {
	if len(values) == 0 {
		return f.zero(t)
	}
	elements := make([]value, len(values))
	for i, v := range values {
		elements[i] = f.atom(f.convert(v, elementType(t)))
	}
	return f.build(t, elements)
}

// invoke calls fn with one argument for each parameter, and returns its results.
func (f *function) invoke(fn value, args ...value) []value {
	sig := fn.typ.Underlying().(*types.Signature)
	dots := ""
	if sig.Variadic() {
		dots = "..."
	}
	var results []value
	for r := range sig.Results().Variables() {
		results = append(results, f.temp(r.Type()))
	}
	f.shortcut(fn, args, func(fn value) {
		f.collect(results, compose(nil, token.HighestPrec, "%s(%s%s)", fn.operand(token.HighestPrec), list(args), dots))
	})

	f.work++
	if fn.kind != symbol {
		f.forgetPlace()
	}
	// A call that takes a context returns early when the cell is stopped, perhaps with no error.
	if f.topLevel && f.parent == nil && f.depth == 0 || takesContext(sig) {
		f.emit("%s()", f.link.Op(Resume))
	}
	return results
}

// operation calls a part of the run-time support that has one result.
func (f *function) operation(result types.Type, name string, args ...value) value {
	t := f.temp(result)
	f.collect([]value{t}, compose(nil, token.HighestPrec, "%s(%s)", name, list(args)))
	return t
}

// collect emits a call that puts its results in temporaries.
func (f *function) collect(results []value, call value) {
	switch {
	case len(results) == 0:
		f.emit("%s", call)
	case len(results) == 1 && is[*types.Signature](results[0].typ):
		f.emit("%s = (%s)", results[0], call)
	default:
		f.emit("%s = %s", list(results), call)
	}
}

// mayCallBackElsewhere reports whether obj is compiled code that might call a
// function argument on another goroutine. The exceptions spare tight loops.
func mayCallBackElsewhere(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && !Declared(obj) && !slices.Contains([]string{"sort", "strings", "bytes"}, obj.Pkg().Path())
}

// guard returns v, made safe for compiled code to call if it is a function.
func (f *function) guard(v value) value {
	if v.kind == symbol || !is[*types.Signature](v.typ) {
		return v
	}
	return f.operation(v.typ, f.link.Op(Guard, v.typ), v)
}

// must lowers the call that the rule on errors wraps around another.
func (f *function) must(e *ast.CallExpr) []value {
	values := f.values(e.Args)
	last := len(values) - 1
	f.when(f.compare(token.NEQ, values[last], value{text: "nil", kind: untypedNil}), func() {
		f.notePlace(e.Args[0].(*ast.CallExpr).Lparen)
		f.emit("%s(%s)", f.link.Op(Fail), values[last])
	})
	if callee(f.info, e).Name() == hiddenMustShow {
		return []value{f.zero(anyType)}
	}
	return values[:last]
}

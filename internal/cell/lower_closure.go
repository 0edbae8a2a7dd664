package cell

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// Fault: a closure in yaegi shares the slots of the frame that made it, so it
// sees later iterations' variables and keeps every temporary alive. Named results
// are not zeroed and alias the caller's variables; return b, a gives one value twice.
//
// So every function stands at the top level and has no named results. A closure
// is made by a function whose parameters are pointers to the variables that it
// captures, and which has nothing else.

// An exit says how a Go function returns.
type exit struct {
	owner   *function
	types   []types.Type
	results []*types.Var // nil if a return statement can give its values directly
	frame   *types.Var   // its deferred calls, if it has any
}

// define lowers the parameters and body of a Go function.
func (f *function) define(sig *types.Signature, body *ast.BlockStmt) {
	defers, loops := f.survey(body)
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		params = slices.Insert(params, 0, sig.Recv())
	}
	for i, p := range params {
		f.escapes[p] = f.escapes[p] || defers
		if t := f.subst(p.Type()); sig.Variadic() && i == len(params)-1 {
			rest := f.parameter("..."+f.link.Type(t.(*types.Slice).Elem()), t)
			f.declare(p, rest)
		} else {
			f.adopt(p, f.parameter(f.link.Type(t), t))
		}
	}

	f.exit = &exit{owner: f}
	for r := range sig.Results().Variables() {
		t := f.subst(r.Type())
		f.results = append(f.results, f.link.Type(t))
		f.exit.types = append(f.exit.types, t)
		if r.Name() != "" || defers || loops {
			f.escapes[r] = f.escapes[r] || defers || loops
			f.exit.results = append(f.exit.results, r)
			if f.escapes[r] {
				f.allocate(r)
			}
		}
	}
	if defers {
		f.protect(body)
	} else {
		f.stmts(body.List)
	}
}

// survey reports whether a function, without its closures, defers calls or ranges over a function.
func (f *function) survey(body *ast.BlockStmt) (defers, loops bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.DeferStmt:
			defers = true
		case *ast.RangeStmt:
			loops = loops || f.rangesOverFunc(n)
		}
		return true
	})
	return defers, loops
}

// parameter adds a parameter, with a type as the program spells it.
func (f *function) parameter(spelling string, t types.Type) value {
	name := f.lowerer.name("p")
	f.params = append(f.params, name+" "+spelling)
	return value{text: name, typ: t, kind: variable}
}

func (f *function) funcLit(e *ast.FuncLit) value {
	sig := f.info.TypeOf(e).(*types.Signature)
	inner := f.newFunction(f.routine, f)
	inner.define(sig, e.Body)
	return f.closure(inner, f.subst(sig))
}

// closure adds inner to the program and returns it as a value of type t.
func (f *function) closure(inner *function, t types.Type) value {
	if len(inner.captures) == 0 {
		g := &Global{Type: t}
		inner.finish(g)
		return f.global(g)
	}
	var params, args []value
	var pointers []types.Type
	for _, v := range inner.captures {
		p := types.NewPointer(inner.vars[v].typ)
		pointers = append(pointers, p)
		params = append(params, value{text: inner.vars[v].pointer + " " + f.link.Type(p)})
		args = append(args, f.address(f.variable(v)))
	}
	maker := &Global{Type: signature(pointers, []types.Type{t})}
	inner.add(fmt.Sprintf("func %s(%s) %s {\nreturn %s\n}", inner.name, list(params), f.link.Type(t), inner.text("")), maker)
	return f.operation(t, f.global(maker).text, args...)
}

func (f *function) returnStmt(s *ast.ReturnStmt) {
	if len(s.Results) > 0 {
		values := f.valuesFor(len(f.exit.types), s.Results)
		for i, v := range values {
			values[i] = f.convert(v, f.exit.types[i])
			if len(values) > 1 {
				values[i] = f.freeze(values[i])
			}
		}
		if f.exit.results == nil {
			f.emit("return %s", list(values))
			return
		}
		for i, r := range f.exit.results {
			f.store(f.variable(r), values[i])
		}
	}
	f.leave()
}

// leave returns from the Go function, whose results are in their variables.
func (f *function) leave() {
	switch {
	case f.loop != nil:
		f.leaveLoop((*function).leave)
	case f.exit.owner != f: // the body that protect runs
		f.emit("return")
	default:
		var values []value
		for _, r := range f.exit.results {
			values = append(values, f.variable(r))
		}
		f.emit("return %s", list(values))
	}
}

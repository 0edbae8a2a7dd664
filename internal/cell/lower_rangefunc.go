package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: yaegi cannot range over a function.
//
// So the body becomes the closure that the function calls. To jump out, the body
// numbers the jump in a shared variable and returns false; the code after the
// call then makes that jump.

// A rangeBody is the state of a loop over a function.
type rangeBody struct {
	state *types.Var        // 0 while the loop runs, then the number of its exit, or -1
	exits []func(*function) // exit n is exits[n-1], to be emitted by the enclosing function
}

func (f *function) rangesOverFunc(s *ast.RangeStmt) bool {
	return is[*types.Signature](f.typeOf(s.X))
}

func (f *function) rangeFunc(s *ast.RangeStmt, seq value) {
	yield := seq.typ.Underlying().(*types.Signature).Params().At(0).Type()
	loop := &rangeBody{state: f.hiddenVariable("state", intType)}

	body := f.newFunction(f.routine, f)
	body.exit, body.loop, body.jump, body.depth = f.exit, loop, f.jump, 1
	body.jump.next.owner = body
	body.results = []string{f.link.Type(boolType)}
	var params []value
	var kinds []types.Type
	for p := range yield.Underlying().(*types.Signature).Params().Variables() {
		params, kinds = append(params, body.parameter(f.link.Type(p.Type()), p.Type())), append(kinds, p.Type())
	}
	body.when(body.compare(token.NEQ, body.variable(loop.state), f.integer(0)), func() {
		body.emit("%s", body.fault("range function continued iteration after function for loop body returned false"))
	})
	body.work++ // the function may be compiled, and never stop
	body.iterate(s, params...)
	body.place(body.jump.next)
	body.emit("return %s", f.boolean(true))

	f.at(s)
	callback := f.convert(f.closure(body, signature(kinds, []types.Type{boolType})), yield)
	f.notePlace(s.Pos())
	f.invoke(seq, callback)
	state := f.variable(loop.state)
	for i, exit := range loop.exits {
		f.when(f.compare(token.EQL, state, f.integer(i+1)), func() { exit(f) })
	}
	f.store(state, f.integer(-1))
}

// leaveLoop ends the loop whose body f is; the enclosing function goes on with then.
func (f *function) leaveLoop(then func(outer *function)) {
	f.loop.exits = append(f.loop.exits, then)
	f.store(f.variable(f.loop.state), f.integer(len(f.loop.exits)))
	f.emit("return %s", f.boolean(false))
}

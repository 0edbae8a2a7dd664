package cell

import "go/token"

// Fault: yaegi cannot be stopped without spoiling every closure made before, a
// runaway recursion kills the process, and a panic tells only its function.
//
// So each loop, and each function that calls another, tests a flag that the
// run-time support raises now and then; and before anything that can panic, a
// function notes the line in its cursor.

func (f *function) poll() {
	f.emit("if *%s { %s(%s) }", f.link.Op(Alert), f.link.Op(Poll), f.link.Place(f.position(f.stmtPos)))
}

// position returns a position in a cell; it is invalid for the library's code.
func (f *function) position(pos token.Pos) token.Position {
	if f.library {
		return token.Position{}
	}
	return f.scope.fset.Position(pos)
}

func (f *function) notePlace(pos token.Pos) {
	if p := f.position(pos); p.IsValid() && p.Line != f.noted {
		f.noted = p.Line
		f.body.WriteString(f.link.Cursor(f.name, f.title) + " = " + f.link.Place(p) + "\n")
	}
}

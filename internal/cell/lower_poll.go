package cell

import (
	"go/token"
	"slices"
	"strings"
)

// Fault: yaegi cannot be stopped without spoiling every closure made before, a
// runaway recursion kills the process, and a panic tells only its function.
//
// So each loop, and each function that calls another, tests a flag that the
// run-time support lowers now and then; and before anything that can panic, a
// function notes the line in its cursor.

func (f *function) poll() {
	f.emit("if %s {} else { %s }", f.link.Op(Calm), f.pollCall())
}

func (f *function) pollCall() string {
	return f.link.Op(Poll) + "(" + f.link.Place(f.position(f.stmtPos)) + ")"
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
		note := f.link.Cursor(f.name, f.title) + " = " + f.link.Place(p) + "\n"
		f.notes = append(f.notes, note)
		f.body.WriteString(note)
	}
}

// noteLast notes a place in LastCall or LastWrite, which outlive the process.
func (f *function) noteLast(last Op, pos token.Pos) {
	if p := f.position(pos); p.IsValid() {
		f.emit("%s = %s", f.link.Op(last), f.link.Place(p))
	}
}

// loopOf emits the loop that write emits. If all that can panic in it is on one
// line, that is noted once, beforehand.
func (f *function) loopOf(write func()) {
	f.work++
	f.depth++
	start := len(f.notes)
	text := f.aside(write)
	f.depth--
	if notes := slices.Compact(slices.Clone(f.notes[start:])); len(notes) == 1 && notes[0] != "" {
		text = notes[0] + strings.ReplaceAll(text, notes[0], "")
	}
	f.body.WriteString(text)
}

// forgetPlace is for after a call that may have run this function again, and so moved its cursor.
func (f *function) forgetPlace() {
	if !f.topLevel || f.parent != nil {
		f.noted, f.notes = 0, append(f.notes, "")
	}
}

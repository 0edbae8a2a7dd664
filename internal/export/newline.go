package export

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// In a notebook each cell's text, and each value shown, begins a line. In a program, a cell that
// prints 1.5 with no newline would run into the next that prints 2. So where the last print before
// such a place is not known to end its line, a newline is added.

// An ending is how some code leaves the line on standard output.
type ending int

const (
	silent ending = iota
	closed
	open
)

// ending returns how the last print under n leaves the line. It follows calls of declared
// functions, and keeps their endings in known.
func (u *unit) ending(n ast.Node, known map[*version]ending) (last ending) {
	postorder(n, func(n ast.Node, stack []ast.Node) {
		call, ok := n.(*ast.CallExpr)
		if !ok || definesClosure(stack) {
			return
		}
		now := u.endingOfCall(call)
		if v := u.calledVersion(call); v != nil && v.decl != nil {
			if _, ok := known[v]; !ok {
				known[v] = silent // for a call of itself
				known[v] = v.unit.ending(v.decl.Body, known)
			}
			now = known[v]
		}
		if now != silent {
			last = now
		}
	})
	return last
}

// endingOfMain returns how a whole program leaves the line.
func (t *translator) endingOfMain(u *unit) ending {
	for _, v := range u.declares {
		if v.name == "main" && v.decl != nil && !v.isMethod() {
			return u.ending(v.decl.Body, t.endings)
		}
	}
	return silent
}

// definesClosure reports whether a stack is inside a function literal that is kept for later.
func definesClosure(stack []ast.Node) bool {
	for i := 1; i < len(stack); i++ {
		if is[*ast.FuncLit](stack[i]) && !is[*ast.CallExpr](stack[i-1]) {
			return true
		}
	}
	return false
}

func (u *unit) endingOfCall(call *ast.CallExpr) ending {
	fn := cell.Callee(u.Info, call)
	if name := notebookName(fn); name == "show" || name == "showAs" || cell.Inserted(call) == cell.ShowResult {
		return closed
	}
	if pathOf(fn) != "fmt" || !strings.HasPrefix(fn.Name(), "Print") || !is[*types.Func](fn) {
		return silent
	}
	if fn.Name() == "Println" {
		return closed
	}
	if len(call.Args) == 0 {
		return silent
	}
	last := call.Args[len(call.Args)-1]
	if fn.Name() == "Printf" {
		last = call.Args[0]
	}
	if text, _ := constantString(u.Info, last); strings.HasSuffix(text, "\n") {
		return closed
	}
	return open
}

// endLines ends the line, if need be, before each statement of a list that shows a value. With atEnd,
// it also does so after the last.
func (t *translator) endLines(u *unit, list []ast.Stmt, atEnd bool) {
	opener := -1
	for i, stmt := range list {
		if opener >= 0 && u.shows(stmt) {
			t.endLine(u, list[opener:i])
		}
		switch u.ending(stmt, t.endings) {
		case open:
			opener = i
		case closed:
			opener = -1
		}
	}
	if opener >= 0 && atEnd && !u.terminates() {
		t.endLine(u, list[opener:])
	}
}

func (u *unit) shows(stmt ast.Stmt) bool {
	call := callIn(stmt)
	return call != nil && pathOf(cell.Callee(u.Info, call)) == cell.NotebookPath && u.endingOfCall(call) == closed
}

// callIn returns the call that a statement consists of, or nil.
func callIn(stmt ast.Stmt) *ast.CallExpr {
	if e, ok := stmt.(*ast.ExprStmt); ok {
		call, _ := e.X.(*ast.CallExpr)
		return call
	}
	return nil
}

// endLine ends the line that the first of some statements leaves open. The newline joins that
// print, unless one of the others may write more.
func (t *translator) endLine(u *unit, list []ast.Stmt) {
	mayWrite := slices.ContainsFunc(list[1:], func(stmt ast.Stmt) bool { return !inert(u.Info, stmt, isInserted) })
	if call := callIn(list[0]); call != nil && u.endingOfCall(call) == open && !mayWrite {
		format, isLiteral := call.Args[0].(*ast.BasicLit)
		switch fn := cell.Callee(u.Info, call).Name(); {
		case fn == "Printf" && isLiteral && format.Value[0] == '"' && !strings.HasSuffix(format.Value, `%"`):
			u.retype(format.End()-1, `"`, `\n"`)
			return
		case fn == "Print" && len(call.Args) == 1 && !call.Ellipsis.IsValid() && !spreads(u.Info, call):
			u.replace(call.Fun, u.text(call.Fun)+"ln")
			return
		}
	}
	u.surround(list[len(list)-1], nil, []string{t.names.pkg("fmt") + ".Println()"})
}

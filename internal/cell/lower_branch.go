package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: yaegi's labelled continue restarts the body, a for with only an init
// statement runs it each time round, and all iterations share their variables.
//
// So a loop is an if statement with a label, and every jump is a goto.

// A label is a place in a function of the lowered program.
type label struct {
	owner *function
	name  string
	used  bool
}

// labels are the places to which goto, break and continue can take a statement.
type labels struct{ start, end, next *label }

func (f *function) newLabel() *label { return &label{owner: f, name: f.lowerer.name("L")} }

// place puts l here, unless nothing has jumped to it: an empty statement takes time.
func (f *function) place(l *label) {
	if l.used {
		f.emit("%s: ;", l.name)
		f.noted = 0
	}
}

func (f *function) jumpTo(l *label) {
	if l.owner != f {
		f.leaveLoop(func(outer *function) { outer.jumpTo(l) })
		return
	}
	l.used = true
	f.emit("goto %s", l.name)
}

// declareLabels makes a block's labels known, so that a goto can jump forward.
func (f *function) declareLabels(block []ast.Stmt) {
	for _, s := range block {
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = labeled.Stmt.(*ast.LabeledStmt) {
			f.labels[f.info.Defs[labeled.Label]] = &labels{start: f.newLabel()}
		}
	}
}

func (f *function) labeledStmt(s *ast.LabeledStmt) {
	own := f.labels[f.info.Defs[s.Label]]
	own.start.used = true // a goto may be yet to come
	f.place(own.start)
	f.stmt(s.Stmt, own)
}

// breakable lowers a statement that break can leave and, if it is a loop, continue can repeat.
func (f *function) breakable(own *labels, isLoop bool, lower func()) {
	outer := f.jump
	f.jump.end = f.newLabel()
	if isLoop {
		f.jump.next = f.newLabel()
	}
	if own != nil {
		own.end, own.next = f.jump.end, f.jump.next
	}
	lower()
	f.place(f.jump.end)
	f.jump = outer
}

func (f *function) branchStmt(s *ast.BranchStmt) {
	to := &f.jump
	if s.Label != nil {
		to = f.labels[f.info.Uses[s.Label]]
	}
	switch s.Tok {
	case token.BREAK:
		f.jumpTo(to.end)
	case token.CONTINUE:
		f.jumpTo(to.next)
	case token.GOTO:
		f.work++
		f.poll()
		f.jumpTo(to.start)
	} // clauses lowers fallthrough
}

// branch emits if cond { then } else { otherwise }; otherwise may be nil.
func (f *function) branch(cond value, then, otherwise func()) {
	f.emit("if %s {", cond)
	before := f.noted
	then()
	after := f.noted
	f.noted = before
	if otherwise != nil {
		f.emit("} else {")
		otherwise()
	}
	if f.emit("}"); f.noted != after {
		f.noted = 0
	}
}

func (f *function) when(cond value, then func()) { f.branch(cond, then, nil) }

func (f *function) condition(e ast.Expr) value {
	f.begin(e) // the statement's own release covers it
	return f.expr(e)
}

func (f *function) ifStmt(s *ast.IfStmt) {
	f.stmt(s.Init, nil)
	var otherwise func()
	if s.Else != nil {
		otherwise = func() { f.stmt(s.Else, nil) }
	}
	f.branch(f.condition(s.Cond), func() { f.stmts(s.Body.List) }, otherwise)
}

func (f *function) forStmt(s *ast.ForStmt) {
	f.stmt(s.Init, nil)
	var cond func() value
	if s.Cond != nil {
		cond = func() value { return f.condition(s.Cond) }
	}
	f.repeat(cond, func() { f.stmts(s.Body.List) }, func() {
		if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE {
			for _, id := range init.Lhs {
				if v, ok := f.info.Defs[id.(*ast.Ident)].(*types.Var); ok && v.Name() != "_" {
					f.renew(v)
				}
			}
		}
		f.stmt(s.Post, nil)
	})
}

// repeat emits a loop, whose cond may be nil.
func (f *function) repeat(cond func() value, body, post func()) {
	pos, top := f.stmtPos, f.lowerer.name("L")
	f.loopOf(func() {
		test := f.boolean(true)
		setup := f.aside(func() {
			if cond != nil {
				test = cond()
				f.prepare(test)
			}
		})
		if setup != "" || test.kind == symbol {
			setup = ";\n" + setup
		}
		f.emit("%s: %sif %s {", top, setup, test.text)
		body()
		f.place(f.jump.next)
		post()
		f.stmtPos = pos
		f.emit("if %s { goto %s }\n%s\ngoto %[2]s\n}", f.link.Op(Calm), top, f.pollCall())
	})
}

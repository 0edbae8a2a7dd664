package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: in a switch with no tag yaegi ignores all but the first condition of a
// case, it moves the default clause and so its fallthrough, and a type switch
// compares types by their printed names.
//
// So a switch is a row of tests, each of which jumps to its clause.

// clauses lowers the bodies of a switch or select. For clause i, test emits the
// tests that jump to it and reports whether it has any; enter starts its body.
func (f *function) clauses(bodies [][]ast.Stmt, test func(i int, to *label) bool, enter func(i int)) {
	starts := make([]*label, len(bodies))
	otherwise := f.jump.end
	for i := range bodies {
		starts[i] = f.newLabel()
		if !test(i, starts[i]) {
			otherwise = starts[i]
		}
	}
	f.jumpTo(otherwise)
	for i, body := range bodies {
		f.place(starts[i])
		enter(i)
		f.stmts(body)
		if !fallsThrough(body) && i < len(bodies)-1 {
			f.jumpTo(f.jump.end)
		}
	}
}

func fallsThrough(body []ast.Stmt) bool {
	for i := len(body) - 1; i >= 0; i-- {
		last := body[i]
		for labeled, ok := last.(*ast.LabeledStmt); ok; labeled, ok = last.(*ast.LabeledStmt) {
			last = labeled.Stmt
		}
		if _, empty := last.(*ast.EmptyStmt); !empty {
			branch, ok := last.(*ast.BranchStmt)
			return ok && branch.Tok == token.FALLTHROUGH
		}
	}
	return false
}

func caseClauses(block *ast.BlockStmt) (cases []*ast.CaseClause, bodies [][]ast.Stmt) {
	for _, s := range block.List {
		c := s.(*ast.CaseClause)
		cases, bodies = append(cases, c), append(bodies, c.Body)
	}
	return cases, bodies
}

func (f *function) switchStmt(s *ast.SwitchStmt) {
	f.stmt(s.Init, nil)
	var tag value
	if s.Tag != nil {
		tag = f.snapshot(f.condition(s.Tag))
	}
	cases, bodies := caseClauses(s.Body)
	f.clauses(bodies, func(i int, to *label) bool {
		for _, e := range cases[i].List {
			release := f.begin(e)
			matches := f.expr(e)
			if s.Tag != nil {
				matches = f.compare(token.EQL, tag, matches)
			} else if types.IsInterface(matches.typ) {
				matches = f.compare(token.EQL, f.boolean(true), matches)
			}
			f.when(matches, func() { f.jumpTo(to) })
			release()
		}
		return cases[i].List != nil
	}, func(int) {})
}

func (f *function) typeSwitchStmt(s *ast.TypeSwitchStmt) {
	f.stmt(s.Init, nil)
	var guard ast.Expr
	switch a := s.Assign.(type) {
	case *ast.ExprStmt:
		guard = a.X
	case *ast.AssignStmt:
		guard = a.Rhs[0]
	}
	x := f.snapshot(f.condition(ast.Unparen(guard).(*ast.TypeAssertExpr).X))

	cases, bodies := caseClauses(s.Body)
	bound := make([]value, len(cases)) // the value of each clause's variable
	f.clauses(bodies, func(i int, to *label) bool {
		bound[i] = x
		for _, e := range cases[i].List {
			f.at(e)
			if f.info.Types[e].IsNil() {
				f.when(f.compare(token.EQL, x, f.expr(e)), func() { f.jumpTo(to) })
				continue
			}
			result := f.assert(x, f.typeOf(e))
			f.when(result[1], func() { f.jumpTo(to) })
			if len(cases[i].List) == 1 {
				bound[i] = result[0]
			}
		}
		return cases[i].List != nil
	}, func(i int) {
		if v, ok := f.info.Implicits[cases[i]].(*types.Var); ok {
			f.declare(v, bound[i])
		}
	})
}

package cell

import (
	"go/ast"
	"go/token"
)

// Fault: a blocked channel operation cannot be interrupted, and goroutines that
// run one select statement of yaegi's overwrite each other's cases.
//
// So every send, receive and select is a call of the run-time support.

// A communication is one case of a select.
type communication struct {
	kind             byte
	channel, operand value // operand is a temporary
}

// communicate waits for one of the cases, and returns its number and whether it received a value.
func (f *function) communicate(cases []communication, hasDefault bool) (chosen, ok value) {
	var kinds []byte
	var operands []value
	for _, c := range cases {
		kinds, operands = append(kinds, c.kind), append(operands, c.channel, f.address(c.operand))
	}
	if hasDefault {
		kinds = append(kinds, DefaultCase)
	}
	chosen, ok = f.temp(intType), f.temp(boolType)
	f.work++
	f.notePlace(f.stmtPos)
	f.emit("%s, %s = %s(%s)", chosen, ok, f.link.Op(Select), list(append([]value{f.quoted(string(kinds))}, operands...)))
	return chosen, ok
}

func (f *function) receiving(ch value) communication {
	return communication{ReceiveCase, f.freeze(ch), f.temp(elementType(ch.typ))}
}

func (f *function) sending(s *ast.SendStmt) communication {
	ch, v := f.expr(s.Chan), f.expr(s.Value)
	return communication{SendCase, f.freeze(ch), f.snapshot(f.convert(v, elementType(ch.typ)))}
}

// receive lowers v, ok = <-ch.
func (f *function) receive(ch value) []value {
	c := f.receiving(ch)
	_, ok := f.communicate([]communication{c}, false)
	return []value{c.operand, ok}
}

func (f *function) sendStmt(s *ast.SendStmt) {
	f.communicate([]communication{f.sending(s)}, false)
}

func (f *function) selectStmt(s *ast.SelectStmt) {
	var cases []communication
	var bodies [][]ast.Stmt
	number := make([]int, len(s.Body.List)) // of each clause among cases; -1 for the default
	hasDefault := false
	channel := func(e ast.Expr) value { return f.expr(ast.Unparen(e).(*ast.UnaryExpr).X) }
	for i, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		bodies, number[i] = append(bodies, clause.Body), len(cases)
		f.ordered = true
		switch comm := clause.Comm.(type) {
		case nil:
			hasDefault, number[i] = true, -1
		case *ast.SendStmt:
			cases = append(cases, f.sending(comm))
		case *ast.ExprStmt:
			cases = append(cases, f.receiving(channel(comm.X)))
		case *ast.AssignStmt:
			cases = append(cases, f.receiving(channel(comm.Rhs[0])))
		}
	}
	chosen, ok := f.communicate(cases, hasDefault)
	f.clauses(bodies, func(i int, to *label) bool {
		if number[i] >= 0 {
			f.when(f.compare(token.EQL, chosen, f.integer(number[i])), func() { f.jumpTo(to) })
		}
		return number[i] >= 0
	}, func(i int) {
		if comm, assigns := s.Body.List[i].(*ast.CommClause).Comm.(*ast.AssignStmt); assigns {
			f.begin(comm)
			f.assign(comm.Lhs, func() []value { return []value{cases[number[i]].operand, ok} })
		}
	})
}

package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// children returns the nodes right under n, in the order of the text.
func children(n ast.Node) (all []ast.Node) {
	ast.Inspect(n, func(child ast.Node) bool {
		if child != nil && child != n {
			all = append(all, child)
		}
		return child == n
	})
	return all
}

// hasMust reports whether there is a must to hoist from n, which may be nil.
func (s *site) hasMust(n ast.Node) bool {
	if n == nil || s.frozen || s.lifted(n) || is[*ast.FuncLit](n) {
		return false
	}
	if e := logical(n); e != nil && !is[*types.Basic](s.info.TypeOf(e)) { // no bool variable can stand for it
		return s.hasMust(e.X)
	}
	return s.mustArgument(n) != nil || slices.ContainsFunc(children(n), s.hasMust)
}

// logical returns n if it is an && or an ||.
func logical(n ast.Node) *ast.BinaryExpr {
	if e, ok := n.(*ast.BinaryExpr); ok && (e.Op == token.LAND || e.Op == token.LOR) {
		return e
	}
	return nil
}

// operands hoists the musts from nodes that are evaluated in order, and what must come before them.
func (s *site) operands(list ...ast.Node) {
	for len(list) > 0 && !s.hasMust(list[len(list)-1]) {
		list = list[:len(list)-1]
	}
	lastActive := 0
	for i, n := range list {
		if !s.inert(n) {
			lastActive = i
		}
	}
	for i, n := range list {
		s.expression(n)
		if i < lastActive || i < len(list)-1 && !s.inert(n) {
			s.evaluate(n)
		}
	}
}

// inert reports whether what remains of n changes nothing.
func (s *site) inert(n ast.Node) bool {
	var done []*ast.CallExpr
	for inner := range ast.Preorder(n) {
		if s.lifted(inner) {
			for under := range ast.Preorder(inner) {
				if call, ok := under.(*ast.CallExpr); ok {
					done = append(done, call)
				}
			}
		}
	}
	return inert(s.info, n, func(call *ast.CallExpr) bool { return s.mustArgument(call) != nil || slices.Contains(done, call) })
}

// expression hoists the musts from one node.
func (s *site) expression(n ast.Node) {
	switch e, call := logical(n), s.mustArgument(n); {
	case !s.hasMust(n):
	case call != nil:
		s.operands(children(call)...)
		s.release(call)
		var names []string
		for i, t := range resultsOf(s.info, n.(*ast.CallExpr)) {
			names = append(names, s.temporary(s.suggestName(call, i, t), t))
		}
		values, err := strings.Join(names, ", "), s.errName()
		s.errs[err] = true
		s.emit("%s, %s := %s", values, err, s.text(call))
		s.emit("%s", s.test(call, err))
		s.lift(n, names...)
	case e != nil && s.hasMust(e.Y) && is[*types.Basic](s.info.TypeOf(e)):
		s.shortCircuit(e)
	default:
		s.operands(children(n)...)
		if brackets, ok := n.(*ast.ParenExpr); ok && s.lifted(brackets.X) {
			s.lift(n, s.holders[brackets.X]...)
		}
		if link, ok := n.(*ast.SelectorExpr); ok && s.lifted(link.X) && strings.TrimSpace(s.between(link.X.End(), link.Sel.Pos())) == "." {
			s.replace(n, s.text(link.X)+"."+s.text(link.Sel)) // a chain no longer needs its line break
		}
	}
}

func (s *site) lifted(n ast.Node) bool { return s.holders[n] != nil }

// lift replaces n by the variables that now hold its values.
func (s *site) lift(n ast.Node, names ...string) {
	s.holders[n] = names
	s.replace(n, strings.Join(names, ", "))
}

// release frees the variables that only e reads, as e is about to be evaluated.
func (s *site) release(e ast.Expr) {
	ast.Inspect(e, func(n ast.Node) bool {
		for _, name := range s.holders[n] {
			delete(s.named, name)
		}
		return !s.lifted(n)
	})
}

// shortCircuit evaluates the right side of && or || only when Go would.
func (s *site) shortCircuit(e *ast.BinaryExpr) {
	s.expression(e.X)
	ok := s.textWithoutBrackets(e.X)
	if left := ast.Unparen(e.X); logical(left) == nil || !s.lifted(left) {
		value := ok
		ok = s.temporary("ok", types.Typ[types.Bool])
		s.emit("%s := %s", ok, value)
	}
	b := s.inner(s.scope)
	b.added = true
	right := s.siteAt(b, &ast.ExprStmt{X: e.Y})
	right.named = s.named
	right.expression(e.Y)
	condition := ok
	if e.Op == token.LOR {
		condition = "!" + ok
	}
	s.emit("if %s {\n%s\n%s = %s\n}", condition, strings.Join(right.before, "\n"), ok, s.textWithoutBrackets(e.Y))
	s.lift(e, ok)
}

func (s *site) textWithoutBrackets(e ast.Expr) string {
	if s.lifted(e) {
		return s.text(e)
	}
	return s.text(ast.Unparen(e))
}

// evaluate moves into variables the parts of n whose order Go fixes: calls, receives, && and ||.
// Go reads variables after those, so they stay.
func (s *site) evaluate(n ast.Node) {
	e, _ := n.(ast.Expr)
	call, _ := n.(*ast.CallExpr)
	switch tv := s.info.Types[e]; {
	case s.lifted(n), is[*ast.FuncLit](n), tv.Value != nil, tv.IsType():
	case call != nil && !s.info.Types[call.Fun].IsType():
		s.keep(e, s.suggestName(call, 0, tv.Type))
	case isReceive(n):
		s.keep(e, "received")
	case logical(n) != nil:
		s.keep(e, "ok")
	default:
		for _, child := range children(n) {
			s.evaluate(child)
		}
	}
}

func (s *site) keep(e ast.Expr, suggestion string) {
	s.release(e)
	name := s.temporary(suggestion, s.info.TypeOf(e))
	s.emit("%s := %s", name, s.text(e))
	s.lift(e, name)
}

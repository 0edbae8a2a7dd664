package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// showResult makes the cell's last expression its result. A name that stands
// alone on an earlier line is let pass, as in other notebooks, so that cells can
// be merged. It reports whether anything changed.
func showResult(body *ast.BlockStmt, info *types.Info) (changed bool) {
	for i, stmt := range body.List {
		s, ok := stmt.(*ast.ExprStmt)
		if !ok || info.Types[s.X].IsType() {
			continue
		}
		switch x := ast.Unparen(s.X); {
		case isLast(body.List[i+1:]) && hasResult(x, info):
			s.X, changed = hiddenCall(hiddenResult, s.X), true
		case isName(x):
			blank := &ast.Ident{NamePos: s.Pos(), Name: "_"}
			body.List[i], changed = &ast.AssignStmt{Lhs: []ast.Expr{blank}, TokPos: s.Pos(), Tok: token.ASSIGN, Rhs: []ast.Expr{s.X}}, true
		}
	}
	return changed
}

func isLast(rest []ast.Stmt) bool {
	for _, s := range rest {
		if _, ok := s.(*ast.EmptyStmt); !ok {
			return false
		}
	}
	return true
}

func hasResult(x ast.Expr, info *types.Info) bool {
	call, isCall := x.(*ast.CallExpr)
	if !isCall {
		return true
	}
	tv, known := info.Types[call]
	return known && !tv.IsVoid() && !isPrint(callee(info, call))
}

func isName(x ast.Expr) bool {
	switch x := x.(type) {
	case *ast.Ident:
		return true
	case *ast.SelectorExpr:
		return isName(x.X)
	}
	return false
}

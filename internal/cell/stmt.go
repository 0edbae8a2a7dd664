package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

func (f *function) stmts(list []ast.Stmt) {
	f.declareLabels(list)
	for _, s := range list {
		f.stmt(s, nil)
	}
}

// stmt lowers a statement, which may be nil, and has the given labels if they are not nil.
func (f *function) stmt(s ast.Stmt, own *labels) {
	if s == nil {
		return
	}
	defer f.begin(s)()
	if f.topLevel && f.parent == nil && f.depth == 0 {
		f.noteLast(LastCall, s.Pos())
	}
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		f.stmts(s.List)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			f.call(call)
		} else {
			f.discard(f.expr(s.X))
		}
	case *ast.DeclStmt:
		f.declStmt(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		f.assignStmt(s)
	case *ast.IncDecStmt:
		f.incDecStmt(s)
	case *ast.SendStmt:
		f.sendStmt(s)
	case *ast.GoStmt:
		f.goStmt(s)
	case *ast.DeferStmt:
		f.deferStmt(s)
	case *ast.ReturnStmt:
		f.returnStmt(s)
	case *ast.LabeledStmt:
		f.labeledStmt(s)
	case *ast.BranchStmt:
		f.branchStmt(s)
	case *ast.IfStmt:
		f.ifStmt(s)
	case *ast.ForStmt:
		defer f.enterLoop(s.Body)()
		f.breakable(own, true, func() { f.forStmt(s) })
	case *ast.RangeStmt:
		defer f.enterLoop(s.Body)()
		f.breakable(own, true, func() { f.rangeStmt(s) })
	case *ast.SwitchStmt:
		f.breakable(own, false, func() { f.switchStmt(s) })
	case *ast.TypeSwitchStmt:
		f.breakable(own, false, func() { f.typeSwitchStmt(s) })
	case *ast.SelectStmt:
		f.breakable(own, false, func() { f.selectStmt(s) })
	default:
		panic(fmt.Sprintf("unexpected %T", s))
	}
}

// declStmt lowers variables. Types and constants leave no code.
func (f *function) declStmt(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		f.at(spec)
		names := make([]ast.Expr, len(spec.Names))
		for i, id := range spec.Names {
			names[i] = id
			if len(spec.Values) == 0 && id.Name != "_" {
				f.declareZero(f.info.Defs[id].(*types.Var))
			}
		}
		if len(spec.Values) > 0 {
			f.assign(names, func() []value { return f.valuesFor(len(names), spec.Values) })
		}
	}
}

package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A Site is what the type checker knew where it found a fault.
type Site struct {
	Sight // of the names there
	Info  *types.Info
	Path  []ast.Node // the nodes that hold the fault, innermost first
	Pos   token.Pos
}

// Site describes the place of a fault, unless that is one of syntax or of lowering.
func (e Error) Site() (Site, bool) {
	c := e.checker
	if c == nil {
		return Site{}, false
	}
	site := Site{Sight: Sight{checker: c, locals: map[string]types.Object{}}, Info: c.info, Pos: e.at}
	for _, root := range c.src.roots() {
		ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
			if n.Pos() <= e.at && e.at < n.End() && len(stack) >= len(site.Path) && !isHiddenName(n) {
				site.Path = append(slices.Clone(stack), n)
			}
			return true
		})
	}
	if site.Path == nil {
		return Site{}, false
	}
	site.enter(site.Path)
	slices.Reverse(site.Path)
	return site, true
}

// Text returns a node's code as the user wrote it.
func (s Site) Text(n ast.Node) string { return s.checker.src.text(n.Pos(), n.End()) }

// Follows reports whether a variable is declared too late for the site to use it.
func (s Site) Follows(obj types.Object) bool {
	fset := s.checker.scope.fset
	if _, isVar := obj.(*types.Var); !isVar || !Declared(obj) || fset.File(obj.Pos()) != fset.File(s.Pos) {
		return false
	}
	return obj.Pos() >= s.Pos || slices.ContainsFunc(s.Path, func(n ast.Node) bool {
		stmt, ok := n.(ast.Stmt)
		return ok && slices.ContainsFunc(variablesOf(stmt), func(id *ast.Ident) bool { return id.Pos() == obj.Pos() })
	})
}

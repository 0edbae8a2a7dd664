package cell

import (
	"go/ast"
	"go/types"
)

// Define declares a variable of type t outside any cell. The name must be free.
func (s *Scope) Define(name string, t types.Type) *Global {
	b := &binding{obj: types.NewVar(0, s.pkg, name, t), global: &Global{Type: t}}
	s.names[name] = b
	return b.global
}

// VariablesAt returns the variables that the cell's statements on a line declare.
func (p *Program) VariablesAt(line int) []*types.Var {
	c := p.checker
	if c.src.isProgram() {
		return nil
	}
	var variables []*types.Var
	for _, stmt := range c.src.stmts.List {
		if line < c.scope.fset.Position(stmt.Pos()).Line || line > c.scope.fset.Position(stmt.End()).Line {
			continue
		}
		for n := range ast.Preorder(stmt) {
			id, _ := n.(*ast.Ident)
			if v, ok := c.info.Defs[id].(*types.Var); ok && c.bindings[v] != nil {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

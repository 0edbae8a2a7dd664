package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A Checked is a cell that has been checked, with the notebook's rules applied to its syntax
// tree, and not lowered.
type Checked struct {
	Code    string
	Imports []*ast.GenDecl
	Decls   []ast.Decl     // with those that stand unchanged, which are in no map
	Stmts   *ast.BlockStmt // nil in a whole program
	Info    *types.Info

	// Names has each mention of a top-level name or of a cell's method, declarations included.
	Names map[*ast.Ident]Name
	// Addressed has the variables to which, or into which, the cell may take a pointer.
	Addressed map[*types.Var]bool
	// Removed has the methods that it takes away, or to which it gives another signature.
	Removed []*types.Func

	src *source
}

// A Name is what an identifier meant when its cell was checked.
type Name struct {
	Object types.Object
	// Thing is comparable. Two declarations have the same one if earlier functions see the later.
	Thing any
}

// Offset returns the place of pos in Code.
func (c *Checked) Offset(pos token.Pos) int { return c.src.offset(pos) }

// Check is like [Scope.Compile] and Commit, for a cell that is to be read and never run.
func (s *Scope) Check(name, code string) (*Checked, error) {
	src, err := split(s.fset, name, code)
	if err != nil {
		return nil, err
	}
	checked := &Checked{Code: code, Stmts: src.stmts, Names: map[*ast.Ident]Name{}, src: src}
	declaredAs := map[*ast.FuncDecl]*ast.Ident{}
	for _, decl := range src.decls.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			declaredAs[decl] = decl.Name
		case *ast.GenDecl:
			if decl.Tok == token.IMPORT {
				checked.Imports = append(checked.Imports, decl)
			}
		}
	}
	c := newChecker(s, src)
	if err := c.check(); err != nil {
		c.rollBack()
		return nil, err
	}
	(&Program{checker: c}).Commit()

	checked.Decls, checked.Info, checked.Removed = src.decls.Decls, c.info, c.removed
	for _, f := range c.funcs {
		f.decl.Name = declaredAs[f.decl] // checkBodies made it blank
		checked.Names[f.decl.Name] = Name{f.obj, f.meaning()}
	}
	for _, mentions := range []map[*ast.Ident]types.Object{c.info.Defs, c.info.Uses} {
		for id, obj := range mentions {
			b := c.bindings[obj]
			if fn, ok := obj.(*types.Func); ok && b == nil {
				b = s.methods[fn.Origin()]
			}
			if b != nil {
				checked.Names[id] = Name{b.obj, b.meaning()}
			}
		}
	}
	checked.Addressed = c.addressed()
	return checked, nil
}

// Roots returns the declarations, and then the statements.
func (c *Checked) Roots() (roots []ast.Node) {
	for _, decl := range c.Decls {
		roots = append(roots, decl)
	}
	if c.Stmts != nil {
		for _, stmt := range c.Stmts.List {
			roots = append(roots, stmt)
		}
	}
	return roots
}

func (c *checker) addressed() map[*types.Var]bool {
	f := &function{routine: &routine{unit: c.unit}}
	found := map[*types.Var]bool{}
	for _, root := range c.src.roots() {
		for n := range ast.Preorder(root) {
			if v := f.addressedBy(n); v != nil {
				found[v] = true
			}
		}
	}
	return found
}

// An Insertion is a kind of node that a rule adds to a cell.
type Insertion int

const (
	NotInserted Insertion = iota
	CellContext           // an argument
	StopOnError           // a call around one whose error stops the cell; it gives the other values
	StopOrNil             // the same for an argument of show that is a lone error; it gives nil
	ShowResult            // a call around the last expression
)

// Inserted says which rule, if any, added n. Such a node has no text in the cell.
func Inserted(n ast.Node) Insertion {
	if id, ok := n.(*ast.Ident); ok && id.Name == hiddenContext {
		return CellContext
	}
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return NotInserted
	}
	switch id, ok := call.Fun.(*ast.Ident); {
	case !ok:
	case id.Name == hiddenResult:
		return ShowResult
	case id.Name == hiddenMustShow:
		return StopOrNil
	case strings.HasPrefix(id.Name, hiddenMust):
		return StopOnError
	}
	return NotInserted
}

// Callee returns the function or method that call names, or nil.
func Callee(info *types.Info, call *ast.CallExpr) types.Object { return callee(info, call) }

// ReceiverType returns the type on which a method is declared.
func ReceiverType(method *types.Func) *types.Named { return receiverType(method) }

package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/session"
)

// A unit is the Go of a cell, or a part of it between magics.
type unit struct {
	*cell.Checked
	*editor
	section  *section
	order    int // among the units
	declares []*version
	removes  []*version              // methods
	refers   map[*ast.Ident]*version // declarations included
	renamed  map[token.Pos]string    // local variables and labels, by where they are declared
	enclosed bool                    // it defers or returns, so it needs a function of its own
	last     bool                    // nothing follows it in the program
	notes    string                  // comments to stand above it
}

// A version is one declaration of a top-level name or a method.
type version struct {
	obj   types.Object
	name  string
	thing any // as in [cell.Name]
	unit  *unit
	ident *ast.Ident
	decl  *ast.FuncDecl // of a function or method

	// How it is used until the next version.
	captured   bool // by a function or closure, which would see the next
	byFunction bool // by a declaration that will stand outside func run
	addressed  bool
	asValue    bool // a function that is not only called
	recursive  bool
	elsewhere  bool // in another unit
	removed    bool // a method that a cell takes away

	entity *entity
	repeat bool   // it says what the version before said, and is left out
	own    string // the name of its body or its storage, where that is not the entity's
}

func (v *version) isMethod() bool { return v.decl != nil && v.decl.Recv != nil }

// survey makes a unit of each piece of Go.
func (t *translator) survey() {
	labels := map[string]bool{}
	var last *unit
	for _, s := range t.sections {
		for _, piece := range s.pieces {
			t.surveyPiece(s, piece, labels)
			last = t.units[piece.Go]
		}
		for _, p := range s.flags {
			t.current[p.Object].elsewhere = true
			last = nil
		}
	}
	if last != nil {
		last.last = true
		last.enclosed = false // it ends when the program does
	}
}

func (t *translator) surveyPiece(s *section, piece session.Piece, labels map[string]bool) {
	for _, timed := range piece.Timed {
		t.surveyPiece(s, timed, labels)
	}
	if piece.Go == nil {
		return
	}
	u := &unit{
		Checked: piece.Go,
		editor:  &editor{src: piece.Go.Code, offset: piece.Go.Offset},
		section: s,
		order:   len(t.units),
		refers:  map[*ast.Ident]*version{},
		renamed: map[token.Pos]string{},
	}
	t.units[piece.Go] = u
	for _, method := range u.Removed {
		t.current[method].removed = true
		u.removes = append(u.removes, t.current[method])
	}
	for _, root := range u.Roots() {
		t.surveyDeclarations(u, root)
	}
	for _, root := range u.Roots() {
		ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.Ident:
				t.names.survey(u, n)
				t.surveyUse(u, n, stack)
			case *ast.LabeledStmt:
				if !inFunction(stack) { // the labels of all cells will share func run
					u.renameIf(labels[n.Label.Name], n.Label.Pos())
					labels[n.Label.Name] = true
				}
			case *ast.DeferStmt, *ast.ReturnStmt:
				u.enclosed = u.enclosed || !inFunction(stack)
			}
			t.surveyContext(u, n, stack)
			t.surveyPaths(u, n)
			return true
		})
	}
}

// renameIf marks what is declared at a place as needing a new name, which nameAll will choose.
func (u *unit) renameIf(clashes bool, at token.Pos) {
	if clashes {
		u.renamed[at] = ""
	}
}

func (t *translator) surveyDeclarations(u *unit, root ast.Node) {
	fn, _ := root.(*ast.FuncDecl)
	for n := range ast.Preorder(root) {
		id, _ := n.(*ast.Ident)
		name, ok := u.Names[id]
		declaresFunction := fn != nil && id == fn.Name
		if !ok || !declaresFunction && u.Info.Defs[id] != name.Object {
			continue
		}
		v := &version{obj: name.Object, name: id.Name, thing: name.Thing, unit: u, ident: id, decl: fn}
		t.versions = append(t.versions, v)
		t.current[v.obj] = v
		u.declares = append(u.declares, v)
		u.refers[id] = v
	}
}

func (t *translator) surveyUse(u *unit, id *ast.Ident, stack []ast.Node) {
	v := t.current[u.Names[id].Object]
	if v == nil || v.ident == id {
		return
	}
	u.refers[id] = v
	v.elsewhere = v.elsewhere || v.unit != u
	if variable, ok := v.obj.(*types.Var); ok && u.Addressed[variable] {
		v.addressed = true
	}
	if v.decl != nil && callOf(id, stack) == nil {
		v.asValue = true
	}
	if v.decl != nil && stack[0] == ast.Node(v.decl) {
		v.recursive = true
		return
	}
	v.captured = v.captured || inFunction(stack)
	v.byFunction = v.byFunction || isDefinition(stack[0])
}

// isDefinition reports whether a top-level node declares functions, types or constants.
func isDefinition(root ast.Node) bool {
	if stmt, ok := root.(*ast.DeclStmt); ok {
		root = stmt.Decl
	}
	decl, ok := root.(*ast.GenDecl)
	return ok && decl.Tok != token.VAR || is[*ast.FuncDecl](root)
}

func inFunction(stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(n ast.Node) bool { return is[*ast.FuncLit](n) || is[*ast.FuncDecl](n) })
}

// callOf returns the call in which id names the function, or nil.
func callOf(id *ast.Ident, stack []ast.Node) *ast.CallExpr {
	var fun ast.Node = id
	for _, n := range slices.Backward(stack) {
		var named ast.Node
		switch n := n.(type) {
		case *ast.ParenExpr:
			named = n.X
		case *ast.SelectorExpr:
			named = n.Sel
		case *ast.IndexExpr:
			named = n.X
		case *ast.IndexListExpr:
			named = n.X
		case *ast.CallExpr:
			if n.Fun == fun {
				return n
			}
		}
		if named != fun {
			return nil
		}
		fun = n
	}
	return nil
}

// enclosingFunction returns the declared function that a stack is in, or nil.
func (u *unit) enclosingFunction(stack []ast.Node) *version {
	if len(stack) > 0 {
		if fn, ok := stack[0].(*ast.FuncDecl); ok {
			return u.refers[fn.Name]
		}
	}
	return nil
}

// notebookName returns the name of obj if it is one that a notebook adds to Go, or "".
func notebookName(obj types.Object) string {
	if pathOf(obj) == cell.NotebookPath {
		return obj.Name()
	}
	return ""
}

// pathOf returns the import path of the package that declares obj, or "".
func pathOf(obj types.Object) string {
	if obj == nil || obj.Pkg() == nil {
		return ""
	}
	return obj.Pkg().Path()
}

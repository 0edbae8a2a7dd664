package export

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// A draft is the program so far, checked. Its editor holds main.go.
type draft struct {
	*editor
	main, support *ast.File
	supportText   string
	info          *types.Info
	unused        []token.Pos // variables
	needless      []token.Pos // each := that declares nothing
}

// check parses and checks main.go, which has no imports yet, and the helpers that it mentions.
func (t *translator) check(text string) (*draft, error) {
	fset := token.NewFileSet()
	main, err := parser.ParseFile(fset, "main.go", text, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, unfit(text, list[0].Pos, list[0].Msg)
	}
	d := &draft{
		editor: &editor{src: text, offset: fset.File(main.Pos()).Offset},
		main:   main,
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Scopes: map[ast.Node]*types.Scope{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
	}
	mentioned := bareNames(main)
	d.supportText, err = t.writeSupport(func(name string) bool { return mentioned[name] })
	if err != nil {
		return nil, err
	}
	supportFile := "package main\n" + d.supportText
	d.support, err = parser.ParseFile(fset, supportName, supportFile, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}

	var failure error
	conf := types.Config{Importer: t.library, Error: func(err error) {
		e, _ := errors.AsType[types.Error](err)
		switch at := fset.Position(e.Pos); {
		case !e.Pos.IsValid(): // an import that is unused, or that cells do not have
		case strings.Contains(e.Msg, "declared and not used"):
			d.unused = append(d.unused, e.Pos)
		case strings.HasPrefix(e.Msg, "no new variables"):
			d.needless = append(d.needless, e.Pos)
		case failure == nil && at.Filename == supportName:
			failure = unfit(supportFile, at, e.Msg)
		case failure == nil:
			failure = unfit(text, at, e.Msg)
		}
	}}
	_, _ = conf.Check("main", fset, []*ast.File{t.withImports(main), t.withImports(d.support)}, d.info) // conf.Error has every error
	return d, failure
}

// withImports returns a copy of a file that imports every package that has a name.
func (t *translator) withImports(file *ast.File) *ast.File {
	imports := &ast.GenDecl{Tok: token.IMPORT}
	for _, name := range slices.Sorted(maps.Keys(t.names.imports)) {
		path := &ast.BasicLit{Kind: token.STRING, Value: fmt.Sprintf("%q", t.names.imports[name])}
		imports.Specs = append(imports.Specs, &ast.ImportSpec{Name: ast.NewIdent(name), Path: path})
	}
	copied := *file
	copied.Decls = append([]ast.Decl{imports}, file.Decls...)
	return &copied
}

// unfit words an error in the draft. Cells that compile one by one can still conflict, as when a
// method that satisfied an interface is given another signature.
func unfit(text string, at token.Position, message string) error {
	lines := strings.Split(text, "\n")
	line := strings.TrimSpace(lines[max(0, min(at.Line, len(lines))-1)])
	return fmt.Errorf("its cells compile, but not as one program: %s\n\t%.200s\nWrite that another way; if it uses what a later cell declares again, give the two different names", message, line)
}

// bareNames returns the identifiers in a tree, but for those after a dot.
func bareNames(root ast.Node) map[string]bool {
	names := map[string]bool{}
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		selector, _ := parentOf(stack).(*ast.SelectorExpr)
		if id, ok := n.(*ast.Ident); ok && (selector == nil || selector.Sel != id) {
			names[id.Name] = true
		}
		return true
	})
	return names
}

// mentions reports whether a tree declares or uses an object.
func (d *draft) mentions(root ast.Node, obj types.Object) bool {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok && d.info.ObjectOf(id) == obj {
			return true
		}
	}
	return false
}

package cell

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// languageVersion is the Go that cells are written in. The checker of a newer toolchain
// would otherwise accept constructs that the lowering does not know.
const languageVersion = "go1.26"

// A checker type-checks one cell, in three passes, as each needs the one before:
// declarations without function bodies; statements, inside a function, so that
// x := x + 1 reads an earlier cell's x; and function bodies, which may use the
// variables that those statements declare. A whole program takes one pass.
type checker struct {
	*unit
	scope    *Scope
	src      *source
	declared map[string]*binding // the cell's top-level names
	funcs    []declaredFunc
	errs     Errors

	undo       []func() // changes to the scope that cannot wait for Commit
	redeclared []*Global
	removed    []*types.Func            // methods
	replaces   map[*Global]types.Object // what the redeclared variables and plain functions were
}

// A declaredFunc is a function or method of the cell.
type declaredFunc struct {
	*binding
	name string
	decl *ast.FuncDecl
}

func newChecker(s *Scope, src *source) *checker {
	return &checker{
		unit:     &unit{info: newInfo(), bindings: map[types.Object]*binding{}},
		scope:    s,
		src:      src,
		declared: map[string]*binding{},
		replaces: map[*Global]types.Object{},
	}
}

func newInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Instances:  map[*ast.Ident]types.Instance{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes:     map[ast.Node]*types.Scope{},
	}
}

func (c *checker) errorf(pos token.Pos, format string, args ...any) {
	c.errs = append(c.errs, Error{c.scope.fset.Position(pos), fmt.Sprintf(format, args...), c, pos})
}

func (c *checker) check() error {
	for _, pass := range c.passes() {
		if c.attempt(pass); len(c.errs) > 0 {
			slices.SortStableFunc(c.errs, func(a, b Error) int {
				return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
			})
			c.errs = slices.Compact(c.errs)
			return c.errs[:min(len(c.errs), maxErrors)]
		}
	}
	return nil
}

// attempt runs a pass. A fault of the checker's must not cost the notebook its state.
func (c *checker) attempt(pass func()) {
	defer func() {
		if r := recover(); r != nil && len(c.errs) == 0 {
			c.errs = Errors{{Pos: c.scope.fset.Position(c.src.start()), Msg: ownFault(r)}}
		}
	}()
	pass()
}

func (c *checker) passes() []func() {
	if c.src.isProgram() {
		return []func(){c.checkImports, c.checkProgram}
	}
	return []func(){c.checkImports, c.checkDeclarations, c.checkStatements, c.checkBodies}
}

func (c *checker) rollBack() {
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
}

func (c *checker) lookup(name string) *binding {
	if b := c.declared[name]; b != nil {
		return b
	}
	return c.scope.lookup(name)
}

// checkImports binds the imported names, which last like any others, and takes
// the imports out of the declarations.
func (c *checker) checkImports() {
	file := c.src.decls
	file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
		gen, ok := d.(*ast.GenDecl)
		return ok && gen.Tok == token.IMPORT
	})
	c.refuseImports(file.Imports)
	if len(c.errs) > 0 {
		return
	}
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		pkg, err := c.scope.lib.Import(path)
		if err != nil {
			c.errorf(spec.Path.Pos(), "%v", err)
			continue
		}
		name := pkg.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		}
		switch name {
		case "_":
		case ".":
			for _, name := range pkg.Scope().Names() {
				if token.IsExported(name) {
					c.declared[name] = &binding{obj: pkg.Scope().Lookup(name)}
				}
			}
		default:
			c.declared[name] = &binding{obj: types.NewPkgName(spec.Pos(), c.scope.pkg, name, pkg)}
		}
	}
}

// refuseImports gives one error for all the packages that the library lacks, as one command adds them.
func (c *checker) refuseImports(specs []*ast.ImportSpec) {
	var missing []string
	var first token.Pos
	for _, spec := range specs {
		path, _ := strconv.Unquote(spec.Path.Value)
		if !slices.Contains(c.scope.lib.Paths(), path) {
			missing = append(missing, path)
			first = cmp.Or(first, spec.Path.Pos())
		}
	}
	if missing != nil {
		c.errorf(first, "%v", c.scope.lib.Refuse(missing))
	}
}

func (c *checker) checkProgram() {
	decls := c.src.decls.Decls
	if c.settle(decls); len(c.errs) == 0 {
		c.declareAll(decls)
	}
}

func (c *checker) checkDeclarations() {
	decls := c.dropUnchanged(c.src.decls.Decls)
	if len(decls) == 0 {
		return
	}
	info, errs := c.run(decls, types.Config{IgnoreFuncBodies: true})
	if c.accept(info, errs); len(c.errs) == 0 {
		c.declareAll(decls)
	}
}

func (c *checker) checkStatements() {
	body := c.src.stmts
	holder := &ast.FuncDecl{Name: ast.NewIdent("_"), Type: &ast.FuncType{Func: body.Pos(), Params: &ast.FieldList{}}, Body: body}
	holder.Name.NamePos = body.Pos()
	c.settle([]ast.Decl{holder})
	top := c.info.Scopes[holder.Type]
	for _, name := range top.Names() {
		obj := top.Lookup(name)
		if b := c.declared[name]; b != nil && Declared(b.obj) && !isPackage(b.obj) {
			c.errorf(obj.Pos(), "%s redeclared in this cell", name)
		}
		c.declareVar(obj)
	}
}

// checkBodies checks each function again with its body, under a blank name so
// that it declares nothing.
func (c *checker) checkBodies() {
	var twins []ast.Decl
	for _, f := range c.funcs {
		f.decl.Name = &ast.Ident{NamePos: f.decl.Name.Pos(), Name: "_"}
		twins = append(twins, f.decl)
	}
	if len(twins) > 0 {
		c.settle(twins)
	}
}

func isPackage(obj types.Object) bool {
	_, ok := obj.(*types.PkgName)
	return ok
}

// settle checks decls and applies the notebook's rules until they change nothing.
func (c *checker) settle(decls []ast.Decl) {
	for {
		info, errs := c.run(decls, types.Config{})
		if !c.applyRules(decls, info) {
			c.accept(info, errs)
			return
		}
	}
}

// run checks decls as a package, inside a scope of the earlier names that they
// mention. The cost thus depends on the cell and not on the size of the notebook.
func (c *checker) run(decls []ast.Decl, conf types.Config) (*types.Info, []types.Error) {
	start := c.src.decls.Pos()
	file := &ast.File{Package: start, Name: &ast.Ident{NamePos: start, Name: "main"}, Decls: decls}
	earlier := types.NewScope(types.Universe, token.NoPos, token.NoPos, "earlier cells")
	for name := range identifiers(file) {
		if b := c.lookup(name); b != nil {
			earlier.Insert(b.obj)
			c.bindings[b.obj] = b
		}
	}
	pkg := c.scope.pkg
	*pkg.Scope() = *types.NewScope(earlier, token.NoPos, token.NoPos, "cell") // emptied in place, as earlier types point to it

	var errs []types.Error
	conf.GoVersion = languageVersion
	conf.Context = c.scope.context
	conf.Error = func(err error) {
		if e := (types.Error{}); errors.As(err, &e) {
			errs = append(errs, e)
		}
	}
	info := newInfo()
	_ = types.NewChecker(&conf, c.scope.fset, pkg, info).Files([]*ast.File{file}) // conf.Error has every error
	return info, errs
}

// accept keeps the outcome of a pass.
func (c *checker) accept(info *types.Info, errs []types.Error) {
	maps.Copy(c.info.Types, info.Types)
	maps.Copy(c.info.Instances, info.Instances)
	maps.Copy(c.info.Defs, info.Defs)
	maps.Copy(c.info.Uses, info.Uses)
	maps.Copy(c.info.Implicits, info.Implicits)
	maps.Copy(c.info.Selections, info.Selections)
	maps.Copy(c.info.Scopes, info.Scopes)
	c.info.InitOrder = info.InitOrder
	for _, e := range errs {
		// A later cell may use a variable, and a tab starts a note on the error before.
		if !strings.Contains(e.Msg, "declared and not used") && !strings.HasPrefix(e.Msg, "\t") {
			c.errorf(e.Pos, "%s", unhide(e.Msg))
		}
	}
}

// declaredNames returns the names that decl adds to its package.
func declaredNames(decl ast.Decl) (names []*ast.Ident) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil && decl.Name.Name != "init" {
			names = append(names, decl.Name)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return slices.DeleteFunc(names, func(id *ast.Ident) bool { return id.Name == "_" })
}

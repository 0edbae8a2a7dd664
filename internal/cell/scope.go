package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
)

// A Library is the compiled packages that cells can use.
type Library interface {
	types.Importer
	// Paths lists the import paths.
	Paths() []string
	// Refuse returns the error for importing packages that are not among those.
	Refuse(paths []string) error
	// Preloaded maps each name that needs no import to its import path.
	Preloaded() map[string]string
	// GenericSource returns a Go file that implements pkg's generic functions,
	// each under the package's capitalised name and its own, as SlicesSort.
	GenericSource(pkg *types.Package) string
}

// A Scope is what the cells of one notebook have declared. It is not safe for
// concurrent use.
type Scope struct {
	lib     Library
	fset    *token.FileSet
	pkg     *types.Package // one for all cells, or unexported fields would not match
	context *types.Context

	names       map[string]*binding
	predeclared map[string]*binding
	methods     map[*types.Func]*binding
	libraries   map[*types.Package]*unit // the checked GenericSource
	dependents  dependents

	changed  []*types.Named // types whose methods the linker has yet to learn
	epoch    int            // counts the changes to the methods of existing types
	recovers bool           // some cell calls recover
	lowering *lowerer       // the compilation in progress
}

// NewScope returns the scope of an empty notebook.
func NewScope(lib Library) *Scope {
	return &Scope{
		lib:         lib,
		fset:        token.NewFileSet(),
		pkg:         types.NewPackage("main", "main"),
		context:     types.NewContext(),
		names:       map[string]*binding{},
		predeclared: map[string]*binding{},
		methods:     map[*types.Func]*binding{},
		libraries:   map[*types.Package]*unit{},
		dependents:  dependents{map[string]map[string]meaning{}, map[string][]string{}},
	}
}

// A Global is a variable that outlives its cell. Declared functions and methods
// are held in Globals too, so that a later cell can replace them.
type Global struct {
	Type types.Type

	// These are for the linker to set.
	Addr    reflect.Value // a pointer to the variable
	Current *bool         // whether it still has the function that it was last given
	Users   any           // the programs that must follow it if it moves

	original *original // if it holds a declared function
	shared   bool      // a function, closure or pointer may reach it
}

// A binding is what a top-level name, or a method, stands for.
type binding struct {
	obj     types.Object
	global  *Global     // of a variable or plain function
	generic *generic    // of a generic function, or a method of a generic type
	def     *definition // of a type or constant
}

// A unit is checked source code.
type unit struct {
	info     *types.Info
	bindings map[types.Object]*binding // the top-level names that it mentions or declares
	library  bool                      // it is not the user's
}

// Declared reports whether a cell declared obj, and not a compiled package.
func Declared(obj types.Object) bool { return obj.Pkg() != nil && obj.Pkg().Path() == "main" }

// Package returns the package to which cells' declarations belong. Its own scope
// is not meaningful: use [Scope.Lookup].
func (s *Scope) Package() *types.Package { return s.pkg }

// Lookup returns what a name means at the top of the next cell, or nil.
func (s *Scope) Lookup(name string) types.Object {
	if b := s.lookup(name); b != nil {
		return b.obj
	}
	return types.Universe.Lookup(name)
}

func (s *Scope) lookup(name string) *binding {
	if b := s.names[name]; b != nil {
		return b
	}
	if s.predeclared[name] == nil {
		obj := s.predeclare(name)
		if obj == nil {
			return nil
		}
		s.predeclared[name] = &binding{obj: obj}
	}
	return s.predeclared[name]
}

// Objects returns what cells have declared and imported, sorted by name.
func (s *Scope) Objects() []types.Object {
	var objects []types.Object
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		objects = append(objects, s.names[name].obj)
	}
	return objects
}

// Variable returns the storage of a top-level variable or function, or nil.
func (s *Scope) Variable(name string) *Global {
	if b := s.names[name]; b != nil {
		return b.global
	}
	return nil
}

// A Program is a compiled cell. Exactly one of Commit and Abort must be called
// before the scope is used again.
type Program struct {
	Source     string    // Go, without package clause or imports
	Funcs      []Func    // where to store each function of Source
	Main       *Global   // the func() that runs the cell
	Redeclared []*Global // existing variables that the cell declares again, to restore if it fails
	Warnings   []string

	checker *checker
}

// A Func is a function of a program and the variable through which it is called.
type Func struct {
	Name        string
	Global      *Global
	WasVariable bool // it replaces a variable, to which there may be pointers
}

// Compile checks and lowers a cell, whose name will start its positions. A fault
// in the cell is reported as [Errors].
func (s *Scope) Compile(name, code string, link Linker) (*Program, error) {
	src, err := split(s.fset, name, code)
	if err != nil {
		return nil, err
	}
	c := newChecker(s, src)
	p := &Program{checker: c}
	err = c.check()
	if err == nil {
		err = lower(c, link, p)
	}
	if err != nil {
		p.Abort()
		return nil, err
	}
	p.Redeclared, p.Warnings = c.redeclared, append(c.staleWarnings(), c.doubts()...)
	return p, nil
}

// Commit adds the cell's declarations to the scope.
func (p *Program) Commit() {
	c := p.checker
	names := c.scope.names
	c.recordDependents()
	for name, b := range c.declared {
		// The program that set a replaced variable may live on, and would keep its value alive.
		if old := names[name]; old != nil && old.global != nil && old.global != b.global && !old.global.shared && old.global.Addr.IsValid() {
			old.global.Addr.Elem().SetZero()
		}
		names[name] = b
		if b.global != nil {
			b.global.original = nil
		}
	}
	for _, f := range c.funcs {
		if f.global != nil {
			f.global.original = &original{f, c.unit, c.scope.epoch}
		}
	}
}

// Abort leaves the scope as it was before the cell.
func (p *Program) Abort() { p.checker.rollBack() }

// identifiers returns the distinct names in a syntax tree.
func identifiers(root ast.Node) map[string]bool {
	names := map[string]bool{}
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok {
			names[id.Name] = true
		}
	}
	return names
}

package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/prelude"
)

// A namer gives out the program's names. Each top-level name means one thing, and a name that it
// invents is nowhere in the notebook, so no inner declaration can hide it.
type namer struct {
	library  *prelude.Library
	words    map[string]bool // every identifier in the notebook, and those given out
	declared map[string]bool // the names that cells declare, at any depth
	inner    map[string]bool // those declared below the top level
	taken    map[string]bool // the top-level names of the program
	helpers  map[string]string

	wanted  []imported          // as cells name them, in order
	aliases map[imported]string // the program's name for each of those
	imports map[string]string   // paths, by the program's name
	blank   []string            // paths that are imported for their effect
}

type imported struct{ name, path string }

// builtins are the predeclared names that the exporter's own code uses.
var builtins = []string{"any", "bool", "byte", "error", "false", "len", "new", "nil", "string"}

func newNamer(library *prelude.Library) *namer {
	n := &namer{
		library: library,
		words:   map[string]bool{}, declared: map[string]bool{}, inner: map[string]bool{},
		taken:   map[string]bool{"main": true, "init": true},
		helpers: map[string]string{}, aliases: map[imported]string{}, imports: map[string]string{},
	}
	for _, name := range builtins {
		n.taken[name] = true
	}
	return n
}

func (n *namer) survey(u *unit, id *ast.Ident) {
	n.words[id.Name] = true
	if obj, defines := u.Info.Defs[id]; defines && !isMember(obj) {
		n.declared[id.Name] = true
		n.inner[id.Name] = n.inner[id.Name] || u.refers[id] == nil
	}
	switch obj := u.Info.Uses[id].(type) {
	case nil:
	case *types.PkgName:
		n.wanted = append(n.wanted, imported{id.Name, obj.Imported().Path()})
	default:
		if obj.Parent() == types.Universe {
			n.taken[id.Name] = true
		}
	}
}

func isMember(obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Var:
		return obj.IsField()
	case *types.Func:
		return obj.Signature().Recv() != nil
	}
	return is[*types.Label](obj)
}

// fresh returns base, or base and a number, that is used nowhere.
func (n *namer) fresh(base string) string {
	name := numbered(base, func(name string) bool { return !n.words[name] && !n.taken[name] })
	n.words[name], n.taken[name] = true, true
	return name
}

// numbered returns the first of base, base2, base3 and so on that is free and not one of Go's.
func numbered(base string, free func(string) bool) string {
	name := base
	if last, _ := utf8.DecodeLastRuneInString(base); unicode.IsDigit(last) {
		base += "_"
	}
	for i := 2; !free(name) || token.IsKeyword(name) || types.Universe.Lookup(name) != nil; i++ {
		name = fmt.Sprint(base, i)
	}
	return name
}

// claim returns a cell's own name for something, unless that is taken.
func (n *namer) claim(name string) string {
	if n.taken[name] {
		return n.fresh(name)
	}
	n.taken[name] = true
	return name
}

// undeclared returns a top-level name that no declaration of a cell hides.
func (n *namer) undeclared(name string) string {
	if n.declared[name] {
		return n.fresh(name)
	}
	n.words[name] = true
	return n.claim(name)
}

// helper returns the program's name for a part of the exporter's own code.
func (n *namer) helper(name string) string {
	if n.helpers[name] == "" {
		n.helpers[name] = n.undeclared(name)
	}
	return n.helpers[name]
}

// pkg returns a name for a package that is good anywhere in the program.
func (n *namer) pkg(importPath string) string {
	for _, name := range slices.Sorted(maps.Keys(n.imports)) {
		if n.imports[name] == importPath && !n.inner[name] {
			return name
		}
	}
	name := n.packageName(importPath)
	for preloaded, p := range n.library.Preloaded() {
		if p == importPath {
			name = preloaded
		}
	}
	name = n.undeclared(name)
	n.imports[name] = importPath
	return name
}

func (n *namer) packageName(importPath string) string {
	if pkg, err := n.library.Import(importPath); err == nil {
		return pkg.Name()
	}
	return path.Base(importPath) // such as flag, which cells cannot import
}

// nameAll names the packages first, as they are seldom worth an alias, and then the rest in order.
func (t *translator) nameAll() {
	n := t.names
	n.taken[contextName] = t.contexts.used
	for _, want := range n.wanted {
		if n.aliases[want] == "" {
			n.aliases[want] = n.claim(want.name)
			n.imports[n.aliases[want]] = want.path
		}
	}
	for _, e := range t.entities {
		t.nameEntity(e)
	}
}

func (t *translator) nameEntity(e *entity) {
	n, first := t.names, e.first()
	switch {
	case first.name == "_":
		e.name = "_"
	case first.isMethod() && t.keeperOfName(e) != e:
		e.name = n.fresh("other" + capitalised(first.name))
	case first.isMethod():
		e.name = first.name
	case first.name == "main" || first.name == "init":
		e.name = n.fresh("cell" + capitalised(first.name))
	default:
		e.name = n.claim(first.name)
	}
	stem := uncapitalised(e.name)
	if e.isSwitched() {
		e.counter = n.fresh(stem + "Version")
	}
	if versions := e.distinct(); len(versions) > 1 || e.isAtTimesAbsent() {
		for i, v := range versions {
			if v.decl != nil || e.pointer {
				v.own = n.fresh(fmt.Sprint(stem, "V", i+1))
			}
		}
	}
	for i, v := range e.versions {
		if v.repeat {
			v.own = e.versions[i-1].own
		}
	}
}

// nameOf returns the program's text for an identifier of a unit.
func (t *translator) nameOf(u *unit, id *ast.Ident, stack []ast.Node) string {
	obj := u.Info.ObjectOf(id)
	if used := u.Info.Uses[id]; used != nil {
		obj = used // an embedded field is both
	}
	if v := u.refers[id]; v != nil {
		return v.reference(id, stack)
	}
	declaredAt := id.Pos() // the variable of a type switch has no object where it is declared
	if obj != nil && cell.Declared(obj) {
		declaredAt = obj.Pos()
	}
	if name, ok := u.renamed[declaredAt]; ok {
		if name == "" {
			u.renamed[declaredAt] = t.names.fresh(id.Name)
		}
		return u.renamed[declaredAt]
	}
	if pkg, ok := obj.(*types.PkgName); ok {
		return t.names.aliases[imported{id.Name, pkg.Imported().Path()}]
	}
	if field, ok := obj.(*types.Var); ok && field.Embedded() {
		if v := t.current[typeNameOf(field.Type())]; v != nil {
			return v.entity.name
		}
	}
	switch _, topLevel := u.Names[id]; {
	case notebookName(obj) == contextName:
		return contextName
	case notebookName(obj) != "":
		return t.names.helper(id.Name)
	case topLevel && !cell.Declared(obj): // from a dot import
		return t.names.pkg(pathOf(obj)) + "." + id.Name
	}
	return id.Name
}

// reference returns the text for a mention of v.
func (v *version) reference(id *ast.Ident, stack []ast.Node) string {
	e := v.entity
	switch {
	case id == v.ident && v.own != "":
		return v.own
	case e.isSwitched() && callOf(id, stack) == nil && !inFunction(stack): // the value keeps this body
		return v.own
	case !e.pointer:
		return e.name
	}
	switch parent := parentOf(stack); parent.(type) {
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.TypeAssertExpr, *ast.CallExpr:
		if children(parent)[0] != ast.Node(id) {
			break
		}
		if under := v.obj.Type().Underlying(); is[*types.Struct](under) || is[*types.Array](under) {
			return e.name // Go follows the pointer
		}
		return "(*" + e.name + ")"
	}
	return " *" + e.name // after a slash, a bare star would begin a comment
}

// typeNameOf returns the name that declares t, or what t points to, or nil.
func typeNameOf(t types.Type) types.Object {
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem()
	}
	switch t := t.(type) {
	case *types.Named:
		return t.Obj()
	case *types.Alias:
		return t.Obj()
	}
	return nil
}

func capitalised(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}

// uncapitalised lowers a name's first word: "url" for URL, and "logEvidence" for LogEvidence.
func uncapitalised(name string) string {
	if name == strings.ToUpper(name) {
		return strings.ToLower(name)
	}
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToLower(first)) + name[size:]
}

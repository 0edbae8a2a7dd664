// Package prelude is what a cell can import: the types, compiled symbols and doc
// comments of the packages in packages.txt, and of those that gpnb build has added.
// All are built into the binary, so no toolchain is needed at run time, and each is
// decoded when it is first wanted.
package prelude

//go:generate go run ./gen

import (
	"bytes"
	"embed"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

//go:embed packages.txt
var list string

//go:embed data generic/cmp.go generic/errors.go generic/iter.go generic/maps.go generic/rand.go generic/reflect.go generic/slices.go generic/sync.go
var files embed.FS

// A symbol is a function, a pointer to a variable, a nil pointer to a type, a constant
// that depends on the platform, or a pointer to one whose type may have no symbol.
type symbol struct {
	name  string
	value any
}

// A Library loads packages for one session. It is not safe for concurrent use.
type Library struct {
	fset      *token.FileSet
	paths     []string
	preloaded map[string]string
	packages  map[string]*types.Package // including those that loaded ones mention
	symbols   map[string][]symbol       // by import path, sorted by name
}

// New returns a library with nothing loaded.
func New() *Library {
	l := &Library{
		fset:      token.NewFileSet(),
		paths:     slices.Clone(addedPaths),
		preloaded: map[string]string{},
		packages:  map[string]*types.Package{},
		symbols:   map[string][]symbol{},
	}
	for line := range strings.Lines(list) {
		words := strings.Fields(line)
		if len(words) == 0 || line[0] == '#' {
			continue
		}
		l.paths = append(l.paths, words[0])
		if len(words) > 1 {
			l.preloaded[words[1]] = words[0]
		}
	}
	slices.Sort(l.paths)
	return l
}

// Paths lists the import paths, sorted.
func (l *Library) Paths() []string { return l.paths }

// Preloaded maps each name that needs no import to its import path.
func (l *Library) Preloaded() map[string]string { return l.preloaded }

// Import returns a package's types.
func (l *Library) Import(importPath string) (*types.Package, error) {
	if !slices.Contains(l.paths, importPath) {
		return nil, l.Refuse([]string{importPath})
	}
	if pkg := l.packages[importPath]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	data, err := files.ReadFile(dataFile(importPath, ".types"))
	if err != nil {
		return nil, err
	}
	pkg, err := gcexportdata.Read(bytes.NewReader(data), l.fset, l.packages, importPath)
	if err != nil {
		return nil, err
	}
	for _, s := range symbolsOf(importPath) {
		value := reflect.ValueOf(s.value)
		if c, ok := pkg.Scope().Lookup(s.name).(*types.Const); ok && value.Kind() != reflect.Pointer {
			*c = *types.NewConst(token.NoPos, pkg, s.name, c.Type(), constantOf(value))
		}
	}
	return pkg, nil
}

// Imported returns the packages that have been imported so far, sorted by path.
func (l *Library) Imported() (imported []*types.Package) {
	for _, importPath := range l.paths {
		if pkg := l.packages[importPath]; pkg != nil && pkg.Complete() {
			imported = append(imported, pkg)
		}
	}
	return imported
}

func constantOf(v reflect.Value) constant.Value {
	switch {
	case v.CanInt():
		return constant.MakeInt64(v.Int())
	case v.CanUint():
		return constant.MakeUint64(v.Uint())
	}
	return constant.MakeString(v.String())
}

// Symbol returns the compiled form of a package-level object: a function, a
// pointer to a variable, or a nil pointer to a type. An instance of a generic
// has its type arguments in its name, as Mean[float64].
func (l *Library) Symbol(obj types.Object) (reflect.Value, bool) {
	importPath := obj.Pkg().Path()
	table, ok := l.symbols[importPath]
	if !ok {
		table = symbolsOf(importPath)
		l.symbols[importPath] = table
	}
	i, ok := slices.BinarySearchFunc(table, obj.Name(), func(s symbol, name string) int { return strings.Compare(s.name, name) })
	if !ok {
		return reflect.Value{}, false
	}
	return reflect.ValueOf(table[i].value), true
}

// GenericSource returns a Go file that implements a package's generic functions,
// or "". See package generic.
func (l *Library) GenericSource(pkg *types.Package) string {
	if slices.Contains(addedPaths, pkg.Path()) { // it may share a standard package's name
		return ""
	}
	src, _ := files.ReadFile("generic/" + pkg.Name() + ".go")
	return string(src)
}

func dataFile(importPath, ext string) string {
	return "data/" + strings.NewReplacer("/", "_", "_", "=").Replace(importPath) + ext
}

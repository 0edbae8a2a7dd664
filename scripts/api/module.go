package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/gpnb/gpnb/"

// A module is the code as it is now.
type module struct {
	public []*types.Package
	known  map[string]*types.Package // those, and all that they import
}

// load reads the module in the current directory.
func load() (*module, error) {
	// A walk, and not ./..., so that go test knows what its cached result depends on.
	var dirs []string
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && private.MatchString(entry.Name()):
			return filepath.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			dirs = append(dirs, "./"+filepath.ToSlash(filepath.Dir(path)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(dirs)
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, slices.Compact(dirs)...)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the module does not compile")
	}
	m := &module{known: map[string]*types.Package{}}
	for _, p := range loaded {
		if m.learn(p.Types); p.Name != "main" {
			m.public = append(m.public, p.Types)
		}
	}
	return m, nil
}

// private matches the directories with nothing for another module to import.
var private = regexp.MustCompile(`^([._].*|internal|testdata|cmd|scripts|bench|tests)$`)

func (m *module) learn(p *types.Package) {
	if m.known[p.Path()] == nil {
		m.known[p.Path()] = p
		for _, imported := range p.Imports() {
			m.learn(imported)
		}
	}
}

// Import lets a record be type-checked against today's packages.
func (m *module) Import(path string) (*types.Package, error) {
	p := m.known[path]
	if p == nil {
		return nil, errors.New("the API no longer uses it")
	}
	p.MarkComplete() // it holds only what the API uses, and go/types would refuse it
	return p, nil
}

func (m *module) recordOf(p *types.Package) string {
	name := strings.TrimPrefix(p.Path(), modulePath)
	if name == p.Path() { // the root
		name = p.Name()
	}
	return filepath.Join(recordDir, strings.ReplaceAll(name, "/", "-")+".txt")
}

var importComment = regexp.MustCompile(`(?m)^package \w+ // import "(.+)"`)

// breaks lists the changes since a record that could stop a user's code compiling.
func (m *module) breaks(record []byte) []string {
	comment := importComment.FindSubmatch(record)
	if comment == nil {
		return []string{"the record does not name its package"}
	}
	path := string(comment[1])
	now := m.known[path]
	if now == nil {
		return []string{"package " + path + ": removed"}
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", record, 0)
	if err != nil {
		return []string{err.Error()}
	}
	// Skipping bodies also lets a function have none.
	old, err := (&types.Config{Importer: m, IgnoreFuncBodies: true}).Check(path, files, []*ast.File{file}, nil)
	if err != nil {
		return []string{fmt.Sprintf("line %v", err)}
	}
	var broken []string
	for _, c := range apidiff.Changes(old, now).Changes {
		if !c.Compatible {
			broken = append(broken, c.Message)
		}
	}
	return broken
}

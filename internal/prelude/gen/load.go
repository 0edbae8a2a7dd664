package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A member is a package of the prelude.
type member struct {
	*packages.Package
	files    []*ast.File
	added    bool // it is not in packages.txt
	indirect bool // nor among the arguments
}

// A loader sees packages as one platform does.
type loader struct{ goos, goarch string }

// loadAll returns the packages of packages.txt, the additions, and the packages
// whose types a cell can meet through those, sorted by path.
func (l loader) loadAll(additions []string) ([]member, error) {
	listed, err := readList()
	if err != nil {
		return nil, err
	}
	members := map[string]member{}
	for wanted := slices.Concat(listed, additions); len(wanted) > 0; {
		pkgs, err := l.load(wanted)
		if err != nil {
			return nil, err
		}
		wanted = nil
		for _, pkg := range pkgs {
			files, err := parse(pkg)
			if err != nil {
				return nil, err
			}
			m := member{Package: pkg, files: files, added: !slices.Contains(listed, pkg.PkgPath)}
			m.indirect = m.added && !slices.Contains(additions, pkg.PkgPath)
			members[pkg.PkgPath] = m
			if m.added {
				wanted = append(wanted, mentioned(pkg.Types)...)
			}
		}
		wanted = slices.DeleteFunc(wanted, func(path string) bool { return members[path].Package != nil })
	}
	return slices.SortedFunc(maps.Values(members), func(a, b member) int { return strings.Compare(a.PkgPath, b.PkgPath) }), nil
}

func parse(pkg *packages.Package) (files []*ast.File, err error) {
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func readList() (paths []string, err error) {
	list, err := os.ReadFile("packages.txt")
	for line := range strings.Lines(string(list)) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(line, "#") {
			paths = append(paths, words[0])
		}
	}
	return paths, err
}

func (l loader) load(paths []string) ([]*packages.Package, error) {
	pkgs, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes,
		Env:  append(os.Environ(), "GOOS="+l.goos, "GOARCH="+l.goarch),
	}, paths...)
	for _, pkg := range pkgs {
		for _, e := range pkg.Errors {
			err = errors.Join(err, fmt.Errorf("%s: %w", pkg.PkgPath, e))
		}
	}
	return pkgs, err
}

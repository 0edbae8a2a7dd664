// Package source gives back the source that this program was built from.
package source

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb"
	"github.com/gpnb/gpnb/notebooks"
)

// Module is the path of gpnb's module.
const Module = "github.com/gpnb/gpnb"

// Within reports whether importPath is root or lies under it.
func Within(importPath, root string) bool {
	return importPath == root || strings.HasPrefix(importPath, root+"/")
}

// A tree holds the content of files by their paths from the module's root.
type tree map[string][]byte

// WriteModule writes all that builds ./cmd/gpnb into dir, which it makes if need be.
// It replaces no file.
func WriteModule(dir string) error {
	files, err := embedded()
	if err != nil {
		return err
	}
	return files.write(dir)
}

// Packages returns, by their paths, the files of a module with only those packages that the
// imports need, on any platform. An import from another module needs none.
func Packages(imports []string) (map[string][]byte, error) {
	files, err := embedded()
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	for _, importPath := range imports {
		if err := files.need(importPath, needed); err != nil {
			return nil, err
		}
	}
	chosen := tree{"LICENSE": files["LICENSE"], "go.mod": files["go.mod"], "go.sum": files["go.sum"]}
	packages := files.packages()
	for name, content := range files {
		owner := path.Dir(name)
		for !packages[owner] {
			owner = path.Dir(owner)
		}
		if needed[owner] {
			chosen[name] = content
		}
	}
	return chosen, nil
}

func embedded() (tree, error) {
	files := tree{}
	if err := files.add(gpnb.Source, "."); err != nil {
		return nil, err
	}
	return files, files.add(notebooks.Files, "notebooks")
}

// add puts the files of from, but for tests, in the folder dir.
func (t tree) add(from fs.FS, dir string) error {
	return fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		t[path.Join(dir, name)], err = fs.ReadFile(from, name)
		return err
	})
}

// packages returns the folders that have Go files. The root is one.
func (t tree) packages() map[string]bool {
	dirs := map[string]bool{}
	for name := range t {
		if path.Ext(name) == ".go" {
			dirs[path.Dir(name)] = true
		}
	}
	return dirs
}

// need marks the folders of a package and of all that it imports from this module.
func (t tree) need(importPath string, needed map[string]bool) error {
	if !Within(importPath, Module) {
		return nil
	}
	dir := path.Join(".", strings.TrimPrefix(importPath, Module))
	if needed[dir] {
		return nil
	}
	for name, content := range t {
		if path.Dir(name) != dir || path.Ext(name) != ".go" {
			continue
		}
		needed[dir] = true
		file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if err := t.need(strings.Trim(spec.Path.Value, `"`), needed); err != nil {
				return err
			}
		}
	}
	if !needed[dir] {
		return fmt.Errorf("gpnb has no package %s", importPath)
	}
	return nil
}

func (t tree) write(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		f, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		_, err = f.Write(t[name])
		if err := cmp.Or(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}

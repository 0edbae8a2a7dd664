package export

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/source"
)

// modulePrefix begins the path of a module, which the user can change once it has a home.
const modulePrefix = "example.com/"

// copiesFolder holds what the go command could not fetch: an unpublished gpnb, and the user's folders.
const copiesFolder = "third_party"

// These are modules that gpnb requires, and no package that a cell can import does. A package that
// gpnb build has added may well need one of the second kind.
var (
	kernelModules  = []string{"github.com/go-zeromq/goczmq/v4", "github.com/go-zeromq/zmq4", "github.com/traefik/yaegi"}
	commandModules = []string{"github.com/mmcloughlin/avo", "github.com/spf13/pflag", "github.com/yuin/goldmark", "pgregory.net/rapid"}
)

// Write puts the program in dir as a module that builds as it stands. It replaces only what an
// earlier export wrote and nobody has changed since, and returns the edited files that it has kept.
func (p *Program) Write(dir string) (kept []string, err error) {
	files, err := p.module(prelude.Added())
	if err != nil {
		return nil, err
	}
	return update(dir, files)
}

// module returns the module's files, by their paths.
func (p *Program) module(added prelude.Additions) (map[string]string, error) {
	name, library := modulePrefix+p.Name, ""
	if source.Version() == "" {
		library = "./" + copiesFolder + "/gpnb"
	}
	goMod, goSum, err := source.Dependent(name, library)
	if err != nil {
		return nil, err
	}
	files := maps.Clone(p.Files)
	own, err := newUserCode(added, files)
	if err != nil {
		return nil, err
	}
	for _, importPath := range p.Imports {
		if err := own.copy(importPath); err != nil {
			return nil, err
		}
	}
	imports := slices.Concat(p.Imports, own.imports)
	if len(own.copied) == 0 && !slices.ContainsFunc(imports, func(path string) bool { return !isStandard(path) }) {
		files["go.mod"] = fmt.Sprintf("module %s\n\ngo %s\n", name, goMod.Go.Version)
		return files, nil
	}
	if err := own.require(goMod); err != nil {
		return nil, err
	}
	unwanted := kernelModules
	if len(added.With) == 0 {
		unwanted = slices.Concat(kernelModules, commandModules)
	}
	var required []*modfile.Require
	for _, r := range goMod.Require {
		provides := func(importPath string) bool { return source.Within(importPath, r.Mod.Path) }
		if !slices.Contains(unwanted, r.Mod.Path) || slices.ContainsFunc(imports, provides) {
			required = append(required, &modfile.Require{Mod: r.Mod, Indirect: !slices.ContainsFunc(p.Imports, provides)})
		}
	}
	goMod.SetRequireSeparateIndirect(required)
	goMod.Cleanup()
	files["go.mod"], files["go.sum"] = string(modfile.Format(goMod.Syntax)), string(goSum)
	if library == "" {
		return files, nil
	}
	return files, addLibrary(files, library, imports)
}

// addLibrary adds to files, under a folder, the packages of gpnb's that some imports need.
func addLibrary(files map[string]string, folder string, imports []string) error {
	library, err := source.Packages(imports)
	if err != nil {
		return err
	}
	for name, content := range library {
		files[path.Join(folder, name)] = string(content)
	}
	return nil
}

// addFiles adds to files, under a folder, a file of dir or all that one of its folders holds.
func addFiles(files map[string]string, folder, dir, name string) error {
	return fs.WalkDir(os.DirFS(dir), name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[path.Join(folder, name)] = string(content)
		return err
	})
}

package export

import (
	"cmp"
	"errors"
	"fmt"
	gobuild "go/build"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gpnb/gpnb/internal/build"
	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/source"
)

// userCode copies into a module the packages that gpnb build took from the user's folders. It
// takes what they are compiled from and no more, as a folder may hold data that is not to be shared.
// Modules that were fetched need nothing: the go.mod that gpnb carries has them.
type userCode struct {
	files    map[string]string
	roots    map[string]string // the folders of modules, by their paths
	versions map[string]string // of Go, in those that have a go.mod
	forks    []*modfile.Replace
	lost     []prelude.Addition // whose folders are gone

	copied  map[string]string // the module of each package so far
	imports []string          // what those import
}

func newUserCode(additions []prelude.Addition, files map[string]string) (*userCode, error) {
	c := &userCode{files: files, roots: map[string]string{}, versions: map[string]string{}, copied: map[string]string{}}
	for _, a := range additions {
		if a.Dir == "" {
			continue
		}
		if _, err := os.Stat(a.Dir); err != nil {
			c.lost = append(c.lost, a)
			continue
		}
		modulePath, root, err := build.ModuleOf(a.Dir)
		if err != nil {
			return nil, err
		}
		file, err := c.addModule(modulePath, root)
		if err != nil {
			return nil, err
		}
		for _, r := range file.Replace { // which gpnb build adopted
			switch {
			case r.Old.Path == source.Module:
			case r.New.Version != "":
				c.forks = append(c.forks, r)
			case filepath.IsAbs(r.New.Path):
				_, err = c.addModule(r.Old.Path, r.New.Path)
			default:
				_, err = c.addModule(r.Old.Path, filepath.Join(root, r.New.Path))
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// addModule returns the module's go.mod, which is empty if it has none.
func (c *userCode) addModule(modulePath, root string) (*modfile.File, error) {
	c.roots[modulePath] = root
	name := filepath.Join(root, "go.mod")
	text, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := modfile.Parse(name, text, nil)
	if err == nil && file.Go != nil {
		c.versions[modulePath] = file.Go.Version
	}
	return file, err
}

// copy copies a package and those that it imports, if they are the user's.
func (c *userCode) copy(importPath string) error {
	for _, a := range c.lost {
		if within(importPath, a.Path) {
			return fmt.Errorf("the program needs %s, which is gone; put it back, or build gpnb again with its new place", a)
		}
	}
	var modulePath string
	for candidate := range c.roots {
		if within(importPath, candidate) && len(candidate) > len(modulePath) {
			modulePath = candidate
		}
	}
	if modulePath == "" || c.copied[importPath] != "" {
		return nil
	}
	c.copied[importPath] = modulePath
	dir := filepath.Join(c.roots[modulePath], strings.TrimPrefix(importPath, modulePath))
	names, imports, err := packageFiles(dir)
	if err != nil {
		return fmt.Errorf("copying %s: %w", importPath, err)
	}
	for _, name := range names {
		if err := addFiles(c.files, path.Join(copiesFolder, importPath), dir, name); err != nil {
			return err
		}
	}
	c.imports = append(c.imports, imports...)
	for _, imported := range imports {
		if err := c.copy(imported); err != nil {
			return err
		}
	}
	return nil
}

// packageFiles returns what a package is compiled from, on any platform, and what it imports.
func packageFiles(dir string) (names, imports []string, err error) {
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for _, goarch := range []string{"amd64", "arm64"} {
			platform := gobuild.Default
			platform.GOOS, platform.GOARCH, platform.CgoEnabled = goos, goarch, false
			pkg, err := platform.ImportDir(dir, 0)
			if _, none := errors.AsType[*gobuild.NoGoError](err); err != nil && !none {
				return nil, nil, err
			}
			names = slices.Concat(names, pkg.GoFiles, pkg.SFiles, pkg.HFiles, pkg.SysoFiles)
			imports = append(imports, pkg.Imports...)
			for _, pattern := range pkg.EmbedPatterns {
				embedded, err := embeddedFiles(os.DirFS(dir), pattern)
				if err != nil {
					return nil, nil, err
				}
				names = append(names, embedded...)
			}
		}
	}
	if names == nil {
		return nil, nil, fmt.Errorf("%s has no Go files", dir)
	}
	slices.Sort(names)
	return slices.Compact(names), imports, nil
}

// embeddedFiles returns the files that go:embed takes for a pattern. Inside a folder that leaves
// out hidden ones, unless the pattern begins with all:.
func embeddedFiles(dir fs.FS, pattern string) (names []string, err error) {
	pattern, all := strings.CutPrefix(pattern, "all:")
	matches, err := fs.Glob(dir, pattern)
	for _, match := range matches {
		err = cmp.Or(err, fs.WalkDir(dir, match, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			hidden := !all && name != match && strings.ContainsAny(entry.Name()[:1], "._")
			if hidden && entry.IsDir() {
				return fs.SkipDir
			}
			if !hidden && entry.Type().IsRegular() {
				names = append(names, name)
			}
			return nil
		}))
	}
	return names, err
}

// require makes a module of each copy, and a go.mod use them.
func (c *userCode) require(goMod *modfile.File) error {
	var errs []error
	for _, modulePath := range slices.Compact(slices.Sorted(maps.Values(c.copied))) {
		folder := path.Join(copiesFolder, modulePath)
		c.files[folder+"/go.mod"] = fmt.Sprintf("module %s\n\ngo %s\n", modulePath, cmp.Or(c.versions[modulePath], goMod.Go.Version))
		licences, _ := fs.Glob(os.DirFS(c.roots[modulePath]), "LICEN[CS]E*") // the pattern is valid
		for _, name := range licences {
			errs = append(errs, addFiles(c.files, folder, c.roots[modulePath], name))
		}
		errs = append(errs, replace(goMod, modulePath, module.Version{Path: "./" + folder}))
	}
	for _, fork := range c.forks {
		errs = append(errs, replace(goMod, fork.Old.Path, fork.New))
	}
	return errors.Join(errs...)
}

// replace makes a go.mod require a module, and take any version of it from elsewhere.
func replace(goMod *modfile.File, modulePath string, with module.Version) error {
	if !slices.ContainsFunc(goMod.Require, func(r *modfile.Require) bool { return r.Mod.Path == modulePath }) {
		_, major, _ := module.SplitPathVersion(modulePath)
		goMod.AddNewRequire(modulePath, cmp.Or(module.PathMajorPrefix(major), "v0")+".0.0", true)
	}
	return goMod.AddReplace(modulePath, "", with.Path, with.Version)
}

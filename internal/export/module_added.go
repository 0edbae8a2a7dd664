package export

import (
	"cmp"
	"errors"
	"fmt"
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
	"github.com/gpnb/gpnb/internal/shell"
	"github.com/gpnb/gpnb/internal/source"
)

// userCode copies into a module the packages that gpnb build took from the user's folders. It
// takes what they are compiled from and no more, as a folder may hold data that is not to be shared.
// Modules that were fetched need nothing: the go.mod that gpnb carries has them.
type userCode struct {
	files    map[string]string
	roots    map[string]string // the folders of modules, by their paths
	versions map[string]string // of Go, in those that have a go.mod
	digests  map[string]string // of packages, as they were compiled
	forks    []*modfile.Replace
	lost     []prelude.Addition // whose folders are gone

	copied  map[string]string // the module of each package so far
	imports []string          // what those import
}

func newUserCode(added prelude.Additions, files map[string]string) (*userCode, error) {
	c := &userCode{files: files, digests: added.Digests, roots: map[string]string{}, versions: map[string]string{}, copied: map[string]string{}}
	for _, a := range added.With {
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
		if source.Within(importPath, a.Path) {
			return fmt.Errorf("the program needs %s, which is gone; put it back, or build gpnb again with its new place", a)
		}
	}
	var modulePath string
	for candidate := range c.roots {
		if source.Within(importPath, candidate) && len(candidate) > len(modulePath) {
			modulePath = candidate
		}
	}
	if modulePath == "" || c.copied[importPath] != "" {
		return nil
	}
	c.copied[importPath] = modulePath
	dir := filepath.Join(c.roots[modulePath], strings.TrimPrefix(importPath, modulePath))
	names, imports, err := build.PackageFiles(dir)
	if err != nil {
		return fmt.Errorf("copying %s: %w", importPath, err)
	}
	if err := c.checkUnchanged(importPath, dir); err != nil {
		return err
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

// checkUnchanged refuses a package whose source is not what the cells call.
func (c *userCode) checkUnchanged(importPath, dir string) error {
	if c.digests[importPath] == "" { // only other platforms import it
		return nil
	}
	now, err := build.Digest(dir)
	if err != nil || now == c.digests[importPath] {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return fmt.Errorf("%s has changed since this gpnb was built, so the program might not compute what the notebook does; "+
		"run this, and export again:\n    %s build -o %[2]s", dir, shell.Quote(self))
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
		errs = append(errs, build.Replace(goMod, modulePath, module.Version{Path: "./" + folder}))
	}
	for _, fork := range c.forks {
		errs = append(errs, build.Replace(goMod, fork.Old.Path, fork.New))
	}
	return errors.Join(errs...)
}

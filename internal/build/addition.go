package build

import (
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/source"
)

// An addition is what the new program will record, and how to get it.
type addition struct {
	prelude.Addition
	query  string       // the version that the user asked for, if any
	module *localModule // of a folder
}

// A localModule is the module that a folder belongs to.
type localModule struct {
	path, dir string
	file      *modfile.File // nil if the folder has no go.mod, and is made a module for the build
}

// gather returns the earlier additions and those that the arguments name. A new one replaces an earlier one of its path.
func gather(earlier []prelude.Addition, args []string, isStandard func(string) bool) ([]*addition, error) {
	var all []*addition
	index := func(path string) int { return slices.IndexFunc(all, func(a *addition) bool { return a.Path == path }) }
	for _, arg := range args {
		a, err := parse(arg, isStandard)
		if err != nil {
			return nil, err
		}
		switch i := index(a.Path); {
		case i < 0:
			all = append(all, a)
		case all[i].Dir != a.Dir || all[i].query != a.query:
			return nil, fmt.Errorf("%s is a second source for %s; leave one out, or give the folders different names", arg, a.Path)
		}
	}
	for _, old := range earlier {
		if index(old.Path) >= 0 {
			continue
		}
		if old.Dir == "" {
			all = append(all, &addition{Addition: old})
			continue
		}
		if !isDir(old.Dir) {
			return nil, fmt.Errorf("this gpnb has %s, which is gone; give its new place with --with, or build from a plain gpnb", old)
		}
		a, err := folder(old.Dir)
		if err != nil {
			return nil, err
		}
		if index(a.Path) < 0 { // it may have gained a go.mod, and so another path
			all = append(all, a)
		}
	}
	slices.SortFunc(all, func(a, b *addition) int { return strings.Compare(a.Path, b.Path) })
	return all, nil
}

// parse tells a folder from a package as the go command does, but also takes a folder's bare name.
func parse(arg string, isStandard func(string) bool) (*addition, error) {
	dir := strings.TrimSuffix(filepath.ToSlash(arg), "/...")
	isPath := build.IsLocalImport(dir) || filepath.IsAbs(arg)
	importPath, query, _ := strings.Cut(arg, "@")
	root := strings.TrimSuffix(importPath, "/...")
	first, _, _ := strings.Cut(root, "/")
	switch info, err := os.Stat(dir); {
	case err == nil && info.IsDir() && (isPath || !isStandard(dir)):
		return folder(dir)
	case err == nil && !info.IsDir() && (isPath || path.Ext(dir) == ".go"):
		return nil, fmt.Errorf("%s is a file; name the folder of its package", arg)
	case isPath:
		return nil, fmt.Errorf("there is no folder %s", dir)
	case prelude.Unimportable(root) != "":
		return nil, fmt.Errorf("%q cannot be added: %s", arg, prelude.Unimportable(root))
	case query != "" && (isStandard(root) || source.Within(root, source.Module)):
		return nil, fmt.Errorf("%s takes no version; leave out @%s", importPath, query)
	case !strings.Contains(first, ".") && !isStandard(root):
		return nil, fmt.Errorf("%s is not a folder here, a standard package, or a module such as modernc.org/sqlite", arg)
	}
	return &addition{Addition: prelude.Addition{Path: importPath}, query: query}, nil
}

func folder(name string) (*addition, error) {
	dir, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	dir, err = filepath.EvalSymlinks(dir) // the go command's patterns follow no link
	if err != nil {
		return nil, err
	}
	m, err := moduleOf(dir)
	if err != nil {
		return nil, err
	}
	importPath := path.Join(m.path, filepath.ToSlash(strings.TrimPrefix(dir, m.dir)))
	if why := prelude.Unimportable(importPath); why != "" {
		return nil, fmt.Errorf("%s, which is %s, cannot be added: %s", name, importPath, why)
	}
	return &addition{Addition: prelude.Addition{Path: importPath, Dir: dir}, module: m}, nil
}

// ModuleOf returns the path and the root of the module that an added folder is built in.
func ModuleOf(dir string) (path, root string, err error) {
	m, err := moduleOf(dir)
	if err != nil {
		return "", "", err
	}
	return m.path, m.dir, nil
}

var notInPaths = regexp.MustCompile(`[^\w-]+`)

// moduleOf returns the module that holds dir. With none but gpnb's own, dir is the module local/NAME.
func moduleOf(dir string) (*localModule, error) {
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		file, err := readModFile(root)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if file.Module == nil || module.CheckImportPath(file.Module.Mod.Path) != nil {
			return nil, fmt.Errorf("%s does not name its module with an import path", filepath.Join(root, "go.mod"))
		}
		if file.Module.Mod.Path != source.Module {
			return &localModule{file.Module.Mod.Path, root, file}, nil
		}
		if root == dir {
			return nil, fmt.Errorf("%s is gpnb's own source; name the folder of your package", dir)
		}
		break
	}
	return &localModule{path: prelude.LocalPrefix + notInPaths.ReplaceAllString(filepath.Base(dir), "_"), dir: dir}, nil
}

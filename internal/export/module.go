package export

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gpnb/gpnb/internal/source"
)

// libraryFolder holds a copy of gplib, if the go command could not fetch this one.
const libraryFolder = "third_party/gpnb"

// kernelOnly are the modules that gpnb requires, and no package that a cell can import does.
var kernelOnly = []string{
	"github.com/go-zeromq/goczmq/v4", "github.com/go-zeromq/zmq4", "github.com/mmcloughlin/avo", "github.com/spf13/pflag",
	"github.com/traefik/yaegi", "github.com/yuin/goldmark", "pgregory.net/rapid",
}

// Write puts the program in dir as a module that builds as it stands. It replaces only what an
// earlier export wrote and nobody has changed since.
func (p *Program) Write(dir string) error {
	files, err := p.module()
	if err != nil {
		return err
	}
	return update(dir, files)
}

// module returns the module's files, by their paths.
func (p *Program) module() (map[string]string, error) {
	staging, err := os.MkdirTemp("", "gpnb-export-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(staging)
	goMod, goSum, err := requirements("example.com/"+p.Name, p.Imports, staging)
	if err != nil {
		return nil, err
	}
	files := map[string]string{"go.mod": string(goMod)}
	if goSum != nil {
		files["go.sum"] = string(goSum)
	}
	for name, text := range p.Files {
		files[name] = text
	}
	return files, fs.WalkDir(os.DirFS(staging), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(staging, name))
		files[name] = string(content)
		return err
	})
}

// requirements returns go.mod and go.sum, and writes under dir the folders that they refer to.
func requirements(name string, imports []string, dir string) (goMod, goSum []byte, err error) {
	replacement := ""
	if source.Version() == "" {
		replacement = "./" + libraryFolder
	}
	file, goSum, err := source.Dependent(name, replacement)
	if err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(imports, func(path string) bool { return !isStandard(path) }) {
		return fmt.Appendf(nil, "module %s\n\ngo %s\n", name, file.Go.Version), nil, nil
	}
	var required []*modfile.Require
	for _, r := range file.Require {
		direct := slices.ContainsFunc(imports, func(i string) bool { return strings.HasPrefix(i+"/", r.Mod.Path+"/") })
		if direct || !slices.Contains(kernelOnly, r.Mod.Path) {
			required = append(required, &modfile.Require{Mod: r.Mod, Indirect: !direct})
		}
	}
	file.SetRequireSeparateIndirect(required)
	file.Cleanup()
	if replacement != "" {
		if err := source.WritePackages(filepath.Join(dir, path.Clean(replacement)), imports); err != nil {
			return nil, nil, err
		}
	}
	goMod, err = file.Format()
	return goMod, goSum, err
}

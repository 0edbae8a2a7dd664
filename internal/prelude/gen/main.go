// Gen writes, for each package in packages.txt, its types, its doc comments and
// a table of its compiled symbols. It runs in the directory of package prelude
// and does not import it, so stale output cannot stop it.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if err := generate(); err != nil {
		log.Fatal("prelude: ", err)
	}
}

func generate() error {
	pkgs, err := load()
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, pkg := range pkgs {
		base := filepath.Join("data", strings.ReplaceAll(pkg.PkgPath, "/", "_"))
		// An empty file set leaves out positions, and with them this machine's paths.
		var data bytes.Buffer
		if err := gcexportdata.Write(&data, token.NewFileSet(), pkg.Types); err != nil {
			return err
		}
		files[base+".types"] = data.Bytes()
		files[base+".json"], err = docs(pkg)
		if err != nil {
			return err
		}
	}
	files["symbols_gen.go"], err = symbols(pkgs)
	if err != nil {
		return err
	}
	return replace(files)
}

// load returns the listed packages, sorted, as one fixed platform sees them.
func load() ([]*packages.Package, error) {
	list, err := os.ReadFile("packages.txt")
	if err != nil {
		return nil, err
	}
	var paths []string
	for line := range strings.Lines(string(list)) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(line, "#") {
			paths = append(paths, words[0])
		}
	}
	pkgs, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes,
		Env:  append(os.Environ(), "GOOS=linux", "GOARCH=amd64"),
	}, paths...)
	if err != nil {
		return nil, err
	}
	for _, pkg := range pkgs {
		for _, e := range pkg.Errors {
			err = errors.Join(err, fmt.Errorf("%s: %w", pkg.PkgPath, e))
		}
	}
	slices.SortFunc(pkgs, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	return pkgs, err
}

// replace writes the files that have changed and removes data that is not among them.
func replace(files map[string][]byte) error {
	old, err := filepath.Glob(filepath.Join("data", "*"))
	if err != nil {
		return err
	}
	for _, name := range old {
		if files[name] == nil {
			err = errors.Join(err, os.Remove(name))
		}
	}
	for name, content := range files {
		if current, _ := os.ReadFile(name); !bytes.Equal(current, content) {
			err = errors.Join(err, os.WriteFile(name, content, 0o644))
		}
	}
	return err
}

// Gen writes, for each package in packages.txt, its types, its doc comments and
// a table of its compiled symbols. It runs in the directory of package prelude
// and does not import it, so stale output cannot stop it.
//
//	gen [-os GOOS] [-arch GOARCH] [PACKAGE ...]
//
// The arguments are for gpnb build, which adds packages to a copy of the source.
package main

import (
	"bytes"
	"errors"
	"flag"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

func main() {
	log.SetFlags(0)
	goos := flag.String("os", "linux", "see the packages as `GOOS` does")
	goarch := flag.String("arch", "amd64", "see the packages as `GOARCH` does")
	flag.Parse()
	if err := generate(loader{*goos, *goarch}, flag.Args()); err != nil {
		log.Fatal("prelude: ", err)
	}
}

func generate(l loader, additions []string) error {
	pkgs, err := l.loadAll(additions)
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, pkg := range pkgs {
		base := filepath.Join("data", strings.NewReplacer("/", "_", "_", "=").Replace(pkg.PkgPath))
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

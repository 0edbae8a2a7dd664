package source

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/gpnb/gpnb"
)

// Version returns the version under which the go command can fetch this very source, or "".
// Only a program that was itself built from a fetched module has one: a tag in a checkout may
// never have been pushed.
func Version() string {
	return published().Version
}

func published() debug.Module {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Path != Module || info.Main.Sum == "" {
		return debug.Module{}
	}
	return info.Main
}

// Dependent returns the go.mod and go.sum of a module called name that imports from gpnb, and
// from any module that gpnb requires. With dir, such as "./third_party/gpnb", it takes gpnb from
// that folder; with "", it takes the published [Version].
//
// It builds as it stands. Every requirement of gpnb's is there, marked as indirect.
func Dependent(name, dir string) (goMod *modfile.File, goSum []byte, err error) {
	return dependent(name, dir, published())
}

func dependent(name, dir string, self debug.Module) (goMod *modfile.File, goSum []byte, err error) {
	text, err := gpnb.Source.ReadFile("go.mod")
	if err != nil {
		return nil, nil, err
	}
	own, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return nil, nil, err
	}
	goSum, err = gpnb.Source.ReadFile("go.sum")
	if err != nil {
		return nil, nil, err
	}
	goMod, err = modfile.Parse("go.mod", fmt.Appendf(nil, "module %s\n\ngo %s\n", modfile.AutoQuote(name), own.Go.Version), nil)
	if err != nil {
		return nil, nil, err
	}
	version := self.Version
	if dir != "" || version == "" {
		version = "v0.0.0"
	}
	required := []*modfile.Require{{Mod: module.Version{Path: Module, Version: version}}}
	for _, r := range own.Require {
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	goMod.SetRequireSeparateIndirect(required)
	if dir != "" {
		return goMod, goSum, goMod.AddReplace(Module, "", dir, "")
	}
	if self.Version == "" {
		return nil, nil, errors.New("this gpnb was not built from a published version")
	}
	modSum, err := dirhash.Hash1([]string{"go.mod"}, func(name string) (io.ReadCloser, error) { return gpnb.Source.Open(name) })
	goSum = fmt.Appendf(goSum, "%s %s %s\n%[1]s %[2]s/go.mod %[4]s\n", Module, version, self.Sum, modSum)
	return goMod, goSum, err
}

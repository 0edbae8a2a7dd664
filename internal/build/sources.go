package build

import (
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
)

// Digest returns a checksum of what the package in dir is compiled from.
func Digest(dir string) (string, error) {
	names, _, err := PackageFiles(dir)
	if err != nil {
		return "", err
	}
	return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) })
}

// PackageFiles returns what a package is compiled from, on any platform, and what it imports.
func PackageFiles(dir string) (names, imports []string, err error) {
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for _, goarch := range []string{"amd64", "arm64"} {
			platform := build.Default
			platform.GOOS, platform.GOARCH, platform.CgoEnabled = goos, goarch, false
			pkg, err := platform.ImportDir(dir, 0)
			if _, none := errors.AsType[*build.NoGoError](err); err != nil && !none {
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

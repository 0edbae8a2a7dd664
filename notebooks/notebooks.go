// Package notebooks holds the tutorials.
package notebooks

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

// Files are the tutorials, numbered in the order in which to read them.
//
//go:embed [0-9][0-9]-*.ipynb
var Files embed.FS

// Copy puts the tutorials in dir, which it makes if need be. It never replaces
// a file: it returns the names that it copied, and those that were there already.
func Copy(dir string) (copied, kept []string, err error) {
	entries, err := Files.ReadDir(".")
	if err := cmp.Or(err, os.MkdirAll(dir, 0o777)); err != nil {
		return nil, nil, err
	}
	for _, e := range entries {
		switch err := copyNew(e.Name(), filepath.Join(dir, e.Name())); {
		case err == nil:
			copied = append(copied, e.Name())
		case errors.Is(err, fs.ErrExist):
			kept = append(kept, e.Name())
		default:
			return copied, kept, err
		}
	}
	return copied, kept, nil
}

func copyNew(name, path string) error {
	content, err := Files.ReadFile(name)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	return atomicfile.Write(path, content, 0o666) // or the next copy would keep a fragment
}

// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write is like [os.WriteFile], but a failure leaves the old content in place,
// and the file may be a running program.
func Write(path string, content []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp := filepath.Join(filepath.Dir(path), "."+rand.Text())
	defer os.Remove(temp)
	old, statErr := os.Stat(path)
	if statErr == nil {
		perm = old.Mode().Perm()
	}
	err := os.WriteFile(temp, content, perm)
	if err == nil && statErr == nil {
		err = os.Chmod(temp, perm) // undoes the umask
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, errors.Unwrap(err)) // without the temporary name
	}
	return nil
}

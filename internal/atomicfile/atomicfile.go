// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"cmp"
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
	old, statErr := os.Stat(path)
	if statErr == nil {
		if perm = old.Mode().Perm(); !old.Mode().IsRegular() { // a pipe or a device must not be replaced
			return os.WriteFile(path, content, perm)
		}
	}
	temp := filepath.Join(filepath.Dir(path), "."+rand.Text())
	defer os.Remove(temp)
	err := writeDurably(temp, content, perm)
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

// writeDurably waits for the disk, or a power cut could leave the new name on an empty file.
func writeDurably(path string, content []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return cmp.Or(err, f.Sync(), f.Close())
}

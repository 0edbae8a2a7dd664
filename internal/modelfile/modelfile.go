// Package modelfile tells a saved model from the user's other files. The library
// asks as it saves, and the command line before it spends time on a fit.
package modelfile

import (
	"fmt"
	"io"
	"os"
	"regexp"
)

// Format is the value of the field "format", which opens every saved model.
const Format = "gpnb model"

var opening = regexp.MustCompile(`^\x{feff}?\s*\{\s*"format"\s*:\s*"` + Format + `"`)

// CheckTarget returns an error if a model saved at path would replace anything but a saved model.
func CheckTarget(path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // there is nothing to lose, and the write reports a bad path
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 256))
	if err != nil {
		return err
	}
	if !opening.Match(start) {
		return fmt.Errorf("%s is not a saved model, so it is not replaced by one; choose another name, or delete it first", path)
	}
	return nil
}

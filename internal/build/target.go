package build

import (
	"debug/buildinfo"
	"fmt"
	"os"

	"github.com/gpnb/gpnb/internal/atomicfile"
	"github.com/gpnb/gpnb/internal/source"
)

// checkTarget refuses an output that cannot be written, or that would replace anything but a gpnb.
func checkTarget(path string) error {
	if err := atomicfile.Check(path); err != nil {
		return err
	}
	if old, err := os.Stat(path); err == nil && (!old.Mode().IsRegular() || !isGpnb(path)) {
		return fmt.Errorf("%s exists and is not a gpnb; choose another name for the output", path)
	}
	return nil
}

func isGpnb(path string) bool {
	info, err := buildinfo.ReadFile(path)
	return err == nil && info.Path == source.Module+"/cmd/gpnb"
}

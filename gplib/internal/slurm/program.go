package slurm

import (
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

const (
	module      = "github.com/gpnb/gpnb"
	gpnbPackage = module + "/cmd/gpnb"
)

// A program is the gpnb that does the tasks.
type program struct{ path, digest string }

// findProgram returns this program if it is gpnb, and else the gpnb on the PATH.
func findProgram() (program, error) {
	self, _ := debug.ReadBuildInfo()
	if self != nil && strings.TrimSuffix(self.Path, ".test") == gpnbPackage {
		return thisProgram()
	}
	path, err := exec.LookPath("gpnb")
	if err != nil {
		return program{}, errors.New("the cluster's jobs run gpnb, and this program is not gpnb; put the gpnb of the same version on the PATH")
	}
	other, err := buildinfo.ReadFile(path)
	if err != nil || other.Path != gpnbPackage {
		return program{}, fmt.Errorf("the cluster's jobs run a copy of gpnb, and %s is not that program itself; put its folder first on the PATH", path)
	}
	if ours, theirs := version(self), version(other); ours != "" && theirs != "" && ours != theirs {
		return program{}, fmt.Errorf("this program has version %s of the library and %s has %s, so their results could differ; build both from one version", ours, path, theirs)
	}
	return readProgram(path)
}

// version returns that of this module in a build, or "" if it was built from a folder.
func version(info *debug.BuildInfo) string {
	if info == nil {
		return ""
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if v := cmp.Or(m.Replace, m).Version; m.Path == module && v != "(devel)" {
			return v
		}
	}
	return ""
}

var thisProgram = sync.OnceValues(func() (program, error) {
	if runtime.GOOS == "linux" {
		return readProgram("/proc/self/exe") // even if its file has since been replaced
	}
	path, err := os.Executable()
	if err != nil {
		return program{}, err
	}
	return readProgram(path)
})

func readProgram(path string) (program, error) {
	f, err := os.Open(path)
	if err != nil {
		return program{}, err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return program{path, fmt.Sprintf("%x", hash.Sum(nil)[:8])}, err
}

// install makes sure of a copy that the nodes can see, and that outlives a "go run" or an upgrade.
func (p program) install(path string) error {
	if there, err := readProgram(path); err == nil && there.digest == p.digest {
		return nil
	}
	content, err := os.ReadFile(p.path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, content, 0o700)
}

package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// OwnName returns the name of a kernel in a data directory that runs this program, or else [DefaultName].
func OwnName(dataDir string) string {
	self, _ := os.Executable()
	for _, dir := range ourKernels(dataDir) {
		if s, err := readSpec(dir); err == nil && (sameFile(s.Argv[0], self) || sameContent(s.Argv[0], self)) {
			return filepath.Base(dir)
		}
	}
	return DefaultName
}

// BuiltProgram returns the program of the kernel of that name if gpnb build made it, or "".
// It looks among the user's kernels and those of the active Python environment.
func BuiltProgram(ctx context.Context, name string) string {
	for _, dataDir := range likelyDataDirs(ctx) {
		dir, err := kernelDir(dataDir, name)
		if err != nil {
			return ""
		}
		if s, err := readSpec(dir); err == nil && s.isOurs() && additionsOf(ctx, s.Argv[0]) != nil {
			return s.Argv[0]
		}
	}
	return ""
}

// additionsOf asks a gpnb what gpnb build added to it.
func additionsOf(ctx context.Context, program string) (additions []string) {
	version, _ := exec.CommandContext(ctx, program, "version").Output() // one that does not run has none
	for line := range strings.Lines(string(version)) {
		if addition, ok := strings.CutPrefix(strings.TrimSpace(line), "with "); ok {
			additions = append(additions, addition)
		}
	}
	return additions
}

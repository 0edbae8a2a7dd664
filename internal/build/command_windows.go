package build

import (
	"context"
	"os/exec"
)

// command needs nothing more, as Ctrl-C reaches every process of the console.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, name, args...)
}

//go:build !windows

package session

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand has a session of its own: an interrupt then ends all of a
// pipeline, and nothing waits on a terminal that the user cannot see.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

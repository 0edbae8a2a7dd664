package session

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand passes the line whole, as cmd.exe does not unquote arguments
// the way Go quotes them.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + command + `"`}
	return cmd
}

package session

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/gpnb/gpnb/kernel"
)

// shellLinger bounds the wait for the output of programs that a command leaves running.
const shellLinger = 500 * time.Millisecond

// runShell fails if the command does, so that later cells do not build on it.
func runShell(ctx context.Context, command string, out kernel.Output) error {
	cmd := shellCommand(ctx, command)
	cmd.Stdout, cmd.Stderr = shellStream{out, kernel.Stdout}, shellStream{out, kernel.Stderr}
	cmd.WaitDelay = shellLinger
	if err := runTethered(cmd); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("the shell command %q failed: %w", command, err)
	}
	return nil
}

type shellStream struct {
	out    kernel.Output
	stream kernel.Stream
}

func (s shellStream) Write(p []byte) (int, error) {
	s.out.Write(s.stream, string(p))
	return len(p), nil
}

//go:build !windows

package session

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"
)

// shellCommand has a session of its own: an interrupt then ends all of a
// pipeline, and nothing waits on a terminal that the user cannot see.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// watchdog reads a process group's id. If its input then ends without a further
// line, this process has died, however abruptly, and it kills the group.
const watchdog = `read group || exit; read dismissed || kill -s KILL -- "-$group"`

// runTethered runs a command of shellCommand's so that it ends when this process
// does, with whatever it has left running in the background.
func runTethered(cmd *exec.Cmd) error {
	dog := exec.Command("/bin/sh", "-c", watchdog)
	dog.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Jupyter kills the kernel's whole group
	leash, err := dog.StdinPipe()
	if err != nil {
		return err
	}
	if err := dog.Start(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return errors.Join(err, leash.Close(), dog.Wait())
	}
	group := cmd.Process.Pid
	fmt.Fprintln(leash, group)
	err = cmd.Wait()
	go func() {
		// Once the group is empty, its id may be given to another.
		for syscall.Kill(-group, 0) == nil {
			time.Sleep(time.Second)
		}
		fmt.Fprintln(leash)
		_ = dog.Wait() // it has nothing to report
	}()
	return err
}

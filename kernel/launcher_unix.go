//go:build !windows

package kernel

import (
	"context"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
)

// watchLauncher calls gone if the Jupyter process that launched the kernel ends,
// so that a crashed server leaves no kernels behind. Interrupts come as signals.
func watchLauncher(ctx context.Context, gone, _ func()) {
	pid, err := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	if err != nil || pid <= 0 {
		return
	}
	exists := func() bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
	alive := exists // with a wrapper script in between
	switch {
	case os.Getppid() == pid:
		alive = func() bool { return os.Getppid() == pid } // unlike a signal, sees through a zombie
	case !exists():
		return // it is outside this container
	}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for alive() {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
	gone()
}

package kernel

import (
	"context"
	"os"
	"strconv"
	"syscall"
)

// watchLauncher calls gone if the Jupyter process that launched the kernel ends,
// and interrupt when it sets the event that stands for SIGINT. The environment
// names both by inherited handles.
func watchLauncher(ctx context.Context, gone, interrupt func()) {
	go watchHandle(ctx, "JPY_INTERRUPT_EVENT", interrupt)
	watchHandle(ctx, "JPY_PARENT_PID", gone)
}

func watchHandle(ctx context.Context, variable string, signalled func()) {
	handle, err := strconv.ParseUint(os.Getenv(variable), 10, 64)
	if err != nil || handle == 0 {
		return
	}
	const pollMilliseconds = 1000
	for ctx.Err() == nil {
		event, err := syscall.WaitForSingleObject(syscall.Handle(handle), pollMilliseconds)
		if err != nil {
			return
		}
		if event == syscall.WAIT_OBJECT_0 {
			signalled()
		}
	}
}

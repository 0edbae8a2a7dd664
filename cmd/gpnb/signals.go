package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

// handleSignals returns a context that Ctrl-C or a termination cancels.
func handleSignals() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once

	// A hangup cancels nothing, so that jobs on a cluster go on. Listening for it would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		hangup := make(chan os.Signal, 1)
		signal.Notify(hangup, syscall.SIGHUP)
		go func() {
			<-hangup
			exit(128 + int(syscall.SIGHUP)) // as a shell reports a death by signal
		}()
	}
	return ctx
}

// exit ends the program, once any file that is being saved is complete.
func exit(code int) {
	atomicfile.Shutdown()
	os.Exit(code)
}

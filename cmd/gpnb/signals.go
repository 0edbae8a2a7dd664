package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"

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

// unlessInterrupted returns what f returns, or abandons it a second after an interrupt.
// Some work cannot heed a context, such as a read from a terminal or a pipe.
func unlessInterrupted[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var result, none T
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = f()
		ended <- err
	}()
	stop := context.AfterFunc(ctx, func() {
		time.Sleep(time.Second)
		select {
		case ended <- ctx.Err():
		default:
		}
	})
	defer stop()
	if err := <-ended; err != nil {
		return none, err
	}
	return result, nil
}

// abandonable marks a command that has nothing to do after an interrupt, unless it has jobs on a cluster to cancel.
func abandonable(define func(*pflag.FlagSet) action) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		act := define(flags)
		return func(ctx context.Context, args []string, stdout, stderr io.Writer) error {
			if flags.Changed("on") {
				return act(ctx, args, stdout, stderr)
			}
			_, err := unlessInterrupted(ctx, func() (struct{}, error) { return struct{}{}, act(ctx, args, stdout, stderr) })
			return err
		}
	}
}

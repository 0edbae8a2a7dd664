package main

import (
	"context"
	"io"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/internal/session"
	"github.com/gpnb/gpnb/kernel"
)

func kernelCommand(flags *pflag.FlagSet) action {
	file := flags.StringP("connection-file", "f", "", "the `FILE` of ports and key that Jupyter wrote")
	flags.ParseErrorsAllowlist.UnknownFlags = true // launchers pass their own flags on

	return func(ctx context.Context, _ []string, _, stderr io.Writer) error {
		if *file == "" {
			return usagef("missing -f; Jupyter runs this command, so try gpnb lab or gpnb install")
		}
		// Ctrl-C is how Jupyter interrupts a cell, so it must not end the kernel.
		ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM)
		defer stop()
		s, err := session.New(session.Options{CaptureStdio: true})
		if err != nil {
			return err
		}
		// The session is not closed: an unstoppable cell may be using it still.
		return kernel.Serve(ctx, *file, s, stderr)
	}
}

package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/internal/session"
	"github.com/gpnb/gpnb/kernel"
)

func kernelCommand(flags *pflag.FlagSet) action {
	file := flags.StringP("connection-file", "f", "", "the `FILE` of ports and key that Jupyter wrote")
	worker := flags.Bool("worker", false, "run the cells of the gpnb that started this one")
	flags.Lookup("worker").Hidden = true
	flags.ParseErrorsAllowlist.UnknownFlags = true // launchers pass their own flags on

	return func(ctx context.Context, _ []string, _, stderr io.Writer) error {
		if *worker {
			return session.Work()
		}
		if *file == "" {
			return usagef("missing -f; Jupyter runs this command, so try gpnb lab or gpnb install")
		}
		// Ctrl-C is how Jupyter interrupts a cell, so it must not end the kernel.
		ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM)
		defer stop()
		s, err := startSession(stderr)
		if err != nil {
			return err
		}
		defer s.Close()
		return kernel.Serve(ctx, *file, s, stderr)
	}
}

// startSession runs cells in a second gpnb, so that this one can tell why it died.
func startSession(log io.Writer) (*session.Isolated, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return session.Isolate(func() *exec.Cmd { return exec.Command(self, "kernel", "--worker") }, log)
}

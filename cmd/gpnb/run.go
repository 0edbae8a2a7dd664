package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/session"
)

func runCommand(flags *pflag.FlagSet) action {
	output := flags.StringP("output", "o", "", "write the cells and their outputs to an .ipynb or .html `FILE`, instead of printing text")
	allowErrors := flags.Bool("allow-errors", false, "go on after a cell fails")

	return func(ctx context.Context, args []string, stdout, stderr io.Writer) error {
		if err := wantArgs(args, "FILE"); err != nil {
			return err
		}
		input := args[0]
		opts := notebook.Options{AllowErrors: *allowErrors, Stdout: stdout, Stderr: stderr}
		var target string
		if flags.Changed("output") {
			var err error
			if target, err = checkTarget(*output); err != nil {
				return err
			}
			opts.Stdout, opts.Stderr = nil, nil
		}
		n, err := notebook.Read(input)
		if err != nil {
			return err
		}
		inPlace := sameFile(input, target)
		if notebook.IsIPYNB(input) { // as in Jupyter
			if err := os.Chdir(filepath.Dir(input)); err != nil {
				return err
			}
		}
		s, err := session.New(session.Options{CaptureStdio: true})
		if err != nil {
			return err
		}
		defer s.Close()

		failure := n.Run(ctx, s, opts)
		if failure != nil {
			failure = fmt.Errorf("%s: %w", input, failure)
		}
		// A failed run is worth seeing, but not at the cost of the input's outputs.
		if target == "" || failure != nil && inPlace {
			return failure
		}
		if err := n.Save(target); err != nil {
			return errors.Join(failure, err)
		}
		fmt.Fprintf(stderr, "Wrote %s\n", *output)
		return failure
	}
}

// checkTarget refuses a bad output path before any cell has run. It returns the
// path as absolute, since cells may change the working directory.
func checkTarget(path string) (string, error) {
	if !notebook.IsIPYNB(path) && !strings.EqualFold(filepath.Ext(path), ".html") {
		return "", usagef("the output %q must end in .ipynb or .html", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return "", fmt.Errorf("cannot write %s: there is no directory %s", path, filepath.Dir(path))
	}
	return filepath.Abs(path)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return cmp.Or(errA, errB) == nil && os.SameFile(infoA, infoB)
}

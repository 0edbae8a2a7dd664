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
	check := flags.Bool("check", false, "fail, with a diff, if the outputs differ from the stored ones beyond rounding")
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
		}
		inPlace := sameFile(input, target)
		switch {
		case *check && !notebook.IsIPYNB(input):
			return usagef("--check needs an .ipynb file, as a script stores no outputs")
		case *check && inPlace:
			return usagef("--check never changes %s; leave it out to store new outputs", input)
		case *check || target != "":
			opts.Stdout, opts.Stderr = nil, nil
		}
		n, err := notebook.Read(input)
		if err != nil {
			return err
		}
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

		var failure error
		if *check {
			changes, err := n.Check(ctx, s, opts)
			if errors.Is(err, notebook.ErrNotRun) {
				return fmt.Errorf("%s: %w; store them with gpnb run %[1]s -o %[1]s", input, err)
			}
			failure = cmp.Or(err, reportChanges(stdout, input, changes))
			if failure == nil {
				fmt.Fprintf(stdout, "%s: the outputs are as stored\n", input)
			}
		} else {
			failure = n.Run(ctx, s, opts)
		}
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

// reportChanges prints the changes, and returns an error if there are any.
func reportChanges(w io.Writer, input string, changes []notebook.Change) error {
	if len(changes) == 0 {
		return nil
	}
	fmt.Fprintf(w, "--- %s, as stored\n+++ as run now\n", input)
	for _, c := range changes {
		fmt.Fprintf(w, "\n%s\n", c)
		for _, picture := range c.Pictures {
			if path, err := writeTemp(fmt.Sprintf("gpnb-cell-%d-*.png", c.Count), picture); err == nil {
				fmt.Fprintf(w, "  see the stored picture above the new one in %s\n", path)
			}
		}
	}
	cells := fmt.Sprintf("%d cells have", len(changes))
	if len(changes) == 1 {
		cells = "1 cell has"
	}
	return fmt.Errorf("%s changed; if that is right, store the new outputs with gpnb run %s -o %[2]s", cells, input)
}

func writeTemp(pattern string, content []byte) (path string, err error) {
	f, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = f.Write(content)
	return f.Name(), cmp.Or(err, f.Close())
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

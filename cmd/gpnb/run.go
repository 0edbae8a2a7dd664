package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/parameter"
)

func runCommand(flags *pflag.FlagSet) action {
	output := flags.StringP("output", "o", "", "write the cells and their outputs to an .ipynb or .html `FILE`, instead of printing text")
	parameters := flags.StringArrayP("parameter", "p", nil, "set a variable of the cell tagged \"parameters\", as `NAME VALUE` or NAME=VALUE; a list is JSON")
	flags.Lookup("parameter").Annotations = map[string][]string{takesPair: nil}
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
			target, err = checkTarget(*output)
			if err != nil {
				return err
			}
		}
		inPlace := sameFile(input, target)
		switch {
		case *check && !notebook.IsIPYNB(input):
			return usagef("--check needs an .ipynb file, as a script stores no outputs")
		case *check && inPlace:
			return usagef("--check never changes %s; leave it out to store new outputs", input)
		case inPlace && !notebook.IsIPYNB(input):
			return usagef("%s is the input; choose another name for the output", *output)
		case *check || target != "":
			opts.Stdout, opts.Stderr = nil, nil
		}
		n, err := unlessInterrupted(ctx, func() (*notebook.Notebook, error) { return notebook.Read(input) })
		if err != nil {
			return err
		}
		if done, err := handOver(ctx, n, stdout, stderr); done {
			return err
		}
		if len(*parameters) > 0 {
			if err := parameter.Inject(n, *parameters); err != nil {
				return fmt.Errorf("%s: %w", input, err)
			}
		}
		if notebook.IsIPYNB(input) { // as in Jupyter
			if err := os.Chdir(filepath.Dir(input)); err != nil {
				return err
			}
		}
		s, err := startSession(io.Discard)
		if err != nil {
			return err
		}
		defer s.Close()
		ctx = withNotices(ctx, stderr)

		var changes []notebook.Change
		var failure error
		if *check {
			changes, failure = n.Check(ctx, s, opts)
		} else {
			failure = n.Run(ctx, s, opts)
		}
		if errors.Is(failure, notebook.ErrNotRun) {
			return fmt.Errorf("%s: %w; store them with gpnb run %[1]s -o %[1]s", input, failure)
		}
		complete := failure == nil
		failure = cmp.Or(failure, reportChanges(stdout, input, changes))
		if failure != nil {
			failure = fmt.Errorf("%s: %w", input, failure)
		} else if *check {
			fmt.Fprintf(stdout, "%s: the outputs are as stored\n", input)
		}
		if target == "" {
			return failure
		}
		return errors.Join(failure, saveRun(n, target, *output, complete, stderr))
	}
}

// saveRun writes a notebook to target, which the user named as shown. What is
// there stays, if the run is not complete or the notebook was edited meanwhile.
func saveRun(n *notebook.Notebook, target, shown string, complete bool, stderr io.Writer) error {
	path := target
	why := ""
	switch {
	case !complete:
		path = beside(target, "partial")
		if sameFile(path, n.Path()) {
			path = beside(path, "partial")
		}
		why = "is as it was, and the output so far"
	case sameFile(target, n.Path()) && n.EditedSinceRead():
		path = beside(target, "run")
		why = "was edited while it ran, so the output"
	}
	if err := n.Save(path); err != nil {
		return err
	}
	if path != target {
		return fmt.Errorf("%s %s is in %s", shown, why, filepath.Join(filepath.Dir(shown), filepath.Base(path)))
	}
	fmt.Fprintf(stderr, "Wrote %s\n", shown)
	return nil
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
	if !hasExtension(path, ".ipynb", ".html") {
		return "", usagef("the output %q must end in .ipynb or .html", path)
	}
	if err := checkWritable(path); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

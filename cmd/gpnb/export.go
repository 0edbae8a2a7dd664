package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/internal/export"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/shell"
)

func exportCommand(flags *pflag.FlagSet) action {
	output := flags.StringP("output", "o", "", "write the module into the folder `DIR`; files that you have written or edited there are never replaced")

	return func(ctx context.Context, args []string, stdout, stderr io.Writer) error {
		if err := wantArgs(args, "FILE"); err != nil {
			return err
		}
		if *output == "" {
			return usagef("missing -o DIR")
		}
		if info, err := os.Stat(*output); err == nil && !info.IsDir() {
			return usagef("%s is a file; -o takes a folder for the module", *output)
		}
		input := args[0]
		n, err := unlessInterrupted(ctx, func() (*notebook.Notebook, error) { return notebook.Read(input) })
		if err != nil {
			return err
		}
		if done, err := handOver(ctx, n, stdout, stderr); done {
			return err
		}
		home := "." // where gpnb run would run it
		if notebook.IsIPYNB(input) {
			home = filepath.Dir(input)
		}
		program, err := export.Translate(n, home)
		if err != nil {
			return fmt.Errorf("%s: %w", input, err)
		}
		kept, err := program.Write(*output)
		if err != nil {
			return err
		}
		for _, name := range kept {
			fmt.Fprintf(stderr, "%s keeps your edits, as the notebook has nothing new for it\n", filepath.Join(*output, name))
		}
		for _, note := range program.Notes {
			fmt.Fprintf(stderr, "%s: %s\n", input, note)
		}
		return printHowToRun(stderr, program, *output, home)
	}
}

// printHowToRun gives the commands that run a program in dir as its notebook ran in home.
func printHowToRun(w io.Writer, p *export.Program, dir, home string) error {
	if !p.RelativePaths || sameFile(dir, home) {
		fmt.Fprintf(w, "Wrote %s. To run it:\n  go run -C %s .\n", dir, shell.Quote(dir))
		return nil
	}
	binary, err := filepath.Abs(filepath.Join(dir, p.Name))
	if err != nil {
		return err
	}
	run := shell.Quote(binary)
	if home != "." {
		run = "cd " + shell.Quote(home) + " && " + run
	}
	fmt.Fprintf(w, "Wrote %s. %s, so run it where the notebook ran:\n  go build -C %s\n  %s\n", dir, p.Advice(), shell.Quote(dir), run)
	return nil
}

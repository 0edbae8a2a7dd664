package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/internal/build"
	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/shell"
)

func buildCommand(flags *pflag.FlagSet) action {
	with := flags.StringArray("with", nil, "add a `MODULE[@VERSION]`, a package or a folder; give any number")
	output := flags.StringP("output", "o", "", "write the new gpnb to `FILE`")

	return func(ctx context.Context, args []string, stdout, stderr io.Writer) error {
		from := prelude.Added()
		switch {
		case *with == nil && len(args) > 0:
			return usagef("unexpected argument %q; to add it, write --with before it", args[0])
		case *with == nil && from.With == nil: // a built gpnb reads its folders again
			return usagef("missing --with")
		case *output == "":
			return usagef("missing -o FILE")
		}
		if runtime.GOOS == "windows" && filepath.Ext(*output) == "" {
			*output += ".exe"
		}
		from.Base = cmp.Or(from.Base, describeSource(buildInfo()))
		additions, err := build.Program(ctx, build.Request{From: from, With: append(*with, args...), Output: *output, Log: stderr})
		if err != nil {
			return err
		}
		fmt.Fprintf(stdout, "Built %s%s\n", *output, describeAdditions(additions))
		program := *output
		if filepath.Base(program) == program {
			program = "." + string(filepath.Separator) + program
		}
		fmt.Fprintf(stdout, "To make it a kernel, run %s install --name NAME. If it is one already, restart that.\n", shell.Quote(program))
		return nil
	}
}

package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
)

func predictCommand(flags *pflag.FlagSet) action {
	at := flags.String("at", "", "the rows of a file, or values: `FILE|V,V,...`")
	asJSON := flags.Bool("json", false, "print one JSON object; for groups, one for each")
	read := newReader(flags)

	return func(ctx context.Context, args []string, stdout, stderr io.Writer) error {
		if err := wantArgs(args, "MODEL"); err != nil {
			return err
		}
		if *at == "" {
			return usagef("missing --at")
		}
		ctx = withProgress(ctx, stderr)
		m, err := gp.Load(args[0])
		if err != nil {
			groups, groupsErr := gp.LoadGroups(args[0])
			if groupsErr != nil {
				return err
			}
			points, warnings, err := read.points(ctx, *at, len(groups.Inputs()), read.options())
			if err != nil {
				return err
			}
			out := &groupsOutput{groups: groups, warnings: warnings}
			if out.predictions, err = predictGroups(ctx, groups, points, *at, read.options()); err != nil {
				return err
			}
			return out.print(stdout, stderr, *asJSON)
		}
		points, warnings, err := read.points(ctx, *at, len(m.Inputs()), read.options())
		if err != nil {
			return err
		}
		out := &output{warnings: append(warnings, m.Warnings()...)}
		if out.prediction, err = m.Predict(ctx, points); err != nil {
			return fmt.Errorf("--at: %w", err)
		}
		return out.print(stdout, stderr, *asJSON)
	}
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/install"
)

func doctorCommand(flags *pflag.FlagSet) action {
	nameIn := nameFlag(flags)

	return func(ctx context.Context, args []string, stdout, _ io.Writer) error {
		if err := wantArgs(args); err != nil {
			return err
		}
		fmt.Fprintln(stdout, thisBuild())
		dataDir, _ := install.UserDir() // Jupyter may have other places
		findings, err := install.Diagnose(ctx, nameIn(dataDir))
		if err != nil {
			return err
		}
		for _, f := range findings {
			fmt.Fprintln(stdout, f)
			if f.Problem {
				err = errors.New("Jupyter cannot use the kernel") //nolint:staticcheck // a name
			}
		}
		return err
	}
}

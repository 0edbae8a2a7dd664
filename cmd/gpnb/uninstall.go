package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/install"
)

func uninstallCommand(flags *pflag.FlagSet) action {
	place := placeFlags(flags)
	nameIn := nameFlag(flags)
	lab := flags.Bool("lab", false, "also remove the private JupyterLab, if gpnb lab set one up")

	return func(ctx context.Context, args []string, stdout, _ io.Writer) error {
		if err := wantArgs(args); err != nil {
			return err
		}
		dataDir, prefix, err := place(ctx)
		if err != nil {
			return err
		}
		name := nameIn(dataDir)
		switch dir, err := install.RemoveKernel(dataDir, name); {
		case err == nil:
			fmt.Fprintf(stdout, "Removed the kernel %s from %s\n", name, dir)
		case !errors.Is(err, fs.ErrNotExist):
			return err
		case !*lab:
			return fmt.Errorf("there is no kernel %s in %s; gpnb doctor says where it is", name, dataDir)
		}
		if prefix != "" {
			removed, err := install.RemovePapermill(prefix)
			if err != nil {
				return err
			}
			if removed {
				fmt.Fprintln(stdout, "Removed the Python package gpnb-papermill")
			}
		}
		if !*lab {
			return nil
		}
		switch dir, err := install.RemoveLab(); {
		case err == nil:
			fmt.Fprintf(stdout, "Removed the private JupyterLab from %s\n", dir)
		case errors.Is(err, fs.ErrNotExist):
			fmt.Fprintln(stdout, "There is no private JupyterLab")
		default:
			return err
		}
		return nil
	}
}

package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/install"
	"github.com/gpnb/gpnb/internal/prelude"
)

func installCommand(flags *pflag.FlagSet) action {
	place := placeFlags(flags)
	nameIn := nameFlag(flags)
	displayName := flags.String("display-name", "", "the `TEXT` in Jupyter's menus (default \"Go (NAME)\")")

	return func(ctx context.Context, args []string, stdout, _ io.Writer) error {
		if err := wantArgs(args); err != nil {
			return err
		}
		dataDir, prefix, err := place(ctx)
		if err != nil {
			return err
		}
		name := nameIn(dataDir)
		dir, err := install.Kernel(dataDir, name, *displayName)
		if err != nil {
			return err
		}
		fmt.Fprintf(stdout, "Installed the kernel %s in %s\n", name, dir)
		if prefix == "" {
			return nil
		}
		added, err := install.Papermill(prefix)
		if added {
			fmt.Fprintln(stdout, "Installed the Python package gpnb-papermill, which lets papermill write Go parameters")
		}
		return err
	}
}

// nameFlag declares --name. A gpnb with added packages keeps to the name that it is
// registered under, and so leaves the plain kernel alone.
func nameFlag(flags *pflag.FlagSet) func(dataDir string) string {
	name := flags.String("name", install.DefaultName, "the `NAME` by which notebooks ask for the kernel; one made by gpnb build keeps the name it has")

	return func(dataDir string) string {
		if !flags.Changed("name") && prelude.Added().With != nil {
			return install.OwnName(dataDir)
		}
		return *name
	}
}

// placeFlags declares the flags that say where a kernel is registered. The
// function that it returns gives that data directory, and its Python environment if any.
func placeFlags(flags *pflag.FlagSet) func(context.Context) (dataDir, prefix string, err error) {
	user := flags.Bool("user", false, "for the current user (the default)")
	sysPrefix := flags.Bool("sys-prefix", false, "in the active Python environment")
	prefix := flags.String("prefix", "", "in the Python environment at `DIR`")

	return func(ctx context.Context) (string, string, error) {
		switch hasPrefix := flags.Changed("prefix"); {
		case *user && *sysPrefix, *user && hasPrefix, *sysPrefix && hasPrefix:
			return "", "", usagef("give only one of --user, --sys-prefix and --prefix")
		case hasPrefix && *prefix == "":
			return "", "", usagef("--prefix is empty")
		case hasPrefix:
			return install.PrefixDir(*prefix), *prefix, nil
		case *sysPrefix:
			active, err := install.SysPrefix(ctx)
			return install.PrefixDir(active), active, err
		}
		dataDir, err := install.UserDir()
		return dataDir, "", err
	}
}

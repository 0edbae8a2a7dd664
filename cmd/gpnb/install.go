package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/install"
)

func installCommand(flags *pflag.FlagSet) action {
	user := flags.Bool("user", false, "for the current user (the default)")
	sysPrefix := flags.Bool("sys-prefix", false, "into the active Python environment")
	prefix := flags.String("prefix", "", "into the Python environment in `DIR`")
	name := flags.String("name", install.DefaultName, "the `NAME` by which notebooks ask for the kernel")
	displayName := flags.String("display-name", "", "the `TEXT` in Jupyter's menus (default \"Go (NAME)\")")

	return func(ctx context.Context, args []string, stdout, _ io.Writer) (err error) {
		if err := wantArgs(args); err != nil {
			return err
		}
		hasPrefix := flags.Changed("prefix")
		var dataDir string
		switch {
		case *user && *sysPrefix, *user && hasPrefix, *sysPrefix && hasPrefix:
			return usagef("give only one of --user, --sys-prefix and --prefix")
		case hasPrefix && *prefix == "":
			return usagef("--prefix is empty")
		case *sysPrefix:
			*prefix, err = install.SysPrefix(ctx)
			fallthrough
		case hasPrefix:
			dataDir = install.PrefixDir(*prefix)
		default:
			dataDir, err = install.UserDir()
		}
		if err != nil {
			return err
		}
		dir, err := install.Kernel(dataDir, *name, *displayName)
		if err != nil {
			return err
		}
		fmt.Fprintf(stdout, "Installed the kernel %s in %s\n", *name, dir)
		if *prefix == "" {
			return nil
		}
		added, err := install.Papermill(*prefix)
		if added {
			fmt.Fprintln(stdout, "Installed the Python package gpnb-papermill, which lets papermill write Go parameters")
		}
		return err
	}
}

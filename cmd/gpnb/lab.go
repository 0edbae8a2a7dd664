package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/install"
)

func labCommand(flags *pflag.FlagSet) action {
	noBrowser := flags.Bool("no-browser", false, "print the address instead of opening a browser")
	course := flags.Bool("course", false, "copy the tutorials into DIR/"+courseFolder+", keeping any that are there, and open the tour (default: ask, if DIR has no notebooks)")
	nameIn := nameFlag(flags)

	return func(ctx context.Context, args []string, stdout, stderr io.Writer) error {
		own := args
		if dash := flags.ArgsLenAtDash(); dash >= 0 {
			own = args[:dash]
		}
		if len(own) > 1 {
			return wantArgs(own, "DIR")
		}
		folder := "."
		if len(own) == 1 {
			folder = own[0]
		}
		switch info, err := os.Stat(folder); {
		case err != nil:
			return err
		case !info.IsDir() && *course:
			return usagef("--course needs a directory, and %s is a file", folder)
		case info.IsDir() && !flags.Changed("course"):
			*course = offerCourse(ctx, folder, terminalInput(), stderr)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if *course {
			if err := copyCourse(folder, stderr); err != nil {
				return err
			}
			args = slices.Concat([]string{folder, "--LabApp.default_url=" + tourURL}, args[len(own):])
		}
		dataDir, err := install.UserDir()
		if err != nil {
			return err
		}
		name := strings.ToLower(nameIn(dataDir)) // as Jupyter lists it
		dir, err := install.Kernel(dataDir, name, "")
		if err != nil {
			return err
		}
		fmt.Fprintf(stderr, "Installed the kernel %s in %s\n", name, dir)
		lab, err := install.Lab(ctx, stderr)
		if err != nil {
			return err
		}
		lab = append(lab, "--MappingKernelManager.default_kernel_name="+name)
		if *noBrowser {
			lab = append(lab, "--no-browser")
		}
		return become(slices.Concat(lab, args), stdout, stderr)
	}
}

// become hands the terminal over to a program. Ctrl-C is then Jupyter's, which
// asks before it discards every kernel's state.
func become(argv []string, stdout, stderr io.Writer) error {
	if runtime.GOOS != "windows" {
		return fmt.Errorf("starting %s: %w", argv[0], syscall.Exec(argv[0], argv, os.Environ()))
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, stdout, stderr
	return cmd.Run()
}

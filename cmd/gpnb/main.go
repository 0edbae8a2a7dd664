// Gpnb is a Jupyter kernel for Go with a Gaussian-process library built in, and
// a command line for the same library. Run "gpnb help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// commands is in the order of the help.
var commands = []command{
	{"lab", "[DIR] [-- JUPYTER_FLAGS]", "register the kernel and open JupyterLab", labCommand},
	{"run", "FILE", "run a notebook, or a Go script with // %% cell marks, without Jupyter", runCommand},
	{"export", "FILE -o DIR", "turn a notebook or script into a Go module, with no interpreter in it", exportCommand},
	{"fit", "DATA", "fit a Gaussian process to a data file", abandonable(fitCommand)},
	{"predict", "MODEL --at FILE|V,V,...", "predict with a saved model", abandonable(predictCommand)},
	{"forecast", "DATA", "say what comes next in a series, or in many", abandonable(forecastCommand)},
	{"embed", "DATA", "reduce the columns of a data file to a few latent dimensions", abandonable(embedCommand)},
	{"search", "DATA", "find a covariance for a data file", searchCommand},
	{"suggest", "RESULTS --space TEXT --goals TEXT", "propose the next experiments, from a sheet of those so far", abandonable(suggestCommand)},
	{"build", "--with MODULE[@VERSION]|DIR ... -o FILE", "make a gpnb whose cells can import more packages, compiled", buildCommand},
	{"install", "", "register the kernel with Jupyter", installCommand},
	{"uninstall", "", "remove the kernel from Jupyter", uninstallCommand},
	{"doctor", "", "find out why Jupyter does not see or start the kernel", doctorCommand},
	{"version", "", "name this build; also gpnb --version", versionCommand},
	{"kernel", "-f CONNECTION_FILE", "be the kernel; Jupyter starts this", kernelCommand},
	{"work", "FOLDER", "do one share of a job on a cluster; Slurm starts this", workCommand},
}

type command struct {
	name, synopsis, summary string
	define                  func(*pflag.FlagSet) action // declares the flags
}

// An action carries out a command once its flags are parsed. Results go to
// stdout, and all else to stderr.
type action func(ctx context.Context, args []string, stdout, stderr io.Writer) error

// A usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// wantArgs checks that there is one argument for each name.
func wantArgs(args []string, names ...string) error {
	if len(args) < len(names) {
		return usagef("missing %s", names[len(args)])
	}
	if len(args) > len(names) {
		return usagef("unexpected argument %q", args[len(names)])
	}
	return nil
}

const (
	exitOK = iota
	exitFailure
	exitUsage
)

func main() {
	exit(dispatch(handleSignals(), os.Args[1:], os.Stdout, os.Stderr))
}

func dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) (exitCode int) {
	if len(args) == 0 {
		printOverview(stderr)
		return exitUsage
	}
	if slices.Contains([]string{"help", "-h", "--help"}, args[0]) {
		if len(args) == 1 {
			printOverview(stdout)
			return exitOK
		}
		args = []string{args[1], "--help"}
	}
	if args[0] == "--version" {
		args = append([]string{"version"}, args[1:]...)
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		fmt.Fprintf(stderr, "gpnb: unknown command %q\n\n", args[0])
		printOverview(stderr)
		return exitUsage
	}
	c := commands[i]
	err := c.execute(ctx, args[1:], stdout, stderr)
	if err == nil {
		return exitOK
	}
	message := err.Error()
	if !slices.Contains([]string{"run", "export", "build"}, c.name) { // whose errors are about Go
		message = withFlags(message)
	}
	if errors.Is(err, context.Canceled) {
		message = strings.Replace(message, context.Canceled.Error(), "interrupted", 1)
	}
	fmt.Fprintf(stderr, "gpnb %s: %s\n", c.name, message)
	if errors.As(err, new(usageError)) {
		fmt.Fprintf(stderr, "Usage: %s\nRun \"gpnb help %s\" for the flags.\n", c.usage(), c.name)
		return exitUsage
	}
	return exitFailure
}

func (c command) execute(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	act := c.define(flags)
	switch err := flags.ParseAll(joinPairs(flags, args), setOnce(flags)); {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Fprintf(stdout, "Usage: %s\n\n%s%s.\n", c.usage(), strings.ToUpper(c.summary[:1]), c.summary[1:])
		if flags.HasFlags() {
			fmt.Fprintf(stdout, "\nFlags:\n%s", flags.FlagUsagesWrapped(100))
		}
		return nil
	case err != nil:
		return usageError{err}
	}
	return act(ctx, flags.Args(), stdout, stderr)
}

// takesPair annotates a flag whose value, NAME=VALUE, may be given as two arguments.
const takesPair = "pair"

// joinPairs makes one argument of each such two, as pflag would take a VALUE of -1 for a flag.
func joinPairs(flags *pflag.FlagSet, args []string) []string {
	var spellings []string
	flags.VisitAll(func(f *pflag.Flag) {
		if _, ok := f.Annotations[takesPair]; ok {
			spellings = append(spellings, "-"+f.Shorthand, "--"+f.Name)
		}
	})
	args = slices.Clone(args)
	for i := 0; i+2 < len(args) && args[i] != "--"; i++ {
		if slices.Contains(spellings, args[i]) && !strings.Contains(args[i+1], "=") {
			args = slices.Replace(args, i+1, i+3, args[i+1]+"="+args[i+2])
		}
	}
	return args
}

// setOnce sets a flag, and refuses a second value that would cancel the first.
func setOnce(flags *pflag.FlagSet) func(*pflag.Flag, string) error {
	given := map[string]string{}
	return func(f *pflag.Flag, value string) error {
		_, isList := f.Value.(pflag.SliceValue)
		if earlier, ok := given[f.Name]; ok && !isList && earlier != value {
			return fmt.Errorf("--%s is given as %.40q and as %.40q; leave one out", f.Name, earlier, value)
		}
		given[f.Name] = value
		return flags.Set(f.Name, value)
	}
}

func (c command) usage() string {
	return strings.TrimSpace("gpnb " + c.name + " [FLAGS] " + c.synopsis)
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, "gpnb runs Go notebooks with a Gaussian-process library built in.\n\nUsage: gpnb COMMAND [ARGUMENTS]\n\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-11s%s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nRun \"gpnb help COMMAND\" for its flags.\n")
}

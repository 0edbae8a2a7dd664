package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/internal/prelude"
)

func versionCommand(*pflag.FlagSet) action {
	return func(_ context.Context, args []string, stdout, _ io.Writer) error {
		if err := wantArgs(args); err != nil {
			return err
		}
		fmt.Fprintln(stdout, thisBuild())
		return nil
	}
}

func thisBuild() string {
	added := prelude.Added()
	source := cmp.Or(added.Base, describeSource(buildInfo()))
	return fmt.Sprintf("gpnb %s, %s, %s/%s%s", source, runtime.Version(), runtime.GOOS, runtime.GOARCH, describeAdditions(added.With))
}

func buildInfo() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(info, new(debug.BuildInfo))
}

// describeSource names a build by what Go stamped on it: a tag or a
// pseudo-version, and the commit. It stamps nothing outside a git checkout.
func describeSource(info *debug.BuildInfo) string {
	parts := []string{cmp.Or(info.Main.Version, "(devel)")}
	for _, s := range info.Settings {
		if s.Key == "vcs.revision" {
			parts = append(parts, fmt.Sprintf("commit %.12s", s.Value))
		}
	}
	return strings.Join(parts, ", ")
}

// describeAdditions gives each a line. gpnb doctor looks for these in another gpnb's version.
func describeAdditions(additions []prelude.Addition) string {
	var lines strings.Builder
	for _, a := range additions {
		fmt.Fprintf(&lines, "\n  with %s", a)
	}
	return lines.String()
}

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
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	return describeBuild(info)
}

// describeBuild names a build by what Go stamped on it: a tag or a
// pseudo-version, and the commit. It stamps nothing outside a git checkout.
func describeBuild(info *debug.BuildInfo) string {
	parts := []string{"gpnb " + cmp.Or(info.Main.Version, "(devel)")}
	for _, s := range info.Settings {
		if s.Key == "vcs.revision" {
			parts = append(parts, fmt.Sprintf("commit %.12s", s.Value))
		}
	}
	return strings.Join(append(parts, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH), ", ")
}

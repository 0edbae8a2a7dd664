package main

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

func TestVersionNamesTheBuild(t *testing.T) {
	if got := gpnb(t, t.TempDir(), "--version"); got != (outcome{stdout: thisBuild() + "\n"}) || !strings.Contains(got.stdout, runtime.GOARCH) {
		t.Errorf("got %+v", got)
	}
	tagged := &debug.BuildInfo{
		Main:     debug.Module{Version: "v1.2.0+dirty"},
		Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}},
	}
	if got := describeSource(tagged); got != "v1.2.0+dirty, commit 0123456789ab" {
		t.Errorf("got %q", got)
	}
}

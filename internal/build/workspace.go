package build

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gpnb/gpnb/internal/source"
)

// A workspace is a copy of gpnb's module, and the toolchain that works on it.
type workspace struct {
	toolchain
	scratch  string        // holds all that a build writes, but for the go command's caches
	module   string        // the root of the copy
	original *modfile.File // its go.mod, before any change
	env      []string
	log      io.Writer
}

// A toolchain holds some of the go command's settings.
type toolchain struct {
	GOROOT, GOVERSION, GOFLAGS         string
	GOOS, GOARCH, GOHOSTOS, GOHOSTARCH string
}

func newWorkspace(ctx context.Context, scratch string, log io.Writer) (*workspace, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, fmt.Errorf("this needs the Go toolchain, and no go command is on the PATH; "+
			"install %s or later from https://go.dev/dl", version.Lang(runtime.Version()))
	}
	scratch, err := filepath.Abs(scratch)
	if err != nil {
		return nil, err
	}
	w := &workspace{scratch: scratch, module: filepath.Join(scratch, "gpnb"), log: log}
	if err := source.WriteModule(w.module); err != nil {
		return nil, err
	}
	w.original, err = readModFile(w.module)
	if err != nil {
		return nil, err
	}
	w.env = append(os.Environ(), "CGO_ENABLED=0", "GO111MODULE=on", "GOWORK=off", "GOTMPDIR="+scratch)
	settings, err := w.output(ctx, w.goCommand(ctx, "env", "-json"))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(settings, &w.toolchain); err != nil {
		return nil, err
	}
	// The generator's go commands must have these too. With -trimpath, the build cache serves a copy in any folder.
	w.env = append(w.env, "GOFLAGS="+w.GOFLAGS+` -mod=mod -trimpath -buildvcs=false "-overlay=`+w.overlay()+`"`)
	return w, nil
}

func (w *workspace) overlay() string { return filepath.Join(w.scratch, "overlay.json") }

func (w *workspace) isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return first != "cmd" && isDir(filepath.Join(w.GOROOT, "src", importPath))
}

func (w *workspace) goCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, "go", args...)
	cmd.Dir = w.module
	cmd.Env = append(cmd.Env, w.env...)
	return cmd
}

// output returns what a command prints. An error holds its complaints.
func (w *workspace) output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, errors.New(cmp.Or(w.tidy(stderr.String()), err.Error()))
	}
	return out, nil
}

var (
	chatter  = regexp.MustCompile(`(?m)^(go: (downloading|finding|found) |# ).*\n`)
	position = regexp.MustCompile(`(?m)^\S.*?\.(go|s):\d`)
)

// tidy leaves out the go command's progress, and names files from the user's folder and not the workspace.
func (w *workspace) tidy(complaints string) string {
	here, _ := os.Getwd() // without it, paths stay absolute
	return position.ReplaceAllStringFunc(strings.TrimSpace(chatter.ReplaceAllString(complaints, "")), func(path string) string {
		if strings.HasPrefix(path, "..") {
			path = filepath.Join(w.module, path)
		}
		if short, err := filepath.Rel(here, path); err == nil && filepath.IsAbs(path) && len(short) < len(path) {
			return short
		}
		return path
	})
}

// suspects returns what may have broken gpnb's own code.
func (w *workspace) suspects(ctx context.Context, changes []string) (suspects []error) {
	if ctx.Err() != nil {
		return nil
	}
	for _, change := range changes {
		suspects = append(suspects, errors.New("note: "+change))
	}
	if own := runtime.Version(); version.Lang(w.GOVERSION) != version.Lang(own) {
		suspects = append(suspects, fmt.Errorf("note: this gpnb was built with %s, and the toolchain is %s; try again with GOTOOLCHAIN=%[1]s", own, w.GOVERSION))
	}
	return suspects
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Package build makes a gpnb whose cells can import more packages.
//
// It writes out the program's own source, and makes that module require the additions. The
// generator of the built-in prelude then describes every package again, so the types that
// cells see are those that are linked, whatever the toolchain and the modules' versions.
package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/atomicfile"
	"github.com/gpnb/gpnb/internal/prelude"
)

// A Request says what to build.
type Request struct {
	From   prelude.Additions // what the running program has
	With   []string          // MODULE[@VERSION], PACKAGE[@VERSION] or DIR
	Output string
	Log    io.Writer // for progress and notes
}

// Program builds a gpnb and returns its additions. A failure leaves the output as it was.
func Program(ctx context.Context, r Request) ([]prelude.Addition, error) {
	if err := checkTarget(r.Output); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "gpnb-build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	w, err := newWorkspace(ctx, scratch, r.Log)
	if err != nil {
		return nil, err
	}
	additions, err := gather(r.From.With, r.With, w.isStandard)
	if err != nil {
		return nil, err
	}
	if err := w.require(ctx, additions); err != nil {
		return nil, err
	}
	packages, err := w.compileAdditions(ctx, additions)
	if err != nil {
		return nil, err
	}
	changes, err := w.versionChanges()
	if err != nil {
		return nil, err
	}
	digests, err := w.digests(ctx, packages)
	if err != nil {
		return nil, err
	}
	record := prelude.Additions{Base: r.From.Base, Digests: digests}
	for _, a := range additions {
		record.With = append(record.With, a.Addition)
	}
	program, err := w.link(ctx, record, packages)
	if err != nil {
		return nil, errors.Join(append([]error{err}, w.suspects(ctx, changes)...)...)
	}
	for _, change := range changes {
		fmt.Fprintf(r.Log, "note: %s\n", change)
	}
	if err := checkTarget(r.Output); err != nil { // minutes may have passed
		return nil, err
	}
	return record.With, atomicfile.Write(r.Output, program, 0o777)
}

// link returns a gpnb that has the packages in its prelude.
func (w *workspace) link(ctx context.Context, record prelude.Additions, packages []string) ([]byte, error) {
	fmt.Fprintln(w.log, "Compiling gpnb, which takes a few minutes the first time")
	preludeDir := filepath.Join(w.module, "internal", "prelude")
	generate := w.goCommand(ctx, slices.Concat([]string{"run", "./gen", "-os", w.GOOS, "-arch", w.GOARCH}, packages)...)
	generate.Dir = preludeDir
	generate.Env = append(generate.Env, "GOOS="+w.GOHOSTOS, "GOARCH="+w.GOHOSTARCH)
	if _, err := w.output(ctx, generate); err != nil {
		return nil, err
	}
	text, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(preludeDir, "added.json"), text, 0o666); err != nil {
		return nil, err
	}
	modFile, err := w.setAsideFolders()
	if err != nil {
		return nil, err
	}
	program := filepath.Join(w.scratch, "program.exe") // a name that runs on any system
	if _, err := w.output(ctx, w.goCommand(ctx, "build", "-modfile="+modFile, "-ldflags=-s -w", "-o", program, "./cmd/gpnb")); err != nil {
		return nil, err
	}
	if w.GOOS == w.GOHOSTOS && w.GOARCH == w.GOHOSTARCH {
		if err := w.try(ctx, program, packages); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(program)
}

// try runs a cell that imports the packages. Their initialisers may panic, as when
// two drivers take one name, and cells rely on details of the Go runtime.
func (w *workspace) try(ctx context.Context, program string, packages []string) error {
	var cell strings.Builder
	for _, path := range packages {
		fmt.Fprintf(&cell, "import _ %q\n", path)
	}
	script := filepath.Join(w.scratch, "try.go")
	if err := os.WriteFile(script, []byte(cell.String()+"show(6 * 7)\n"), 0o666); err != nil {
		return err
	}
	if _, err := w.output(ctx, command(ctx, program, "run", script)); err != nil {
		return fmt.Errorf("the new gpnb cannot run a cell: %w", err)
	}
	return nil
}

// Package session is a notebook's state: it runs Go cells and shows what they make.
package session

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/memory"
	"github.com/gpnb/gpnb/internal/partial"
	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/session/machine"
	"github.com/gpnb/gpnb/kernel"
)

// Options configure a session.
type Options struct {
	// CaptureStdio points the process's os.Stdout, os.Stderr and standard logger
	// at the running cell until Close, so that what compiled code prints is shown
	// too. The files that they were before stay usable, and a fatal error still
	// reaches the real standard error. Only one session at a time may set it.
	CaptureStdio bool

	// Notes, if set, is memory that outlives the process, for [machine.Config].
	Notes []byte
}

// A Session runs the cells of one notebook, one at a time.
type Session struct {
	library *prelude.Library
	machine *machine.Machine
	console *console
	screen  *screen
	sources sources
	notes   []byte
	docs    map[types.Object]string // the doc comments of what cells have declared

	undeclared map[string]string // the cell that failed to declare each name
}

// New returns a session in which nothing has been declared.
func New(opts Options) (*Session, error) {
	console, err := newConsole(opts.CaptureStdio)
	if err != nil {
		return nil, err
	}
	s := &Session{library: prelude.New(), console: console, sources: sources{}, notes: opts.Notes, docs: map[types.Object]string{}}
	if err := s.Reset(); err != nil {
		console.close()
		return nil, err
	}
	return s, nil
}

// Reset forgets every declaration and stops the goroutines that cells have left running.
func (s *Session) Reset() error {
	screen := newScreen(s.console)
	var m *machine.Machine
	stdin := &stdin{console: s.console, context: func() context.Context { return m.Context() }}
	m, err := machine.New(machine.Config{
		Library:    s.library,
		Overrides:  overrides(func() *machine.Machine { return m }, s.console, stdin, screen),
		Stdin:      stdin,
		StdinFile:  s.console.stdin,
		Stderr:     s.console.orderedStderr(),
		Result:     screen.setResult,
		FreeMemory: freeMemory,
		Notes:      s.notes,
	})
	if err != nil {
		return err
	}
	if s.machine != nil {
		s.screen.widgets.Close()
		s.machine.Close()
	}
	screen.machine = m
	s.machine, s.screen = m, screen
	s.undeclared = map[string]string{}
	return nil
}

// Close stops the goroutines that cells have left running and releases the session's files.
func (s *Session) Close() error {
	s.machine.Close()
	return s.console.close()
}

// Scope returns what cells have declared, for looking up names and probing expressions.
func (s *Session) Scope() *cell.Scope { return s.machine.Scope() }

// Info describes the language.
func (s *Session) Info() kernel.Info { return info() }

func info() kernel.Info {
	version := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		version = build.Main.Version
	}
	goVersion := strings.TrimPrefix(runtime.Version(), "go")
	return kernel.Info{
		Implementation: "gpnb", Version: version,
		Language: "go", LanguageVersion: goVersion,
		MIMEType: "text/x-go", FileExtension: ".go",
		Banner: fmt.Sprintf("gpnb: Gaussian processes in Go %s. Type %%help for help.", goVersion),
	}
}

// Execute runs a cell and returns its result, or nil. A failure is a *kernel.Error,
// and then the cell has declared nothing. Cancelling ctx interrupts the cell.
func (s *Session) Execute(ctx context.Context, c kernel.Cell, out kernel.Output) (*kernel.Display, error) {
	defer s.console.attach(out)()
	ctx, endProgress := withProgress(ctx, out)
	defer endProgress()
	result, err := s.runWithMagics(ctx, c, out)
	s.screen.widgets.Follow(ctx)
	return result, err
}

// run runs a cell's Go code, with the console attached.
func (s *Session) run(ctx context.Context, count int, code string) (*view, error) {
	ctx, collector := partial.Collect(ctx)
	err := s.machine.Execute(ctx, count, code)
	result := s.screen.takeResult()
	if err == nil {
		return result, nil
	}
	if faults, ok := errors.AsType[cell.Errors](err); ok {
		err = (&Checker{s.library, s.Scope(), s.undeclared}).advise(code, faults)
	}
	s.noteUndeclared(machine.CellName(count), code)
	explained := s.sources.explain(err)
	if failure, ok := errors.AsType[*machine.Failure](err); ok && failure.Kind == machine.Interrupt {
		for _, note := range s.keepPartial(ctx, collector.Results(gracePeriod), failure.Undeclared) {
			annotate(explained, note)
		}
	}
	return nil, explained
}

// freeMemory guesses generously where the system does not say.
func freeMemory() uint64 {
	if free, known := memory.Available(); known {
		return free
	}
	return 64 << 30
}

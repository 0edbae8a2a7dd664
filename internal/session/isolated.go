package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/internal/remote"
	"github.com/gpnb/gpnb/internal/session/machine"
	"github.com/gpnb/gpnb/kernel"
)

// An Isolated is a session in a process of its own. If that dies, a cell fails with
// the cause and the line, and an empty session takes its place.
type Isolated struct {
	command func() *exec.Cmd
	log     io.Writer
	sources sources

	mu      sync.Mutex
	process *remote.Process
	closed  bool
}

// Isolate starts a session with a command that calls [Work]. The stacks of a fatal error go to log.
func Isolate(command func() *exec.Cmd, log io.Writer) (*Isolated, error) {
	s := &Isolated{command: command, log: log, sources: sources{}}
	if err := s.start(); err != nil {
		return nil, err
	}
	return s, nil
}

// Work is the life of the process of an [Isolated].
func Work() error {
	return remote.Work(func(notes []byte) (kernel.Evaluator, error) {
		return New(Options{CaptureStdio: true, Notes: notes})
	})
}

func (s *Isolated) start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	process, err := remote.Start(s.command(), s.log)
	if err != nil {
		return fmt.Errorf("cannot start the process that runs cells: %w", err)
	}
	s.process = process
	return nil
}

// Close ends the process. It may be called while a cell runs.
func (s *Isolated) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.process.Close()
}

// Info describes the language.
func (s *Isolated) Info() kernel.Info { return info() }

// Complete is [Session.Complete].
func (s *Isolated) Complete(code string, cursor int) kernel.Completions {
	return s.process.Complete(code, cursor)
}

// Inspect is [Session.Inspect].
func (s *Isolated) Inspect(code string, cursor int) *kernel.Display {
	return s.process.Inspect(code, cursor)
}

// IsComplete is [Session.IsComplete].
func (s *Isolated) IsComplete(code string) (status kernel.Completeness, indent string) {
	return s.process.IsComplete(code)
}

// Execute is [Session.Execute]. If the process died since the last cell, it reports that and runs nothing.
func (s *Isolated) Execute(ctx context.Context, c kernel.Cell, out kernel.Output) (*kernel.Display, error) {
	if death := s.process.Died(); death != nil {
		return nil, s.replace(death, "That ended the process that runs cells, before this cell, which did not run.")
	}
	s.sources.add(c)
	result, err := s.process.Execute(ctx, c, out)
	if death, died := errors.AsType[*remote.Death](err); died {
		return nil, s.replace(death, "That ended the process that runs cells.")
	}
	return result, err
}

// replace starts a new process, and returns the error that tells of the old one's death.
func (s *Isolated) replace(death *remote.Death, when string) *kernel.Error {
	failure := &machine.Failure{Kind: machine.Fatal, Message: cut(death.Cause)}
	if function := culprit(death.Stack); function != "" {
		failure.Message += "\nin " + function
	}
	call, mapWrite := machine.LastPlaces(death.Notes)
	if strings.Contains(death.Cause, "concurrent map") && mapWrite.Line > 0 {
		call = mapWrite
	}
	failure.Trace = []machine.Frame{{Place: call}}

	next := "Every variable and declaration is lost; run the earlier cells again."
	if err := s.start(); err != nil {
		next = fmt.Sprintf("Restart the kernel: gpnb %v.", err)
	}
	e := s.sources.explain(failure)
	if advice := adviceOn(death.Cause); advice != "" {
		annotate(e, advice)
	}
	annotate(e, when+" "+next)
	return e
}

// culprit returns the innermost function of a stack that a cell could have called, or "".
func culprit(stack []string) string {
	plumbing := []string{"panic", "runtime.", "internal/", "reflect.", "sync.", "github.com/traefik/yaegi/"}
	for _, function := range stack {
		if strings.Contains(function, "yaegi/interp.") {
			break
		}
		if !slices.ContainsFunc(plumbing, func(prefix string) bool { return strings.HasPrefix(function, prefix) }) {
			return function[strings.LastIndexByte(function, '/')+1:]
		}
	}
	return ""
}

func adviceOn(cause string) string {
	switch {
	case strings.Contains(cause, "concurrent map"):
		return "Goroutines that share a map must take turns: guard it with a sync.Mutex."
	case strings.Contains(cause, "stack overflow"):
		return "Printing a value that contains itself does this."
	case strings.Contains(cause, "signal: killed"):
		return "The system does this to a process that takes too much memory."
	}
	return ""
}

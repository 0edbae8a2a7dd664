// Package sessiontest runs cells for tests and benchmarks, and records what they show.
package sessiontest

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/kernel"
)

// An Executor runs cells, as a session does.
type Executor interface {
	Execute(ctx context.Context, cell kernel.Cell, out kernel.Output) (*kernel.Display, error)
}

// A Notebook numbers the cells that it gives to a session.
type Notebook struct {
	Session Executor
	Input   []string // the lines that the user will type
	count   int
}

// An Outcome is what one cell did.
type Outcome struct {
	Stdout, Stderr string
	Events         []Event
	Result         *kernel.Display
	Err            error
}

// An Event is one call of a [kernel.Output].
type Event struct {
	Kind    string // "stdout", "stderr", "display", "update" or "clear"
	Text    string // what was written, or the display's plain text
	Display kernel.Display
}

// Text returns the result as plain text, or "" if there is none.
func (o Outcome) Text() string {
	if o.Result == nil {
		return ""
	}
	return string(o.Result.Data["text/plain"])
}

// Printed returns both streams, in the order of their text.
func (o Outcome) Printed() string { return o.joined("stdout", "stderr") }

var doubt = regexp.MustCompile(`warning: In\[\d+\]:\d+: .*\n`)

// PrintedWithoutDoubts leaves out the warnings about valid Go, such as 1/2, which a compiled program does not print.
func (o Outcome) PrintedWithoutDoubts() string { return doubt.ReplaceAllString(o.Printed(), "") }

func (o Outcome) joined(kinds ...string) string {
	var b strings.Builder
	for _, e := range o.Events {
		if slices.Contains(kinds, e.Kind) {
			b.WriteString(e.Text)
		}
	}
	return b.String()
}

// Run runs the next cell.
func (n *Notebook) Run(ctx context.Context, code string) (o Outcome) {
	n.count++
	r := &recorder{notebook: n}
	o.Result, o.Err = n.Session.Execute(ctx, kernel.Cell{Code: code, Count: n.count}, r)
	r.mu.Lock()
	defer r.mu.Unlock()
	o.Events = r.events
	o.Stdout, o.Stderr = o.joined("stdout"), o.joined("stderr")
	return o
}

type recorder struct {
	mu       sync.Mutex
	notebook *Notebook
	events   []Event
}

func (r *recorder) add(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, e)
}

func (r *recorder) Write(s kernel.Stream, text string) { r.add(Event{Kind: string(s), Text: text}) }
func (r *recorder) Display(d kernel.Display) {
	r.add(Event{"display", string(d.Data["text/plain"]), d})
}
func (r *recorder) Update(d kernel.Display) { r.add(Event{"update", string(d.Data["text/plain"]), d}) }
func (r *recorder) Clear(bool)              { r.add(Event{Kind: "clear"}) }

func (r *recorder) Input(context.Context, string, bool) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n := r.notebook
	if len(n.Input) == 0 {
		return "", io.EOF
	}
	line := n.Input[0]
	n.Input = n.Input[1:]
	return line, nil
}

package kernel

import (
	"context"
	"encoding/json"
)

// An Evaluator is the language behind a kernel. The kernel calls one method at
// a time. Positions are byte offsets into the code.
type Evaluator interface {
	// Info describes the language.
	Info() Info

	// Execute runs a cell and returns the value to show as its result, or nil.
	// Cancelling ctx interrupts it. All of the cell's output has reached out
	// when it returns. A failure is an *Error if it has a traceback.
	Execute(ctx context.Context, cell Cell, out Output) (*Display, error)

	// Complete proposes replacements for the text around the cursor.
	Complete(code string, cursor int) Completions

	// Inspect returns help on the thing at the cursor, or nil.
	Inspect(code string, cursor int) *Display

	// IsComplete tells a console whether to run code or to ask for another
	// line, and with what indent.
	IsComplete(code string) (status Completeness, indent string)
}

// Info is what a front end learns of the language.
type Info struct {
	Implementation, Version   string
	Language, LanguageVersion string
	MIMEType, FileExtension   string
	Banner                    string
}

// A Cell is code to run.
type Cell struct {
	Code  string
	Count int // the n of In[n]
}

// Output is the front end as a running cell sees it. It is safe for concurrent
// use, and keeps the order of calls.
type Output interface {
	// Write adds text to a stream.
	Write(stream Stream, text string)
	// Display shows a value.
	Display(d Display)
	// Update replaces what was displayed under d.ID.
	Update(d Display)
	// Clear erases the cell's output: at once, or when more arrives if wait is set.
	Clear(wait bool)
	// Input asks the user for a line. It returns io.EOF where nobody can answer.
	Input(ctx context.Context, prompt string, password bool) (string, error)
}

// A Stream is a named channel of text.
type Stream string

// The streams of a cell.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// A Display is one value in several forms, of which a front end picks the richest.
type Display struct {
	Data     map[string][]byte          // by MIME type; binary forms are not yet base64-encoded
	Metadata map[string]json.RawMessage // by MIME type, such as an image's width
	ID       string                     // names the display for Update; may be empty
	Page     bool                       // as a cell's result, it is for the front end's pager
}

// An Error is a cell's failure.
type Error struct {
	Name      string // the kind of failure
	Value     string // its message
	Traceback []string
}

func (e *Error) Error() string { return e.Value }

// Completions are candidates to replace code[Start:End].
type Completions struct {
	Start, End int
	Matches    []Match
}

// A Match is one completion.
type Match struct {
	Text      string
	Kind      string // such as "function" or "module"
	Signature string
}

// Completeness says whether code is ready to run.
type Completeness string

// The answers of [Evaluator.IsComplete].
const (
	Complete   Completeness = "complete"
	Incomplete Completeness = "incomplete"
	Invalid    Completeness = "invalid"
)

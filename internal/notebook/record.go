package notebook

import (
	"context"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/kernel"
)

// A recorder plays the front end: it keeps in each cell what a user would be
// left looking at.
type recorder struct {
	stdout, stderr io.Writer // nil for no echo

	mu      sync.Mutex
	cells   []*cellRecorder
	midLine bool // stdout's last line is unfinished
	ownLine bool // its next text is a value, or the first of a cell, and so begins a line
	stopped bool // goroutines may write on, but the notebook is final
}

// A cellRecorder is the [kernel.Output] of one cell.
type cellRecorder struct {
	*recorder
	cell         *Cell
	stream       kernel.Stream
	text         strings.Builder // written to stream, and not yet an output
	clearPending bool
}

func (r *recorder) begin(c *Cell) *cellRecorder {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ownLine = true
	r.cells = append(r.cells, &cellRecorder{recorder: r, cell: c})
	return r.cells[len(r.cells)-1]
}

func (r *recorder) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
	for _, c := range r.cells {
		c.flush()
		c.cell.Outputs = settle(c.cell.Outputs)
	}
}

// settle removes what depends on how fast a cell ran: a display that was
// updated to nothing, as a progress bar is, and the breaks in a stream.
func settle(outputs []*Output) []*Output {
	var kept []*Output
	for _, o := range outputs {
		last := len(kept) - 1
		switch {
		case o.Type == displayOutput && len(o.Data) == 0:
		case o.Type == streamOutput && last >= 0 && kept[last].Stream == o.Stream:
			kept[last].Text += o.Text
		default:
			kept = append(kept, o)
		}
	}
	return kept
}

// change runs f under the lock, unless the notebook is final.
func (r *recorder) change(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped {
		f()
	}
}

func (c *cellRecorder) Write(stream kernel.Stream, text string) {
	c.change(func() {
		c.clearIfPending()
		if stream != c.stream {
			c.flush()
			c.stream = stream
		}
		c.text.WriteString(text)
		c.echo(stream, text)
	})
}

func (c *cellRecorder) flush() {
	if c.text.Len() > 0 {
		c.cell.Outputs = append(c.cell.Outputs, &Output{Type: streamOutput, Stream: string(c.stream), Text: multiline(c.text.String())})
		c.text.Reset()
	}
}

func (c *cellRecorder) add(o *Output) {
	c.clearIfPending()
	c.flush()
	c.cell.Outputs = append(c.cell.Outputs, o)
}

func (c *cellRecorder) Display(d kernel.Display) {
	c.change(func() {
		o := newDisplay(displayOutput, d)
		c.add(o)
		if d.ID == "" { // the others may yet change, so they wait for the cell's end
			c.echoDisplay(o)
		}
	})
}

func newDisplay(kind string, d kernel.Display) *Output {
	o := &Output{Type: kind, displayID: d.ID}
	o.Data, o.Metadata = d.Bundle()
	for mime := range o.Data {
		if text, ok := o.Data.text(mime); ok && (strings.HasPrefix(mime, "text/") || mime == "image/svg+xml") {
			o.Data[mime], _ = multiline(text).MarshalJSON() // strings always encode
		}
	}
	return o
}

func (c *cellRecorder) Update(d kernel.Display) {
	c.change(func() {
		update := newDisplay(displayOutput, d)
		for _, other := range c.cells {
			for _, o := range other.cell.Outputs {
				if d.ID != "" && o.displayID == d.ID {
					o.Data, o.Metadata = update.Data, update.Metadata
				}
			}
		}
	})
}

func (c *cellRecorder) Clear(wait bool) {
	c.change(func() {
		c.clearPending = true
		if !wait {
			c.clearIfPending()
		}
	})
}

func (c *cellRecorder) clearIfPending() {
	if c.clearPending {
		c.cell.Outputs, c.clearPending = nil, false
		c.text.Reset()
	}
}

func (*cellRecorder) Input(context.Context, string, bool) (string, error) { return "", io.EOF }

// end records how the cell ended. An error that stops the notebook is not
// echoed, as the caller reports it.
func (c *cellRecorder) end(result *kernel.Display, err error, allowed bool) {
	c.change(func() {
		for _, o := range c.cell.Outputs {
			if o.displayID != "" {
				c.echoDisplay(o)
			}
		}
		switch {
		case err != nil:
			e := kernel.AsError(err)
			c.add(&Output{Type: errorOutput, ErrorName: &e.Name, ErrorText: &e.Value, Traceback: e.Traceback})
			if allowed {
				c.echo(kernel.Stderr, tracebackText(e.Traceback)+"\n")
			}
		case result != nil:
			o := newDisplay(resultOutput, *result)
			o.Count = c.cell.Count
			c.add(o)
			c.echoDisplay(o)
		}
	})
}

func (r *recorder) echo(stream kernel.Stream, text string) {
	w := r.stderr
	if stream == kernel.Stdout && text != "" {
		if r.ownLine && r.midLine { // or 1.5 and then 2 would read as 1.52
			text = "\n" + text
		}
		w, r.midLine, r.ownLine = r.stdout, !strings.HasSuffix(text, "\n"), false
	}
	if w != nil {
		_, _ = io.WriteString(w, text) // a closed pipe is no fault of the cell's
	}
}

func (r *recorder) echoDisplay(o *Output) {
	if text, _ := o.Data.text("text/plain"); text != "" {
		r.ownLine = true
		r.echo(kernel.Stdout, strings.TrimSuffix(text, "\n")+"\n")
	}
}

var ansiEscape = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

func tracebackText(traceback []string) string {
	return ansiEscape.ReplaceAllString(strings.Join(traceback, "\n"), "")
}

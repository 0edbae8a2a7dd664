package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/gpnb/gpnb/internal/progress"
	"github.com/gpnb/gpnb/kernel"
)

// Work is the life of a process that [Start] has started. It serves the evaluator
// that open returns, and returns when the parent closes it or ends.
//
// What the evaluator writes in notes, which has NotesSize bytes, can be read after
// its death. It is nil where the system does not allow that.
func Work(open func(notes []byte) (kernel.Evaluator, error)) error {
	// Signals to the process group are for the parent, which cancels the cell.
	// They are caught, as programs that a cell starts would go on ignoring them.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	r, w, notes := inherit()
	eval, err := open(notes)
	if err != nil {
		return err
	}
	worker := &worker{eval: eval, handlers: map[string]kernel.CommHandler{}}
	worker.link = newLink(w, worker.answer)
	// A parent that has died cancels nothing, so that jobs on a cluster go on.
	worker.link.receive(context.Background(), r)
	return nil
}

type worker struct {
	eval kernel.Evaluator
	link *link

	mu       sync.Mutex
	handlers map[string]kernel.CommHandler // by the comm's id
}

func (w *worker) answer(ctx context.Context, c *call) *reply {
	r := new(reply)
	switch c.Method {
	case execute:
		w.forget(c.ClosedComms...)
		var out kernel.Output = output{w}
		if c.HasComms {
			out = commOutput{output{w}}
		}
		ctx = progress.WithNotices(ctx, func(text string) { w.ask(&call{Method: notice, Text: text}) })
		var err error
		r.Display, err = w.eval.Execute(ctx, c.Cell, out)
		if err != nil {
			r.Error = kernel.AsError(err)
		}
	case complete:
		r.Completions = w.eval.Complete(c.Text, c.Cursor)
	case inspect:
		r.Display = w.eval.Inspect(c.Text, c.Cursor)
	case isComplete:
		r.Status, r.Text = w.eval.IsComplete(c.Text)
	case receive:
		if h := w.handler(c.Comm); h.Receive != nil {
			h.Receive(json.RawMessage(c.Text))
		}
	case settle:
		if h := w.handler(c.Comm); h.Settle != nil {
			h.Settle(ctx)
		}
	}
	return r
}

func (w *worker) handler(id string) kernel.CommHandler {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.handlers[id]
}

func (w *worker) forget(ids ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range ids {
		delete(w.handlers, id)
	}
}

// ask calls the parent. If that has gone the reply is empty, and this process is about to end.
func (w *worker) ask(c *call) *reply {
	r, _ := w.link.call(context.Background(), c)
	return r
}

// An output stands for the [kernel.Output] of the parent's latest cell.
type output struct{ *worker }

func (o output) Write(stream kernel.Stream, text string) {
	o.ask(&call{Method: write, Stream: stream, Text: text})
}

func (o output) Display(d kernel.Display) { o.ask(&call{Method: display, Display: d}) }
func (o output) Update(d kernel.Display)  { o.ask(&call{Method: update, Display: d}) }
func (o output) Clear(wait bool)          { o.ask(&call{Method: erase, Flag: wait}) }

func (o output) Input(ctx context.Context, prompt string, password bool) (string, error) {
	r, err := o.link.call(ctx, &call{Method: input, Text: prompt, Flag: password})
	if err != nil || r.Flag {
		return "", cmp.Or(ctx.Err(), io.EOF)
	}
	return r.Text, nil
}

type commOutput struct{ output }

func (o commOutput) OpenComm(target string, first kernel.CommMessage, handler kernel.CommHandler) kernel.Comm {
	id := o.ask(&call{Method: openComm, Text: target, Message: pack(first), Flag: handler.Settle != nil}).Text
	o.mu.Lock()
	defer o.mu.Unlock()
	o.handlers[id] = handler
	return comm{worker: o.worker, id: id}
}

type comm struct {
	*worker
	id string
}

func (c comm) ID() string { return c.id }

func (c comm) Send(m kernel.CommMessage) {
	c.ask(&call{Method: sendComm, Comm: c.id, Message: pack(m)})
}

func (c comm) Close() {
	c.ask(&call{Method: closeComm, Comm: c.id})
	c.forget(c.id)
}

func (c comm) Closed() bool { return c.ask(&call{Method: commClosed, Comm: c.id}).Flag }

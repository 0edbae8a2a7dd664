// Package remote runs a [kernel.Evaluator] in a child process, the worker. A fatal
// error of Go's runtime, or the system's killing it for its memory, then ends only
// the worker, and the parent is left to tell the user why.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/gpnb/gpnb/internal/progress"
	"github.com/gpnb/gpnb/kernel"
)

// NotesSize is the size of the memory that a worker shares with its parent.
const NotesSize = 64

// exitGrace is how long a worker is given to exit.
const exitGrace = 2 * time.Second

// A Process is a worker as its parent sees it. It has the methods of an evaluator,
// but for Info. Once the worker has died, Execute returns a [*Death], and the others nothing.
type Process struct {
	cmd   *exec.Cmd
	calls io.Closer
	link  *link
	ended chan struct{} // closed when death is set
	death *Death

	mu     sync.Mutex
	out    kernel.Output // of the latest cell
	notify func(string)  // likewise
	comms  map[string]kernel.Comm
}

// Start starts a command that calls [Work]. What the worker writes to its real
// standard error, such as the stacks of a fatal error, is copied to log.
func Start(cmd *exec.Cmd, log io.Writer) (*Process, error) {
	theirCalls, calls, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirCalls.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, calls.Close())
	}
	defer theirReplies.Close()

	readNotes := handOver(cmd, theirCalls, theirReplies)
	report := &crashReport{log: log}
	cmd.Stderr = report
	cmd.WaitDelay = exitGrace
	if err := cmd.Start(); err != nil {
		readNotes()
		return nil, errors.Join(err, calls.Close(), replies.Close())
	}

	p := &Process{cmd: cmd, calls: calls, ended: make(chan struct{}), comms: map[string]kernel.Comm{}}
	p.link = newLink(calls, p.answer)
	go func() {
		defer close(p.ended)
		p.serve(replies)
		_ = cmd.Wait() // its state says as much
		p.death = report.death(cmd.ProcessState)
		p.death.Notes = readNotes()
		p.closeComms()
	}()
	return p, nil
}

// serve answers the worker until it has gone, and all that it sent has been shown.
func (p *Process) serve(replies io.ReadCloser) {
	ctx, cancel := context.WithCancel(context.Background())
	p.link.receive(ctx, replies)
	cancel() // a prompt for input
	replies.Close()
	p.calls.Close()
	p.link.answering.Wait()
}

// Close ends the worker and waits for that.
func (p *Process) Close() {
	p.calls.Close()
	overdue := time.AfterFunc(exitGrace, func() { _ = p.cmd.Process.Kill() })
	defer overdue.Stop()
	<-p.ended
}

// Died returns how the worker died, or nil if it has not.
func (p *Process) Died() *Death {
	select {
	case <-p.link.broken:
		<-p.ended
		return p.death
	default:
		return nil
	}
}

// Execute runs a cell in the worker.
func (p *Process) Execute(ctx context.Context, cell kernel.Cell, out kernel.Output) (*kernel.Display, error) {
	c := &call{Method: execute, Cell: cell}
	_, c.HasComms = out.(kernel.CommOutput)
	p.mu.Lock()
	p.out = out
	p.notify = func(text string) { progress.Notify(ctx, text) }
	for id, comm := range p.comms {
		if comm.Closed() {
			c.ClosedComms = append(c.ClosedComms, id)
			delete(p.comms, id)
		}
	}
	p.mu.Unlock()

	r, err := p.link.call(ctx, c)
	if err != nil {
		return nil, p.Died()
	}
	if r.Error != nil {
		return r.Display, r.Error
	}
	return r.Display, nil
}

// Complete asks the worker for completions.
func (p *Process) Complete(code string, cursor int) kernel.Completions {
	r, err := p.link.call(context.Background(), &call{Method: complete, Text: code, Cursor: cursor})
	if err != nil {
		return kernel.Completions{Start: cursor, End: cursor}
	}
	return r.Completions
}

// Inspect asks the worker for help.
func (p *Process) Inspect(code string, cursor int) *kernel.Display {
	r, _ := p.link.call(context.Background(), &call{Method: inspect, Text: code, Cursor: cursor})
	return r.Display
}

// IsComplete asks the worker whether code is ready to run.
func (p *Process) IsComplete(code string) (status kernel.Completeness, indent string) {
	r, err := p.link.call(context.Background(), &call{Method: isComplete, Text: code})
	if err != nil {
		return kernel.Complete, "" // so that it is run, and the death is reported
	}
	return r.Status, r.Text
}

func (p *Process) answer(ctx context.Context, c *call) *reply {
	p.mu.Lock()
	out, comm := p.out, p.comms[c.Comm]
	notify := p.notify
	p.mu.Unlock()

	r := new(reply)
	switch c.Method {
	case write:
		out.Write(c.Stream, c.Text)
	case display:
		out.Display(c.Display)
	case update:
		out.Update(c.Display)
	case erase:
		out.Clear(c.Flag)
	case input:
		line, err := out.Input(ctx, c.Text, c.Flag)
		r.Text, r.Flag = line, err != nil
	case openComm:
		r.Text = p.openComm(out.(kernel.CommOutput), c)
	case sendComm:
		if comm != nil {
			comm.Send(c.Message.unpack())
		}
	case closeComm:
		if comm != nil {
			comm.Close()
		}
	case commClosed:
		r.Flag = comm == nil || comm.Closed()
	case notice:
		notify(c.Text)
	}
	return r
}

// openComm opens a comm whose handler is the worker's. A death in that is reported by the next cell.
func (p *Process) openComm(out kernel.CommOutput, c *call) (id string) {
	handler := kernel.CommHandler{Receive: func(data json.RawMessage) {
		_, _ = p.link.call(context.Background(), &call{Method: receive, Comm: id, Text: string(data)})
	}}
	if c.Flag {
		handler.Settle = func(ctx context.Context) { _, _ = p.link.call(ctx, &call{Method: settle, Comm: id}) }
	}
	comm := out.OpenComm(c.Text, c.Message.unpack(), handler)
	p.mu.Lock()
	defer p.mu.Unlock()
	id = comm.ID()
	p.comms[id] = comm
	return id
}

// closeComms closes what a dead worker leaves open, or its widgets would stay on the page.
func (p *Process) closeComms() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, comm := range p.comms {
		comm.Close()
	}
}

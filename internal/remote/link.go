package remote

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
)

// errBroken says that the other process has gone.
var errBroken = errors.New("the link is broken")

// A packet is a call, the cancellation of one, or the reply to one.
type packet struct {
	ID     uint64
	Call   *call
	Cancel bool // with a Call, it is cancelled from the start
	Reply  *reply
}

// A link lets each of two processes call the other. A caller waits for its reply,
// so calls keep their order, and a slow front end holds a cell back.
type link struct {
	answer    func(context.Context, *call) *reply
	answering sync.WaitGroup
	broken    chan struct{} // closed when no more packets will come

	sending sync.Mutex
	encoder *gob.Encoder

	mu       sync.Mutex
	lastID   uint64
	outgoing map[uint64]chan *reply
	incoming map[uint64]context.CancelFunc
}

func newLink(w io.Writer, answer func(context.Context, *call) *reply) *link {
	return &link{
		answer:   answer,
		broken:   make(chan struct{}),
		encoder:  gob.NewEncoder(w),
		outgoing: map[uint64]chan *reply{},
		incoming: map[uint64]context.CancelFunc{},
	}
}

// send drops a packet that cannot be written: the receiving side will find the link broken.
func (l *link) send(p packet) {
	l.sending.Lock()
	defer l.sending.Unlock()
	_ = l.encoder.Encode(p)
}

// call waits for the reply, even if ctx is cancelled, which it passes on.
// If answering panics, so does call.
func (l *link) call(ctx context.Context, c *call) (*reply, error) {
	replied := make(chan *reply, 1)
	l.mu.Lock()
	l.lastID++
	id := l.lastID
	l.outgoing[id] = replied
	l.mu.Unlock()

	l.send(packet{ID: id, Call: c, Cancel: ctx.Err() != nil})
	stop := context.AfterFunc(ctx, func() { l.send(packet{ID: id, Cancel: true}) })
	defer stop()
	var r *reply
	select {
	case r = <-replied:
	case <-l.broken:
		if len(replied) == 0 {
			return new(reply), errBroken
		}
		r = <-replied
	}
	if r.Panic != "" {
		panic(r.Panic)
	}
	return r, nil
}

// receive serves the link until it breaks. Calls are answered under ctx.
func (l *link) receive(ctx context.Context, r io.Reader) {
	defer close(l.broken)
	decoder := gob.NewDecoder(r)
	for {
		var p packet
		if err := decoder.Decode(&p); err != nil {
			return
		}
		l.accept(ctx, p)
	}
}

func (l *link) accept(ctx context.Context, p packet) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.Reply != nil {
		l.outgoing[p.ID] <- p.Reply
		delete(l.outgoing, p.ID)
		return
	}
	if p.Call != nil {
		ctx, l.incoming[p.ID] = context.WithCancel(ctx)
	}
	if cancel := l.incoming[p.ID]; cancel != nil && p.Cancel {
		cancel()
	}
	if p.Call != nil {
		l.answering.Go(func() { l.respond(ctx, p) })
	}
}

func (l *link) respond(ctx context.Context, p packet) {
	var r *reply
	defer func() {
		if fault := recover(); fault != nil {
			r = &reply{Panic: fmt.Sprintf("%v\n%s", fault, debug.Stack())}
		}
		l.mu.Lock()
		l.incoming[p.ID]()
		delete(l.incoming, p.ID)
		l.mu.Unlock()
		l.send(packet{ID: p.ID, Reply: r})
	}()
	r = l.answer(ctx, p.Call)
}

package machine

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpnb/gpnb/internal/session/forge"
)

// patience is how long stopped goroutines are awaited. One that is still in
// compiled code by then is abandoned, and exits when it comes back.
const patience = 500 * time.Millisecond

// A run is one execution of a cell, with the goroutines that it starts. They go
// on after the cell has succeeded, and are stopped if it fails.
type run struct {
	ctx    context.Context // cancelled, with a *Failure as the cause, to stop the run
	stop   context.CancelCauseFunc
	active atomic.Int64 // its goroutines
	ended  atomic.Bool

	// A goroutine's panic becomes the cell's error if the cell waits for goroutines.
	troubled  context.Context // cancelled with the first such failure
	trouble   context.CancelCauseFunc
	waiting   atomic.Bool
	unwinding atomic.Int64 // goroutines that are running deferred calls for a panic

	growth        growth
	interruptedAt atomic.Pointer[Place]
}

// A goroutine is the state of one that is running cells' code.
type goroutine struct {
	run       *run
	main      bool   // it runs the cell's statements
	deferring *frame // whose deferred call is running
	trail     []Frame
	unwinding bool // it is counted in its run's unwinding
}

// goroutines maps the result of forge.Goroutine to a *goroutine.
var goroutines sync.Map

func knownGoroutine() *goroutine {
	g, _ := goroutines.Load(forge.Goroutine())
	found, _ := g.(*goroutine)
	return found
}

// self returns the calling goroutine. One that a library started belongs to the latest run.
func (m *Machine) self() *goroutine {
	if g := knownGoroutine(); g != nil {
		return g
	}
	return &goroutine{run: m.current.Load()}
}

// Context returns the context of the cell whose code is calling.
func (m *Machine) Context() context.Context { return m.self().run.ctx }

// Do runs f as it would a cell's statements, and returns nil or a [*Failure].
func (m *Machine) Do(ctx context.Context, f func()) error {
	r := new(run)
	r.ctx, r.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	r.troubled, r.trouble = context.WithCancelCause(context.Background())
	interrupt := func() { r.stop(&Failure{Kind: Interrupt, Message: "interrupted"}) }
	if ctx.Err() != nil {
		interrupt()
	}
	defer context.AfterFunc(ctx, interrupt)()
	defer r.ended.Store(true)
	m.current.Store(r)

	done := make(chan struct{})
	m.count(r, 1)
	go m.supervise(&goroutine{run: r, main: true}, f, func(failure *Failure) {
		if failure != nil {
			r.stop(failure)
		}
		close(done)
	})
	select {
	case <-done:
	case <-r.ctx.Done():
	}
	if r.ctx.Err() == nil {
		return nil
	}
	m.awaitExit(&r.active)
	failure := *context.Cause(r.ctx).(*Failure) //nolint:errorlint // the only cause
	if at := r.interruptedAt.Load(); failure.Kind == Interrupt && at != nil {
		failure.Trace = []Frame{{Place: *at}}
	}
	return &failure
}

func (m *Machine) count(r *run, n int64) {
	r.active.Add(n)
	m.goroutines.Add(n)
}

// awaitExit makes every goroutine poll until a count of them is zero, and reports whether it is.
func (m *Machine) awaitExit(active *atomic.Int64) bool {
	defer m.watch.hold()()
	return await(func() bool { return active.Load() == 0 })
}

func await(done func() bool) bool {
	deadline := time.Now().Add(patience)
	for pause := 20 * time.Microsecond; !done() && time.Now().Before(deadline); pause = min(2*pause, 10*time.Millisecond) {
		time.Sleep(pause)
	}
	return done()
}

// supervise runs f on the calling goroutine, which has been counted, and then
// passes its failure or nil to finish.
func (m *Machine) supervise(g *goroutine, f func(), finish func(*Failure)) {
	id := forge.Goroutine()
	goroutines.Store(id, g)
	var failure *Failure
	returned := false
	defer func() {
		if failure == nil && !returned && g.main {
			failure = &Failure{Kind: Exit, Message: "runtime.Goexit ended the cell"}
		}
		defer m.count(g.run, -1)
		goroutines.Delete(id)
		finish(failure)
		g.settled()
	}()
	defer func() {
		if r := recover(); r != nil {
			failure = g.failure(r)
			failure.Trace = append(m.compiledTrace(), failure.Trace...)
		}
	}()
	g.exitIfStopped()
	f()
	returned = true
}

// spawn starts a goroutine of a run.
func (m *Machine) spawn(r *run, f func()) {
	m.count(r, 1)
	unwatch := context.AfterFunc(m.closed, func() { r.stop(&Failure{Kind: Interrupt, Message: "the notebook was reset"}) })
	go m.supervise(&goroutine{run: r}, f, func(failure *Failure) {
		unwatch()
		switch {
		case failure == nil || r.ctx.Err() != nil:
		case failure.Kind != Panic && !r.ended.Load():
			r.stop(failure)
		default:
			if r.trouble(failure); !r.waiting.Load() {
				m.report(failure)
			}
		}
	})
}

func (m *Machine) report(failure *Failure) {
	fmt.Fprintf(m.config.Stderr, "a goroutine failed: %v\n", failure)
}

// guard returns f made safe to call on a goroutine of a library, which would let
// a panic kill the process. There a failure stops the cell, and the goroutine.
func (m *Machine) guard(f invoker) invoker {
	return func(args []reflect.Value) (results []reflect.Value) {
		if knownGoroutine() != nil {
			return f(args)
		}
		r := m.current.Load()
		m.count(r, 1)
		m.supervise(&goroutine{run: r}, func() { results = f(args) }, func(failure *Failure) {
			if failure != nil {
				if r.ended.Load() {
					m.report(failure)
				} else {
					r.stop(failure)
				}
				runtime.Goexit()
			}
		})
		return results
	}
}

// guardFunc is the Guard operation.
func (m *Machine) guardFunc(args []reflect.Value) []reflect.Value {
	fn := args[0]
	if fn.IsNil() {
		return args
	}
	return one(reflect.MakeFunc(fn.Type(), m.guard(func(args []reflect.Value) []reflect.Value { return call(fn, args) })))
}

// exitIfStopped ends the goroutine if its run has been stopped. It does not
// panic, as a cell could recover and as yaegi unwinds a panic in quadratic time.
func (g *goroutine) exitIfStopped() {
	if g.run.ctx.Err() != nil {
		runtime.Goexit()
	}
}

// abort stops the run with a failure, and so the goroutine.
func (g *goroutine) abort(failure error) {
	g.run.stop(failure)
	g.exitIfStopped()
}

// poll is the Poll operation.
func (m *Machine) poll(at placeID) {
	g := m.self()
	known := uint32(at.Bits) > 0
	if known && g.main {
		*m.last.call = at
	}
	if g.run.ctx.Err() != nil {
		if known && g.main {
			g.run.interruptedAt.CompareAndSwap(nil, new(at.place()))
		}
		g.exitIfStopped()
	}
	if message := m.watch.inspect(&g.run.growth); message != "" {
		failure := &Failure{Kind: Exhausted, Message: message}
		if known {
			failure.Trace = []Frame{{Place: at.place()}}
		}
		if g.run.ended.Load() {
			m.report(failure)
		}
		g.abort(failure)
	}
}

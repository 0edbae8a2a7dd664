package machine

import (
	"runtime"
	"strings"
)

// A frame is the deferred calls of one call of a function.
type frame struct {
	deferred []func()
	panicked any // nil unless the function is panicking
}

func (f *frame) push(call func()) { f.deferred = append(f.deferred, call) }

// try is the Try operation.
func (f *frame) try(g *goroutine, body func()) {
	returned := false
	defer func() {
		if !returned {
			f.panicked = nil // runtime.Goexit overrides a panic
		}
		f.unwind(g)
	}()
	f.catch(g, body)
	returned = true
}

// unwind makes the deferred calls, and goes on with a panic that they do not recover.
func (f *frame) unwind(g *goroutine) {
	if s, ok := f.panicked.(*stop); ok && s.Kind == Exit {
		f.deferred = nil
	}
	defer func() {
		if len(f.deferred) > 0 { // a deferred call has called runtime.Goexit
			f.panicked = nil
			f.unwind(g)
		}
	}()
	for len(f.deferred) > 0 {
		last := len(f.deferred) - 1
		call := f.deferred[last]
		f.deferred = f.deferred[:last]
		f.runDeferred(g, call)
	}
	if f.panicked != nil {
		panic(f.panicked)
	}
}

func (f *frame) runDeferred(g *goroutine, call func()) {
	outer := g.deferring
	defer func() { g.deferring = outer }()
	g.deferring = f
	f.catch(g, call)
}

// catch calls call, and keeps its panic.
func (f *frame) catch(g *goroutine, call func()) {
	defer func() {
		if r := recover(); r != nil {
			f.panicked = r
			g.unsettled()
		}
	}()
	call()
}

// recover is the Recover operation.
func (g *goroutine) recover() any {
	if f := g.deferring; f != nil && f.panicked != nil && calledByDefer() {
		return f.recover(g)
	}
	return nil
}

// deferRecover is the DeferRecover operation. The function calls recover as it
// returns, and so can stop its caller's panic but never its own.
func (f *frame) deferRecover(g *goroutine) {
	if caller := g.deferring; caller != nil && calledByDefer() {
		f.push(func() {
			if f.panicked == nil {
				caller.recover(g)
			}
		})
	}
}

// recover ends f's panic, if it can be ended, and returns its value.
func (f *frame) recover(g *goroutine) any {
	if _, ok := f.panicked.(*stop); ok {
		return nil
	}
	value := panicValue(f.panicked)
	f.panicked, g.trail = nil, nil
	g.settled()
	return value
}

// calledByDefer reports whether the cell's function that is running was called
// as a deferred call, and not by one.
func calledByDefer() bool {
	var pcs [128]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs[:])])
	calls := 0
	for {
		frame, more := frames.Next()
		switch {
		case strings.HasSuffix(frame.Function, "interp.runCfg"):
			calls++
		case strings.HasSuffix(frame.Function, "(*frame).try"):
			calls-- // a function that defers is lowered to two
		case strings.HasSuffix(frame.Function, "(*frame).runDeferred"):
			return calls == 1
		}
		if !more {
			return false
		}
	}
}

// unsettled notes that a goroutine is panicking, and settled that it has recovered or failed.
func (g *goroutine) unsettled() {
	if !g.main && !g.unwinding {
		g.unwinding = true
		g.run.unwinding.Add(1)
	}
}

func (g *goroutine) settled() {
	if g.unwinding {
		g.unwinding = false
		g.run.unwinding.Add(-1)
	}
}

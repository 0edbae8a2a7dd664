package machine

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/gpnb/gpnb/internal/cell"
)

// communicate is the Select operation.
func (m *Machine) communicate(kinds string, operands ...any) (chosen int, ok bool) {
	n := len(operands) / 2
	cases := make([]reflect.SelectCase, n, n+2)
	for i := range cases {
		cases[i] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(operands[2*i])}
		if kinds[i] == cell.SendCase {
			cases[i].Dir, cases[i].Send = reflect.SelectSend, reflect.ValueOf(operands[2*i+1]).Elem()
		}
	}
	chosen, received, ok := reflect.Select(append(cases, reflect.SelectCase{Dir: reflect.SelectDefault}))
	g := m.self()
	if chosen == n && len(kinds) == n {
		chosen, received, ok = g.wait(cases)
	}
	if received.IsValid() {
		g.checkTrouble()
		reflect.ValueOf(operands[2*chosen+1]).Elem().Set(received)
	}
	return chosen, ok
}

func receiveFrom(ch <-chan struct{}) reflect.SelectCase {
	return reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ch)}
}

// wait is a select that ends the goroutine if its run is stopped or, for the
// cell's own goroutine, if one that it may be waiting for has failed.
func (g *goroutine) wait(cases []reflect.SelectCase) (chosen int, received reflect.Value, ok bool) {
	cases = append(cases, receiveFrom(g.run.ctx.Done()))
	if g.main {
		cases = append(cases, receiveFrom(g.run.troubled.Done()))
		g.run.waiting.Store(true)
	}
	defer func() {
		g.checkTrouble()
		g.exitIfStopped()
	}()
	return reflect.Select(cases)
}

// checkTrouble fails the cell if one of its goroutines has. One that is
// panicking may have woken the cell by a deferred call, so its fate is awaited.
func (g *goroutine) checkTrouble() {
	if !g.main {
		return
	}
	r := g.run
	if r.unwinding.Load() > 0 {
		r.waiting.Store(true)
		await(func() bool { return r.unwinding.Load() == 0 })
	}
	if r.waiting.Store(false); r.troubled.Err() != nil {
		g.abort(context.Cause(r.troubled))
	}
}

func (m *Machine) sleep(d time.Duration) {
	g := m.self()
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-g.run.ctx.Done():
	}
	g.exitIfStopped()
}

func (m *Machine) waitGroup(wg *sync.WaitGroup) {
	if wg == nil {
		panic(errNil)
	}
	done := make(chan struct{})
	var misuse any
	go func() {
		defer func() { misuse = recover(); close(done) }()
		wg.Wait()
	}()
	m.self().wait([]reflect.SelectCase{receiveFrom(done)})
	if misuse != nil {
		panic(misuse)
	}
}

// lock keeps a goroutine that was stopped while it waited from taking the mutex with it.
func (m *Machine) lock(mu *sync.Mutex) {
	if mu.TryLock() {
		return
	}
	g := m.self()
	if mu.Lock(); g.run.ctx.Err() != nil {
		mu.Unlock()
		g.exitIfStopped()
	}
}

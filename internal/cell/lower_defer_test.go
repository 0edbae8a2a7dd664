//nolint:errcheck,staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"errors"
	"runtime"
	"testing"
)

type fault struct{ code int }

func (f fault) Error() string { return "fault" }

func (f fault) rescue() { out("rescued", f.code, recover()) }

func tooDeep() { out("too deep to see", recover()) }

func doubled() (n int) {
	defer func() { n *= 2 }()
	return 21
}

func unnamed() int {
	defer func() { _ = recover() }()
	defer panic("late")
	return 7
}

func TestDeferredCalls(t *testing.T) {
	likeGo(t, func() {
		m := map[int]int{1: 1}
		func() {
			for i := range 3 {
				defer out(i)
			}
			x, done := 1, func() { out("done") }
			defer out(x)
			defer done()
			defer delete(m, x)
			x, done = 2, nil
		}()
		out(m, doubled(), unnamed())
	})
}

func TestRecover(t *testing.T) {
	likeGo(t, func() {
		try(func() {
			defer func() { tooDeep() }()
			defer panic("second")
			panic("first")
		})
		try(func() {
			defer recover()
			panic("too shallow")
		})
		try(func() {
			defer func() { defer recover() }()
			panic("just right")
		})
		try(func() {
			defer fault{1}.rescue()
			panic(errors.New("plain"))
		})
		try(func() {
			defer func() {
				defer tooDeep()
				f, ok := recover().(fault)
				out(f.code, ok)
			}()
			panic(fault{2})
		})
		try(func() {
			defer func() { _, ok := recover().(runtime.Error); out(ok) }()
			var e error
			defer e.Error()
			out("not reached")
		})
	})
}

func TestGoexitRunsDeferredCalls(t *testing.T) {
	likeGo(t, func() {
		done := make(chan int)
		go func(n int) {
			defer close(done)
			defer func() { out(n, recover()) }()
			runtime.Goexit()
		}(1)
		<-done
	})
}

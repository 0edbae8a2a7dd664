package machine

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
)

// overrides replaces the parts of the standard library that could end the
// process, outlast an interrupt, or mistake a cell's types.
func (m *Machine) overrides() map[string]any {
	// later returns a function that starts f as a goroutine of the calling cell.
	later := func(f func()) func() {
		r := m.self().run
		return func() { m.spawn(r, f) }
	}
	return map[string]any{
		"os.Exit":            func(code int) { m.Exit(fmt.Sprintf("os.Exit(%d) ended the cell", code)) },
		"runtime.Breakpoint": func() { m.Exit("runtime.Breakpoint ended the cell") },
		"errors.As":          func(err error, target any) bool { return m.types.errorsAs(err, target) },

		"time.Sleep":        m.sleep,
		"time.AfterFunc":    func(d time.Duration, f func()) *time.Timer { return time.AfterFunc(d, later(f)) },
		"context.AfterFunc": func(ctx context.Context, f func()) func() bool { return context.AfterFunc(ctx, later(f)) },

		"(*sync.WaitGroup).Wait": m.waitGroup,
		"(*sync.WaitGroup).Go": func(wg *sync.WaitGroup, f func()) {
			wg.Add(1)
			later(func() {
				calls := frame{deferred: []func(){wg.Done}}
				calls.try(m.self(), f)
			})()
		},
		"(*sync.Mutex).Lock":      m.lock,
		"(*sync.Mutex).Unlock":    unlocker[*sync.Mutex],
		"(*sync.RWMutex).Unlock":  unlocker[*sync.RWMutex],
		"(*sync.RWMutex).RUnlock": func(mu *sync.RWMutex) { readLock{mu}.Unlock() },
		"(*sync.RWMutex).RLocker": func(mu *sync.RWMutex) sync.Locker { return readLock{mu} },
		"(*sync.Cond).Wait": func(c *sync.Cond) {
			mustBeHeld(c.L)
			c.Wait()
		},

		"strings.Repeat": func(s string, count int) string {
			m.Reserve("strings.Repeat", float64(len(s))*float64(count))
			return strings.Repeat(s, count)
		},
	}
}

// Exit, called by a cell's code, ends the cell as os.Exit ends a program.
func (m *Machine) Exit(message string) { panic(&stop{Exit, message}) }

// Reserve, called by a cell's code, panics if who could not allocate so many bytes.
func (m *Machine) Reserve(who string, bytes float64) { m.watch.reserve(who, bytes) }

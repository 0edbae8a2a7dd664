package session

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/kernel"
)

// A screen shows the values that cells display. Its methods run on cells' goroutines.
type screen struct {
	console *console

	mu     sync.Mutex
	result *kernel.Display
	ids    map[string]string // of the displays that showAs has made in this cell, by name
}

func newScreen(c *console) *screen { return &screen{console: c, ids: map[string]string{}} }

func (s *screen) send(d kernel.Display, to func(kernel.Output, kernel.Display)) {
	size := 0
	for _, data := range d.Data {
		size += len(data)
	}
	s.console.flush()
	s.console.deliver(size, func(out kernel.Output) { to(out, d) })
}

func (s *screen) show(values ...any) {
	for _, v := range values {
		if v != nil {
			s.send(render(v), kernel.Output.Display)
		}
	}
}

func (s *screen) showAs(name string, value any) {
	d := render(value)
	s.mu.Lock()
	id, shown := s.ids[name]
	if !shown {
		id = rand.Text()
		s.ids[name] = id
	}
	s.mu.Unlock()
	if d.ID = id; shown {
		s.send(d, kernel.Output.Update)
	} else {
		s.send(d, kernel.Output.Display)
	}
}

func (s *screen) clear() {
	s.forgetNames()
	s.send(kernel.Display{}, func(out kernel.Output, _ kernel.Display) { out.Clear(true) })
}

// forgetNames makes the next showAs of each name start a new display.
func (s *screen) forgetNames() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.ids)
}

// setResult takes the values of the cell's last expression.
func (s *screen) setResult(values []any) {
	var d kernel.Display
	if len(values) == 1 {
		d = render(values[0])
	} else {
		d = render(strings.TrimSuffix(fmt.Sprintln(values...), "\n"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result = &d
}

// takeResult ends a cell. Running it again will erase its displays, so their names are forgotten.
func (s *screen) takeResult() *kernel.Display {
	s.forgetNames()
	s.mu.Lock()
	defer s.mu.Unlock()
	result := s.result
	s.result = nil
	return result
}

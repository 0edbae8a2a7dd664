package session

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/session/machine"
	"github.com/gpnb/gpnb/internal/widget"
	"github.com/gpnb/gpnb/kernel"
)

// A screen shows the values that cells display. Its methods run on cells' goroutines.
type screen struct {
	console *console
	machine *machine.Machine
	widgets widget.Board

	mu     sync.Mutex
	result *view
	ids    map[string]string // of the displays that showAs has made in this cell, by name
}

func newScreen(c *console) *screen { return &screen{console: c, ids: map[string]string{}} }

// A view is a value that is ready to be shown.
type view struct {
	kernel.Display
	panel *widget.Panel // if the value has sliders
}

func (s *screen) view(v any) view {
	d := render(v)
	if e, ok := v.(*gplib.Explorer); ok && e != nil {
		return view{d, explorerPanel(s.machine, e, d)}
	}
	return view{Display: d}
}

// place returns the display that is to be out's next, with its sliders if out can have any.
func (s *screen) place(v view, out kernel.Output) kernel.Display {
	if out, ok := out.(kernel.CommOutput); ok && v.panel != nil {
		return s.widgets.Open(out, *v.panel, v.Display)
	}
	return v.Display
}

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
			shown := s.view(v)
			s.send(shown.Display, func(out kernel.Output, _ kernel.Display) { out.Display(s.place(shown, out)) })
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
	d.ID = id
	if shown {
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
	var d view
	if len(values) == 1 {
		d = s.view(values[0])
	} else {
		d = s.view(strings.TrimSuffix(fmt.Sprintln(values...), "\n"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result = &d
}

// takeResult ends a cell. Running it again will erase its displays, so their names are forgotten.
func (s *screen) takeResult() *view {
	s.forgetNames()
	s.mu.Lock()
	defer s.mu.Unlock()
	result := s.result
	s.result = nil
	return result
}

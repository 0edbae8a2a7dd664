package machine

import (
	"reflect"
	"slices"
	"sync"
	"weak"

	"github.com/gpnb/gpnb/internal/cell"
)

// A variable that is declared again gets new storage, so that pointers and slices
// to the old one keep their value. Functions of earlier cells must see the new one,
// so every interpreter that uses the variable is pointed at it.

// slots records where interpreters hold a variable. It does not keep them alive.
type slots struct {
	mu   sync.Mutex
	list []weak.Pointer[reflect.Value]
}

func slotsOf(g *cell.Global) *slots {
	if g.Users == nil {
		g.Users = new(slots)
	}
	return g.Users.(*slots)
}

func (s *slots) add(slot *reflect.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.list) == cap(s.list) {
		s.list = slices.DeleteFunc(s.list, func(p weak.Pointer[reflect.Value]) bool { return p.Value() == nil })
		s.list = slices.Grow(s.list, len(s.list))
	}
	s.list = append(s.list, weak.Make(slot))
}

// move makes addr the storage of g.
func move(g *cell.Global, addr reflect.Value) {
	s := slotsOf(g)
	s.mu.Lock()
	defer s.mu.Unlock()
	g.Addr = addr
	for _, p := range s.list {
		if slot := p.Value(); slot != nil {
			setSlot(slot, addr.Elem())
		}
	}
}

// setSlot changes a slot that goroutines read without a lock. Of its words only
// the address changes, so they find either the old storage or the new.
//
//go:norace
func setSlot(slot *reflect.Value, to reflect.Value) { *slot = to }

// renew gives g new storage, which holds the zero value.
func renew(g *cell.Global) { move(g, reflect.New(g.Addr.Type().Elem())) }

// replace readies variables and functions to be declared again, and returns a function that undoes that.
func replace(globals []*cell.Global) (restore func()) {
	var undo []func()
	for _, g := range globals {
		if !g.Addr.IsValid() {
			continue
		}
		addr, flag := g.Addr, g.Current
		var function reflect.Value // unlike a variable, it is replaced where it stands
		if addr.Elem().Kind() == reflect.Func {
			function = clone(addr.Elem())
		}
		was := flag != nil && *flag
		setFlag(flag, false)
		undo = append(undo, func() {
			move(g, addr)
			if function.IsValid() {
				addr.Elem().Set(function)
			}
			setFlag(g.Current, false)
			setFlag(flag, was)
			g.Current = flag
		})
	}
	return func() {
		for _, f := range slices.Backward(undo) {
			f()
		}
	}
}

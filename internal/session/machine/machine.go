// Package machine links and runs the programs that package cell compiles.
//
// Each program gets a yaegi interpreter of its own, which knows only the symbols
// that the program uses. All that outlives a cell (variables, functions, types)
// is held here, so a failed cell leaves no trace and replaced code is collected.
package machine

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"io"
	"maps"
	"os"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/session/forge"
)

// A Library is the compiled packages that cells can use.
type Library interface {
	cell.Library
	// Symbol returns a function, a pointer to a variable, or a nil pointer to a type.
	Symbol(obj types.Object) (reflect.Value, bool)
	// Imported returns the packages that have been imported so far.
	Imported() []*types.Package
	// UserFile returns the user's path for a file that a stack trace names, if it is theirs.
	UserFile(name string) (string, bool)
}

// Config is what a machine needs of its surroundings.
type Config struct {
	Library Library
	// Overrides replace compiled functions ("fmt.Println"), methods
	// ("(*os.File).Read") and, by a pointer, variables ("os.Stdout").
	Overrides map[string]any
	// Stdin stands in for StdinFile wherever that is used as an interface.
	Stdin     io.Reader
	StdinFile *os.File
	// Stderr takes println's text and reports of goroutines that fail.
	Stderr io.Writer
	// Result receives the values of a cell's last expression, on the cell's goroutine.
	Result func(values []any)
	// FreeMemory returns how many more bytes can be allocated.
	FreeMemory func() uint64
	// Notes, if set, is 16 or more aligned bytes that running code keeps up to date for [LastPlaces].
	Notes []byte
}

// A Machine holds one notebook's state. One cell runs at a time.
type Machine struct {
	config Config
	scope  *cell.Scope
	types  *typeTable
	watch  *watch
	last   lastPlaces

	current    atomic.Pointer[run] // the latest
	goroutines atomic.Int64        // how many are running cells' code
	closed     context.Context
	close      context.CancelFunc
}

// prepare readies the process.
var prepare = sync.OnceValue(func() error {
	debug.SetMaxStack(maxStack)
	return forge.Check()
})

// New returns a machine with nothing declared.
func New(config Config) (*Machine, error) {
	if err := prepare(); err != nil {
		return nil, err
	}
	m := &Machine{config: config, scope: cell.NewScope(config.Library), watch: newWatch(config.FreeMemory)}
	m.last = placesIn(config.Notes)
	m.closed, m.close = context.WithCancel(context.Background())
	m.config.Overrides = m.overrides()
	maps.Copy(m.config.Overrides, config.Overrides)
	m.types = newTypeTable(m)
	return m, nil
}

// Scope returns what cells have declared.
func (m *Machine) Scope() *cell.Scope { return m.scope }

// Execute compiles and runs the cell In[count]. It
// returns [cell.Errors] or a [*Failure], and then the cell has declared nothing.
// Cancelling ctx interrupts it.
func (m *Machine) Execute(ctx context.Context, count int, code string) error {
	*m.last.call, *m.last.mapWrite = placeID{}, placeID{}
	link := newLinker(m)
	program, err := m.scope.Compile(CellName(count), code, link)
	m.types.settle(err == nil)
	if err != nil {
		return err
	}
	restore := replace(program.Redeclared)
	err = link.load(program)
	if err == nil {
		err = m.Do(ctx, program.Main.Addr.Elem().Interface().(func()))
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		at := link.reached(program)
		if failure.Kind == Interrupt {
			failure.Undeclared = program.VariablesAt(at.Line)
		}
		if len(failure.Trace) == 0 && (failure.Kind == Interrupt || failure.Kind == Exhausted) {
			failure.Trace = []Frame{{Place: at}}
		}
	}
	if err != nil {
		restore()
		program.Abort()
		return err
	}
	program.Commit()
	for _, warning := range program.Warnings {
		fmt.Fprintln(m.config.Stderr, "warning:", warning)
	}
	return nil
}

// Define declares a variable, under a name that is free, to hold a value of a compiled type t.
func (m *Machine) Define(name string, t types.Type, value any) {
	v := reflect.ValueOf(value)
	g := m.scope.Define(name, t)
	g.Addr = reflect.New(v.Type())
	g.Addr.Elem().Set(v)
}

// setFlag sets a flag, if there is one, that programs read without a lock: they see the change soon enough.
//
//go:norace
func setFlag(flag *bool, to bool) {
	if flag != nil {
		*flag = to
	}
}

func clone(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

// Close stops the goroutines that cells have left running.
func (m *Machine) Close() {
	m.close()
	if m.awaitExit(&m.goroutines) {
		m.types.lease.Release()
	}
}

package machine

import (
	"fmt"
	"go/types"
	"reflect"
	"regexp"
	"strings"
)

// A Failure is why a running cell stopped.
type Failure struct {
	Kind    Kind
	Message string
	Trace   []Frame // innermost first; may be empty

	// Undeclared is the variables that an interrupted statement was about to declare.
	Undeclared []*types.Var
}

// A Kind of failure.
type Kind string

// The kinds of failure.
const (
	Error     Kind = "error"          // an error that the cell did not take
	Panic     Kind = "panic"          // in the cell, a goroutine or a callback
	Exit      Kind = "exit"           // os.Exit, log.Fatal or runtime.Goexit
	Interrupt Kind = "interrupt"      // by the user
	Exhausted Kind = "out of memory"  // for the stack or the heap
	Fatal     Kind = "fatal error"    // it ended the process
	Internal  Kind = "internal error" // in gpnb
)

func (f *Failure) Error() string {
	text := f.Message
	if f.Kind == Panic {
		text = "panic: " + text
	}
	if len(f.Trace) > 0 && f.Trace[0].Line > 0 {
		text = f.Trace[0].String() + ": " + text
	}
	return text
}

// A Frame is a function and the place that it had reached.
type Frame struct {
	Function string // empty for a cell's statements
	Place
}

// A cursor is where a function notes the line that it has reached.
type cursor struct {
	title string
	at    *placeID
}

// A tracer holds a program's cursors, by function. It is the standard error of
// the program's interpreter, which names each function as a panic leaves it.
type tracer map[string]cursor

var panicReport = regexp.MustCompile(`panic: main\.(\w+)`)

const maxTrace = 12

func (t tracer) Write(report []byte) (int, error) {
	g, match := knownGoroutine(), panicReport.FindSubmatch(report)
	if g != nil {
		g.exitIfStopped() // a deep panic takes long to unwind
	}
	if g == nil || match == nil || len(g.trail) == maxTrace {
		return len(report), nil
	}
	if c, ok := t[string(match[1])]; ok {
		frame := Frame{c.title, c.at.place()}
		if n := len(g.trail); frame.Line > 0 && (n == 0 || g.trail[n-1] != frame) {
			g.trail = append(g.trail, frame)
		}
	}
	return len(report), nil
}

// A stop is a panic that a cell cannot recover.
type stop struct {
	Kind    Kind
	Message string
}

// Fail, called by a cell's code, stops the cell with an error.
func Fail(err error) { panic(&stop{Error, fmt.Sprint(err)}) }

// thrown carries a cell's own error through yaegi, which would call its Error method in every frame.
type thrown struct{ value error }

func (t thrown) String() string { return t.value.Error() }

// throw is the Panic operation.
func (m *Machine) throw(value any) {
	m.self().trail = nil
	if err, ok := value.(error); ok && m.types.forged(reflect.TypeOf(value)) != nil {
		panic(thrown{err})
	}
	panic(value)
}

// failure describes a panic that has reached the top of the goroutine.
func (g *goroutine) failure(r any) *Failure {
	trace := g.trail
	if s, ok := r.(*stop); ok {
		return &Failure{Kind: s.Kind, Message: s.Message, Trace: trace}
	}
	return &Failure{Kind: Panic, Message: fmt.Sprint(panicValue(r)), Trace: trace}
}

// A runtimeError, or a plainError, is a runtime.Error raised on Go's behalf.
type (
	runtimeError string
	plainError   string
)

func (e runtimeError) Error() string { return "runtime error: " + string(e) }
func (e plainError) Error() string   { return string(e) }
func (runtimeError) RuntimeError()   {}
func (plainError) RuntimeError()     {}

const errNil = runtimeError("invalid memory address or nil pointer dereference")

// panicValue returns what compiled Go would have panicked with. Yaegi works
// through package reflect, which has its own words for Go's run-time errors.
func panicValue(r any) any {
	switch r := r.(type) {
	case thrown:
		return r.value
	case *reflect.ValueError:
		if r.Kind == reflect.Invalid {
			return errNil
		}
	case string:
		switch has := func(words string) bool { return strings.Contains(r, words) }; {
		case !strings.HasPrefix(r, "reflect"):
		case has("index out of range"):
			return runtimeError("index out of range")
		case has("index out of bounds"):
			return runtimeError("slice bounds out of range")
		case has("using zero Value"), has("call of nil function"), has("through nil pointer"):
			return errNil
		case has("cannot convert slice"):
			fix := strings.NewReplacer("reflect: ", "", "to pointer to array", "to array or pointer to array", "to array", "to array or pointer to array")
			return runtimeError(fix.Replace(r))
		}
	}
	return r
}

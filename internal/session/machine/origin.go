package machine

import (
	"path"
	"runtime"
	"strings"
)

// compiledTrace returns the calls in the user's own compiled packages that led to a panic, innermost
// first. It must be called while that is being recovered, when they are still on the stack.
func (m *Machine) compiledTrace() (trace []Frame) {
	callers := make([]uintptr, 512)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	innermost := false // no cell's code has been passed since the last panic
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		switch {
		case f.Function == "runtime.gopanic": // yaegi raises it again in each function, and the first is the deepest
			trace, innermost = nil, true
		case strings.HasPrefix(f.Function, "github.com/traefik/yaegi/"):
			innermost = false
		case innermost && len(trace) < maxTrace:
			if file, ok := m.config.Library.UserFile(f.File); ok {
				trace = append(trace, Frame{path.Base(f.Function), Place{file, f.Line}})
			}
		}
	}
	return trace
}

package session

import (
	"errors"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/session/machine"
	"github.com/gpnb/gpnb/kernel"
)

// compileError names the error of a cell that was refused before it ran.
const compileError = "compile error"

// sources holds the code of each cell by its name, to be quoted in errors.
type sources map[string]string

func (s sources) add(c kernel.Cell) { s[machine.CellName(c.Count)] = c.Code }

// line returns a line of a cell, counting from 1, or "".
func (s sources) line(name string, number int) string {
	for text := range strings.Lines(s[name]) {
		if number--; number == 0 {
			return strings.TrimRight(text, "\r\n")
		}
	}
	return ""
}

// explain turns a cell's failure into what a front end shows.
func (s sources) explain(err error) *kernel.Error {
	var faults cell.Errors
	var failure *machine.Failure
	switch {
	case errors.As(err, &faults):
		e := &kernel.Error{Name: compileError, Value: faults.Error()}
		for _, fault := range faults {
			shown := dsl.Error{Message: fault.Error(), Source: s.line(fault.Pos.Filename, fault.Pos.Line), Offset: fault.Pos.Column - 1}
			e.Traceback = append(e.Traceback, strings.Split(shown.Error(), "\n")...)
		}
		return e
	case errors.As(err, &failure):
		e := &kernel.Error{Name: string(failure.Kind), Value: cut(failure.Error())}
		e.Traceback = strings.Split(cut(failure.Message), "\n")
		if failure.Kind == machine.Panic {
			e.Traceback[0] = "panic: " + e.Traceback[0]
		}
		for _, frame := range failure.Trace {
			if frame.Line == 0 {
				continue
			}
			where := "at " + frame.String()
			if frame.Function != "" {
				where += ", in " + frame.Function
			}
			e.Traceback = append(append(e.Traceback, where), quote(strings.TrimSpace(s.line(frame.Cell, frame.Line)))...)
		}
		return e
	}
	return &kernel.Error{Name: string(machine.Internal), Value: err.Error(), Traceback: []string{err.Error()}}
}

// annotate adds a sentence to both forms of an error.
func annotate(e *kernel.Error, sentence string) {
	e.Value += "\n" + sentence
	e.Traceback = append(e.Traceback, sentence)
}

// quote indents a line of code, or the start of a long one.
func quote(line string) []string {
	const indent, reach = "    ", 80
	if line == "" {
		return nil
	}
	if runes := []rune(line); len(runes) > reach {
		line = string(runes[:reach]) + "…"
	}
	return []string{indent + line}
}

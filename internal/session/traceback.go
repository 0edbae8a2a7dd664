package session

import (
	"errors"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/session/machine"
	"github.com/gpnb/gpnb/kernel"
)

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
		e := &kernel.Error{Name: "compile error", Value: faults.Error()}
		for _, fault := range faults {
			e.Traceback = append(e.Traceback, fault.Error())
			e.Traceback = append(e.Traceback, quote(s.line(fault.Pos.Filename, fault.Pos.Line), fault.Pos.Column)...)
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
			e.Traceback = append(append(e.Traceback, where), quote(strings.TrimSpace(s.line(frame.Cell, frame.Line)), 0)...)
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

// quote indents a line of code and, unless column is 0, puts a caret under that
// byte of it. Only the part near the caret is shown of a long line.
func quote(line string, column int) []string {
	const indent, reach = "    ", 80
	if line == "" {
		return nil
	}
	at := max(0, min(column-1, len(line)))
	before, after := []rune(line[:at]), []rune(line[at:])
	if len(before) > reach {
		before = append([]rune("…"), before[len(before)-reach:]...)
	}
	if len(after) > reach {
		after = append(after[:reach], '…')
	}
	lines := []string{indent + string(before) + string(after)}
	if column > 0 {
		blanks := strings.Map(func(r rune) rune {
			if r == '\t' {
				return r
			}
			return ' '
		}, string(before))
		lines = append(lines, indent+blanks+"^")
	}
	return lines
}

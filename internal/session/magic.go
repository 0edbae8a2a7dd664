package session

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"regexp"
	"strings"
	"unicode"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/near"
	"github.com/gpnb/gpnb/internal/session/machine"
	"github.com/gpnb/gpnb/kernel"
)

// A magic is a line that is not Go. It can stand only where a top-level
// statement could begin, so no valid Go is ever taken for one.
type magic struct {
	name, arg  string // the name is "!", "?", "??" or begins with %
	start, end int    // of the line
}

var magicLine = regexp.MustCompile(`(?m)^[ \t]*(?:(%%?\w*|!|\?\??)(.*)|([\pL\pN_.]+)(\?\??)[ \t\r]*)$`)

// nextMagic returns the first line of code, from an offset on, that may be a magic.
func nextMagic(code string, from int) (magic, bool) {
	if !strings.ContainsAny(code[from:], "%!?") {
		return magic{}, false
	}
	for _, at := range magicLine.FindAllStringSubmatchIndex(code[from:], -1) {
		if _, open := unfinished(code[from : from+at[0]]); open {
			continue
		}
		name, arg := at[2:4], at[4:6]
		if name[0] < 0 { // as in gp.Fit?
			name, arg = at[8:10], at[6:8]
		}
		text := code[from:]
		return magic{text[name[0]:name[1]], strings.TrimSpace(text[arg[0]:arg[1]]), from + at[0], from + at[1]}, true
	}
	return magic{}, false
}

// takesGo reports whether Go follows the magic's name, on its line.
func (m magic) takesGo() bool { return m.name == "%time" || m.name == "%%time" }

// goStart returns where Go resumes after the magic.
func (m magic) goStart(code string) int {
	if m.takesGo() {
		return m.start + strings.Index(code[m.start:], m.name) + len(m.name)
	}
	return m.end
}

// blankMagics leaves the Go of a cell, with every offset kept. On a last line of
// help that is the name asked about.
func blankMagics(code string) string {
	for m, ok := nextMagic(code, 0); ok; {
		end := m.goStart(code)
		if m.end == len(code) && (m.name[0] == '?' || m.name == "%help") && strings.HasSuffix(code, m.arg) {
			end = m.end - len(m.arg)
		}
		code = code[:m.start] + strings.Repeat(" ", end-m.start) + code[end:]
		m, ok = nextMagic(code, end)
	}
	return code
}

// runWithMagics runs a cell's magics, and the Go between them, in order.
func (s *Session) runWithMagics(ctx context.Context, c kernel.Cell, out kernel.Output) (*kernel.Display, error) {
	s.sources.add(c)
	r := &magicRun{Session: s, count: c.Count, code: c.Code, out: out}
	err := r.rest(ctx)
	if r.result == nil {
		return nil, err
	}
	return new(r.screen.place(*r.result, out)), err
}

// A magicRun is a cell that is being run a piece at a time.
type magicRun struct {
	*Session
	count  int
	code   string
	out    kernel.Output
	done   int   // bytes of the cell
	begun  bool  // a piece, or a magic with an effect, has run
	result *view // of the latest piece
}

func (r *magicRun) rest(ctx context.Context) error {
	code := r.code
	for {
		m, ok := nextSureMagic(r.Scope(), code, r.done)
		if !ok {
			return r.goUpTo(ctx, len(code))
		}
		if err := r.goUpTo(ctx, m.start); err != nil {
			return err
		}
		r.done = m.goStart(code)
		if err := r.magic(ctx, m); err != nil {
			return err
		}
	}
}

// nextSureMagic is like nextMagic, but passes over a ! that is Go.
func nextSureMagic(scope *cell.Scope, code string, done int) (magic, bool) {
	m, ok := nextMagic(code, done)
	for ok && m.name == "!" && m.isNegation(scope, code[done:m.start]) {
		m, ok = nextMagic(code, m.start+strings.IndexByte(code[m.start:], '!')+1)
	}
	return m, ok
}

var startsWithCall = regexp.MustCompile(`^[\pL\pN_.]+\(`)

// isNegation reports whether a line that begins with ! is Go. No shell command
// begins like a call, so a mistake in one is for the compiler to report.
func (m magic) isNegation(scope *cell.Scope, before string) bool {
	if startsWithCall.MatchString(m.arg) {
		return true
	}
	t := scope.Probe(before, "!"+m.arg).Type
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsBoolean != 0
}

// goUpTo runs the Go before an offset, placed so that errors name the cell's
// own lines and columns.
func (r *magicRun) goUpTo(ctx context.Context, end int) (err error) {
	before, code := r.code[:r.done], r.code[r.done:end]
	r.done = end
	if strings.TrimSpace(code) == "" {
		return nil
	}
	r.showResult()
	code = placedAfter(before, code)
	r.result, err = r.run(ctx, r.count, code)
	if err == nil {
		r.keepDocs(code)
	}
	if e, ok := errors.AsType[*kernel.Error](err); ok && e.Name == compileError {
		e.Traceback = append(e.Traceback, r.notRun(code))
	}
	r.begun = true
	return err
}

// notRun says how much of the cell was lost with a piece that was refused.
func (r *magicRun) notRun(piece string) string {
	if !r.begun {
		return "Nothing in this cell ran."
	}
	blank := strings.TrimSuffix(piece, strings.TrimLeftFunc(piece, unicode.IsSpace))
	return fmt.Sprintf("Nothing from line %d on ran.", 1+strings.Count(blank, "\n"))
}

// placedAfter pads code to the line and column at which before ends.
func placedAfter(before, code string) string {
	column := len(before) - strings.LastIndexByte(before, '\n') - 1
	return strings.Repeat("\n", strings.Count(before, "\n")) + strings.Repeat(" ", column) + code
}

// showResult displays the result of a piece that has turned out not to be the last.
func (r *magicRun) showResult() {
	if r.result != nil {
		r.console.flush()
		r.out.Display(r.screen.place(*r.result, r.out))
		r.result = nil
	}
}

func (r *magicRun) magic(ctx context.Context, m magic) error {
	r.console.flush()
	r.showResult()
	r.begun = r.begun || !m.takesGo()
	err := ctx.Err()
	if err == nil {
		err = r.dispatch(ctx, m)
	}
	switch err.(type) { //nolint:errorlint // an error of the cell's Go has its place already
	case nil, *kernel.Error:
		return err
	}
	if ctx.Err() != nil {
		return &kernel.Error{Name: string(machine.Interrupt), Value: "interrupted"}
	}
	line := 1 + strings.Count(r.code[:m.start], "\n")
	return &kernel.Error{Name: "magic error", Value: fmt.Sprintf("%s:%d: %v", machine.CellName(r.count), line, err)}
}

func (r *magicRun) dispatch(ctx context.Context, m magic) error {
	switch m.name {
	case "!":
		return runShell(ctx, m.arg, r.out)
	case "?", "??", "%help":
		return r.help(m)
	case "%time", "%%time":
		return r.time(ctx, m)
	case "%cd":
		return r.cd(m.arg)
	case "%who":
		return r.who(m.arg)
	case "%reset":
		if m.arg != "" && m.arg != "-f" { // IPython's way to skip a question
			return fmt.Errorf("%%reset takes no argument: it forgets every declaration")
		}
		clear(r.docs)
		return r.Reset()
	}
	return unknownMagic(m.name)
}

func unknownMagic(name string) error {
	if meant, ok := near.Name(name, magicNames); ok {
		return fmt.Errorf("there is no magic %s; did you mean %s?", name, meant)
	}
	return fmt.Errorf("there is no magic %s; there are %s", name, strings.Join(magicNames, ", "))
}

var magicNames = []string{"%cd", "%help", "%reset", "%time", "%who"}

// completeMagic completes the last line of code, if it is a magic's name or path.
func completeMagic(code string) (kernel.Completions, bool) {
	line := strings.LastIndexByte(code, '\n') + 1
	m, ok := nextMagic(blankMagics(code[:line] + " ")[:line]+code[line:], 0)
	switch {
	case !ok || m.start != line:
	case m.name[0] == '%' && strings.HasSuffix(code, m.name):
		return choose(code, len(code)-len(m.name), matchesOf("magic", magicNames)), true
	case m.name == "%cd":
		return completePath(code, strings.LastIndex(code, m.arg)), true
	case m.name == "!" && strings.ContainsAny(code[line:], " \t"):
		return completePath(code, strings.LastIndexAny(code, " \t")+1), true
	case m.name == "!":
		return kernel.Completions{}, true
	}
	return kernel.Completions{}, false
}

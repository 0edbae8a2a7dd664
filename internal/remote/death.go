package remote

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"strings"
)

// A Death is how a worker ended.
type Death struct {
	Cause string   // the runtime's words, such as "fatal error: concurrent map writes", or else the system's
	Stack []string // the functions of the goroutine that failed, innermost first, if the runtime printed them
	Notes []byte   // as the worker left them, or nil
}

func (d *Death) Error() string { return d.Cause }

// A crashReport is a worker's standard error. It keeps the start of what the runtime prints as it dies.
type crashReport struct {
	log     io.Writer
	text    []byte
	crashed bool // text starts with the crash; until then it is the latest text
}

const maxReport = 64 << 10

var (
	crashLine = regexp.MustCompile(`(?m)^(fatal error: |panic: |SIG[A-Z]+: ).*`)
	callLine  = regexp.MustCompile(`(?m)^(\S+)\(.*\)$`)
)

func (r *crashReport) Write(p []byte) (int, error) {
	_, _ = r.log.Write(p) // a log that is full must not hide the cause
	if r.crashed && len(r.text) >= maxReport {
		return len(p), nil
	}
	r.text = append(r.text, p...)
	if r.crashed {
		return len(p), nil
	}
	if at := crashLine.FindIndex(r.text); at != nil {
		r.text = r.text[at[0]:]
		r.crashed = true
	} else if len(r.text) > maxReport {
		r.text = bytes.Clone(r.text[len(r.text)-maxReport/2:])
	}
	return len(p), nil
}

func (r *crashReport) death(state *os.ProcessState) *Death {
	text := strings.TrimSpace(string(r.text))
	if !r.crashed {
		d := &Death{Cause: state.String()}
		if state.Exited() && text != "" { // it failed to start, and said why
			d.Cause += ": " + text[strings.LastIndexByte(text, '\n')+1:]
		}
		return d
	}
	d := &Death{Cause: crashLine.FindString(text)}
	_, stacks, _ := strings.Cut(text, "\ngoroutine ")
	first, _, _ := strings.Cut(stacks, "\n\n")
	for _, match := range callLine.FindAllStringSubmatch(first, -1) {
		d.Stack = append(d.Stack, match[1])
	}
	return d
}

package session

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"os"
	"sync"
	"unicode/utf8"

	"github.com/gpnb/gpnb/kernel"
)

// maxBacklog bounds what goroutines can print between cells; it is shown with the next one.
const maxBacklog = 1 << 20

// A console is the standard streams of a session's cells. They are real files,
// as os.Stdout must be.
type console struct {
	stdout, stderr *stream
	stdin          *os.File // empty; a reader stands in for it
	restore        func()

	mu      sync.Mutex
	out     kernel.Output // nil between cells
	backlog []func(kernel.Output)
	held    int // bytes in the backlog
}

func newConsole(capture bool) (c *console, err error) {
	c = &console{restore: func() {}}
	c.stdin, err = os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	c.stdout, err = newStream(func(text string) { c.write(kernel.Stdout, text) })
	if err != nil {
		return nil, errors.Join(err, c.stdin.Close())
	}
	c.stderr, err = newStream(func(text string) { c.write(kernel.Stderr, text) })
	if err != nil {
		return nil, errors.Join(err, c.stdin.Close(), c.stdout.close())
	}
	if capture {
		// Descriptor 2 is left alone: the runtime writes a fatal error there, and
		// would hang on a full pipe that nothing is left to read.
		stdout, stderr, logged := os.Stdout, os.Stderr, log.Writer()
		os.Stdout, os.Stderr = c.stdout.file, c.stderr.file
		log.SetOutput(c.orderedStderr())
		c.restore = func() {
			os.Stdout, os.Stderr = stdout, stderr
			log.SetOutput(logged)
		}
	}
	return c, nil
}

func (c *console) close() error {
	c.restore()
	return errors.Join(c.stdin.Close(), c.stdout.close(), c.stderr.close())
}

// attach sends output to out until detach is called, by when all has reached it.
func (c *console) attach(out kernel.Output) (detach func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, send := range c.backlog {
		send(out)
	}
	c.out, c.backlog, c.held = out, nil, 0
	return func() {
		c.flush()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.out = nil
	}
}

// deliver passes size bytes to the running cell's output, or keeps them for the next.
func (c *console) deliver(size int, send func(kernel.Output)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.out != nil:
		send(c.out)
	case c.held <= maxBacklog:
		c.held += size + 1
		if c.held > maxBacklog {
			send = func(out kernel.Output) { out.Write(kernel.Stderr, "(more output from goroutines was dropped)\n") }
		}
		c.backlog = append(c.backlog, send)
	}
}

func (c *console) write(name kernel.Stream, text string) {
	c.deliver(len(text), func(out kernel.Output) { out.Write(name, text) })
}

// flush returns once all that has been printed has been delivered.
func (c *console) flush() {
	c.stdout.flush()
	c.stderr.flush()
}

// output returns the running cell's output, or nil, with all printed text in it.
func (c *console) output() kernel.Output {
	c.flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.out
}

// orderedStderr returns a writer to standard error whose text keeps its place
// among that of standard output, as two pipes would not.
func (c *console) orderedStderr() io.Writer { return orderedWriter{c} }

type orderedWriter struct{ *console }

func (w orderedWriter) Write(p []byte) (int, error) {
	w.flush()
	w.write(kernel.Stderr, string(p))
	return len(p), nil
}

// A stream is a pipe whose text goes to a function.
type stream struct {
	file    *os.File
	marker  []byte // written to find out when what came before has been read
	reached chan struct{}
	mu      sync.Mutex // one marker at a time
}

func newStream(deliver func(text string)) (*stream, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &stream{file: w, marker: []byte("\x00" + rand.Text()), reached: make(chan struct{})}
	go s.pump(r, deliver)
	return s, nil
}

func (s *stream) pump(r *os.File, deliver func(text string)) {
	defer close(s.reached)
	defer r.Close()
	buf := make([]byte, 32<<10)
	for held := 0; ; {
		n, err := r.Read(buf[held:])
		if err != nil {
			return
		}
		data := buf[:held+n]
		for found := true; found; {
			var text []byte
			text, data, found = bytes.Cut(data, s.marker)
			if !found {
				whole := len(text) - s.unfinished(text)
				text, data = text[:whole], text[whole:]
			}
			if len(text) > 0 {
				deliver(string(text))
			}
			if found {
				s.reached <- struct{}{}
			}
		}
		held = copy(buf, data)
	}
}

// unfinished returns the length of a marker or character that has only begun at the end of text.
func (s *stream) unfinished(text []byte) int {
	for n := 1; n < len(s.marker) && n <= len(text); n++ {
		tail := text[len(text)-n:]
		if bytes.HasPrefix(s.marker, tail) || utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return n
		}
	}
	return 0
}

func (s *stream) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.file.Write(s.marker); err == nil {
		<-s.reached
	}
}

func (s *stream) close() error {
	if err := s.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

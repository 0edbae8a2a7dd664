package session

import (
	"context"
	"io"
	"sync"
)

// stdin reads lines from the front end, asking for each when it is needed.
type stdin struct {
	console *console
	context func() context.Context // of the cell that is reading

	mu     sync.Mutex
	unread string
}

func (in *stdin) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.unread == "" && len(p) > 0 {
		out := in.console.output()
		if out == nil {
			return 0, io.EOF
		}
		line, err := out.Input(in.context(), "", false)
		if err != nil {
			return 0, err
		}
		in.unread = line + "\n"
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

// Close lets stdin stand for a file where an io.ReadCloser is wanted.
func (in *stdin) Close() error { return nil }

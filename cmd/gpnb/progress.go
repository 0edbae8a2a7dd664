package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/gpnb/gpnb/internal/progress"
)

// withProgress prints why work is held up. If w is a terminal, it also shows work that takes over a second.
func withProgress(ctx context.Context, w io.Writer) context.Context {
	line := &statusLine{w: w, next: time.Now().Add(time.Second)}
	ctx = progress.WithNotices(ctx, line.notice)
	if !isTerminal(w) {
		return ctx
	}
	return progress.With(ctx, line.update)
}

// withNotices is withProgress for a command that draws no progress.
func withNotices(ctx context.Context, w io.Writer) context.Context {
	line := &statusLine{w: w}
	return progress.WithNotices(ctx, line.notice)
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// A statusLine is the last line of a terminal, which is drawn again and again.
type statusLine struct {
	w     io.Writer
	mu    sync.Mutex
	next  time.Time // the earliest for the next drawing
	width int       // of what is there
}

func (s *statusLine) update(u progress.Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u.Done {
		s.erase()
	} else if time.Now().After(s.next) {
		text := fmt.Sprintf("%s %3.0f%%  %s", u.Task, 100*u.Fraction, u.Detail)
		s.width = max(s.width, len(text))
		s.next = time.Now().Add(200 * time.Millisecond)
		fmt.Fprintf(s.w, "\r%-*s", s.width, text)
	}
}

// notice prints a line that stays, with the time, since a log may be read hours later.
func (s *statusLine) notice(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	fmt.Fprintln(s.w, time.Now().Format(time.DateTime), text)
}

func (s *statusLine) erase() {
	if s.width > 0 {
		fmt.Fprintf(s.w, "\r%*s\r", s.width, "")
		s.width = 0
	}
}

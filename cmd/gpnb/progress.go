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

// withProgress shows work that takes over a second on one line, if w is a terminal.
func withProgress(ctx context.Context, w io.Writer) context.Context {
	f, ok := w.(*os.File)
	if !ok {
		return ctx
	}
	if info, err := f.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return ctx
	}
	var mu sync.Mutex
	next, width := time.Now().Add(time.Second), 0
	return progress.With(ctx, func(u progress.Update) {
		mu.Lock()
		defer mu.Unlock()
		if u.Done && width > 0 {
			fmt.Fprintf(w, "\r%*s\r", width, "")
			width = 0
		} else if !u.Done && time.Now().After(next) {
			line := fmt.Sprintf("%s %3.0f%%  %s", u.Task, 100*u.Fraction, u.Detail)
			width, next = max(width, len(line)), time.Now().Add(200*time.Millisecond)
			fmt.Fprintf(w, "\r%-*s", width, line)
		}
	})
}

package session

import (
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"strings"
	"sync"
	"time"

	"github.com/gpnb/gpnb/internal/progress"
	"github.com/gpnb/gpnb/kernel"
)

const (
	progressDelay    = time.Second // quicker work shows nothing
	progressInterval = 200 * time.Millisecond
)

// A progressBar draws a cell's long work in one display, which it updates in
// place and empties when the work ends.
type progressBar struct {
	out kernel.Output

	mu      sync.Mutex
	latest  progress.Update
	since   time.Time   // the start of the cell, or the end of its previous work
	timer   *time.Timer // set while there is work
	id      string      // of the display, once there is one
	visible bool
	closed  bool
}

// withProgress returns a context whose work is drawn on out until end is called.
func withProgress(ctx context.Context, out kernel.Output) (_ context.Context, end func()) {
	b := &progressBar{out: out, since: time.Now()}
	return progress.With(ctx, b.report), func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.closed = true
		b.erase()
	}
}

func (b *progressBar) report(u progress.Update) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.latest = u
	if u.Done {
		b.erase()
	} else if b.timer == nil && !b.closed {
		b.timer = time.AfterFunc(max(progressInterval, progressDelay-time.Since(b.since)), b.draw)
	}
}

func (b *progressBar) erase() {
	if b.timer != nil {
		b.timer.Stop()
	}
	if b.visible {
		b.out.Update(kernel.Display{ID: b.id})
	}
	b.timer, b.visible, b.since = nil, false, time.Now()
}

func (b *progressBar) draw() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer == nil {
		return
	}
	show := b.out.Update
	if b.id == "" {
		b.id, show = rand.Text(), b.out.Display // unique across restarts, too
	}
	show(kernel.Display{ID: b.id, Data: progressForms(b.latest, time.Since(b.since))})
	b.visible = true
	b.timer.Reset(progressInterval)
}

// A notebook that is saved during the work keeps the bar, and once the page is reloaded no update
// can reach that. So a bar hides itself unless it is drawn again. Where this style is stripped,
// as from a saved notebook that is not trusted, it never shows.
const progressStyle = `<style>
.gpnb-progress {display: block !important; overflow: hidden; animation: gpnb-expire 0s 2s forwards}
@keyframes gpnb-expire {to {visibility: hidden; height: 0}}
</style>`

func progressForms(u progress.Update, elapsed time.Duration) map[string][]byte {
	percent := 0
	if u.Fraction > 0 {
		percent = int(100 * min(u.Fraction, 1))
	}
	status := fmt.Sprintf("%d%%, %v", percent, elapsed.Truncate(time.Second))
	if u.Detail != "" {
		status += ", " + u.Detail
	}
	line, more, long := strings.Cut(status, "\n")
	if long {
		more = `<pre class="tex2jax_ignore mathjax_ignore">` + html.EscapeString(more) + "</pre>"
	}
	return map[string][]byte{
		"text/plain": fmt.Appendf(nil, "%s [%-20s] %s", u.Task, strings.Repeat("=", percent/5), status),
		"text/html": fmt.Appendf(nil, `%s<div class="gpnb-progress" style="display:none">%s <progress max="100" value="%d" style="vertical-align:middle"></progress> %s%s</div>`,
			progressStyle, html.EscapeString(u.Task), percent, html.EscapeString(line), more),
	}
}

package kernel

import (
	"sync"
	"time"
	"unicode/utf8"
)

// Text is gathered for flushInterval, or up to flushSize bytes, into one
// message: front ends choke on a message for each line.
const (
	flushInterval = 50 * time.Millisecond
	flushSize     = 1 << 20
)

// An output is the [Output] of one request. It outlives the request, for the
// sake of goroutines that the cell leaves running.
type output struct {
	kernel     *kernel
	request    request
	cell       string // tells it from the notebook's other cells
	silent     bool
	allowStdin bool
	ended      chan struct{} // closed when the cell ends

	mu      sync.Mutex
	stream  Stream            // of the pending text
	pending []byte            // whole characters, not yet published
	partial map[Stream]string // the start of a character that a write cut in two
	timer   *time.Timer
}

func (o *output) Write(stream Stream, text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	text = o.partial[stream] + text
	whole := wholeCharacters(text)
	if o.partial == nil {
		o.partial = make(map[Stream]string)
	}
	o.partial[stream] = text[whole:]
	o.gather(stream, text[:whole])
}

// wholeCharacters returns the length of text without its last character, if
// that one is unfinished.
func wholeCharacters(text string) int {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRuneInString(text[i:]) {
				return i
			}
			break
		}
	}
	return len(text)
}

func (o *output) gather(stream Stream, text string) {
	if text == "" {
		return
	}
	if stream != o.stream {
		o.flushLocked()
		o.stream = stream
	}
	o.pending = append(o.pending, text...)
	if len(o.pending) >= flushSize {
		o.flushLocked()
	} else if o.timer == nil {
		o.timer = time.AfterFunc(flushInterval, o.flush)
	}
}

func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flushLocked()
}

func (o *output) flushLocked() {
	if o.timer != nil {
		o.timer.Stop()
		o.timer = nil
	}
	if len(o.pending) > 0 {
		o.send("stream", object{"name": o.stream, "text": string(o.pending)})
		o.pending = nil
	}
}

// finish publishes all the text, with characters that will never be completed.
func (o *output) finish() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, stream := range []Stream{Stdout, Stderr} {
		o.gather(stream, o.partial[stream])
	}
	clear(o.partial)
	o.flushLocked()
}

func (o *output) Display(d Display) { o.display("display_data", d) }

func (o *output) Update(d Display) {
	if d.ID != "" {
		o.display("update_display_data", d)
	}
}

func (o *output) display(kind string, d Display) {
	content := d.content()
	content["transient"] = d.transient()
	o.publish(kind, content)
}

func (d Display) transient() object {
	if d.ID == "" {
		return object{}
	}
	return object{"display_id": d.ID}
}

func (o *output) Clear(wait bool) { o.publish("clear_output", object{"wait": wait}) }

// publish sends a message after any text that was written before it.
func (o *output) publish(kind string, content object) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flushLocked()
	o.send(kind, content)
}

func (o *output) send(kind string, content object) {
	if !o.silent {
		o.kernel.iopub.keepPace()
		o.kernel.iopub.publish(o.request.message, kind, content)
	}
}

package kernel

import (
	"context"
	"io"
	"time"
)

// endOfInput is what a console replies when the user presses Ctrl-D.
const endOfInput = "\x04"

func (o *output) Input(ctx context.Context, prompt string, password bool) (string, error) {
	if !o.allowStdin || isClosed(o.ended) {
		return "", io.EOF
	}
	k := o.kernel
	select {
	case k.inputTurn <- struct{}{}:
		defer func() { <-k.inputTurn }()
	case <-ctx.Done():
		return "", ctx.Err()
	case <-o.ended:
		return "", io.EOF
	}

	// A client's stdin socket has the identity of its shell socket.
	var client *peer
	if !poll(time.Now().Add(joinTimeout), func() bool {
		client = k.stdin.find(o.request.from.identity)
		return client != nil
	}) {
		return "", io.EOF
	}
	for len(k.stdin.requests) > 0 {
		<-k.stdin.requests // a late answer to an abandoned prompt
	}
	o.flush()
	frames, id := k.codec.encode(o.request.route, "input_request", o.request.message, object{"prompt": prompt, "password": password})
	client.send(pack(frames))
	return o.awaitInput(ctx, id)
}

func (o *output) awaitInput(ctx context.Context, id string) (string, error) {
	for {
		select {
		case reply := <-o.kernel.stdin.requests:
			var content struct {
				Value string `json:"value"`
			}
			// jupyter_client names no parent in its replies.
			answers := reply.kind == "input_reply" && (reply.parentID == "" || reply.parentID == id)
			if !answers || reply.parse(&content) != nil {
				continue
			}
			if content.Value == endOfInput {
				return "", io.EOF
			}
			return content.Value, nil
		case <-ctx.Done():
			return "", ctx.Err()
		case <-o.ended:
			return "", io.EOF
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

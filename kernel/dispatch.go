package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"
	"time"
)

// joinTimeout is how long a new client's requests wait for an IOPub subscriber.
// A client connects its channels in no set order, and output that is published
// before it subscribes is lost.
const joinTimeout = time.Second

// A handler returns the content of the reply to a request, or nil for none.
type handler func(context.Context, request) (object, error)

func (k *kernel) serveShell(ctx context.Context) {
	handlers := map[string]handler{
		"kernel_info_request": k.kernelInfo,
		"execute_request":     k.execute,
		"complete_request":    k.complete,
		"inspect_request":     k.inspect,
		"is_complete_request": k.isComplete,
		"history_request":     k.history.reply,
		"comm_info_request":   k.commInfo,
		"comm_open":           k.refuseComm,
		"comm_msg":            k.commMessage,
		"comm_close":          k.commClose,
		"shutdown_request":    k.shutdown,
	}
	for ctx.Err() == nil {
		if len(k.stranded) > 0 {
			req := k.stranded[0]
			k.stranded = k.stranded[1:]
			handle := handlers[req.kind]
			if req.kind == "execute_request" {
				handle = k.abort
			}
			k.dispatch(ctx, k.shell, req, handle)
			continue
		}
		select {
		case req := <-k.shell.requests:
			k.iopub.awaitSubscriber(req.from.joined.Add(joinTimeout))
			k.iopub.keepPace()
			k.dispatch(ctx, k.shell, req, handlers[req.kind])
		case <-ctx.Done():
		}
	}
}

// serveControl answers while a cell runs, so it never calls the evaluator.
func (k *kernel) serveControl(ctx context.Context) {
	handlers := map[string]handler{
		"kernel_info_request": k.kernelInfo,
		"interrupt_request":   k.interruptRequest,
		"shutdown_request":    k.shutdown,
	}
	for {
		select {
		case req := <-k.control.requests:
			k.dispatch(ctx, k.control, req, handlers[req.kind])
		case <-ctx.Done():
			return
		}
	}
}

// dispatch brackets a request with the statuses busy and idle. A message with
// no handler gets no reply, as the specification allows.
func (k *kernel) dispatch(ctx context.Context, channel *router, req request, handle handler) {
	if channel == k.shell {
		// From the moment a client sees the kernel busy, it can interrupt.
		var cancel context.CancelFunc
		ctx, cancel = k.interruptible(ctx)
		defer cancel()
		k.serving.Store(req.message)
	}
	k.publishStatus(req.message, "busy")
	defer k.publishStatus(req.message, "idle")
	if channel == k.shell && req.kind != "comm_msg" {
		k.settleComms(ctx)
	}
	if handle == nil {
		return
	}
	content, err := guarded(func() (object, error) { return handle(ctx, req) })
	if err != nil {
		content = errorReply(err)
	}
	if action, ok := strings.CutSuffix(req.kind, "_request"); ok {
		channel.reply(req, action+"_reply", content)
	}
}

// guarded turns a fault in the evaluator into an error, which spares the
// notebook's state.
func guarded[T any](call func() (T, error)) (result T, err error) {
	defer func() {
		if r := recover(); r != nil {
			value := fmt.Sprintf("internal error in the kernel: %v", r)
			err = &Error{Name: "InternalError", Value: value, Traceback: []string{value, string(debug.Stack())}}
		}
	}()
	return call()
}

// parse reads the request's content into a struct that holds its defaults.
func (req request) parse(content any) error {
	if err := json.Unmarshal(req.content, content); err != nil {
		return &Error{Name: "BadRequest", Value: fmt.Sprintf("malformed %s: %v", req.kind, err)}
	}
	return nil
}

func (k *kernel) publishStatus(parent *message, state string) {
	k.iopub.publish(parent, "status", object{"execution_state": state})
}

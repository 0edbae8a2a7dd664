package kernel

import (
	"context"
	"maps"
	"slices"
	"time"
)

// After a failure, the requests that keep coming at most settleGap apart, for
// up to settleLimit, are part of the same batch.
const (
	settleGap   = 50 * time.Millisecond
	settleLimit = 2 * time.Second
)

type executeRequest struct {
	Code            string            `json:"code"`
	Silent          bool              `json:"silent"`
	StoreHistory    bool              `json:"store_history"`
	UserExpressions map[string]string `json:"user_expressions"`
	AllowStdin      bool              `json:"allow_stdin"`
	StopOnError     bool              `json:"stop_on_error"`
}

func (k *kernel) execute(ctx context.Context, req request) (object, error) {
	content := executeRequest{StoreHistory: true, StopOnError: true}
	var reply object
	var result *Display
	err := req.parse(&content)
	if err == nil {
		result, err = k.runCell(ctx, req, content)
	}
	if err == nil {
		reply = object{"status": "ok", "payload": payload(result), "user_expressions": k.evaluate(ctx, req, content.UserExpressions)}
	} else {
		reply = errorReply(err)
		if content.StopOnError && !content.Silent {
			k.strandQueue()
		}
	}
	reply["execution_count"] = k.history.count()
	return reply, nil
}

func (k *kernel) runCell(ctx context.Context, req request, content executeRequest) (*Display, error) {
	cell := k.nextCell(content.Code)
	stored := content.StoreHistory && !content.Silent
	if stored {
		k.history.add(content.Code)
	}
	count := k.history.count()
	out := &output{kernel: k, request: req, silent: content.Silent, allowStdin: content.AllowStdin}
	out.publish("execute_input", object{"code": content.Code, "execution_count": count})
	if !content.Silent {
		out.cell = k.replaceCell(req, content.Code)
	}

	result, err := k.call(ctx, cell, out)
	switch {
	case err != nil:
		out.publish("error", errorContent(err))
	case result != nil && !result.Page:
		shown := result.content()
		shown["execution_count"] = count
		if result.ID != "" {
			shown["transient"] = result.transient()
		}
		out.publish("execute_result", shown)
		if stored {
			k.history.setOutput(string(result.Data["text/plain"]))
		}
	}
	return result, err
}

// payload hands a result that is for the pager to the client that asked for it.
func payload(result *Display) []object {
	if result == nil || !result.Page {
		return []object{}
	}
	data, _ := result.Bundle()
	return []object{{"source": "page", "data": data, "start": 0}}
}

// nextCell gives code that is not stored the next number too, rather than that
// of an earlier cell, whose lines a later traceback may quote.
func (k *kernel) nextCell(code string) Cell { return Cell{Code: code, Count: k.history.count() + 1} }

func (k *kernel) call(ctx context.Context, cell Cell, out *output) (*Display, error) {
	out.ended = make(chan struct{})
	defer close(out.ended)
	defer out.finish()
	return guarded(func() (*Display, error) {
		if out.silent {
			return k.eval.Execute(ctx, cell, out)
		}
		return k.eval.Execute(ctx, cell, commOutput{out})
	})
}

// evaluate answers a request's user_expressions. Each fails on its own.
func (k *kernel) evaluate(ctx context.Context, req request, expressions map[string]string) object {
	values := object{}
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		result, err := k.call(ctx, k.nextCell(expressions[name]), &output{kernel: k, request: req, silent: true})
		if err != nil {
			values[name] = errorReply(err)
			continue
		}
		if result == nil {
			result = &Display{}
		}
		value := result.content()
		value["status"] = "ok"
		values[name] = value
	}
	return values
}

// strandQueue sets aside the requests that were sent along with a failed cell.
// A cell can fail before the rest of a "run all" has arrived, so it waits for a
// pause. It does so before the reply leaves: whatever a client sends on seeing
// the failure must run.
func (k *kernel) strandQueue() {
	limit := time.After(settleLimit)
	for {
		select {
		case req := <-k.shell.requests:
			k.stranded = append(k.stranded, req)
		case <-time.After(settleGap):
			if len(k.shell.requests) == 0 {
				return
			}
		case <-limit:
			return
		}
	}
}

// abort answers a stranded cell without running it. The status is the one that
// ipykernel sends and front ends act on.
func (k *kernel) abort(context.Context, request) (object, error) {
	return object{"status": "aborted", "execution_count": k.history.count()}, nil
}

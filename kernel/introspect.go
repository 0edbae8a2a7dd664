package kernel

import (
	"context"
	"unicode/utf8"
)

// parseCursor returns a request's code and its cursor as a byte offset. The
// protocol counts code points.
func (req request) parseCursor() (code string, offset int, err error) {
	content := struct {
		Code   string `json:"code"`
		Cursor int    `json:"cursor_pos"`
	}{Cursor: -1}
	if err := req.parse(&content); err != nil {
		return "", 0, err
	}
	position := 0
	for offset := range content.Code {
		if position == content.Cursor {
			return content.Code, offset, nil
		}
		position++
	}
	return content.Code, len(content.Code), nil
}

func (k *kernel) complete(_ context.Context, req request) (object, error) {
	code, cursor, err := req.parseCursor()
	if err != nil {
		return nil, err
	}
	found := k.eval.Complete(code, cursor)
	if len(found.Matches) == 0 {
		found.Start, found.End = cursor, cursor
	}
	start, end := utf8.RuneCountInString(code[:found.Start]), utf8.RuneCountInString(code[:found.End])
	matches, details := []string{}, []object{}
	for _, m := range found.Matches {
		matches = append(matches, m.Text)
		details = append(details, object{"start": start, "end": end, "text": m.Text, "type": m.Kind, "signature": m.Signature})
	}
	return object{
		"status":       "ok",
		"matches":      matches,
		"cursor_start": start,
		"cursor_end":   end,
		"metadata":     object{"_jupyter_types_experimental": details}, // read by JupyterLab
	}, nil
}

func (k *kernel) inspect(_ context.Context, req request) (object, error) {
	code, cursor, err := req.parseCursor()
	if err != nil {
		return nil, err
	}
	reply := Display{}.content()
	help := k.eval.Inspect(code, cursor)
	if help != nil {
		reply = help.content()
	}
	reply["status"], reply["found"] = "ok", help != nil
	return reply, nil
}

func (k *kernel) isComplete(_ context.Context, req request) (object, error) {
	code, _, err := req.parseCursor()
	if err != nil {
		return nil, err
	}
	status, indent := k.eval.IsComplete(code)
	if status == Incomplete {
		return object{"status": status, "indent": indent}, nil
	}
	return object{"status": status}, nil
}

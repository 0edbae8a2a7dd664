package kernel

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"
)

// Bundle returns the display's data and metadata as messages and notebook files
// hold them: JSON as it is, text as strings and binary forms in base64.
func (d Display) Bundle() (data, metadata map[string]json.RawMessage) {
	data = make(map[string]json.RawMessage, len(d.Data))
	for mime, value := range d.Data {
		switch {
		case strings.HasSuffix(mime, "json") && json.Valid(value) && utf8.Valid(value):
			data[mime] = value
		case isText(mime):
			data[mime] = marshal(string(value))
		default:
			data[mime] = marshal(append([]byte{}, value...)) // nil would become null
		}
	}
	metadata = make(map[string]json.RawMessage, len(d.Metadata))
	for mime, value := range d.Metadata {
		if json.Valid(value) {
			metadata[mime] = value
		}
	}
	return data, metadata
}

func isText(mime string) bool {
	return strings.HasPrefix(mime, "text/") || mime == "application/javascript" ||
		strings.HasSuffix(mime, "xml") || strings.HasSuffix(mime, "json")
}

func (d Display) content() object {
	data, metadata := d.Bundle()
	return object{"data": data, "metadata": metadata}
}

// AsError describes any failure of [Evaluator.Execute] as a front end shows it.
// The traceback is never empty, as it is all that most front ends show.
func AsError(err error) *Error {
	e := Error{Name: "Error", Value: err.Error()}
	if known, ok := errors.AsType[*Error](err); ok {
		e = *known
	}
	if len(e.Traceback) == 0 {
		e.Traceback = strings.Split(e.Value, "\n")
	}
	return &e
}

func errorContent(err error) object {
	e := AsError(err)
	return object{"ename": e.Name, "evalue": e.Value, "traceback": e.Traceback}
}

func errorReply(err error) object {
	reply := errorContent(err)
	reply["status"] = "error"
	return reply
}

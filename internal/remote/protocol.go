package remote

import (
	"encoding/json"

	"github.com/gpnb/gpnb/kernel"
)

// A method is one of an interface of package kernel. Its comment names the fields
// of the call that it reads and, after the colon, those of the reply that it sets.
type method int

// The worker answers these.
const (
	execute    method = iota // Cell, HasComms, ClosedComms: Display, Error
	complete                 // Text, Cursor: Completions
	inspect                  // Text, Cursor: Display
	isComplete               // Text: Status, Text
	receive                  // Comm, Text
	settle                   // Comm
)

// The kernel's process answers these.
const (
	write      method = iota + settle + 1 // Stream, Text
	display                               // Display
	update                                // Display
	erase                                 // Flag
	input                                 // Text, Flag: Text, Flag (there is no answer)
	openComm                              // Text, Message, Flag (it settles): Text
	sendComm                              // Comm, Message
	closeComm                             // Comm
	commClosed                            // Comm: Flag
	notice                                // Text
)

type call struct {
	Method      method
	Cell        kernel.Cell
	HasComms    bool
	ClosedComms []string // since the last cell; the worker lets go of their handlers
	Text        string
	Cursor      int
	Flag        bool
	Stream      kernel.Stream
	Display     kernel.Display
	Comm        string
	Message     commMessage
}

type reply struct {
	Display     *kernel.Display
	Error       *kernel.Error
	Completions kernel.Completions
	Status      kernel.Completeness
	Text        string
	Flag        bool
	Panic       string
}

// A commMessage is a [kernel.CommMessage] whose values have been turned into JSON.
type commMessage struct {
	Data, Metadata map[string]json.RawMessage
	Buffers        [][]byte
}

func pack(m kernel.CommMessage) commMessage {
	encode := func(values map[string]any) map[string]json.RawMessage {
		encoded := map[string]json.RawMessage{}
		for name, value := range values {
			text, err := json.Marshal(value)
			if err != nil {
				panic(err) // against the contract of a CommMessage
			}
			encoded[name] = text
		}
		return encoded
	}
	return commMessage{Data: encode(m.Data), Metadata: encode(m.Metadata), Buffers: m.Buffers}
}

func (m commMessage) unpack() kernel.CommMessage {
	widen := func(encoded map[string]json.RawMessage) map[string]any {
		values := map[string]any{}
		for name, text := range encoded {
			values[name] = text
		}
		return values
	}
	return kernel.CommMessage{Data: widen(m.Data), Metadata: widen(m.Metadata), Buffers: m.Buffers}
}

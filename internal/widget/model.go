package widget

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"

	"github.com/gpnb/gpnb/kernel"
)

const (
	target          = "jupyter.widget"
	protocolVersion = "2.1.0"
	moduleVersion   = "2.0.0" // of both modules, in ipywidgets 8
	baseModule      = "@jupyter-widgets/base"
	controlsModule  = "@jupyter-widgets/controls"
)

// A state holds a model's attributes. Those left out have the front end's defaults.
type state map[string]any

// A model is the kernel's copy of one widget.
type model struct {
	comm  kernel.Comm
	state state

	// changed, if set, vets the front end's new value of an attribute.
	changed func(name string, value float64) (accepted bool)
	clicked func()
}

// identity returns the attributes that tell the front end which classes to use.
func identity(name string) state {
	modelModule, viewModule, view := controlsModule, controlsModule, name
	switch name {
	case "Layout":
		modelModule, viewModule = baseModule, baseModule
	case "SliderStyle":
		viewModule, view = baseModule, "Style"
	}
	return state{
		"_model_name": name + "Model", "_model_module": modelModule, "_model_module_version": moduleVersion,
		"_view_name": view + "View", "_view_module": viewModule, "_view_module_version": moduleVersion,
	}
}

func openModel(out kernel.CommOutput, name string, attributes state, settle func(context.Context)) *model {
	m := &model{state: identity(name)}
	maps.Copy(m.state, attributes)
	first := m.state.message()
	first.Metadata = map[string]any{"version": protocolVersion}
	m.comm = out.OpenComm(target, first, kernel.CommHandler{Receive: m.receive, Settle: settle})
	return m
}

// reference is how another model's state names this one.
func (m *model) reference() string { return "IPY_MODEL_" + m.comm.ID() }

// message moves binary values out of the JSON, into buffers.
func (s state) message() kernel.CommMessage {
	var buffers [][]byte
	plain, paths := state{}, [][]string{}
	for name, value := range s {
		if data, binary := value.([]byte); binary {
			paths, buffers = append(paths, []string{name}), append(buffers, data)
		} else {
			plain[name] = value
		}
	}
	return kernel.CommMessage{Data: map[string]any{"state": plain, "buffer_paths": paths}, Buffers: buffers}
}

func (m *model) send(method string, change state) {
	maps.Copy(m.state, change)
	message := change.message()
	message.Data["method"] = method
	m.comm.Send(message)
}

func (m *model) update(change state) { m.send("update", change) }

// change sends those of some attributes that differ from the front end's.
func (m *model) change(attributes state) {
	maps.DeleteFunc(attributes, func(name string, value any) bool { return reflect.DeepEqual(value, m.state[name]) })
	if len(attributes) > 0 {
		m.update(attributes)
	}
}

func (m *model) receive(data json.RawMessage) {
	var message struct {
		Method  string
		State   state
		Content struct{ Event string }
	}
	if json.Unmarshal(data, &message) != nil {
		return
	}
	switch message.Method {
	case "request_state": // from a page that has been reloaded
		m.update(m.state)
	case "custom":
		if m.clicked != nil && message.Content.Event == "click" {
			m.clicked()
		}
	case "update":
		for name, value := range message.State {
			if number, ok := value.(float64); ok && m.changed != nil && m.changed(name, number) {
				m.send("echo_update", state{name: number}) // for the notebook's other windows
			} else if kept, known := m.state[name]; known {
				m.update(state{name: kept})
			}
		}
	}
}

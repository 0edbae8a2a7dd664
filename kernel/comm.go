package kernel

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
)

// A CommOutput is an [Output] whose front end is live, and so can hold comms.
// Every cell that a kernel runs has one, unless the cell is silent.
type CommOutput interface {
	Output
	// OpenComm opens a comm to a target in the front end. The kernel closes it
	// when the cell is run again or deleted, which erases the cell's output.
	OpenComm(target string, first CommMessage, handler CommHandler) Comm
}

// A Comm is a two-way channel to an object in the front end, such as a widget.
// It is safe for concurrent use.
type Comm interface {
	ID() string
	// Send does nothing once the comm is closed.
	Send(m CommMessage)
	Close()
	// Closed reports whether either side has closed the comm.
	Closed() bool
}

// A CommMessage is what the kernel's side of a comm sends.
type CommMessage struct {
	Data, Metadata map[string]any // they must be valid as JSON
	Buffers        [][]byte
}

// A CommHandler takes what the front end sends on a comm. Like an [Evaluator]'s
// methods, its functions are called one at a time, so never while a cell runs.
type CommHandler struct {
	// Receive takes the data of one message. It should be quick.
	Receive func(data json.RawMessage)
	// Settle, if set, follows each burst of messages, before any other request is
	// served. Slow work belongs here, where it is done once however many messages
	// were waiting. An interrupt cancels ctx.
	Settle func(ctx context.Context)
}

type commOutput struct{ *output }

type comm struct {
	kernel           *kernel
	id, target, cell string
}

func (o commOutput) OpenComm(target string, first CommMessage, handler CommHandler) Comm {
	k := o.kernel
	c := &comm{kernel: k, id: rand.Text(), target: target, cell: o.cell}
	k.mu.Lock()
	k.comms[c.id] = openComm{c, handler}
	k.mu.Unlock()
	c.publish("comm_open", object{"target_name": target}, first)
	return c
}

// An openComm is the only hold on a handler, so that closing releases all that it refers to.
type openComm struct {
	*comm
	handler CommHandler
}

func (c *comm) ID() string { return c.id }

func (c *comm) Send(m CommMessage) {
	if !c.Closed() {
		c.kernel.iopub.keepPace()
		c.publish("comm_msg", object{}, m)
	}
}

func (c *comm) Close() {
	if c.kernel.forgetComm(c.id) {
		c.publish("comm_close", object{}, CommMessage{})
	}
}

func (c *comm) Closed() bool {
	_, open := c.kernel.findComm(c.id)
	return !open
}

func (c *comm) publish(kind string, content object, m CommMessage) {
	orEmpty := func(o map[string]any) object {
		if o == nil {
			return object{}
		}
		return o
	}
	k := c.kernel
	content["comm_id"], content["data"] = c.id, orEmpty(m.Data)
	frames, _ := k.codec.encodeWithMetadata([][]byte{[]byte(kind)}, kind, k.serving.Load(), orEmpty(m.Metadata), content)
	k.iopub.broadcast(kind, append(frames, m.Buffers...))
}

func (k *kernel) findComm(id string) (c openComm, open bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	c, open = k.comms[id]
	return c, open
}

func (k *kernel) forgetComm(id string) (wasOpen bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	_, wasOpen = k.comms[id]
	delete(k.comms, id)
	return wasOpen
}

func (k *kernel) commsWhere(match func(*comm) bool) (found []*comm) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, c := range k.comms {
		if match(c.comm) {
			found = append(found, c.comm)
		}
	}
	return found
}

func (k *kernel) closeComms(match func(*comm) bool) {
	for _, c := range k.commsWhere(match) {
		c.Close()
	}
}

// replaceCell closes the comms of the outputs that a cell's run has erased, and
// returns the cell's name. Where the front end gives none, its code serves.
func (k *kernel) replaceCell(req request, code string) string {
	var about struct {
		ID      string   `json:"cellId"`
		Deleted []string `json:"deletedCells"`
	}
	_ = json.Unmarshal(req.metadata, &about) // JupyterLab's custom, which others need not follow
	name := cmp.Or(about.ID, code)
	k.closeComms(func(c *comm) bool { return c.cell == name || slices.Contains(about.Deleted, c.cell) })
	return name
}

type commRequest struct {
	ID     string          `json:"comm_id"`
	Target string          `json:"target_name"`
	Data   json.RawMessage `json:"data"`
}

func (k *kernel) commInfo(_ context.Context, req request) (object, error) {
	var content commRequest
	if err := req.parse(&content); err != nil {
		return nil, err
	}
	comms := object{}
	for _, c := range k.commsWhere(func(c *comm) bool { return content.Target == "" || c.target == content.Target }) {
		comms[c.id] = object{"target_name": c.target}
	}
	return object{"status": "ok", "comms": comms}, nil
}

// refuseComm closes a comm that the front end opens, as the kernel has no targets.
func (k *kernel) refuseComm(_ context.Context, req request) (object, error) {
	var content commRequest
	if err := req.parse(&content); err != nil {
		return nil, err
	}
	k.iopub.publish(req.message, "comm_close", object{"comm_id": content.ID, "data": object{}})
	return nil, nil
}

func (k *kernel) commClose(_ context.Context, req request) (object, error) {
	var content commRequest
	err := req.parse(&content)
	k.forgetComm(content.ID)
	return nil, err
}

func (k *kernel) commMessage(ctx context.Context, req request) (object, error) {
	var content commRequest
	err := req.parse(&content)
	if c, open := k.findComm(content.ID); open && err == nil {
		k.callHandler(func() { c.handler.Receive(content.Data) })
		if c.handler.Settle != nil && !slices.Contains(k.unsettled, c.id) {
			k.unsettled = append(k.unsettled, c.id)
		}
	}
	if len(k.stranded) == 0 && len(k.shell.requests) == 0 {
		k.settleComms(ctx)
	}
	return nil, err
}

func (k *kernel) settleComms(ctx context.Context) {
	for _, id := range k.unsettled {
		if c, open := k.findComm(id); open {
			k.callHandler(func() { c.handler.Settle(ctx) })
		}
	}
	k.unsettled = nil
}

// callHandler logs a handler's fault, as a comm message has no reply to carry it.
func (k *kernel) callHandler(call func()) {
	if _, err := guarded(func() (any, error) { call(); return nil, nil }); err != nil {
		k.log.Printf("a comm failed: %v", err)
	}
}

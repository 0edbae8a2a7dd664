package kernel

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const testKey = "secret"

// start runs a toy kernel on free loopback ports. The channel closes when it stops.
func start(t *testing.T) (*kernel, <-chan struct{}) {
	t.Helper()
	k, err := listen(connection{Key: testKey}, toy{}, log.New(io.Discard, "", 0))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		k.serve(ctx)
	}()
	t.Cleanup(func() {
		cancel()
		<-stopped
	})
	return k, stopped
}

func dialRaw(t *testing.T, s *socket) net.Conn {
	t.Helper()
	conn, err := net.Dial(s.listener.Addr().Network(), s.listener.Addr().String())
	if err == nil {
		t.Cleanup(func() { conn.Close() })
		err = conn.SetDeadline(time.Now().Add(2 * time.Minute))
	}
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func dial(t *testing.T, s *socket, kind zmq4.SocketType, identity string) *zmq4.Conn {
	t.Helper()
	conn, err := zmq4.Open(dialRaw(t, s), null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

type client struct {
	t                            *testing.T
	codec                        *codec
	shell, control, stdin, iopub *zmq4.Conn
}

// connectLate connects every channel but IOPub.
func connectLate(t *testing.T, k *kernel) *client {
	id := rand.Text()
	return &client{
		t:       t,
		codec:   newCodec(id, []byte(testKey), sha256.New),
		shell:   dial(t, k.shell.socket, zmq4.Dealer, id),
		control: dial(t, k.control.socket, zmq4.Dealer, id),
		stdin:   dial(t, k.stdin.socket, zmq4.Dealer, id),
	}
}

func connect(t *testing.T, k *kernel) *client {
	c := connectLate(t, k)
	c.subscribe(k)
	return c
}

func newClient(t *testing.T) *client {
	t.Parallel()
	k, _ := start(t)
	return connect(t, k)
}

func (c *client) subscribe(k *kernel) {
	c.iopub = dial(c.t, k.iopub.socket, zmq4.Sub, "")
	c.sendFrames(c.iopub, []byte{1})
	c.expect(c.receive(c.iopub), `iopub_welcome {"subscription":""}`)
}

func (c *client) sendFrames(conn *zmq4.Conn, frames ...[]byte) {
	c.t.Helper()
	if err := conn.SendMsg(zmq4.NewMsgFrom(frames...)); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) send(conn *zmq4.Conn, kind string, content object) (id string) {
	c.t.Helper()
	frames, id := c.codec.encode(nil, kind, nil, content)
	c.sendFrames(conn, frames...)
	return id
}

func (c *client) receive(conn *zmq4.Conn) *message {
	c.t.Helper()
	frames, err := conn.RecvMsg()
	if err != nil {
		c.t.Fatal(err)
	}
	msg, err := c.codec.decode(frames.Frames)
	if err != nil {
		c.t.Fatal(err)
	}
	return msg
}

// published returns what a request caused between its statuses busy and idle.
func (c *client) published(id string) []*message {
	c.t.Helper()
	var all []*message
	for {
		msg := c.receive(c.iopub)
		switch {
		case msg.parentID != id:
		case msg.String() == `status {"execution_state":"idle"}`:
			c.expect(all[0], `status {"execution_state":"busy"}`)
			return all[1:]
		default:
			all = append(all, msg)
		}
	}
}

// ask makes a shell request and waits for all that it causes.
func (c *client) ask(kind string, content object) (reply *message, published []*message) {
	c.t.Helper()
	id := c.send(c.shell, kind, content)
	published = c.published(id)
	if reply = c.receive(c.shell); reply.parentID != id {
		c.t.Fatalf("got a reply to another request: %v", reply)
	}
	return reply, published
}

// run executes a cell and returns its outputs.
func (c *client) run(code string) []*message {
	c.t.Helper()
	_, published := c.ask("execute_request", object{"code": code})
	return published[1:]
}

func (m *message) String() string { return m.kind + " " + string(m.content) }

func (c *client) expect(got *message, want string) {
	c.t.Helper()
	c.expectAll([]*message{got}, want)
}

func (c *client) expectAll(got []*message, want ...string) {
	c.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		c.t.Errorf("got  %.500v\nwant %v", got, want)
	}
}

// field returns one member of a message's content, as JSON.
func (m *message) field(name string) string {
	var content map[string]json.RawMessage
	if err := json.Unmarshal(m.content, &content); err != nil {
		return err.Error()
	}
	return string(content[name])
}

func streamed(messages []*message) string {
	var all strings.Builder
	for _, m := range messages {
		var content struct{ Text string }
		if m.kind == "stream" && json.Unmarshal(m.content, &content) == nil {
			all.WriteString(content.Text)
		}
	}
	return all.String()
}

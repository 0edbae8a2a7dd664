package kernel

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"
)

func TestForgedAndReplayedMessagesDoNotRun(t *testing.T) {
	c := newClient(t)
	frames, id := c.codec.encode(nil, "execute_request", nil, object{"code": "print once"})
	c.sendFrames(c.shell, frames...)
	c.published(id)
	c.receive(c.shell)

	c.sendFrames(c.shell, frames...)
	frames[1] = bytes.ToUpper(frames[1])
	c.sendFrames(c.shell, frames...)
	for _, key := range []string{"wrong", ""} {
		forged, _ := newCodec("x", []byte(key), sha256.New).encode(nil, "execute_request", nil, object{"code": "print no"})
		c.sendFrames(c.shell, forged...)
	}
	c.sendFrames(c.shell, []byte("junk"))
	if reply, _ := c.ask("execute_request", object{"code": ""}); reply.field("execution_count") != "2" {
		t.Errorf("got %v", reply)
	}
}

func TestHeartbeatEchoesAndPingsAreAnswered(t *testing.T) {
	t.Parallel()
	k, _ := start(t)
	conn := dial(t, k.heartbeat, zmq4.Req, "")
	if err := errors.Join(conn.SendCmd(zmq4.CmdPing, []byte{0, 0}), conn.SendMsg(zmq4.NewMsgFrom(nil, []byte("beat")))); err != nil {
		t.Fatal(err)
	}
	if cmd, err := conn.RecvCmd(); err != nil || cmd.Name != zmq4.CmdPong {
		t.Errorf("got %v, %v", cmd, err)
	}
	if msg, err := conn.RecvMsg(); err != nil || len(msg.Frames) != 2 || string(msg.Frames[1]) != "beat" {
		t.Errorf("got %v, %v", msg, err)
	}
}

func TestAStalledSubscriberIsDropped(t *testing.T) {
	t.Parallel()
	k, _ := start(t)
	stalled, healthy := connect(t, k), connect(t, k)
	id := healthy.send(healthy.shell, "execute_request", object{"code": "megabytes 50"})
	total := 0
	for _, m := range healthy.published(id)[1:] {
		total += bytes.Count(m.content, []byte("xx")) * 2
	}
	if total != 50<<20 {
		t.Errorf("the healthy client got %d bytes", total)
	}
	for {
		if _, err := stalled.iopub.RecvMsg(); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatal("the stalled client is still connected")
		} else if err != nil {
			return
		}
	}
}

func TestBrokenPeersHarmNoOthers(t *testing.T) {
	t.Parallel()
	k, _ := start(t)
	huge := []byte{flagLong, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}
	for _, s := range k.sockets {
		dialRaw(t, s) // held open in mid-handshake
		for _, junk := range [][]byte{
			bytes.Repeat([]byte("junk"), 100),
			append(greeting(), huge...),
			append(greeting(), "\x04\x08\x05READY\x01a"...),
		} {
			expectHangUp(t, dialRaw(t, s), junk)
		}
	}
	expectHangUp(t, dialRaw(t, k.shell.socket), append(opening(), huge...))
	expectHangUp(t, dialRaw(t, k.shell.socket), append(opening(), bytes.Repeat([]byte{flagMore, 0}, maxFrames+1)...))
	c := connect(t, k)
	c.expectAll(c.run("print alive"), `stream {"name":"stdout","text":"alive"}`)
}

func greeting() []byte {
	g := make([]byte, greetingSize)
	copy(g, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	return g
}

// opening is a DEALER's whole handshake.
func opening() []byte {
	return append(greeting(), "\x04\x1c\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER"...)
}

func expectHangUp(t *testing.T, conn net.Conn, sent []byte) {
	t.Helper()
	if _, err := conn.Write(sent); err != nil {
		t.Fatal(err)
	}
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("still connected after %q", sent)
	}
}

func TestRepliesFollowAReconnectedClient(t *testing.T) {
	t.Parallel()
	k, _ := start(t)
	c := connect(t, k)
	c.send(c.shell, "execute_request", object{"code": "wait"})
	c.receive(c.iopub)
	old := k.shell.connected()[0]
	c.shell.Close()
	c.shell = dial(t, k.shell.socket, zmq4.Dealer, c.codec.session)
	for !old.isClosed() || k.shell.find(c.codec.session) == old || k.shell.find(c.codec.session) == nil {
		c.send(c.control, "kernel_info_request", object{})
		c.receive(c.control)
	}
	c.send(c.control, "interrupt_request", object{})
	if got := c.receive(c.shell).field("ename"); got != `"Interrupted"` {
		t.Errorf("got %s", got)
	}
}

func TestALateSubscriberMissesNothing(t *testing.T) {
	t.Parallel()
	k, _ := start(t)
	c := connectLate(t, k)
	id := c.send(c.shell, "execute_request", object{"code": "print first"})
	c.subscribe(k)
	c.expect(c.published(id)[1], `stream {"name":"stdout","text":"first"}`)
}

func TestAClientNeedNotSubscribe(t *testing.T) {
	t.Parallel()
	k, _ := start(t)
	c := connectLate(t, k)
	c.send(c.shell, "is_complete_request", object{})
	c.expect(c.receive(c.shell), `is_complete_reply {"status":"complete"}`)
}

func TestBadConnectionFiles(t *testing.T) {
	const ports = `"shell_port":1,"control_port":2,"stdin_port":3,"iopub_port":4,"hb_port":5`
	for content, want := range map[string]string{
		`[`:                                      "not a Jupyter connection file",
		`{}`:                                     "gives no iopub_port",
		`{"transport":"udp",` + ports + `}`:      `unknown transport "udp"`,
		`{"signature_scheme":"x",` + ports + `}`: `unknown signature scheme "x"`,
		`{"curve_secretkey":"abc",` + ports + `}`: "CurveZMQ",
	} {
		path := filepath.Join(t.TempDir(), "connection.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := Serve(t.Context(), path, toy{}, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestOnlyDeadSocketFilesAreReplaced(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	c := connection{Transport: "ipc", IP: "kernel"}
	first, err := c.listenOn(1)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.listenOn(1); err == nil {
		t.Error("took over a live socket")
	}
	first.(*net.UnixListener).SetUnlinkOnClose(false)
	first.Close()
	second, err := c.listenOn(1)
	if err != nil {
		t.Fatal(err)
	}
	second.Close()
}

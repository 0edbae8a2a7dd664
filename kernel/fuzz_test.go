package kernel

import (
	"bytes"
	"crypto/sha256"
	"io"
	"net"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

// A recording is a connection on which a peer sends fixed bytes and leaves.
type recording struct {
	net.Conn
	sent io.Reader
}

func (r recording) Read(p []byte) (int, error) { return r.sent.Read(p) }
func (recording) Write(p []byte) (int, error)  { return len(p), nil }
func (recording) SetDeadline(time.Time) error  { return nil }
func (recording) Close() error                 { return nil }

// FuzzWire feeds a peer's bytes through the handshake, the framing and the
// decoder. Nothing may panic, only what was signed with the key may pass as
// signed, and the reply to any message must decode.
func FuzzWire(f *testing.F) {
	signer := newCodec("fuzz", []byte(testKey), sha256.New)
	signed, _ := signer.encode([][]byte{[]byte("route")}, "execute_request", nil, object{"code": string(make([]byte, 60))})
	f.Add(append(opening(), pack(signed)...))
	f.Add(append(opening(), "\x04\x07\x04PING\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x01x"...))
	f.Add(append(greeting(), "\x04\x08\x05READY\x01a"...))

	f.Fuzz(func(t *testing.T, sent []byte) {
		p, err := handshake(recording{sent: bytes.NewReader(sent)}, zmq4.Router)
		if err != nil {
			return
		}
		strict, lax := newCodec("", []byte(testKey), sha256.New), newCodec("", nil, sha256.New)
		for accepted := 0; ; {
			frames, err := p.receive()
			if err != nil {
				return
			}
			if msg, err := strict.decode(frames); err == nil {
				if accepted++; accepted > 1 || msg.kind != "execute_request" || !bytes.Equal(msg.content, signed[6]) {
					t.Fatalf("accepted a forgery or a replay: %q", frames)
				}
			}
			if msg, err := lax.decode(frames); err == nil {
				reply, _ := lax.encode(msg.route, "reply", msg, object{})
				if _, err := lax.decode(reply); err != nil {
					t.Fatalf("the reply to %q is undecodable: %v", frames, err)
				}
			}
		}
	})
}

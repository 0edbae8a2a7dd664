package kernel

import (
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	handshakeTimeout = 10 * time.Second

	// A peer with over maxBacklog bytes waiting slows the kernel down to its own
	// pace, and is dropped once it has taken nothing for stallTimeout.
	maxBacklog   = 32 << 20
	stallTimeout = 3 * time.Second
)

// A peer is one connection to a socket. It has its own queue and writer, so
// that a peer which stops reading delays no other.
type peer struct {
	link     *link
	zmtp     *zmq4.Conn
	identity string
	joined   time.Time

	mu      sync.Mutex
	queue   [][]byte
	backlog int           // bytes queued or being written
	moved   time.Time     // when the backlog last began or shrank
	written chan struct{} // closed when it next shrinks
	closed  bool
}

// handshake greets a new connection as a socket of the given type.
func handshake(conn net.Conn, kind zmq4.SocketType) (p *peer, err error) {
	defer recoverAs(&err) // zmq4 panics on malformed metadata
	l := newLink(conn)
	if err := conn.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return nil, err
	}
	zmtp, err := zmq4.Open(l, null.Security(), kind, nil, true, nil)
	if err != nil {
		return nil, err
	}
	l.open = true
	p = &peer{link: l, zmtp: zmtp, identity: zmtp.Peer.Meta["Identity"], joined: time.Now()}
	return p, conn.SetDeadline(time.Time{})
}

// receive returns the frames of the next message.
func (p *peer) receive() (frames [][]byte, err error) {
	defer recoverAs(&err)
	for {
		msg, err := p.zmtp.RecvMsg()
		if err != nil {
			return nil, err
		}
		if msg.Type == zmq4.UsrMsg {
			return msg.Frames, nil
		}
		if pong := p.link.pong; pong != nil {
			p.link.pong = nil
			p.send(pong)
			p.keepPace()
		}
	}
}

func recoverAs(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
}

// send queues a packed message. It never waits.
func (p *peer) send(wire []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	if p.backlog == 0 {
		p.moved = time.Now()
		go p.writeQueue()
	}
	p.queue = append(p.queue, wire)
	p.backlog += len(wire)
}

func (p *peer) writeQueue() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.queue) > 0 {
		wire := p.queue[0]
		p.queue[0], p.queue = nil, p.queue[1:]
		p.mu.Unlock()
		_, err := p.link.Conn.Write(wire)
		p.mu.Lock()
		if err != nil || p.closed {
			p.closeLocked()
			return
		}
		p.backlog -= len(wire)
		p.moved = time.Now()
		p.wakeLocked()
	}
}

// keepPace waits until the peer has room for more, or drops it if it has stalled.
func (p *peer) keepPace() {
	if !p.drain(maxBacklog, stallTimeout) {
		p.close()
	}
}

// drain waits until at most limit bytes are unsent. It reports false if the
// peer takes nothing for the given patience.
func (p *peer) drain(limit int, patience time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.backlog > limit {
		left := time.Until(p.moved.Add(patience))
		if left <= 0 {
			return false
		}
		if p.written == nil {
			p.written = make(chan struct{})
		}
		written := p.written
		p.mu.Unlock()
		select {
		case <-written:
		case <-time.After(left):
		}
		p.mu.Lock()
	}
	return true
}

func (p *peer) wakeLocked() {
	if p.written != nil {
		close(p.written)
		p.written = nil
	}
}

func (p *peer) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeLocked()
}

func (p *peer) closeLocked() {
	p.closed, p.queue, p.backlog = true, nil, 0
	p.link.Close()
	p.wakeLocked()
}

func (p *peer) isClosed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.closed
}

package kernel

import (
	"errors"
	"log"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// closeTimeout bounds the wait for the last messages to leave.
const closeTimeout = time.Second

// A socket is a listener and its peers. It stands in for zmq4's own sockets,
// which serve all peers from one goroutine and so stall when any of them does.
type socket struct {
	listener net.Listener
	kind     zmq4.SocketType
	log      *log.Logger
	handle   func(from *peer, frames [][]byte) // called on the peer's own goroutine
	closed   chan struct{}

	mu    sync.Mutex
	peers []*peer // oldest first; replaced, never changed in place
}

func newSocket(l net.Listener, kind zmq4.SocketType, log *log.Logger, handle func(*peer, [][]byte)) *socket {
	return &socket{listener: l, kind: kind, log: log, handle: handle, closed: make(chan struct{})}
}

// newHeartbeat returns a socket that echoes what it is sent.
func newHeartbeat(l net.Listener, log *log.Logger) *socket {
	return newSocket(l, zmq4.Router, log, func(from *peer, frames [][]byte) {
		from.send(pack(frames))
		from.keepPace()
	})
}

func (s *socket) accept() {
	for {
		conn, err := s.listener.Accept()
		switch {
		case err == nil:
			go s.serve(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default: // out of file descriptors, which passes
			time.Sleep(100 * time.Millisecond)
		}
	}
}

func (s *socket) serve(conn net.Conn) {
	p, err := handshake(conn, s.kind)
	if err != nil {
		conn.Close()
		return
	}
	defer p.close()
	if !s.add(p) {
		return
	}
	defer s.remove(p)
	for {
		frames, err := p.receive()
		if errors.Is(err, errTooLarge) {
			s.log.Printf("dropped a connection that announced a message of over %d MiB or %d frames", maxMessageSize>>20, maxFrames)
		}
		if err != nil {
			return
		}
		s.handle(p, frames)
	}
}

func (s *socket) add(p *peer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isClosed(s.closed) {
		return false
	}
	s.peers = append(slices.Clip(s.peers), p)
	return true
}

func (s *socket) remove(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers = slices.DeleteFunc(slices.Clone(s.peers), func(q *peer) bool { return q == p })
}

func (s *socket) connected() []*peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peers
}

// close lets the queues empty first, or the final reply and status would be lost.
func (s *socket) close() {
	s.listener.Close()
	close(s.closed)
	var draining sync.WaitGroup
	for _, p := range s.connected() {
		draining.Go(func() {
			deadline := time.AfterFunc(closeTimeout, p.close)
			defer deadline.Stop()
			p.drain(0, closeTimeout)
			p.close()
		})
	}
	draining.Wait()
}

// poll waits for a rare event, such as a peer's arrival, until a deadline.
func poll(deadline time.Time, happened func() bool) bool {
	for !happened() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(2 * time.Millisecond)
	}
	return true
}

package kernel

import (
	"bufio"
	"encoding/binary"
	"errors"
	"net"
)

// Framing is that of ZMTP 3, https://rfc.zeromq.org/spec/23/.
const (
	greetingSize = 64
	flagMore     = 1 << 0
	flagLong     = 1 << 1

	maxHandshakeSize = 64 << 10
	maxMessageSize   = 256 << 20
	maxFrames        = 1024
)

var errTooLarge = errors.New("a message is over the size limit")

// A link is the connection that zmq4 is given. It reads each frame's header
// first, because zmq4 allocates whatever length a peer claims, before any
// signature can be checked.
type link struct {
	net.Conn
	in           *bufio.Reader
	open         bool   // the handshake is over
	unread       uint64 // bytes before the next frame header
	size, frames uint64 // of the message so far

	// zmq4 answers a PING from within RecvMsg. The answer is held here, so that
	// it cannot land in the middle of a message that is being written.
	pong []byte
}

func newLink(conn net.Conn) *link {
	return &link{Conn: conn, in: bufio.NewReader(conn), unread: greetingSize}
}

func (l *link) Read(p []byte) (int, error) {
	if l.unread == 0 {
		if err := l.admitFrame(); err != nil {
			return 0, err
		}
	}
	n, err := l.in.Read(p[:min(uint64(len(p)), l.unread)])
	l.unread -= uint64(n)
	return n, err
}

func (l *link) admitFrame() error {
	head, err := l.in.Peek(2)
	if err != nil {
		return err
	}
	size := uint64(head[1])
	if head[0]&flagLong != 0 {
		head, err = l.in.Peek(9)
		if err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(head[1:])
	}
	limit := uint64(maxHandshakeSize)
	if l.open {
		limit = maxMessageSize
	}
	if size > limit-l.size || l.frames == maxFrames {
		return errTooLarge
	}
	l.unread = uint64(len(head)) + size
	l.size, l.frames = l.size+size, l.frames+1
	if head[0]&flagMore == 0 {
		l.size, l.frames = 0, 0
	}
	return nil
}

func (l *link) Write(p []byte) (int, error) {
	if !l.open {
		return l.Conn.Write(p)
	}
	l.pong = append(l.pong, p...)
	return len(p), nil
}

// pack lays out a whole message for one write; zmq4 would make two for each frame.
func pack(frames [][]byte) []byte {
	size := 0
	for _, f := range frames {
		size += 9 + len(f)
	}
	wire := make([]byte, 0, size)
	for i, f := range frames {
		var flags byte
		if i < len(frames)-1 {
			flags = flagMore
		}
		if len(f) <= 0xff {
			wire = append(wire, flags, byte(len(f)))
		} else {
			wire = binary.BigEndian.AppendUint64(append(wire, flags|flagLong), uint64(len(f)))
		}
		wire = append(wire, f...)
	}
	return wire
}

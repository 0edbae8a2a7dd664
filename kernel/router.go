package kernel

import (
	"log"
	"net"
	"slices"

	"github.com/go-zeromq/zmq4"
)

// maxWaiting requests are held in memory; further ones wait in the network.
const maxWaiting = 4096

// A router is the shell, control or stdin channel: it takes signed messages
// from any peer and sends to one.
type router struct {
	*socket
	codec    *codec
	requests chan request
}

type request struct {
	*message
	from *peer
}

func newRouter(l net.Listener, c *codec, log *log.Logger) *router {
	r := &router{codec: c, requests: make(chan request, maxWaiting)}
	r.socket = newSocket(l, zmq4.Router, log, r.enqueue)
	return r
}

func (r *router) enqueue(from *peer, frames [][]byte) {
	msg, err := r.codec.decode(frames)
	if err != nil {
		r.log.Printf("dropped a message: %v", err)
		return
	}
	from.keepPace()
	select {
	case r.requests <- request{msg, from}:
	case <-r.closed:
	}
}

// reply answers the client that sent req, even if it has reconnected since.
func (r *router) reply(req request, kind string, content object) {
	to := req.from
	if to.isClosed() {
		to = r.find(to.identity)
		if to == nil {
			return
		}
	}
	frames, _ := r.codec.encode(req.route, kind, req.message, content)
	to.send(pack(frames))
}

// find returns the newest peer that has an identity, or nil.
func (r *router) find(identity string) *peer {
	for _, p := range slices.Backward(r.connected()) {
		if identity != "" && p.identity == identity {
			return p
		}
	}
	return nil
}

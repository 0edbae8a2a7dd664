package kernel

import (
	"log"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-zeromq/zmq4"
)

// The limits on one peer's subscriptions, which nothing authenticates.
const (
	maxTopics    = 64
	maxTopicSize = 256
)

// A publisher is the IOPub channel. A message's topic is its type.
type publisher struct {
	*socket
	codec *codec

	mu     sync.Mutex // also gives all subscribers the same order of messages
	topics map[*peer][]string
}

func newPublisher(l net.Listener, c *codec, log *log.Logger) *publisher {
	p := &publisher{codec: c, topics: make(map[*peer][]string)}
	p.socket = newSocket(l, zmq4.XPub, log, p.subscribe)
	return p
}

// subscribe handles a frame of 1 (subscribe) or 0 (cancel) and a topic prefix.
func (p *publisher) subscribe(from *peer, frames [][]byte) {
	if len(frames) != 1 || len(frames[0]) == 0 || len(frames[0]) > maxTopicSize {
		return
	}
	action, topic := frames[0][0], string(frames[0][1:])
	defer from.keepPace()
	p.mu.Lock()
	defer p.mu.Unlock()
	topics := slices.DeleteFunc(p.topics[from], func(t string) bool { return t == topic })
	if action == 1 && len(topics) < maxTopics && utf8.ValidString(topic) {
		topics = append(topics, topic)
		welcome, _ := p.codec.encode([][]byte{[]byte(topic)}, "iopub_welcome", nil, object{"subscription": topic})
		from.send(pack(welcome))
	}
	p.topics[from] = topics
}

// publish queues a message for its subscribers. It never waits for them.
func (p *publisher) publish(parent *message, kind string, content object) {
	frames, _ := p.codec.encode([][]byte{[]byte(kind)}, kind, parent, content)
	p.broadcast(kind, frames)
}

func (p *publisher) broadcast(kind string, frames [][]byte) {
	wire := pack(frames)
	p.mu.Lock()
	defer p.mu.Unlock()
	for subscriber, topics := range p.topics {
		if slices.ContainsFunc(topics, func(t string) bool { return strings.HasPrefix(kind, t) }) {
			subscriber.send(wire)
		}
	}
}

// keepPace waits for the subscribers that are behind, and drops the stalled.
func (p *publisher) keepPace() {
	for _, subscriber := range p.connected() {
		subscriber.keepPace()
	}
}

// awaitSubscriber waits until somebody listens, or the deadline passes.
func (p *publisher) awaitSubscriber(deadline time.Time) {
	poll(deadline, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		maps.DeleteFunc(p.topics, func(subscriber *peer, _ []string) bool { return subscriber.isClosed() })
		return len(p.topics) > 0
	})
}

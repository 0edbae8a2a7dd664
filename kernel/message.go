package kernel

import (
	"bytes"
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	protocolVersion = "5.4"
	delimiter       = "<IDS|MSG>"
)

var (
	errMalformed = errors.New("it is not a Jupyter message")
	errSignature = errors.New("its signature is wrong")
	errReplay    = errors.New("it has been received before")
)

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// A message is one that the kernel has received.
type message struct {
	route     [][]byte // the frames before the delimiter, which a reply repeats
	kind      string
	rawHeader []byte // becomes the parent header of what the message causes
	parentID  string
	metadata  []byte
	content   []byte
}

// An object is the content of an outgoing message.
type object map[string]any

// A codec turns messages into signed frames and back.
type codec struct {
	session string
	key     []byte // empty turns signatures off
	newHash func() hash.Hash
	sent    atomic.Uint64

	mu   sync.Mutex
	seen map[[shortestDigest]byte]struct{} // the start of every signature accepted so far
}

// shortestDigest is the size of MD5, the shortest among the signature schemes.
const shortestDigest = 16

func newCodec(session string, key []byte, newHash func() hash.Hash) *codec {
	return &codec{session: session, key: key, newHash: newHash, seen: make(map[[shortestDigest]byte]struct{})}
}

// encode returns the frames of a new message, and its id. The parent may be nil.
func (c *codec) encode(route [][]byte, kind string, parent *message, content object) (frames [][]byte, id string) {
	return c.encodeWithMetadata(route, kind, parent, object{}, content)
}

func (c *codec) encodeWithMetadata(route [][]byte, kind string, parent *message, metadata, content object) (frames [][]byte, id string) {
	id = fmt.Sprintf("%s_%d", c.session, c.sent.Add(1))
	parentHeader := []byte("{}")
	if parent != nil {
		parentHeader = parent.rawHeader
	}
	parts := [][]byte{
		marshal(header{
			ID:       id,
			Type:     kind,
			Session:  c.session,
			Username: "kernel",
			Date:     time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
			Version:  protocolVersion,
		}),
		parentHeader,
		marshal(metadata),
		marshal(content),
	}
	signature := hex.AppendEncode(nil, c.digest(parts))
	return slices.Concat(route, [][]byte{[]byte(delimiter), signature}, parts), id
}

// decode parses nothing until the signature has been checked.
func (c *codec) decode(frames [][]byte) (*message, error) {
	i := slices.IndexFunc(frames, func(f []byte) bool { return string(f) == delimiter })
	if i < 0 || len(frames) < i+6 {
		return nil, errMalformed
	}
	signature, parts := frames[i+1], frames[i+2:i+6]
	if err := c.verify(signature, parts); err != nil {
		return nil, err
	}
	var own, parent struct {
		ID   string `json:"msg_id"`
		Type string `json:"msg_type"`
	}
	if json.Unmarshal(parts[0], &own) != nil || json.Unmarshal(parts[1], &parent) != nil || own.Type == "" {
		return nil, errMalformed
	}
	return &message{route: frames[:i], kind: own.Type, rawHeader: parts[0], parentID: parent.ID, metadata: parts[2], content: parts[3]}, nil
}

func (c *codec) verify(signature []byte, parts [][]byte) error {
	if len(c.key) == 0 {
		return nil
	}
	digest := c.digest(parts)
	if !hmac.Equal(signature, hex.AppendEncode(nil, digest)) {
		return errSignature
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	mark := [shortestDigest]byte(digest)
	if _, ok := c.seen[mark]; ok {
		return errReplay
	}
	c.seen[mark] = struct{}{}
	return nil
}

func (c *codec) digest(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.newHash, c.key)
	for _, p := range parts {
		mac.Write(p)
	}
	return mac.Sum(nil)
}

// marshal encodes a value that this package built, and so cannot fail.
func marshal(v any) []byte {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}

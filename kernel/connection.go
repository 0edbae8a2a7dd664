package kernel

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"hash"
	"io/fs"
	"net"
	"os"
	"strconv"
)

// The channels, named as a connection file names their ports.
const (
	shellChannel     = "shell"
	controlChannel   = "control"
	stdinChannel     = "stdin"
	iopubChannel     = "iopub"
	heartbeatChannel = "hb"
)

// A connection is the content of a connection file.
type connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	CurveKey        string `json:"curve_secretkey"`
}

func readConnection(path string) (connection, error) {
	var c connection
	data, err := os.ReadFile(path)
	if err != nil {
		return c, fmt.Errorf("reading the connection file: %w", err)
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	}
	for _, p := range c.ports() {
		if p.number <= 0 {
			return c, fmt.Errorf("%s is not a Jupyter connection file: it gives no %s_port", path, p.channel)
		}
	}
	if c.CurveKey != "" {
		return c, fmt.Errorf("%s asks for CurveZMQ encryption, which this kernel lacks; use the ipc transport to keep traffic private", path)
	}
	return c, nil
}

type port struct {
	channel string
	number  int
}

func (c connection) ports() []port {
	// The shell comes last, so that a client which reaches it can reach the rest.
	return []port{
		{iopubChannel, c.IOPubPort},
		{stdinChannel, c.StdinPort},
		{controlChannel, c.ControlPort},
		{heartbeatChannel, c.HeartbeatPort},
		{shellChannel, c.ShellPort},
	}
}

func (c connection) hash() (func() hash.Hash, error) {
	switch c.SignatureScheme {
	case "hmac-sha256", "":
		return sha256.New, nil
	case "hmac-sha224":
		return sha256.New224, nil
	case "hmac-sha384":
		return sha512.New384, nil
	case "hmac-sha512":
		return sha512.New, nil
	case "hmac-sha1":
		return sha1.New, nil
	case "hmac-md5":
		return md5.New, nil
	}
	return nil, fmt.Errorf("unknown signature scheme %q; use hmac-sha256", c.SignatureScheme)
}

// listen binds every channel, or none.
func (c connection) listen() (map[string]net.Listener, error) {
	listeners := make(map[string]net.Listener)
	for _, p := range c.ports() {
		l, err := c.listenOn(p.number)
		if err != nil {
			for _, l := range listeners {
				l.Close()
			}
			return nil, fmt.Errorf("opening the %s channel: %w", p.channel, err)
		}
		listeners[p.channel] = l
	}
	return listeners, nil
}

func (c connection) listenOn(port int) (net.Listener, error) {
	switch c.Transport {
	case "tcp", "":
		host := cmp.Or(c.IP, "127.0.0.1")
		if host == "*" {
			host = ""
		}
		return net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	case "ipc":
		path := fmt.Sprintf("%s-%d", c.IP, port)
		removeDeadSocket(path)
		return net.Listen("unix", path)
	}
	return nil, fmt.Errorf("unknown transport %q; use tcp or ipc", c.Transport)
}

// removeDeadSocket clears the way for a restart: a killed kernel leaves its
// socket files behind.
func removeDeadSocket(path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return
	}
	if conn, err := net.Dial("unix", path); err == nil {
		conn.Close()
		return
	}
	os.Remove(path)
}

// Package kernel speaks the Jupyter messaging protocol on behalf of an
// [Evaluator]. It knows nothing of the language that the cells are written in.
//
// The protocol is specified at
// https://jupyter-client.readthedocs.io/en/stable/messaging.html.
package kernel

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"
)

// shutdownGrace is how long a stopping kernel waits for its running cell.
const shutdownGrace = time.Second

// Serve runs a kernel on the addresses in a Jupyter connection file. It returns
// when a front end shuts it down, the process that launched it ends, or ctx is
// cancelled. While it runs, [os.Interrupt] stops the cell and not the process.
// Dropped messages and connections are reported to diagnostics.
func Serve(ctx context.Context, connectionFile string, eval Evaluator, diagnostics io.Writer) error {
	conn, err := readConnection(connectionFile)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	defer signal.Stop(signals)

	k, err := listen(conn, eval, log.New(diagnostics, "kernel: ", 0))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go watchLauncher(ctx, stop, k.interrupt)
	go func() {
		for {
			select {
			case <-signals:
				k.interrupt()
			case <-ctx.Done():
				return
			}
		}
	}()
	k.serve(ctx)
	return nil
}

type kernel struct {
	eval  Evaluator
	info  Info
	codec *codec
	log   *log.Logger
	stop  context.CancelFunc

	shell, control, stdin *router
	iopub                 *publisher
	heartbeat             *socket
	sockets               []*socket

	// Only the shell's goroutine touches these.
	history   history
	stranded  []request // were waiting when a cell failed
	unsettled []string  // the comms that have had messages since they last settled

	serving atomic.Pointer[message] // the shell's latest request

	inputTurn chan struct{} // held by the one Input call that may prompt

	mu         sync.Mutex
	cancelCell context.CancelFunc  // of the latest cell
	comms      map[string]openComm // the open ones, by id
}

// listen binds the five channels.
func listen(conn connection, eval Evaluator, log *log.Logger) (*kernel, error) {
	newHash, err := conn.hash()
	if err != nil {
		return nil, err
	}
	listeners, err := conn.listen()
	if err != nil {
		return nil, err
	}
	c := newCodec(rand.Text(), []byte(conn.Key), newHash)
	k := &kernel{
		eval:       eval,
		info:       eval.Info(),
		codec:      c,
		log:        log,
		shell:      newRouter(listeners[shellChannel], c, log),
		control:    newRouter(listeners[controlChannel], c, log),
		stdin:      newRouter(listeners[stdinChannel], c, log),
		iopub:      newPublisher(listeners[iopubChannel], c, log),
		heartbeat:  newHeartbeat(listeners[heartbeatChannel], log),
		inputTurn:  make(chan struct{}, 1),
		cancelCell: func() {},
		comms:      make(map[string]openComm),
	}
	k.sockets = []*socket{k.shell.socket, k.control.socket, k.stdin.socket, k.iopub.socket, k.heartbeat}
	return k, nil
}

// serve publishes no "starting" status, as nobody can have subscribed to it yet.
func (k *kernel) serve(ctx context.Context) {
	ctx, k.stop = context.WithCancel(ctx)
	for _, s := range k.sockets {
		go s.accept()
	}

	shellDone := make(chan struct{})
	go func() {
		defer close(shellDone)
		k.serveShell(ctx)
	}()
	k.serveControl(ctx)
	select {
	case <-shellDone:
	case <-time.After(shutdownGrace):
	}

	var closing sync.WaitGroup
	for _, s := range k.sockets {
		closing.Go(s.close)
	}
	closing.Wait()
}

// interruptible returns the context for a request that is about to be served.
func (k *kernel) interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	k.mu.Lock()
	defer k.mu.Unlock()
	ctx, k.cancelCell = context.WithCancel(ctx)
	return ctx, k.cancelCell
}

func (k *kernel) interrupt() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.cancelCell()
}

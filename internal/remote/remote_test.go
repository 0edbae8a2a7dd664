package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/session/sessiontest"
	"github.com/gpnb/gpnb/kernel"
)

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "worker" {
		os.Exit(m.Run())
	}
	if err := Work(func(notes []byte) (kernel.Evaluator, error) { return toy{notes: notes}, nil }); err != nil {
		os.Exit(1)
	}
}

// A toy does what its cell names.
type toy struct {
	kernel.Evaluator
	notes []byte
}

func (t toy) Execute(ctx context.Context, cell kernel.Cell, out kernel.Output) (*kernel.Display, error) {
	copy(t.notes, cell.Code)
	switch cell.Code {
	case "talk":
		line, _ := out.Input(ctx, "", false)
		out.Write(kernel.Stdout, line)
		out.Clear(true)
		_, err := out.Input(ctx, "", false)
		out.Write(kernel.Stderr, fmt.Sprint(errors.Is(err, io.EOF)))
		return &kernel.Display{}, nil
	case "wait":
		<-ctx.Done()
		return nil, &kernel.Error{Name: "interrupt", Value: "stopped"}
	case "panic":
		panic("a slip")
	case "crash":
		go func() { out.Write(kernel.Stdout, strings.Repeat("x", -len(cell.Code))) }()
		select {}
	case "exit":
		os.Exit(7)
	}
	return nil, nil
}

func start(t *testing.T) *sessiontest.Notebook {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, "worker")
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	p, err := Start(cmd, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return &sessiontest.Notebook{Session: p}
}

func TestACellIsAsItWouldBeInThisProcess(t *testing.T) {
	n := start(t)
	n.Input = []string{"typed"}
	o := n.Run(t.Context(), "talk")
	if o.Printed() != "typedtrue" || o.Events[1].Kind != "clear" || o.Result == nil || o.Err != nil {
		t.Errorf("got %+v", o)
	}

	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	for range 2 { // cancelled on the way, and then from the start
		if e := kernel.AsError(n.Run(ctx, "wait").Err); e.Name != "interrupt" || e.Value != "stopped" {
			t.Errorf("got %+v", e)
		}
	}

	defer func() {
		if fault := fmt.Sprint(recover()); !strings.HasPrefix(fault, "a slip") {
			t.Errorf("the panic arrived as %s", fault)
		}
		if o := n.Run(t.Context(), ""); o.Err != nil || o.Result != nil {
			t.Errorf("after it, got %+v", o)
		}
	}()
	n.Run(t.Context(), "panic")
}

func TestDeaths(t *testing.T) {
	for code, want := range map[string]string{
		"crash": "panic: strings: negative Repeat count [strings.Repeat",
		"exit":  "exit status 7 []",
	} {
		death, ok := errors.AsType[*Death](start(t).Run(t.Context(), code).Err)
		if !ok {
			t.Fatalf("%s is no death", code)
		}
		if got := fmt.Sprint(death.Cause, " ", death.Stack); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
		if runtime.GOOS != "windows" && !strings.HasPrefix(string(death.Notes), code) {
			t.Errorf("the notes are %q", death.Notes)
		}
	}
}

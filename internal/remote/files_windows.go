package remote

import (
	"os"
	"os/exec"
)

// handOver makes the link the worker's standard input and output. It has no notes.
func handOver(cmd *exec.Cmd, calls, replies *os.File) (readNotes func() []byte) {
	cmd.Stdin, cmd.Stdout = calls, replies
	return func() []byte { return nil }
}

// inherit takes what handOver gave.
func inherit() (calls, replies *os.File, notes []byte) { return os.Stdin, os.Stdout, nil }

//go:build !windows

package remote

import (
	"os"
	"os/exec"
	"syscall"
)

// The descriptors that a worker inherits. Its standard input and output are the parent's.
const (
	callsFD = iota + 3
	repliesFD
	notesFD
)

// handOver gives a worker its ends of the link, and a nameless file to map as its notes.
// The function that it returns reads those and closes the file.
func handOver(cmd *exec.Cmd, calls, replies *os.File) (readNotes func() []byte) {
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	cmd.ExtraFiles = []*os.File{calls, replies, replies} // a pipe cannot be mapped, and so stands for no notes
	file, err := os.CreateTemp("", "gpnb-notes-")
	if err != nil {
		return func() []byte { return nil }
	}
	_ = os.Remove(file.Name())
	notes := make([]byte, NotesSize)
	// Written and not truncated: a full disk must fail here, and not as a fault in the worker.
	if _, err := file.Write(notes); err == nil {
		cmd.ExtraFiles[notesFD-callsFD] = file
	}
	return func() []byte {
		defer file.Close()
		if _, err := file.ReadAt(notes, 0); err != nil {
			return nil
		}
		return notes
	}
}

// inherit takes what handOver gave, and keeps it from the programs that cells start.
func inherit() (calls, replies *os.File, notes []byte) {
	for _, fd := range []int{callsFD, repliesFD} {
		syscall.CloseOnExec(fd)
		_ = syscall.SetNonblock(fd, true) // saves a thread
	}
	notes, _ = syscall.Mmap(notesFD, 0, NotesSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	_ = syscall.Close(notesFD)
	return os.NewFile(callsFD, "calls"), os.NewFile(repliesFD, "replies"), notes
}

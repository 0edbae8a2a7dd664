//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// startAndAwaitALine starts a command, and returns once it has printed a line.
func startAndAwaitALine(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	bufio.NewScanner(stdout).Scan()
}

// startAndAwaitPipe starts a command, and returns the other end of the file "pipe" once the command has opened it.
func startAndAwaitPipe(t *testing.T, cmd *exec.Cmd, flag int) *os.File {
	t.Helper()
	path := filepath.Join(cmd.Dir, "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(path, flag, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pipe.Close() })
	return pipe
}

func TestASignalDuringASaveLeavesAWholeFileAndNoOther(t *testing.T) {
	const saving = `import "os"
m := gp.Fit("se(1,1)+noise(1)", []int{1, 2}, []int{1, 2})
m.Save("out/m.gpnb")
pipe, _ := os.OpenFile("pipe", os.O_WRONLY, 0)
for { m.Save("out/m.gpnb") }`
	for _, sent := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
		if signal.Ignored(sent) { // the tests run under nohup
			continue
		}
		dir := withFiles(t, map[string]string{"s.go": saving, "out/m.gpnb": ""})
		cmd := gpnbCommand(t, dir, "run", "s.go")
		pipe := startAndAwaitPipe(t, cmd, os.O_RDONLY)
		_ = cmd.Process.Signal(sent)
		_ = cmd.Wait()
		_, _ = io.ReadAll(pipe) // the process that runs the cells may end a moment later
		files, _ := os.ReadDir(filepath.Join(dir, "out"))
		if got := gpnb(t, dir, "predict", "out/m.gpnb", "--at", "1"); len(files) != 1 || got.exit != exitOK {
			t.Errorf("after %v the files are %v, and predict gives %+v", sent, files, got)
		}
	}
}

func TestNohupStillIgnoresAHangup(t *testing.T) {
	dir := withFiles(t, map[string]string{"s.go": "import \"time\"\nfmt.Println()\ntime.Sleep(300 * time.Millisecond)"})
	self := gpnbCommand(t, dir)
	cmd := exec.CommandContext(t.Context(), "nohup", self.Path, "run", "s.go")
	cmd.Dir, cmd.Env = self.Dir, self.Env
	startAndAwaitALine(t, cmd)
	_ = cmd.Process.Signal(syscall.SIGHUP)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestOneSignalEndsACommandThatWaitsForItsInput(t *testing.T) {
	for _, line := range []string{"fit pipe", "fit pipe --by a --on slurm", "search pipe", "embed pipe", "predict pipe --at 1", "run pipe"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			var stderr strings.Builder
			cmd := gpnbCommand(t, t.TempDir(), strings.Fields(line)...)
			cmd.Stderr = &stderr
			startAndAwaitPipe(t, cmd, os.O_WRONLY)
			_ = cmd.Process.Signal(syscall.SIGTERM)
			_ = cmd.Wait()
			if cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(stderr.String(), "interrupted") {
				t.Errorf("got %v and %q", cmd.ProcessState, &stderr)
			}
		})
	}
}

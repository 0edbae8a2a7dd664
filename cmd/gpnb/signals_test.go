//go:build unix

package main

import (
	"bufio"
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

func TestASignalDuringASaveLeavesAWholeFileAndNoOther(t *testing.T) {
	const saving = `m := gp.Fit("se(1,1)+noise(1)", []int{1, 2}, []int{1, 2})
m.Save("out/m.gpnb")
fmt.Println()
for { m.Save("out/m.gpnb") }`
	for _, sent := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
		if signal.Ignored(sent) { // the tests run under nohup
			continue
		}
		dir := withFiles(t, map[string]string{"s.go": saving, "out/m.gpnb": ""})
		cmd := gpnbCommand(t, dir, "run", "s.go")
		startAndAwaitALine(t, cmd)
		_ = cmd.Process.Signal(sent)
		_ = cmd.Wait()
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
			dir := t.TempDir()
			if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			var stderr strings.Builder
			cmd := gpnbCommand(t, dir, strings.Fields(line)...)
			cmd.Stderr = &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			pipe, err := os.OpenFile(filepath.Join(dir, "pipe"), os.O_WRONLY, 0) // returns once gpnb has opened it
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			_ = cmd.Process.Signal(syscall.SIGTERM)
			_ = cmd.Wait()
			if cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(stderr.String(), "interrupted") {
				t.Errorf("got %v and %q", cmd.ProcessState, &stderr)
			}
		})
	}
}
